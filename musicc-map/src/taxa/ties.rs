//! Divides the reads that tie between genomes, by expectation maximization.
//!
//! A genome's chance of having given a read is in proportion to its depth, and its depth follows from
//! the reads that it is given. So a genome that has no reads of its own ends up with none that it
//! shares.

use crate::taxonomy::Taxonomy;

/// The fit ends when a round moves less than this share of the sample's reads, or after so many.
const TOLERANCE: f64 = 2e-5;
const MAX_ROUNDS: usize = 300;
/// Sequencing errors and missed seeds give a genome this many reads for each that it shares.
const STRAY: f64 = 1.5e-3;
/// A genome with no more than strays keeps this share of them, so that every tie has a taker.
const KEPT_OF_STRAYS: f64 = 0.01;

/// Each genome's fragments per base of its genes, given each tie's genomes and fragments, which are
/// among `all` that hit.
pub(super) fn depths<'a>(
    taxonomy: &Taxonomy,
    ties: impl Iterator<Item = (&'a [u32], f64)>,
    all: f64,
) -> Vec<f64> {
    let (mut own, mut shared) = (vec![0.0; taxonomy.genome_count()], Vec::new());
    for (genomes, reads) in ties.filter(|&(_, reads)| reads > 0.0) {
        match genomes {
            &[genome] => own[genome as usize] += reads,
            _ => shared.push((genomes, reads)),
        }
    }
    let mut strays = vec![0.0; own.len()];
    for &(genomes, reads) in &shared {
        genomes.iter().for_each(|&genome| strays[genome as usize] += STRAY * reads);
    }
    let bases = Vec::from_iter((0..own.len() as u32).map(|g| taxonomy.gene_bases(g).max(1.0)));
    let mut depths = vec![1.0; own.len()];
    // The reads that each genome would get for each unit of its depth.
    let mut claims = vec![0.0; own.len()];
    for _ in 0..MAX_ROUNDS {
        for &(genomes, reads) in &shared {
            let mut total = 0.0;
            genomes.iter().for_each(|&genome| total += depths[genome as usize]);
            let claim = reads / total;
            genomes.iter().for_each(|&genome| claims[genome as usize] += claim);
        }
        let mut moved = 0.0;
        for (genome, depth) in depths.iter_mut().enumerate() {
            let reads = own[genome] + *depth * std::mem::take(&mut claims[genome]);
            // Its own reads bring it no strays.
            let strays = strays[genome] - STRAY * (reads - own[genome]);
            let reads = (reads - strays).max(KEPT_OF_STRAYS * reads).max(f64::EPSILON);
            moved += (reads - *depth * bases[genome]).abs();
            *depth = reads / bases[genome];
        }
        if moved <= TOLERANCE * all {
            break;
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::taxonomy::Lineages;

    #[test]
    fn shared_reads_follow_the_depths_that_the_others_show() {
        let genomes = [("a", 1000.0), ("b", 2000.0), ("absent", 1000.0)];
        let taxonomy = Taxonomy::new(genomes.into_iter(), &Lineages::new());
        // At depths 3 and 1, with 800 bases that all three share, and a few strays.
        let ties: [(&[u32], _); 4] =
            [(&[0], 600.0), (&[1], 1200.0), (&[2], 3.0), (&[0, 1, 2], 3200.0)];
        let found = depths(&taxonomy, ties.into_iter(), 5000.0);
        assert!(found.iter().zip([3.0, 1.0, 0.0]).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    }
}
