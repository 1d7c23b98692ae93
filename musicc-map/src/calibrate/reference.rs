//! The index by genome, and the parts of it that can stand for an organism.

use std::{collections::BTreeMap, sync::Arc};

use musicc_core::{
    markers,
    stats::summary::{median, quantile},
};
use rayon::prelude::*;

use super::marker_rows;
use crate::{
    index::{
        Index,
        partial::{self, Pieces},
    },
    tally::Role,
};

/// A genome has one in this many of the markers in single copy. Archaea have about half.
const MARKERS_PER_SINGLE: usize = 5;
/// A set of proteins with this many copies of most markers is a catalogue.
const CATALOGUE_COPIES: f64 = 1.5;

pub(super) struct Reference<'a> {
    pub index: &'a Index,
    /// The markers' places among the KOs.
    pub markers: Vec<usize>,
    pub roles: Arc<[Role]>,
    /// Each genome's proteins.
    pub genomes: Vec<Vec<u32>>,
    /// How many organisms each holds: 0 for a fragment, 1 for a genome, more for a catalogue.
    pub organisms: Vec<usize>,
    pub pieces: Vec<Pieces>,
}

/// A genome, or one organism's worth of a catalogue's proteins, taken evenly from all families.
#[derive(Debug, Clone, Copy)]
pub(super) struct Portion {
    pub genome: u32,
    number: usize,
}

impl<'a> Reference<'a> {
    pub fn new(index: &'a Index, genomes: Vec<Vec<u32>>) -> Self {
        let (markers, roles) = (marker_rows(index.kos()), Role::of(index.kos()));
        let pieces = partial::kinds(&index.proteins_left_out(), index.shapes());
        let reference = Self { index, markers, roles, genomes, organisms: Vec::new(), pieces };
        let set_size = markers::universal().len();
        let organisms = |genome: u32| {
            let mut copies = reference.marker_copies(genome);
            let singles = copies.iter().filter(|&&copies| copies.round() == 1.0).count();
            match median(&mut copies) {
                sets if sets >= CATALOGUE_COPIES => sets.round() as usize,
                _ => usize::from(MARKERS_PER_SINGLE * singles >= set_size),
            }
        };
        let organisms = (0..index.genome_count() as u32).into_par_iter().map(organisms).collect();
        Self { organisms, ..reference }
    }

    pub fn portions(&self) -> Vec<Portion> {
        let of_genome = |(genome, &count)| (0..count).map(move |number| Portion { genome, number });
        (0..).zip(&self.organisms).flat_map(of_genome).collect()
    }

    pub fn is_genome(&self, genome: u32) -> bool {
        self.organisms[genome as usize] == 1
    }

    pub fn proteins(&self, Portion { genome, number }: Portion) -> impl Iterator<Item = u32> {
        let (all, every) = (&self.genomes[genome as usize], self.organisms[genome as usize]);
        all.iter().copied().skip(number).step_by(every)
    }

    /// The copies of each KO that some proteins make. A piece of a gene is a part of a copy.
    pub fn copies(&self, proteins: impl Iterator<Item = u32>) -> BTreeMap<usize, f64> {
        let (index, mut copies) = (self.index, BTreeMap::new());
        for protein in proteins {
            let part = f64::from(index.protein_length(protein) + 1)
                / f64::from(index.gene_length(protein) + 1);
            for &ko in index.kos_of(protein) {
                *copies.entry(ko as usize).or_default() += part;
            }
        }
        copies
    }

    /// A genome's copies of each of the markers.
    pub fn marker_copies(&self, genome: u32) -> Vec<f64> {
        let proteins = self.genomes[genome as usize].iter().copied();
        let copies = self.copies(proteins.filter(|&protein| self.is_marker(protein)));
        self.markers.iter().map(|marker| copies.get(marker).copied().unwrap_or(0.0)).collect()
    }

    /// How much rarer each marker is in the whole reference than the common ones: 1 for the rarest
    /// tenth. Those are the ones that its archaea lack.
    pub fn marker_rarity(&self) -> Vec<f64> {
        let all = self.genomes.iter().flatten().copied();
        let copies = self.copies(all.filter(|&protein| self.is_marker(protein)));
        let copies =
            Vec::from_iter(self.markers.iter().map(|ko| copies.get(ko).copied().unwrap_or(0.0)));
        let [rare, common] = [0.1, 0.75].map(|share| quantile(&mut copies.clone(), share));
        let rarity = |own: &f64| if rare < common { (common - own) / (common - rare) } else { 0.0 };
        copies.iter().map(|own| rarity(own).clamp(0.0, 1.0)).collect()
    }

    pub fn is_labelled(&self, protein: u32) -> bool {
        !self.index.kos_of(protein).is_empty()
    }

    pub fn is_marker(&self, protein: u32) -> bool {
        self.index.kos_of(protein).iter().any(|&ko| self.roles[ko as usize] == Role::Marker)
    }
}
