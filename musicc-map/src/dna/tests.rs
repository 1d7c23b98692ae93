use bio::{alignment::pairwise, alphabets::dna::revcomp};
use musicc_core::{
    genome::{Contig, Genome},
    random::{Stream, stream},
};
use rand::RngExt;

use super::*;

fn bases(length: usize, random: &mut Stream) -> Vec<u8> {
    (0..length).map(|_| b"ACGT"[random.random_range(0..4)]).collect()
}

fn mutated(original: &[u8], rate: f64, random: &mut Stream) -> Vec<u8> {
    let copy = |&base: &u8| if random.random_bool(rate) { bases(1, random)[0] } else { base };
    original.iter().map(copy).collect()
}

fn index(genomes: &[&[u8]]) -> Index {
    let genome = |bases: &&[u8]| Genome {
        name: String::new(),
        contigs: vec![Contig { name: String::new(), bases: bases.to_vec() }],
        genes: Vec::new(),
    };
    Index::build(&genomes.iter().map(genome).collect::<Vec<_>>()).unwrap()
}

/// Reads of both strands, one for every ten bases.
fn reads(genome: &[u8], random: &mut Stream) -> Vec<Vec<u8>> {
    let read = |(at, bases): (usize, &[u8])| {
        let read = mutated(bases, 0.01, random);
        if at % 2 == 0 { read } else { revcomp(read) }
    };
    genome.windows(101).step_by(10).enumerate().map(read).collect()
}

#[test]
fn scores_equal_those_of_an_ungapped_local_aligner() {
    let random = &mut stream(1, "test", &[]);
    let mut oracle = pairwise::Aligner::new(-1000, -1000, |a, b| if a == b { 1 } else { -3 });
    let mut found = 0;
    for case in 0..300 {
        // The genome is a window of the source, so that reads hang over both of its ends.
        let source = bases(400, random);
        let genome = &source[random.random_range(0..60)..random.random_range(340..400)];
        let length = random.random_range(120..250);
        let start = random.random_range(0..400 - length);
        let read = mutated(&source[start..start + length], 0.03, random);
        let expected = oracle.local(&read, genome).score;
        let read = if case % 2 == 0 { read.to_ascii_lowercase() } else { revcomp(read) };
        for hit in index(&[genome]).aligner().scores(&read) {
            assert_eq!(hit, (0, expected), "case {case}");
            found += 1;
        }
    }
    assert!(found > 280, "{found}");
}

#[test]
fn the_size_is_the_mean_over_cells_also_from_relatives() {
    let random = &mut stream(2, "test", &[]);
    let (small, large) = (bases(100_000, random), bases(300_000, random));
    // Three small cells to one large: (3 × 100 + 300) ÷ 4 = 150 kb.
    let sample: Vec<_> =
        [&small, &small, &small, &large].into_iter().flat_map(|g| reads(g, random)).collect();
    for (divergence, least_aligned, tolerance) in [(0.0, 0.97, 0.003), (0.1, 0.5, 0.02)] {
        let index =
            index(&[&mutated(&small, divergence, random), &mutated(&large, divergence, random)]);
        let mut tally = index.tally();
        index.aligner().align(&sample, &mut tally);
        assert!(tally.aligned as f64 > least_aligned * tally.reads as f64, "{tally:?}");
        assert!((index.average_size(&tally) / 150_000.0 - 1.0).abs() < tolerance, "{tally:?}");

        let (mut first, mut second) = (index.tally(), index.tally());
        index.aligner().align(&sample[1001..], &mut first);
        index.aligner().align(&sample[..1001], &mut second);
        first.merge(&second).unwrap();
        assert_eq!(first, tally);
    }
}

#[test]
fn a_shared_read_is_weighted_by_score_and_length() {
    let random = &mut stream(3, "test", &[]);
    let small = bases(1000, random);
    let mut large = [&small[..], &bases(2000, random)].concat();
    let size = |large: &[u8]| {
        let index = index(&[&small, large]);
        let mut tally = index.tally();
        index.aligner().align(&[&small[100..400]], &mut tally);
        index.average_size(&tally)
    };
    let expected = |odds: f64| (1.0 + odds / 3.0) / (1.0 / 1000.0 + odds / 3.0 / 3000.0);
    assert!((size(&large) - expected(1.0)).abs() < 1e-3);
    large[250] = revcomp([large[250]])[0];
    assert!((size(&large) - expected((-4.0 * 1.374_f64).exp())).abs() < 1e-3);
}

#[test]
fn foreign_and_degenerate_reads_do_not_align() {
    let random = &mut stream(4, "test", &[]);
    let genome = [bases(50_000, random), vec![b'N'; 200], bases(50_000, random)].concat();
    let mut sample = reads(&bases(100_000, random), random);
    sample.extend([Vec::new(), b"ACGT".to_vec(), vec![b'N'; 101], vec![b'G'; 101]]);
    for index in [index(&[&genome]), index(&[])] {
        let mut tally = index.tally();
        index.aligner().align(&sample, &mut tally);
        // An e-value of 0.001 allows ten of these 10,000 reads.
        assert!(tally.aligned <= 10, "{tally:?}");
        assert!(index.average_size(&index.tally()).is_nan());
    }
}
