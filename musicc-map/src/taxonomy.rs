//! The taxa that a reference's genomes belong to.

mod lineage;
mod names;
mod sheet;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use musicc_core::Ko;

pub use lineage::{Lineage, Rank};
pub use sheet::Classification;

/// Lineages by the name of their genome.
pub type Lineages = BTreeMap<String, Lineage>;

/// The taxon of what has no other.
const UNCLASSIFIED: &str = "unclassified";

/// A reference's genomes and their taxa, which are numbered in the order of their lineages.
///
/// A genome without a named species stands for one of its own.
#[derive(Debug, Clone)]
pub struct Taxonomy {
    /// The last is [`UNCLASSIFIED`].
    taxa: Vec<Taxon>,
    genomes: Vec<Genome>,
}

#[derive(Debug, Clone)]
struct Taxon {
    name: String,
    lineage: String,
    is_species: bool,
}

#[derive(Debug, Clone)]
struct Genome {
    /// Its taxon at each rank or, where it has none, at the next higher one.
    taxa: [u32; Rank::COUNT],
    gene_bases: f64,
}

impl Taxonomy {
    /// The taxonomy of `genomes`, each with its name and the bases of all its genes.
    pub fn new<'a>(genomes: impl Iterator<Item = (&'a str, f64)>, lineages: &Lineages) -> Self {
        let genomes = genomes.map(|(name, bases)| (steps(name, lineages), bases)).collect_vec();
        let path = |steps: &[Option<String>]| steps.iter().flatten().cloned().collect_vec();
        let paths = |(steps, _): &([_; Rank::COUNT], _)| -> [Vec<String>; Rank::COUNT] {
            std::array::from_fn(|rank| path(&steps[..=rank]))
        };
        let all = genomes.iter().flat_map(paths).filter(|path| !path.is_empty());
        let all = Vec::from_iter(all.collect::<BTreeSet<_>>());
        let number = |path: Vec<String>| all.binary_search(&path).unwrap_or(all.len()) as u32;
        let genomes = genomes
            .iter()
            .map(|genome| Genome { taxa: paths(genome).map(number), gene_bases: genome.1 })
            .collect_vec();

        let uses = all.iter().filter_map(|path| path.last()).counts();
        let taxon = |path: &[String]| {
            let (own, lineage) = (&path[path.len() - 1], path.join(";"));
            let name = if uses.get(own) > Some(&1) { &lineage } else { own }.clone();
            Taxon { name, lineage, is_species: false }
        };
        let rest = [UNCLASSIFIED.to_owned()];
        let mut taxa = all.iter().map(|path| taxon(path)).chain([taxon(&rest)]).collect_vec();
        for genome in &genomes {
            taxa[genome.taxa[Rank::Species as usize] as usize].is_species = true;
        }
        Self { taxa, genomes }
    }

    /// A taxon's name in tables, such as `g__Vibrio`. No two have the same.
    pub fn name(&self, taxon: u32) -> &str {
        &self.taxa[taxon as usize].name
    }

    /// The names from its domain down to it, joined by semicolons.
    pub fn lineage(&self, taxon: u32) -> &str {
        &self.taxa[taxon as usize].lineage
    }

    pub(crate) fn is_species(&self, taxon: u32) -> bool {
        self.taxa[taxon as usize].is_species
    }

    pub(crate) fn taxon_count(&self) -> usize {
        self.taxa.len()
    }

    pub(crate) fn genome_count(&self) -> usize {
        self.genomes.len()
    }

    pub(crate) fn unclassified(&self) -> u32 {
        self.taxa.len() as u32 - 1
    }

    /// The lowest taxon of a genome that is at this rank or above.
    pub(crate) fn taxon_of(&self, genome: u32, rank: Rank) -> u32 {
        self.genomes[genome as usize].taxa[rank as usize]
    }

    /// The bases of all of a genome's genes.
    pub(crate) fn gene_bases(&self, genome: u32) -> f64 {
        self.genomes[genome as usize].gene_bases
    }
}

/// A genome's taxon at each rank, as tables name it.
fn steps(genome: &str, lineages: &Lineages) -> [Option<String>; Rank::COUNT] {
    let mut steps = lineages.get(genome).map(Lineage::prefixed).unwrap_or_default();
    steps[Rank::Species as usize].get_or_insert_with(|| {
        // After a KO and a bar, a strain such as K96243 would read as a second KO.
        let is_misread =
            genome.split(|c: char| !c.is_alphanumeric()).any(|word| Ko::parse(word).is_some());
        if is_misread || genome == UNCLASSIFIED { format!("t__{genome}") } else { genome.into() }
    });
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taxa_have_distinct_names_and_a_genome_stands_for_an_unnamed_species() {
        let given = [
            ("a", "d__B;g__Vibrio;s__marinus"),
            ("b", "d__B;g__Vibrio;s__marinus"),
            ("c", "d__B;g__Rhodothermus;s__marinus"),
            ("d", "d__B;f__Vibrionaceae;g__;s__"),
        ];
        let lineages = given.map(|(name, text)| (name.into(), Lineage::parse(text).unwrap()));
        let names = ["a", "b", "c", "d", "e", "K96243", "unclassified"];
        let taxonomy = Taxonomy::new(names.into_iter().map(|name| (name, 1.0)), &lineages.into());
        let at = |rank| (0..7).map(|g| taxonomy.name(taxonomy.taxon_of(g, rank))).join(" ");
        assert_eq!(
            at(Rank::Species),
            "d__B;g__Vibrio;s__marinus d__B;g__Vibrio;s__marinus d__B;g__Rhodothermus;s__marinus \
             d e t__K96243 t__unclassified"
        );
        assert_eq!(
            at(Rank::Family),
            "d__B d__B d__B f__Vibrionaceae unclassified unclassified unclassified"
        );
    }
}
