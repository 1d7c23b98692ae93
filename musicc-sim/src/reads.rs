//! Sequencing: where reads fall, and how they are misread.

mod chunk;
mod count;
mod errors;
mod gene_bias;
mod placement;
mod quality;
mod reach;
mod tiling;

use musicc_core::{Error, Result, random};
use serde::{Deserialize, Serialize};

pub use chunk::{Chunk, Origin};
pub use count::parse_count;
pub(crate) use errors::Sequencer;
use gene_bias::Biases;
pub use gene_bias::GeneBias;
pub(crate) use placement::Template;
pub(crate) use reach::within_reach;
pub use tiling::{Stratum, Tile, Tiling};

use crate::limits::within;

/// The most that one sample has.
const MAX_READS: u64 = 10_000_000_000;

/// How each sample is sequenced. The default is the design of the MUSiCC paper, with errors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sequencing {
    /// Reads, or pairs, in each sample; their median if depth varies.
    #[serde(deserialize_with = "count::deserialize")]
    pub reads: u64,
    /// The standard deviation of the natural logarithm of the samples' reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth_sigma: Option<f64>,
    /// Bases in each read.
    pub read_length: usize,
    /// The mean chance that a base is misread. 0 turns substitutions off.
    pub error_rate: f64,
    /// The chance of a one-base insertion or deletion at each base.
    pub indel_rate: f64,
    /// Whether both ends of each fragment are read.
    pub paired: bool,
    /// The mean length of a pair's fragment, from one read's first base to the other's.
    pub insert_size: usize,
    /// The standard deviation of that length.
    pub insert_sd: f64,
    /// A fragment is read in proportion to 2^(−`gc_bias` × ((GC − 0.5) ÷ 0.2)²), but at least 0.01.
    pub gc_bias: f64,
    /// The share of reads that come from synthetic host DNA.
    pub host_share: f64,
    /// How the yield of reads differs between KOs, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gene_bias: Option<GeneBias>,
}

impl Default for Sequencing {
    fn default() -> Self {
        Self {
            reads: 500_000,
            depth_sigma: None,
            read_length: 101,
            error_rate: 0.003,
            indel_rate: 0.0,
            paired: false,
            insert_size: 350,
            insert_sd: 35.0,
            gc_bias: 0.0,
            host_share: 0.0,
            gene_bias: None,
        }
    }
}

impl Sequencing {
    /// Checks the parameters.
    pub fn validate(&self) -> Result<()> {
        within("reads", self.reads, 1..=MAX_READS)?;
        within("depth_sigma", self.depth_sigma.unwrap_or(0.0), 0.0..=3.0)?;
        within("read_length", self.read_length, 1..=1_000_000)?;
        if self.error_rate != 0.0 {
            within("error_rate", self.error_rate, 1e-6..=0.25)?;
        }
        within("indel_rate", self.indel_rate, 0.0..=0.25)?;
        within("insert_size", self.insert_size, 1..=2_000_000)?;
        within("insert_sd", self.insert_sd, 0.0..=1e6)?;
        within("gc_bias", self.gc_bias, 0.0..=10.0)?;
        within("host_share", self.host_share, 0.0..=0.999)?;
        self.gene_bias.iter().try_for_each(GeneBias::validate)?;
        if self.paired && self.insert_size < self.read_length {
            return Err(Error::invalid(format!(
                "`insert_size` is {}, less than the read length of {}; it counts both reads, so raise it",
                self.insert_size, self.read_length
            )));
        }
        Ok(())
    }

    /// The gene-specific bias that this seed gives, if there is any.
    pub(crate) fn biases(&self, seed: u64) -> Option<Biases> {
        self.gene_bias.map(|design| Biases::new(design, seed))
    }

    /// Reads from each fragment: 1 or 2.
    pub fn mates(&self) -> usize {
        1 + usize::from(self.paired)
    }

    /// The reads of the sample with this number, whose group has `factor` times the usual depth.
    pub(crate) fn depth(&self, sample: usize, factor: f64, seed: u64) -> u64 {
        let z = random::normal(&mut random::stream(seed, "depth", &[sample as u64]));
        let reads = self.reads as f64 * factor * libm::exp(self.depth_sigma.unwrap_or(0.0) * z);
        (reads.round() as u64).clamp(1, MAX_READS)
    }

    /// Fragments in every chunk but a sample's last.
    pub(crate) fn chunk_size(&self) -> u64 {
        ((1 << 19) / self.read_length.max(32)).max(1) as u64
    }
}
