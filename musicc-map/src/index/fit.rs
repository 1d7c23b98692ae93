//! Fits a reference into a given size, by giving up what matters least.
//!
//! First go the unlabelled proteins that resemble no labelled one: their reads get no KO with them or
//! without them. Then goes a share of the seeds, for which a deeper search makes up.

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Note, Remedy, Result, Topic,
    genome::{Protein, Proteome},
};
use rayon::prelude::*;

use super::{Entry, Index, LANDMARK_SPACING, LeftOut, build, seed_table};
use crate::{
    alphabet::encode,
    kernels::LANES,
    search::{Searcher, Settings},
    seeds::Share,
    taxonomy::Lineages,
};

/// More than the directory, the catalog and the calibration take: in all, and for each label and genome.
const SPARE_BYTES: u64 = 100_000;
const LABEL_BYTES: u64 = 50;
const GENOME_BYTES: u64 = 500;
/// The proteins whose homologs are sought in one search.
const BATCH: usize = 256;

impl Index {
    /// As [`build`](Self::build), but its file takes at most `max_bytes`, also once it is calibrated.
    /// The proteins that it leaves out are removed from `proteomes`.
    pub fn build_within(
        proteomes: &mut [Proteome],
        lineages: Lineages,
        max_bytes: u64,
    ) -> Result<Self> {
        // The catalog lists genomes by name.
        proteomes.sort_by(|a, b| a.name.cmp(&b.name));
        let lineage_bytes = serde_json::to_vec(&lineages).expect("they are text").len() as u64;
        let build = |proteomes: &[Proteome], wanted: fn(&Protein) -> bool| {
            let size = Size::of(proteomes, wanted);
            // Should all unlabelled proteins be needed, and their seeds be a few more than usual.
            let enough = || Size::of(proteomes, |_| true).with(Share(Share::LEAST.0 + 2));
            let room = max_bytes.saturating_sub(size.without_seeds + lineage_bytes);
            let built = build::build(proteomes, wanted, room)?;
            let (sections, catalog) =
                built.ok_or_else(|| too_small(max_bytes, enough() + lineage_bytes))?;
            Ok::<_, Error>(Self::new(sections, catalog))
        };
        let mut left_out = Vec::new();
        if Size::of(proteomes, |_| true).with(Share::FULL) + lineage_bytes > max_bytes {
            let labelled = build(proteomes, |protein| !protein.kos.is_empty())?;
            left_out = proteomes.par_iter_mut().map(|one| drop_needless(&labelled, one)).collect();
        }
        let mut index = build(proteomes, |_| true)?;
        index.catalog.left_out = left_out;
        Ok(index.sealed().with_lineages(lineages))
    }

    /// The same reference, built anew within `max_bytes`. It has no calibration.
    pub(crate) fn shrunk(self, max_bytes: u64) -> Result<Self> {
        let (mut proteomes, lineages) = (self.proteomes(), self.lineages.clone());
        let before = self.catalog.left_out.clone();
        drop(self);
        let mut index = Self::build_within(&mut proteomes, lineages, max_bytes)?;
        let both = std::mem::take(&mut index.catalog.left_out).into_iter().zip_longest(before);
        index.catalog.left_out = both.map(|both| both.reduce(LeftOut::plus)).collect();
        Ok(index.sealed())
    }

    /// What was given up to save room, if anything.
    pub fn note_on_size(&self) -> Option<Note> {
        let left_out: f64 = self.catalog.left_out.iter().map(|lost| f64::from(lost.codons)).sum();
        let proteins = (left_out > 0.0).then(|| {
            let share = 100.0 * left_out / (left_out + self.text().len() as f64);
            format!("the unlabelled proteins that resemble no labelled one ({share:.0}% of the residues)")
        });
        let seeds = self.catalog.share.map(|share| {
            format!("{:.0}% of the seeds", 100.0 * (1.0 - share.value() / Share::FULL.value()))
        });
        let lacked = proteins.into_iter().chain(seeds).join(" and ");
        let text = format!("to keep within its size, the index leaves out {lacked}");
        (!lacked.is_empty()).then(|| Note::new(Topic::LeftOut, text).remedy(Remedy::MaxSize))
    }
}

impl LeftOut {
    fn plus(self, other: Self) -> Self {
        Self {
            proteins: self.proteins.saturating_add(other.proteins),
            codons: self.codons.saturating_add(other.codons),
        }
    }
}

/// The size of an index of some proteins.
struct Size {
    text: u64,
    /// A bound on the bytes of all but the table of seeds.
    without_seeds: u64,
}

impl Size {
    fn of(proteomes: &[Proteome], wanted: fn(&Protein) -> bool) -> Self {
        let proteins = proteomes.iter().flat_map(|one| &one.proteins).filter(|one| wanted(one));
        let (mut text, mut rest) = (2 * LANES as u64, SPARE_BYTES);
        for protein in proteins.clone() {
            text += protein.residues.len() as u64 + 1;
            // The last is its gene's length, should there be pieces.
            rest += (size_of::<Entry>() + protein.id.len() + size_of::<u32>()) as u64;
        }
        let labels = proteins.map(|protein| &protein.kos).unique();
        rest += labels.map(|kos| LABEL_BYTES * kos.len() as u64).sum::<u64>();
        // JSON spells a character in up to six bytes.
        rest += proteomes.iter().map(|one| GENOME_BYTES + 6 * one.name.len() as u64).sum::<u64>();
        let landmarks = text.div_ceil(LANDMARK_SPACING as u64) * size_of::<u32>() as u64;
        Self { text, without_seeds: text + landmarks + rest }
    }

    /// About the bytes of the whole, with this share of the seeds.
    fn with(&self, share: Share) -> u64 {
        let seeds = (self.text as f64 * share.value()) as u64;
        self.without_seeds + seed_table::bytes(self.text, share, seeds)
    }
}

fn too_small(max_bytes: u64, needed: u64) -> Error {
    let (allowed, needed) = (max_bytes as f64 / 1e6, (needed as f64 / 1e5).ceil() / 10.0);
    let message = format!(
        "the reference does not fit into {allowed} MB, and needs up to {needed} MB; allow that, or \
         keep one genome per species or genus"
    );
    Error::new(Cause::Limit, message).remedy(Remedy::MaxSize)
}

/// Removes the unlabelled proteins of which no stretch has a hit among the `labelled`.
fn drop_needless(labelled: &Index, proteome: &mut Proteome) -> LeftOut {
    let searcher = || Searcher::new(labelled, Settings::default());
    let batches = proteome.proteins.par_chunks(BATCH).map_init(searcher, are_needed);
    let mut is_needed = batches.flatten_iter().collect::<Vec<_>>().into_iter();
    let dropped = proteome.proteins.extract_if(.., |_| is_needed.next() == Some(false));
    let lost =
        |protein: Protein| LeftOut { proteins: 1, codons: protein.residues.len() as u32 + 1 };
    dropped.map(lost).fold(LeftOut::default(), LeftOut::plus)
}

fn are_needed(searcher: &mut Searcher<'_>, proteins: &[Protein]) -> Vec<bool> {
    let mut is_needed = proteins.iter().map(|protein| !protein.kos.is_empty()).collect_vec();
    let unlabelled = proteins.iter().enumerate().filter(|(_, protein)| protein.kos.is_empty());
    let codes = unlabelled
        .map(|(at, protein)| {
            (at, protein.residues.iter().map(|&letter| encode(letter)).collect_vec())
        })
        .collect_vec();
    let (owners, stretches): (Vec<usize>, Vec<&[u8]>) = codes
        .iter()
        .flat_map(|(at, codes)| codes.chunks(LANES).map(|stretch| (*at, stretch)))
        .unzip();
    let hits = searcher.search_peptides(&stretches);
    for (stretch, owner) in owners.into_iter().enumerate() {
        is_needed[owner] |= !hits.of(stretch).is_empty();
    }
    is_needed
}
