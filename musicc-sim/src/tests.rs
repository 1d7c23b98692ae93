//! Reads against theory, and against the genomes that they are said to come from.

use std::collections::BTreeSet;

use bio::alphabets::dna::revcomp;
use itertools::Itertools;
use musicc_core::{
    genome::{Contig, Genome, Strand},
    random,
    stats::summary::{mean, variance},
};
use proptest::prelude::*;

use crate::{
    dna::{gc_share, random_bases},
    *,
};

/// A genome of contigs with these (length, GC content).
pub(crate) fn genome(name: &str, contigs: &[(usize, f64)]) -> Genome {
    let stream = &mut random::stream(1, name, &[]);
    let contig = |&(length, gc)| Contig {
        name: format!("{length}"),
        bases: random_bases(length, gc, stream),
    };
    Genome { name: name.into(), contigs: contigs.iter().map(contig).collect(), genes: Vec::new() }
}

pub(crate) fn simulate(panel: Vec<Genome>, sequencing: &Sequencing) -> Simulation {
    Simulation::new(panel.into(), &CommunityDesign::default(), sequencing, 1).unwrap()
}

fn chunks(simulation: &Simulation) -> Vec<Chunk<'_>> {
    let sample = simulation.sample(0);
    (0..sample.chunks()).map(|chunk| sample.chunk(chunk)).collect()
}

fn template(origin: &Origin<'_>) -> Vec<u8> {
    let bases = &origin.genome.contigs[origin.contig].bases[origin.span.clone()];
    if origin.strand == Strand::Forward { bases.to_vec() } else { revcomp(bases) }
}

/// Checks a count against its binomial law, to five standard deviations.
#[track_caller]
pub(crate) fn assert_binomial(count: usize, trials: usize, chance: f64) {
    let expected = trials as f64 * chance;
    assert!(
        (count as f64 - expected).abs() <= 5.0 * (expected * (1.0 - chance)).sqrt(),
        "{count}, not about {expected}"
    );
}

#[test]
fn reads_fall_by_cell_share_times_length() {
    let lengths = [2_000, 10_000, 40_000];
    let panel = lengths.map(|length| genome(&length.to_string(), &[(length, 0.5)]));
    let simulation = simulate(
        panel.into(),
        &Sequencing { reads: 60_000, host_share: 0.25, ..Sequencing::default() },
    );
    let chunks = chunks(&simulation);
    let counts =
        chunks.iter().flat_map(Chunk::origins).counts_by(|origin| origin.genome.name.clone());
    let dna = simulation.communities()[0]
        .members
        .iter()
        .map(|member| member.cell_share * lengths[member.genome] as f64)
        .collect_vec();
    for (length, share) in lengths.iter().zip(&dna) {
        assert_binomial(
            counts[&length.to_string()],
            60_000,
            0.75 * share / dna.iter().sum::<f64>(),
        );
    }
    assert_binomial(counts["synthetic_host"], 60_000, 0.25);
    let sample = simulation.sample(0);
    let listed =
        sample.sources.iter().map(|source| counts[&source.genome.name] as u64).collect_vec();
    assert_eq!(sample.fragment_counts(), listed);
}

#[test]
fn every_position_that_fits_is_equally_likely_on_both_strands() {
    let sequencing = Sequencing { reads: 40_000, read_length: 10, ..Sequencing::default() };
    let simulation =
        simulate(vec![genome("g", &[(12, 0.5), (9, 0.5), (15, 0.5), (10, 0.5)])], &sequencing);
    let chunks = chunks(&simulation);
    let counts = chunks
        .iter()
        .flat_map(Chunk::origins)
        .counts_by(|o| (o.contig, o.span.start, o.strand == Strand::Forward));
    assert_eq!(counts.len(), 2 * (3 + 6 + 1));
    counts.values().for_each(|&count| assert_binomial(count, 40_000, 0.05));
}

#[test]
fn qualities_are_the_true_error_rates_and_fall_along_the_read() {
    let simulation = simulate(
        vec![genome("g", &[(5_000, 0.5)])],
        &Sequencing { reads: 20_000, error_rate: 0.01, ..Sequencing::default() },
    );
    let (mut by_quality, mut by_position) = ([(0, 0); 94], [0; 101]);
    for chunk in chunks(&simulation) {
        let fastq = chunk.fastq(0);
        for ((_, bases, _, qualities), origin) in
            fastq.split(|&byte| byte == b'\n').tuples().zip(chunk.origins())
        {
            for (position, truth) in template(origin).into_iter().enumerate() {
                let (errors, all) = &mut by_quality[usize::from(qualities[position] - 33)];
                let wrong = usize::from(bases[position] != truth);
                (*errors, *all) = (*errors + wrong, *all + 1);
                by_position[position] += wrong;
            }
        }
    }
    for (phred, &(errors, all)) in by_quality.iter().enumerate().filter(|(_, (_, all))| *all > 1000)
    {
        assert_binomial(errors, all, 10f64.powf(-(phred as f64) / 10.0));
    }
    assert!((by_position.iter().sum::<usize>() as f64 / 20_200.0 - 1.0).abs() < 0.05);
    assert!(
        by_position[91..].iter().sum::<usize>() > 4 * by_position[10..20].iter().sum::<usize>()
    );
}

#[test]
fn indels_come_at_their_rate() {
    let sequencing =
        Sequencing { reads: 4_000, error_rate: 0.0, indel_rate: 0.005, ..Sequencing::default() };
    let simulation = simulate(vec![genome("g", &[(50_000, 0.5)])], &sequencing);
    let chunk = simulation.sample(0).chunk(0);
    let edits = chunk
        .reads()
        .zip(chunk.origins())
        .map(|(read, origin)| bio::alignment::distance::levenshtein(read, &template(origin)));
    assert_binomial(edits.sum::<u32>() as usize, 4_000 * 100, 0.005);
    let spans = chunk.origins().iter().map(|origin| origin.span.len() as f64).collect_vec();
    assert!((mean(&spans) - 101.0).abs() < 0.06 && variance(&spans) > 0.4);
}

#[test]
fn mates_face_each_other_at_the_insert_size() {
    let sequencing = Sequencing {
        reads: 5_000,
        paired: true,
        insert_size: 300,
        insert_sd: 20.0,
        ..Sequencing::default()
    };
    let simulation = simulate(vec![genome("g", &[(50_000, 0.5)])], &sequencing);
    let chunk = simulation.sample(0).chunk(0);
    let inserts = chunk.origins().iter().tuples().map(|(a, b)| {
        assert_ne!(a.strand, b.strand);
        let (left, right) = if a.strand == Strand::Forward { (a, b) } else { (b, a) };
        (right.span.end - left.span.start) as f64
    });
    let inserts = inserts.collect_vec();
    assert!((mean(&inserts) - 300.0).abs() < 1.5 && (variance(&inserts).sqrt() - 20.0).abs() < 1.0);
}

#[test]
fn gc_bias_acts_within_and_between_genomes() {
    let sequencing =
        Sequencing { reads: 30_000, read_length: 400, gc_bias: 1.0, ..Sequencing::default() };
    let panel =
        vec![genome("mixed", &[(100_000, 0.5), (100_000, 0.3)]), genome("rich", &[(200_000, 0.7)])];
    let weight = |contig: &Contig| {
        let weights = contig
            .bases
            .windows(400)
            .step_by(50)
            .map(|bases| 0.5f64.powf(((gc_share(bases) - 0.5) / 0.2).powi(2)));
        weights.sum::<f64>()
    };
    let weights = panel.iter().flat_map(|genome| &genome.contigs).map(weight).collect_vec();
    let design = CommunityDesign { fold: 1.0, ..CommunityDesign::default() };
    let simulation = Simulation::new(panel.into(), &design, &sequencing, 1).unwrap();
    let chunks = chunks(&simulation);
    let counts = chunks
        .iter()
        .flat_map(Chunk::origins)
        .counts_by(|origin| 2 * origin.source + origin.contig);
    for (contig, weight) in weights.iter().enumerate() {
        assert_binomial(counts[&contig], 30_000, weight / weights.iter().sum::<f64>());
    }
}

#[test]
fn cases_differ_in_the_planted_kos_and_in_size_alone() {
    let design =
        SyntheticDesign { genomes: 4, min_mb: 0.4, max_mb: 0.6, ..SyntheticDesign::default() };
    let panel = Synthetic::new(&design, 1).unwrap().genomes();
    let cases = Cases { gained: 7, lost: 5, fold: 2.0, size_factor: 1.5, ..Cases::default() };
    let (altered, changes) = cases.plant(&panel, 101, 1).unwrap();
    let mut changed = BTreeSet::new();
    for (before, after) in panel.iter().zip(&altered) {
        assert_eq!(after.length(), before.length() * 3 / 2);
        let copies = after.copy_numbers();
        changed.extend(
            before
                .copy_numbers()
                .into_iter()
                .filter(|(ko, n)| copies.get(ko) != Some(n))
                .map(|(ko, _)| ko),
        );
        let proteins: BTreeSet<_> =
            before.proteome().proteins.into_iter().map(|p| (p.kos, p.residues)).collect();
        assert!(
            after.proteome().proteins.into_iter().all(|p| proteins.contains(&(p.kos, p.residues)))
        );
    }
    assert!(changes.iter().map(|change| change.ko).eq(changed));
    assert_eq!(changes.iter().filter(|change| change.fold == 2.0).count(), 7);
    assert_eq!(changes.iter().filter(|change| change.fold <= 0.5).count(), 5);
}

#[test]
fn a_planted_copy_gets_its_long_reads() {
    let design =
        SyntheticDesign { genomes: 1, min_mb: 0.3, max_mb: 0.3, ..SyntheticDesign::default() };
    let cases = Cases { gained: 1, lost: 0, ..Cases::default() };
    let community =
        CommunityDesign { samples: 2, cases: Some(cases), ..CommunityDesign::default() };
    let sequencing =
        Sequencing { reads: 1000, read_length: 8000, error_rate: 0.0, ..Sequencing::default() };
    let panel = Synthetic::new(&design, 1).unwrap().genomes();
    let simulation = Simulation::new(panel.into(), &community, &sequencing, 1).unwrap();
    let (sample, genome) = (simulation.sample(1), simulation.genome(0, true));
    let copy = genome.genes.iter().find(|gene| gene.id.ends_with("_copy2")).unwrap();
    let covers = |o: &&Origin<'_>| o.contig == copy.contig && o.span.contains(&copy.parts[0].start);
    let depth =
        (0..sample.chunks()).map(|at| sample.chunk(at).origins().iter().filter(covers).count());
    assert_binomial(depth.sum(), 1000, 8000.0 / genome.length() as f64);
}

#[test]
fn abundances_follow_their_laws() {
    let panel = (0..12).map(|n| genome(&n.to_string(), &[(200, 0.5)])).collect_vec();
    let log_ratios = |design: CommunityDesign| {
        let communities = CommunityDesign { samples: 3000, ..design }
            .communities(&panel, 1, &mut Vec::new())
            .unwrap()
            .0;
        assert!(communities.iter().all(|community| community.members.len() == 10));
        communities
            .iter()
            .map(|c| (c.members[0].cell_share / c.members[1].cell_share).ln())
            .collect_vec()
    };
    let uniform = log_ratios(CommunityDesign::default());
    assert!(uniform.iter().all(|ratio| ratio.abs() <= 100f64.ln()));
    assert!((variance(&uniform) / (100f64.ln().powi(2) / 6.0) - 1.0).abs() < 0.1);
    let normal = log_ratios(CommunityDesign {
        distribution: Distribution::LogNormal,
        sigma: 2.0,
        ..CommunityDesign::default()
    });
    assert!((variance(&normal) / 8.0 - 1.0).abs() < 0.1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_design_gives_exactly_its_reads_from_within_contigs(
        read_length in 1usize..60, reads in 1u64..300, paired: bool, indels: bool, gc_bias in 0u8..3,
        contigs in prop::collection::vec(0usize..90, 0..4), slack in 0usize..3,
    ) {
        let contigs = contigs.into_iter().chain([read_length + slack]).map(|length| (length, 0.4)).collect_vec();
        let indel_rate = if indels { 0.25 } else { 0.0 };
        let sequencing = Sequencing { reads, read_length, paired, indel_rate, error_rate: 0.0, insert_size: 70, gc_bias: gc_bias.into(), ..Sequencing::default() };
        let simulation = simulate(vec![genome("g", &contigs)], &sequencing);
        let chunk = simulation.sample(0).chunk(0);
        prop_assert_eq!(chunk.fragments().len() as u64, reads);
        for (read, origin) in chunk.reads().zip(chunk.origins()) {
            let template = template(origin);
            prop_assert_eq!(read.len(), read_length);
            prop_assert!(indels || read == template);
        }
    }
}
