//! Synthetic genomes, communities and sequencing reads with known gene copy numbers.
//!
//! A [`Panel`] of real or [`Synthetic`] genomes, a [`CommunityDesign`] and [`Sequencing`] settings
//! make a [`Simulation`]. It knows each sample's truth, and makes any [`Chunk`] of any [`Sample`]
//! on demand. The seed decides every base, whatever the order or the thread.
//!
//! ```
//! use musicc_sim::{CommunityDesign, Sequencing, Simulation, Synthetic, SyntheticDesign};
//!
//! let design = SyntheticDesign { genomes: 3, min_mb: 0.3, max_mb: 0.6, ..Default::default() };
//! let genomes = Synthetic::new(&design, 1)?.genomes();
//! let sequencing = Sequencing { reads: 1000, ..Default::default() };
//! let simulation = Simulation::new(genomes.into(), &CommunityDesign::default(), &sequencing, 1)?;
//!
//! let truth = simulation.truth();
//! let flagellin = truth.values()[[truth.rows()["K02406"], 0]];
//! assert!((flagellin - 1.0).abs() < 1e-12);
//! assert_eq!(simulation.sample(7).chunk(0).reads().len(), 1000);
//! # Ok::<(), musicc_core::Error>(())
//! ```

mod community;
mod dna;
mod effects;
mod host;
mod limits;
mod output;
mod panel;
mod per_read;
mod reads;
mod sample;
mod simulation;
mod synth;
#[cfg(test)]
mod tests;
mod truth;

pub use community::{
    Batches, Cases, Change, Community, CommunityDesign, Confounder, Distribution, Member, Pairs,
    Shift, Traits, genomes_in,
};
pub use effects::Effect;
pub use output::{Compression, Content};
pub use panel::{Panel, PanelDesign};
pub use per_read::GeneMap;
pub use reads::{Chunk, GeneBias, Origin, Sequencing, Stratum, Tile, Tiling, parse_count};
pub use sample::Sample;
pub use simulation::Simulation;
pub use synth::{DEFAULT_DIVERGENCE, MAX_DIVERGENCE, Synthetic, SyntheticDesign};
