//! Whether the reference holds the genomes that the reads come from.

use musicc_core::{Error, Result, genome::Genome};
use musicc_sim::{CommunityDesign, Panel, Simulation};

use crate::spec::Spec;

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

    pub(super) fn requested(spec: &Spec, panel: &Panel) -> Result<Self> {
        match (&spec.reference.path, spec.reference.held_out) {
            (Some(_), _) => Ok(Self::Given),
            (None, false) => Ok(Self::Own),
            (None, true) => Self::held_out(spec, panel).ok_or_else(|| {
                Error::invalid(
                    "holding genomes out needs at least two of them, and communities that are drawn \
                     at random; name a reference of other genomes instead",
                )
            }),
        }
    }

    /// The held-out setting that can be made from the panel alone, if any.
    pub(super) fn held_out(spec: &Spec, panel: &Panel) -> Option<Self> {
        if panel.synthetic {
            return Some(Self::Relatives);
        }
        (panel.genomes.len() >= 2 && spec.community.abundances.is_none()).then_some(Self::Split)
    }

    /// The samples of this setting. They are the same in all but [`Split`](Self::Split).
    pub(super) fn simulation(self, spec: &Spec, panel: &Panel) -> Result<Simulation> {
        if self != Self::Split {
            return Simulation::new(
                panel.genomes.clone(),
                &spec.community,
                &spec.sequencing,
                spec.seed,
            );
        }
        let (sampled, _) = split(&panel.genomes);
        let richness = spec.community.richness.map(|richness| richness.min(sampled.len()));
        let community = CommunityDesign { richness, ..spec.community.clone() };
        Simulation::new(sampled.cloned().collect(), &community, &spec.sequencing, spec.seed)
    }
}

/// The genomes to sample from, and those of the reference. They alternate by name, which tends to
/// put a relative of each on the other side.
pub(super) fn split(
    panel: &[Genome],
) -> (impl ExactSizeIterator<Item = &Genome>, impl ExactSizeIterator<Item = &Genome>) {
    (panel.iter().step_by(2), panel.iter().skip(1).step_by(2))
}
