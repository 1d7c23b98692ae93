//! Copy numbers corrected for what a reference lacks.
//!
//! A genome that the reference lacks loses many of its reads: few on the conserved markers, more on
//! other genes. The index measures that loss on itself. Each of its genomes is left out in turn and
//! its proteins are searched against the rest (`trial`). Mixtures of these trials stand for samples
//! of known content (`mixture`). From them it learns by how much a KO's abundance falls short (`gain`,
//! `family`), and by how much the markers and all genes together do (`shortfall`). Before that,
//! genomes that lack many labels get them from their homologs (`labels`).
//!
//! A sample's hits are restated for the read length and search that were learned (`transfer`),
//! corrected, and divided by its depth (`depth`), which comes from the markers (`scale`) and from the
//! genomes that were hit (`member`).

mod depth;
mod estimate;
mod family;
mod gain;
mod identity;
mod interval;
mod judge;
mod labels;
mod learned;
mod member;
mod microbial;
mod mixture;
mod reference;
mod scale;
mod shortfall;
mod transfer;
mod trial;
mod verdict;
mod windows;

use std::collections::BTreeMap;

use musicc_core::{
    Cause, Error, Ko, Note, Remedy, Result, Topic, genome::Proteome, markers, table::name_some,
};
use serde::{Deserialize, Serialize};

pub(crate) use estimate::Observed;
pub use estimate::{Aligner, Estimate};
pub(crate) use identity::{BINS as IDENTITY_BINS, bin as identity_bin, least_identity};
pub(crate) use interval::CopyNumber;
pub use verdict::{Method, Verdict};

use self::{
    learned::Learned,
    member::{Labelled, Member},
    reference::Reference,
};
use crate::index::Index;

/// The fewest genomes that there is something to learn from.
pub const MIN_GENOMES: usize = 8;
/// The first byte of the stored form.
const FORMAT_VERSION: u8 = 2;

/// What is known about a reference's genomes, and about the reads that it misses.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Model {
    /// One for each genome; none without an index, when the reference's breadth is unknown.
    members: Vec<Member>,
    /// For each marker, how likely an organism is to lack it, from 0 to 1; empty without an index.
    marker_rarity: Vec<f64>,
    /// The share of all seeds that the index holds, if there is one.
    seed_share: Option<f64>,
    /// `None` if there was too little to learn from.
    learned: Option<Box<Learned>>,
}

/// How a reference is prepared.
#[derive(Debug, Clone, Default)]
pub struct Calibration {
    /// Take the labels as complete, and fill in none.
    pub keep_labels: bool,
    /// The length of each genome's DNA, by name, where it is known.
    pub genome_bases: BTreeMap<String, u64>,
}

/// Indexes the proteins, labelled or not, with the default [`Calibration`].
pub fn index(proteomes: &[Proteome]) -> Result<Index> {
    Calibration::default().apply(Index::build(proteomes)?)
}

impl Calibration {
    /// The index with its missing labels filled in, and with what it learns of itself.
    pub fn apply(&self, index: Index) -> Result<Index> {
        let genomes = index.proteins_by_genome();
        let shares = if self.keep_labels {
            vec![None; genomes.len()]
        } else {
            labels::shares(&index, &genomes)
        };
        let donors = labels::donors(&index, &genomes, &shares);
        let index = index.relabelled(&donors)?;
        let labelled = shares.iter().map(|share| share.map_or(Labelled::Well, Labelled::Filled));
        let model = Model::learn(&Reference::new(&index, genomes), labelled, &self.genome_bases);
        Ok(model.stored_in(index))
    }
}

/// A calibrated `index`, built anew within `max_bytes`. It keeps what was known of its genomes.
pub fn shrink(index: Index, max_bytes: u64) -> Result<Index> {
    let members = Model::of_index(&index)?.members;
    let named = index.genome_names().iter().cloned().zip(&members);
    let bases = named.filter_map(|(name, member)| Some((name, member.bases?))).collect();
    let index = index.shrunk(max_bytes)?;
    let labelled = members.iter().map(|member| member.labelled);
    let model = Model::learn(&Reference::new(&index, index.proteins_by_genome()), labelled, &bases);
    Ok(model.stored_in(index))
}

impl Model {
    fn learn(
        reference: &Reference<'_>,
        labelled: impl Iterator<Item = Labelled>,
        genome_bases: &BTreeMap<String, u64>,
    ) -> Self {
        let member = |(genome, labelled)| {
            let bases = genome_bases.get(reference.index.genome_name(genome)).copied();
            Member::new(reference, genome, labelled, bases)
        };
        Self {
            members: (0..).zip(labelled).map(member).collect(),
            marker_rarity: reference.marker_rarity(),
            seed_share: Some(reference.index.share().value()),
            learned: Learned::new(reference).map(Box::new),
        }
    }

    fn stored_in(&self, index: Index) -> Index {
        let mut section = vec![FORMAT_VERSION];
        serde_json::to_writer(&mut section, self).expect("the model holds only numbers");
        index.with_calibration(section)
    }

    /// The model that `index` holds. If it holds none, as one of format version 1 does not, that is
    /// learned now, with its labels as they are.
    pub fn of_index(index: &Index) -> Result<Self> {
        let fault = |cause, sign| {
            let message =
                format!("the index's calibration is {sign}; rebuild it with `musicc index`");
            index.blame(Error::new(cause, message))
        };
        match index.calibration() {
            [] => {
                let genomes = index.proteins_by_genome();
                let shares = labels::shares(index, &genomes).into_iter();
                let labelled = shares.map(|share| share.map_or(Labelled::Well, Labelled::Poorly));
                Ok(Self::learn(&Reference::new(index, genomes), labelled, &BTreeMap::new()))
            }
            [FORMAT_VERSION, json @ ..] => (serde_json::from_slice::<Self>(json).ok())
                .filter(|model| model.fits(index))
                .ok_or_else(|| fault(Cause::Malformed, "damaged")),
            _ => Err(fault(Cause::Version, "from another release")),
        }
    }

    /// Whether it could have been learned from `index`.
    fn fits(&self, index: &Index) -> bool {
        self.members.len() == index.genome_count()
            && self.members.iter().all(Member::is_sound)
            && self.marker_rarity.iter().all(|rarity| (0.0..=1.0).contains(rarity))
            && self.learned.as_ref().is_none_or(|learned| learned.fits(index))
    }

    /// What someone who has just built the `index` should know.
    pub fn notes(&self, index: &Index) -> Vec<Note> {
        let unlearned = self.learned.is_none().then(|| {
            let text = format!(
                "the reference has fewer than {MIN_GENOMES} genomes with a set of marker genes \
                 that the others can find, too few to learn how many reads it misses; only \
                 samples close to it will get copy numbers. Add a broad set of genomes"
            );
            Note::new(Topic::Doubt, text)
        });
        let members = self.members.iter().zip(index.genome_names());
        let filled = members.filter(|(member, _)| matches!(member.labelled, Labelled::Filled(_)));
        let filled = Vec::from_iter(filled.map(|(_, name)| name));
        let filled = (!filled.is_empty()).then(|| {
            let text = format!(
                "filled in the labels of {} from their homologs, since many of their conserved \
                 genes had no KO",
                name_some(filled)
            );
            Note::new(Topic::Changed, text).remedy(Remedy::KeepLabels)
        });
        let is_piece = |&protein: &u32| index.gene_length(protein) > index.protein_length(protein);
        let pieces = (0..index.protein_count() as u32).filter(is_piece).count();
        let pieces = (pieces > 0).then(|| {
            let text =
                format!("{pieces} labelled proteins are partial, and count as parts of genes");
            match self.members.iter().any(|member| member.has_unmarked_pieces) {
                true => {
                    Note::new(Topic::Doubt, format!("{text}; {}", Verdict::UnmarkedPieces.reason()))
                }
                false => Note::new(Topic::Method, text),
            }
        });
        [filled, pieces, unlearned].into_iter().flatten().collect()
    }
}

/// The places of the universal single-copy markers among sorted `kos`.
pub(crate) fn marker_rows(kos: &[Ko]) -> Vec<usize> {
    markers::universal().iter().filter_map(|ko| kos.binary_search(ko).ok()).collect()
}
