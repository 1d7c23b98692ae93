//! Whether the reference holds the genomes that the reads come from.

use std::path::Path;

use musicc_core::{Error, Result, genome::Genome};
use musicc_sim::{CommunityDesign, Panel, Simulation};

use super::Spec;

/// Where the reference comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// It is the panel itself.
    Own,
    /// It is synthetic relatives of a synthetic panel.
    Relatives,
    /// It is every second genome of a real panel, and samples are drawn from the others.
    ///
    /// Hiding each sample's own genomes from the search instead would let `calibrated` learn from
    /// them.
    Split,
    /// The spec names it.
    Given,
}

impl Setting {
    /// A name for files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Own => "own",
            Self::Relatives => "relatives",
            Self::Split => "split",
            Self::Given => "given",
        }
    }

    pub(crate) fn requested(spec: &Spec) -> Self {
        match (&spec.reference.path, spec.reference.held_out) {
            (Some(_), _) => Self::Given,
            (None, false) => Self::Own,
            (None, true) => Self::held_out(spec),
        }
    }

    /// The held-out setting that is made from the panel alone.
    pub(crate) fn held_out(spec: &Spec) -> Self {
        if spec.panel.genomes.is_none() { Self::Relatives } else { Self::Split }
    }

    /// Whether it can be made from a panel of so many genomes.
    pub(crate) fn is_possible(self, spec: &Spec, genomes: usize) -> bool {
        self != Self::Split || genomes >= 2 && spec.community.abundances.is_none()
    }

    /// The reference's file, if it is an index.
    pub(crate) fn index_file(self, spec: &Spec) -> Option<&Path> {
        spec.reference.path.as_deref().filter(|path| self == Self::Given && !path.is_dir())
    }

    /// The samples of this setting. They are the same in all but [`Split`](Self::Split).
    pub(crate) fn simulation(self, spec: &Spec, panel: &Panel) -> Result<Simulation> {
        if !self.is_possible(spec, panel.genomes.len()) {
            return Err(Error::invalid(
                "holding genomes out needs at least two of them, and communities that are drawn at \
                 random; name a reference of other genomes instead",
            ));
        }
        if self != Self::Split {
            return Simulation::new(
                panel.genomes.clone(),
                &spec.community,
                &spec.sequencing,
                spec.seed,
            );
        }
        let (sampled, _) = Self::split(&panel.genomes);
        let richness = spec.community.richness.map(|richness| richness.min(sampled.len()));
        let community = CommunityDesign { richness, ..spec.community.clone() };
        Simulation::new(sampled.cloned().collect(), &community, &spec.sequencing, spec.seed)
    }

    /// The genomes to sample from, and those of the reference. They alternate by name, which tends to
    /// put a relative of each on the other side.
    pub(crate) fn split(
        panel: &[Genome],
    ) -> (impl ExactSizeIterator<Item = &Genome>, impl ExactSizeIterator<Item = &Genome>) {
        (panel.iter().step_by(2), panel.iter().skip(1).step_by(2))
    }
}
