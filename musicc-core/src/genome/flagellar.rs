//! The flagellar assembly pathway, the invariant of the MUSiCC paper's simulation.

use super::Genome;
use crate::{Error, Ko, Note, Result, Topic};

/// The share of the pathway's KOs that makes a genome flagella-complete: 24 of the 39.
///
/// It is well below 1 because Gram-positives lack the outer rings, and the regulators and
/// chaperones differ between phyla.
pub const DEFAULT_SHARE: f64 = 0.6;

/// The pathway's 39 KOs: K02386–K02422, K02556 and K02557.
pub fn kos() -> Vec<Ko> {
    (2386..=2422).chain([2556, 2557]).filter_map(Ko::new).collect()
}

/// The share of the pathway's KOs that the genome holds.
pub fn share(genome: &Genome) -> f64 {
    let (copies, pathway) = (genome.copy_numbers(), kos());
    pathway.iter().filter(|ko| copies.contains_key(ko)).count() as f64 / pathway.len() as f64
}

/// Drops the genomes that hold less than `least_share` of the pathway, and gives a note that names
/// them. It fails if none would be left.
pub fn keep_complete(genomes: &mut Vec<Genome>, least_share: f64) -> Result<Vec<Note>> {
    if !(0.0..=1.0).contains(&least_share) {
        return Err(Error::invalid(format!(
            "the flagellar share must be between 0 and 1, not {least_share}"
        )));
    }
    let rule = format!("{:.0}% of the {} flagellar assembly KOs", 100.0 * least_share, kos().len());
    if genomes.iter().all(|genome| share(genome) < least_share) {
        return Err(Error::invalid(format!(
            "no genome holds {rule}; lower the flagellar share, to 0 to keep every genome"
        )));
    }
    let left_out: Vec<_> = genomes
        .extract_if(.., |genome| share(genome) < least_share)
        .map(|genome| format!("{} ({:.0}%)", genome.name, 100.0 * share(&genome)))
        .collect();
    let note = Note::new(
        Topic::LeftOut,
        format!("left out for holding less than {rule}: {}", left_out.join(", ")),
    );
    Ok(if left_out.is_empty() { Vec::new() } else { vec![note] })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::genome::{Gene, GeneticCode, Strand};

    fn holding(count: usize) -> Genome {
        let gene = Gene {
            id: "g".into(),
            contig: 0,
            strand: Strand::Forward,
            parts: Vec::new(),
            phase: 0,
            code: GeneticCode::Bacterial,
            kos: kos()[..count].to_vec(),
        };
        Genome { name: format!("has{count}"), contigs: Vec::new(), genes: vec![gene] }
    }

    #[test]
    fn the_default_share_is_24_kos_and_the_rest_are_named() {
        let mut genomes = vec![holding(23), holding(24)];
        assert!(keep_complete(&mut genomes, 0.0).unwrap().is_empty());
        assert!(
            keep_complete(&mut genomes, DEFAULT_SHARE).unwrap()[0].text.contains("has23 (59%)")
        );
        assert_eq!(genomes, [holding(24)]);
        assert!(keep_complete(&mut genomes, 1.0).is_err());
    }
}
