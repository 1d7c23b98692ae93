//! Copy numbers corrected for reads that went undetected.
//!
//! A genome that the reference lacks loses many of its reads: few on the conserved markers, more on
//! other genes. The index measures that loss on itself. Each of its genomes is left out in turn and
//! its proteins are searched against the rest (`trial`). Mixtures of these trials stand for samples
//! of known content (`mixture`), and a regression learns from them by how much a KO's abundance falls
//! short, given the identity of its hits, the sample's distance, and the family's record (`gain`,
//! `family`). A sample's hits are restated for the read length and search that were learned
//! (`transfer`), corrected, and divided by a fit to the markers (`scale`).

mod estimate;
mod family;
mod gain;
mod identity;
mod interval;
mod mixture;
mod scale;
mod transfer;
mod trial;
mod verdict;
mod windows;

use musicc_core::{Cause, Error, Ko, Note, Result, Topic, genome::Proteome, markers};
use serde::{Deserialize, Serialize};

pub(crate) use estimate::Observed;
pub use estimate::{Aligner, Estimate};
pub(crate) use identity::{BINS as IDENTITY_BINS, bin as identity_bin, least_identity};
pub(crate) use interval::CopyNumber;
pub use verdict::{Method, Verdict};

use self::{family::Traits, gain::Gain, interval::Margins, transfer::Transfers};
use crate::index::Index;

/// The fewest genomes that there is something to learn from.
pub const MIN_GENOMES: usize = 8;
/// The first byte of the stored form.
const FORMAT_VERSION: u8 = 1;
/// Far beyond any number that learning gives, and small enough that no product overflows.
const LARGEST: f64 = 1e6;

/// What is known about the reads that a reference misses.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model(State);

#[derive(Debug, Clone, Serialize, Deserialize)]
enum State {
    /// There is no index, so the reference's breadth is unknown.
    NoIndex,
    /// The index has too few genomes.
    Unlearned,
    Learned(Box<Learned>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Learned {
    /// The distance of the farthest genome that was learned from.
    reach: f64,
    gain: Gain,
    margins: Margins,
    transfers: Transfers,
    /// One for each KO of the index.
    families: Vec<Traits>,
}

impl Learned {
    /// Whether it could have been learned from `index`.
    fn fits(&self, index: &Index) -> bool {
        let traits = self.families.iter().flat_map(|family| family.0.map(f64::from));
        self.families.len() == index.kos().len()
            && (0.0..=1.0).contains(&self.reach)
            && traits.chain(self.gain.0).all(|value| value.abs() <= LARGEST)
            && self.transfers.shares().chain(self.margins.0).all(|v| (0.0..=LARGEST).contains(&v))
    }
}

/// Indexes the proteins, labelled or not, and learns the calibration.
pub fn index(proteomes: &[Proteome]) -> Result<Index> {
    Index::build_with(proteomes, learn)
}

/// Learns from the index alone, and gives its calibration section: a version byte, then JSON. The
/// section is empty if there is nothing to learn from.
fn learn(index: &Index) -> Vec<u8> {
    let markers = marker_rows(index.kos());
    let reference = trial::Reference::new(index, &markers);
    let mut trials = reference.trials();
    let records = family::Records::new(&reference, &trials);
    trials.retain(|trial| trial.finds_markers);
    if trials.len() < MIN_GENOMES {
        return Vec::new();
    }
    let examples = mixture::examples(&trials, &records, &markers);
    let gain = Gain::fit(&examples);
    let learned = Learned {
        reach: trials.iter().map(|trial| trial.distance).fold(0.0, f64::max),
        margins: Margins::fit(&examples, &gain),
        transfers: Transfers::learn(&reference, &trials),
        families: records.families(),
        gain,
    };
    let mut section = vec![FORMAT_VERSION];
    serde_json::to_writer(&mut section, &learned).expect("the model holds only numbers");
    section
}

impl Model {
    pub(crate) fn without_index() -> Self {
        Self(State::NoIndex)
    }

    /// The model that `index` holds.
    pub fn of_index(index: &Index) -> Result<Self> {
        let fault = |cause, sign| {
            let message =
                format!("the index's calibration is {sign}; rebuild it with `musicc index`");
            index.blame(Error::new(cause, message))
        };
        match index.calibration() {
            [] => Ok(Self(State::Unlearned)),
            [FORMAT_VERSION, json @ ..] => (serde_json::from_slice::<Box<Learned>>(json).ok())
                .filter(|learned| learned.fits(index))
                .map(|learned| Self(State::Learned(learned)))
                .ok_or_else(|| fault(Cause::Malformed, "damaged")),
            _ => Err(fault(Cause::Version, "from another release")),
        }
    }

    /// What someone who has just built the index should know.
    pub fn note(&self) -> Option<Note> {
        matches!(self.0, State::Unlearned).then(|| {
            Note::new(
                Topic::Doubt,
                format!(
                    "the reference has fewer than {MIN_GENOMES} genomes with a set of marker genes \
                 that the others can find, too few to learn how many reads it misses; only \
                 samples close to it will get copy numbers. Add a broad set of genomes"
                ),
            )
        })
    }
}

/// The places of the universal single-copy markers among sorted `kos`.
pub(crate) fn marker_rows(kos: &[Ko]) -> Vec<usize> {
    markers::universal().iter().filter_map(|ko| kos.binary_search(ko).ok()).collect()
}
