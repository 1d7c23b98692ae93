//! A set of samples from one panel.

use std::sync::Arc;

use musicc_core::{Result, genome::Genome};
use rayon::prelude::*;

use crate::{
    Change, Community, CommunityDesign, Sample, Sequencing, Tiling,
    community::Taxon,
    host,
    reads::{Sequencer, Template, within_reach},
};

/// Samples with known truth. It holds no reads: any chunk of any sample is made on demand, from
/// random streams of its own.
#[derive(Debug)]
pub struct Simulation {
    panel: Arc<[Genome]>,
    /// The panel as cases hold it, if there are any, and then the host, if there is one.
    extra: Vec<Genome>,
    /// One for each genome of `panel` and `extra`.
    templates: Vec<Template>,
    communities: Vec<Community>,
    /// Each sample's reads, or pairs.
    pub(crate) depths: Vec<u64>,
    changes: Vec<Change>,
    /// One for each genome of `panel`, if there are cases.
    pub(crate) taxa: Vec<Taxon>,
    pub(crate) sequencer: Sequencer,
    pub(crate) seed: u64,
    /// What was guessed about the inputs, or left out of them.
    pub notes: Vec<musicc_core::Note>,
}

impl Simulation {
    /// Draws the communities. Fails on parameters that are out of range or do not fit the panel.
    pub fn new(
        panel: Arc<[Genome]>,
        design: &CommunityDesign,
        sequencing: &Sequencing,
        seed: u64,
    ) -> Result<Self> {
        sequencing.validate()?;
        let mut notes = Vec::new();
        let panel = within_reach(panel, sequencing, &mut notes);
        let (communities, taxa) = design.communities(&panel, seed, &mut notes)?;
        let planted = design
            .cases
            .as_ref()
            .map(|cases| cases.plant(&panel, sequencing.fragment_length(), seed))
            .transpose()?;
        let (mut extra, changes) = planted.unwrap_or_default();
        extra.extend((sequencing.host_share > 0.0).then(|| host::genome(seed)));
        let sources = panel.par_iter().chain(&extra);
        let biases = sequencing.biases(seed);
        let templates: Vec<_> =
            sources.map(|genome| Template::new(genome, sequencing, biases.as_ref())).collect();
        let templates = templates.into_iter().collect::<Result<_>>()?;
        let sequencer = Sequencer::new(sequencing, seed);
        let of_cases = design.cases.as_ref().and_then(|cases| cases.depth).unwrap_or(1.0);
        let depth = |(at, sample): (usize, &Community)| {
            sequencing.depth(at, if sample.is_case { of_cases } else { 1.0 }, seed)
        };
        let depths = communities.iter().enumerate().map(depth).collect();
        Ok(Self {
            panel,
            extra,
            templates,
            communities,
            depths,
            changes,
            taxa,
            sequencer,
            seed,
            notes,
        })
    }

    /// The genomes, as controls hold them.
    pub fn panel(&self) -> &[Genome] {
        &self.panel
    }

    /// Each sample's community.
    pub fn communities(&self) -> &[Community] {
        &self.communities
    }

    /// The samples' names.
    pub fn sample_names(&self) -> Vec<String> {
        self.communities.iter().map(|community| community.name.clone()).collect()
    }

    /// The KOs whose copies were altered in the genomes of cases.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// How the samples are sequenced.
    pub fn sequencing(&self) -> &Sequencing {
        &self.sequencer.settings
    }

    /// The sample at `index` of [`communities`](Self::communities).
    pub fn sample(&self, index: usize) -> Sample<'_> {
        Sample::new(self, index)
    }

    /// A genome of the panel, as cases or controls hold it.
    pub(crate) fn genome(&self, genome: usize, is_case: bool) -> &Genome {
        if is_case { &self.extra[genome] } else { &self.panel[genome] }
    }

    /// Every genome that reads can come from.
    pub fn sources(&self) -> impl Iterator<Item = &Genome> {
        self.panel.iter().chain(&self.extra)
    }

    /// Reads that cover one of the [`sources`](Self::sources) evenly, `coverage` times over.
    pub fn tiling(&self, source: usize, coverage: f64) -> Tiling<'_> {
        let (genome, template) = self.source(source);
        Tiling::new(genome, template, self.sequencing(), coverage)
    }

    /// The panel genome of which one of the [`sources`](Self::sources) is an altered copy, if any.
    pub fn original_of(&self, source: usize) -> Option<usize> {
        source.checked_sub(self.panel.len()).filter(|_| Some(source) != self.host_source())
    }

    /// The index in [`sources`](Self::sources) of a panel genome as `community` holds it.
    pub(crate) fn source_of(&self, community: &Community, genome: usize) -> usize {
        genome + if community.is_case { self.panel.len() } else { 0 }
    }

    pub(crate) fn host_source(&self) -> Option<usize> {
        (self.sequencing().host_share > 0.0).then(|| self.templates.len() - 1)
    }

    pub(crate) fn source(&self, index: usize) -> (&Genome, &Template) {
        let genome = self.panel.get(index).unwrap_or_else(|| &self.extra[index - self.panel.len()]);
        (genome, &self.templates[index])
    }
}
