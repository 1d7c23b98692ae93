//! The KOs of a reference.

use std::sync::Arc;

use musicc_core::{Ko, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{calibrate::Model, index::Index, taxonomy::Taxonomy};

/// What turning a tally into tables needs to know about the reference.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Catalog {
    kos: Vec<Ko>,
    pub(super) mean_lengths: Vec<f64>,
    /// How many genomes it has, as far as is known.
    pub(super) genomes: usize,
    checksum: u64,
    pub(super) model: Model,
    #[serde(skip)]
    pub(super) taxonomy: Option<Arc<Taxonomy>>,
}

impl Catalog {
    /// The catalog of a reference without an index: its sorted KOs, and their mean gene lengths in
    /// bases.
    pub fn new(kos: Vec<Ko>, mean_lengths: Vec<f64>) -> Self {
        assert_eq!(kos.len(), mean_lengths.len(), "each KO has one length");
        let numbers: Vec<u8> = kos.iter().flat_map(|ko| ko.number().to_le_bytes()).collect();
        let (model, checksum) = (Model::default(), xxh3_64(&numbers));
        Self { model, checksum, kos, mean_lengths, genomes: 0, taxonomy: None }
    }

    /// The same catalog, for a reference whose genomes are known.
    pub fn with_taxonomy(self, taxonomy: Taxonomy) -> Self {
        Self { taxonomy: Some(Arc::new(taxonomy)), ..self }
    }

    /// The catalog of an index.
    pub fn of_index(index: &Index) -> Result<Self> {
        let mut sums = vec![(0.0, 0u64); index.kos().len()];
        let mut genomes = Vec::from_iter(index.genome_names().iter().map(|name| (&**name, 0.0)));
        for protein in 0..index.protein_count() as u32 {
            let length = gene_bases(index.protein_length(protein).into());
            genomes[index.genome_of(protein) as usize].1 += length;
            for &ko in index.kos_of(protein) {
                let (bases, genes) = &mut sums[ko as usize];
                *bases += gene_bases(index.gene_length(protein).into());
                *genes += 1;
            }
        }
        Ok(Self {
            kos: index.kos().to_vec(),
            mean_lengths: sums.iter().map(|&(bases, genes)| bases / genes as f64).collect(),
            genomes: index.genome_count(),
            checksum: index.checksum(),
            model: Model::of_index(index)?,
            taxonomy: Some(Arc::new(Taxonomy::new(genomes.into_iter(), index.lineages()))),
        })
    }

    /// The KOs, sorted. They are the rows of every table.
    pub fn kos(&self) -> &[Ko] {
        &self.kos
    }

    /// The reference's taxa, if its genomes are known.
    pub fn taxonomy(&self) -> Option<&Taxonomy> {
        self.taxonomy.as_deref()
    }

    /// A hash that identifies the reference.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }
}

/// The bases of a protein's gene, with its stop codon. A read belongs to the gene that covers its
/// middle base, so this is also the effective length, whatever the length of the read.
pub(crate) fn gene_bases(residues: f64) -> f64 {
    3.0 * (residues + 1.0)
}
