//! Communities against the laws that they are drawn from.

use itertools::Itertools;
use musicc_core::stats::summary::{mean, pearson, variance};

use super::*;

fn panel(genomes: usize) -> Vec<Genome> {
    let genome =
        |n: usize| Genome { name: format!("g{n}"), contigs: Vec::new(), genes: Vec::new() };
    (0..genomes).map(genome).collect()
}

fn draw(
    design: &CommunityDesign,
    genomes: usize,
    seed: u64,
) -> Result<(Vec<Community>, Vec<Taxon>)> {
    design.communities(&panel(genomes), seed, &mut Vec::new())
}

fn shares<'a>(communities: impl IntoIterator<Item = &'a Community>, genome: usize) -> Vec<f64> {
    let share =
        |c: &Community| c.members.iter().find(|m| m.genome == genome).map_or(0.0, |m| m.cell_share);
    communities.into_iter().map(share).collect()
}

fn prevalence(shares: &[f64]) -> f64 {
    shares.iter().filter(|&&share| share > 0.0).count() as f64 / shares.len() as f64
}

fn file(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().suffix(".tsv").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn a_shift_in_abundance_gives_the_shares_worked_by_hand() {
    let cases =
        Cases { abundance: Some(Shift { raised: 1, lowered: 1, fold: 2.0 }), ..Cases::default() };
    let design = CommunityDesign { fold: 1.0, cases: Some(cases), ..CommunityDesign::default() };
    let (communities, taxa) = draw(&design, 3, 1).unwrap();
    let folds = taxa.iter().map(|taxon| taxon.contrast.abundance);
    assert_eq!(folds.sorted_by(f64::total_cmp).collect_vec(), [0.5, 1.0, 2.0]);
    for (genome, taxon) in taxa.iter().enumerate() {
        let expected = [1.0 / 3.0, taxon.contrast.abundance / 3.5];
        for found in [&taxon.shares[..], &shares(&communities[..2], genome)] {
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
        }
    }
    assert!(draw(&design, 1, 1).unwrap_err().to_string().contains("2 genomes are to shift"));
}

#[test]
fn a_shift_in_prevalence_has_its_fold_and_the_expected_shares() {
    let cases =
        Cases { prevalence: Some(Shift { raised: 2, lowered: 1, fold: 3.0 }), ..Cases::default() };
    let design = CommunityDesign {
        samples: 8000,
        richness: Some(6),
        cases: Some(cases),
        ..CommunityDesign::default()
    };
    let (communities, taxa) = draw(&design, 10, 1).unwrap();
    for (genome, taxon) in taxa.iter().enumerate() {
        let ratio = taxon.contrast.prevalence;
        for (group, kept) in [1.0 / ratio, ratio].into_iter().enumerate() {
            let found = shares(communities.iter().filter(|c| c.is_case == (group == 1)), genome);
            assert!((prevalence(&found) - 0.6 * kept.min(1.0)).abs() < 0.03);
            assert!((mean(&found) - taxon.shares[group]).abs() < 0.012);
        }
    }
}

#[test]
fn the_cases_of_a_given_table_are_a_random_half() {
    let table = file("genome\ta\tb\tc\td\te\tf\ng0\t9\t1\t9\t1\t9\t1\ng1\t1\t9\t1\t9\t1\t9\n");
    let design = CommunityDesign {
        abundances: Some(table.path().into()),
        cases: Some(Cases::default()),
        ..CommunityDesign::default()
    };
    let groups = |seed| {
        let (communities, taxa) = draw(&design, 3, seed).unwrap();
        assert!(taxa.iter().all(|taxon| taxon.shares[0] == taxon.shares[1]));
        assert!((taxa[0].shares[0] - 0.5).abs() < 1e-12 && taxa[2].shares[0] == 0.0);
        communities.iter().positions(|community| community.is_case).collect_vec()
    };
    let groups = (1..=10).map(groups).collect_vec();
    assert!(groups.iter().all(|cases| cases.len() == 3) && groups.iter().unique().count() > 5);
}

#[test]
fn drawn_samples_resemble_a_table_in_abundance_prevalence_and_correlation() {
    // b rises with a, c falls with it, d is in a quarter of the samples, and e is too rare to be played.
    let row = |name: &str, cells: &dyn Fn(u32) -> u32| {
        format!("{name}\t{}\n", (0..20).map(cells).join("\t"))
    };
    let patchy = |at: u32| if at % 4 == 1 { 40 } else { 0 };
    let rows = [
        format!("taxon\t{}\n", (0..20).map(|at| format!("s{at}")).join("\t")),
        row("a", &|at| 200 + 20 * at),
        row("b", &|at| 50 + 5 * at),
        row("c", &|at| 749 - 25 * at - patchy(at)),
        row("d", &patchy),
        row("e", &|_| 1),
    ];
    let table = file(&rows.concat());
    let design = CommunityDesign {
        samples: 4000,
        resemble: Some(table.path().into()),
        ..CommunityDesign::default()
    };
    let (communities, _) = draw(&design, 4, 1).unwrap();
    let drawn = (0..4).map(|genome| shares(&communities, genome));
    let [d, b, a, c] = drawn.sorted_by(|x, y| mean(x).total_cmp(&mean(y))).collect_array().unwrap();
    for (found, share) in [(&a, 0.39), (&b, 0.0975), (&c, 0.5015), (&d, 0.01)] {
        assert!((mean(found) / share - 1.0).abs() < 0.1, "{}", mean(found));
    }
    assert!((prevalence(&d) - 0.25).abs() < 0.03 && prevalence(&a) == 1.0);
    assert!(pearson(&a, &b) > 0.95 && pearson(&a, &c) < -0.95);

    // A larger panel has genomes to spare.
    let (communities, _) = draw(&design, 7, 1).unwrap();
    assert_eq!(communities.iter().flat_map(|c| &c.members).map(|m| m.genome).unique().count(), 5);
    for (text, words) in [
        ("taxon\tx\ty\na\t1\t2\n", "2 samples"),
        ("taxon\tx\ty\tz\na\t1\tNA\t0\nb\t1\t2\t0\n", "a in sample y"),
    ] {
        std::fs::write(&table, text).unwrap();
        assert!(draw(&design, 4, 1).unwrap_err().to_string().contains(words));
    }
}

/// Equal cells of every genome, so that all else shows plainly.
fn even(samples: usize, cases: Cases) -> CommunityDesign {
    CommunityDesign { samples, fold: 1.0, cases: Some(cases), ..CommunityDesign::default() }
}

#[test]
fn groups_have_their_share() {
    let cases = |samples, share| {
        let design = even(samples, Cases { share: Some(share), ..Cases::default() });
        draw(&design, 2, 1).map(|(all, _)| all.iter().filter(|sample| sample.is_case).count())
    };
    assert_eq!(
        [(50, 0.58), (70, 1.0 / 7.0), (7, 0.5)].map(|(n, s)| cases(n, s).unwrap()),
        [29, 10, 3]
    );
    for share in [0.05, 1.0] {
        assert!(cases(10, share).unwrap_err().to_string().contains("one group"));
    }
}

#[test]
fn a_confounder_moves_its_taxa_and_differs_between_groups_but_has_no_effect() {
    let confounder = Confounder { raised: 1, lowered: 0, fold: 3.0, imbalance: 1.5 };
    let design = even(4000, Cases { confounder: Some(confounder), ..Cases::default() });
    let (communities, taxa) = draw(&design, 2, 1).unwrap();
    let moved = taxa.iter().position(|taxon| taxon.response == 3.0).unwrap();
    let value = |sample: &Community| sample.traits.confounder.unwrap();
    for (sample, share) in communities.iter().zip(shares(&communities, moved)) {
        assert!((share / (1.0 - share) / libm::pow(3.0, value(sample)) - 1.0).abs() < 1e-9);
    }
    let of = |group| communities.iter().filter(|c| c.is_case == group).map(value).collect_vec();
    assert!((mean(&of(true)) - mean(&of(false)) - 1.5).abs() < 0.1);
    assert!(taxa.iter().all(|taxon| taxon.shares[0] == taxon.shares[1]));
}

#[test]
fn a_batch_biases_all_its_samples_alike_and_leans_to_one_group() {
    let batches = Batches { count: 2, sigma: 1.0, imbalance: 0.6 };
    let design = even(4000, Cases { batches: Some(batches), ..Cases::default() });
    let (communities, taxa) = draw(&design, 3, 1).unwrap();
    let by_batch = communities.iter().into_group_map_by(|c| c.traits.batch.clone().unwrap());
    assert!(by_batch.values().all(|all| all.iter().map(|c| &c.members).all_equal()));
    assert_ne!(by_batch["batch1"][0].members, by_batch["batch2"][0].members);
    let cases = by_batch["batch2"].iter().filter(|sample| sample.is_case).count();
    assert!((cases as f64 / 2000.0 - 0.8).abs() < 0.03, "{cases}");
    assert!(taxa.iter().all(|taxon| taxon.shares[0] == taxon.shares[1]));
}

#[test]
fn a_pair_shares_its_subjects_genomes_and_varies_by_sigma() {
    let cases = Cases { pairs: Some(Pairs { sigma: 0.3 }), ..Cases::default() };
    let design = CommunityDesign { richness: Some(2), fold: 100.0, ..even(4000, cases) };
    let (communities, _) = draw(&design, 9, 1).unwrap();
    let ratio = |c: &Community| libm::log(c.members[0].cell_share / c.members[1].cell_share);
    let changes = communities.iter().tuples().map(|(control, case)| {
        assert!(case.is_case && !control.is_case && case.traits == control.traits);
        assert!(case.members.iter().zip(&control.members).all(|(a, b)| a.genome == b.genome));
        ratio(case) - ratio(control)
    });
    // Two genomes at two visits.
    assert!((variance(&changes.collect_vec()) / (4.0 * 0.09) - 1.0).abs() < 0.1);
    let odd = CommunityDesign { samples: 5, ..design };
    assert!(draw(&odd, 9, 1).unwrap_err().to_string().contains("even number"));
}
