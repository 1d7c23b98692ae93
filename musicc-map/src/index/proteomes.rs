//! The proteins of an index, as the genomes had them.

use std::borrow::Cow;

use musicc_core::{
    Ko, Result,
    genome::{Protein, Proteome, Residues},
};
use rustc_hash::FxHashMap;

use super::Index;
use crate::alphabet::AMINO_ACIDS;

/// Residues as an index has them: codes of [`crate::alphabet`].
#[derive(Debug, Clone, Copy)]
pub struct Coded<'a>(pub(super) &'a [u8]);

impl Coded<'_> {
    fn decoded(&self) -> Vec<u8> {
        let letter = |&code: &u8| AMINO_ACIDS.get(usize::from(code)).copied().unwrap_or(b'X');
        self.0.iter().map(letter).collect()
    }
}

impl Residues for Coded<'_> {
    fn length(&self) -> usize {
        self.0.len()
    }

    fn digest(&self) -> u64 {
        self.decoded().digest()
    }

    fn letters(&self) -> Result<Cow<'_, [u8]>> {
        Ok(self.decoded().into())
    }
}

impl Index {
    /// Its proteins, with their labels.
    pub fn proteomes(&self) -> Vec<Proteome<Coded<'_>>> {
        let protein = |protein: u32| Protein {
            id: self.protein_name(protein).to_owned(),
            residues: Coded(self.residues(protein)),
            kos: self.label_of(protein).collect(),
        };
        let genomes = self.genome_names().iter().cloned().zip(self.proteins_by_genome());
        genomes
            .map(|(name, own)| Proteome { name, proteins: own.into_iter().map(protein).collect() })
            .collect()
    }

    /// Brings the `proteomes` that it was built from in line with it: they lose the proteins that it
    /// left out, and get the labels that it filled in.
    pub fn update<R: Residues>(&self, proteomes: &mut [Proteome<R>]) {
        let genomes = self.genome_names().iter().zip(self.proteins_by_genome());
        let genomes = FxHashMap::from_iter(genomes);
        for Proteome { name, proteins } in proteomes {
            let key = |&p: &u32| ((self.protein_name(p), self.protein_length(p) as usize), p);
            let own = FxHashMap::from_iter(genomes.get(name).into_iter().flatten().map(key));
            proteins.retain_mut(|protein| {
                let found = own.get(&(&protein.id, protein.residues.length())).copied();
                if let Some(found) = found.filter(|_| protein.kos.is_empty()) {
                    protein.kos.extend(self.label_of(found));
                }
                found.is_some()
            });
        }
    }

    pub(super) fn label_of(&self, protein: u32) -> impl Iterator<Item = Ko> {
        self.kos_of(protein).iter().map(|&ko| self.kos()[ko as usize])
    }
}
