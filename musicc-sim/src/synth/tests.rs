//! What makes the synthetic panel a fair stand-in.

use std::collections::BTreeMap;

use bio::alignment::pairwise::Aligner;
use itertools::Itertools;
use musicc_core::{
    Ko,
    genome::flagellar,
    markers,
    stats::summary::{cov, mean},
};

use super::*;
use crate::dna::gc_share;

#[test]
fn the_default_panel_has_the_stated_ranges_and_invariants() {
    let genomes = Synthetic::new(&SyntheticDesign::default(), 1).unwrap().genomes();
    assert_eq!(genomes.len(), 21);
    assert_eq!(
        genomes.iter().map(Genome::length).minmax().into_option(),
        Some((1_500_000, 8_000_000))
    );
    let gc = genomes.iter().map(|genome| gc_share(&genome.contigs[0].bases));
    let (least, most) = gc.minmax().into_option().unwrap();
    assert!((0.30..0.31).contains(&least) && (0.67..0.68).contains(&most), "{least} to {most}");
    let densities = genomes.iter().map(|genome| {
        f64::from(genome.copy_numbers().values().sum::<u32>()) / genome.length() as f64
    });
    assert!((0.1..0.2).contains(&cov(&densities.collect_vec())), "0.15 in real genomes");
    for genome in &genomes {
        let copies = genome.copy_numbers();
        assert!(flagellar::kos().iter().all(|ko| copies[ko] == 1));
        assert!(markers::universal().iter().filter(|ko| copies.get(ko) == Some(&1)).count() >= 70);
        assert!(copies.values().any(|&copies| copies > 1));
        let labelled = genome.genes.iter().filter(|gene| !gene.kos.is_empty()).count() as f64;
        assert!((0.3..0.7).contains(&(labelled / genome.genes.len() as f64)));
        let coding: usize = genome.genes.iter().map(|gene| gene.parts[0].len()).sum();
        assert!((0.82..0.93).contains(&(coding as f64 / genome.length() as f64)));
        for gene in genome.genes.iter().step_by(20) {
            let protein = gene.code.translate(&genome.coding_bases(gene));
            assert_eq!(
                (protein[0], protein.iter().position(|&r| r == b'*')),
                (b'M', Some(protein.len() - 1))
            );
        }
    }
}

/// The protein of each KO that has one copy.
fn single_copies(genome: &Genome) -> BTreeMap<Ko, Vec<u8>> {
    let copies = genome.copy_numbers();
    let proteins = genome.proteome().proteins.into_iter();
    proteins
        .filter_map(|p| p.kos.first().filter(|ko| copies[ko] == 1).map(|&ko| (ko, p.residues)))
        .collect()
}

/// The share of aligned residues that differ, by `bio`'s aligner.
fn divergence(a: &[u8], b: &[u8]) -> f64 {
    use bio::alignment::AlignmentOperation::{Match, Subst};
    let operations = Aligner::new(-11, -1, bio::scores::blosum62).global(a, b).operations;
    let count = |wanted| operations.iter().filter(|&&operation| operation == wanted).count() as f64;
    count(Subst) / (count(Subst) + count(Match))
}

#[test]
fn relatives_diverge_as_asked_and_markers_least() {
    let design =
        SyntheticDesign { genomes: 1, min_mb: 2.0, max_mb: 2.0, ..SyntheticDesign::default() };
    let synthetic = Synthetic::new(&design, 1).unwrap();
    let (genome, twin) = (&synthetic.genomes()[0], &synthetic.relatives(0.0, 0).unwrap()[0]);
    assert!(genome.contigs[0].bases == twin.contigs[0].bases);
    let original = single_copies(genome);
    for asked in [0.1, 0.4] {
        let relative = single_copies(&synthetic.relatives(asked, 0).unwrap()[0]);
        let pairs = original
            .iter()
            .filter(|(ko, protein)| protein.len() < 250 && relative.contains_key(ko));
        let (conserved, others): (Vec<_>, Vec<_>) =
            pairs.partition(|(ko, _)| markers::universal().contains(ko));
        let found = |pairs: Vec<(&Ko, &Vec<u8>)>| {
            mean(
                &pairs.iter().map(|(ko, protein)| divergence(protein, &relative[ko])).collect_vec(),
            )
        };
        let (conserved, others) = (found(conserved), found(others));
        assert!(
            (others / asked - 1.0).abs() < 0.15 && conserved < 0.95 * others,
            "{asked}: {conserved}, {others}"
        );
    }
}

#[test]
fn few_relatives_are_close_and_the_mean_is_as_asked() {
    for (genomes, asked) in
        [(1, 0.4), (2, 0.4), (21, 0.0), (21, 0.4), (21, MAX_DIVERGENCE), (50, 0.7)]
    {
        let design = SyntheticDesign { genomes, ..SyntheticDesign::default() };
        let all = design.divergences(asked, 0, 1).unwrap();
        assert!((mean(&all) - asked).abs() < 1e-12, "{all:?}");
        assert!(all.iter().all(|one| (0.0..=MAX_DIVERGENCE + 1e-12).contains(one)), "{all:?}");
    }
    let mut all = SyntheticDesign::default().divergences(0.4, 0, 1).unwrap();
    all.sort_by(f64::total_cmp);
    assert!((all[0] - 0.04).abs() < 1e-12 && all[10] > 0.42, "{all:?}");
}
