//! Synthetic host DNA: gene-free, with the interspersed and tandem repeats of an animal genome.

use musicc_core::{
    genome::{Contig, Genome},
    random,
};
use rand::RngExt;

use crate::dna::{BASES, random_bases};

const NAME: &str = "synthetic_host";
/// Long enough that reads seldom repeat, and short enough to make at once.
const LENGTH: usize = 16_000_000;
/// The human genome's.
const GC: f64 = 0.41;

/// About 10% of the DNA is copies of one 300-base element, and 2% is microsatellites.
pub(crate) fn genome(seed: u64) -> Genome {
    let stream = &mut random::stream(seed, "host", &[]);
    let element = random_bases(300, 0.55, stream);
    let mut bases = Vec::with_capacity(LENGTH);
    while bases.len() < LENGTH {
        bases.extend(random_bases(stream.random_range(200..5000), GC, stream));
        bases.extend(element.iter().map(|&base| {
            if stream.random_bool(0.15) { BASES[stream.random_range(0..4)] } else { base }
        }));
        let unit = random_bases(stream.random_range(1..=6), GC, stream);
        bases.extend(unit.iter().cycle().take(stream.random_range(10..120)));
    }
    let contigs = vec![Contig { name: NAME.to_owned(), bases }];
    Genome { name: NAME.to_owned(), contigs, genes: Vec::new() }
}
