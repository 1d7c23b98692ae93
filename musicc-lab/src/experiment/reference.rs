//! One setting, ready to run: its samples, and the indexes that their reads are mapped to.

use std::{borrow::Cow, collections::HashMap, path::Path, sync::Arc};

use musicc_core::{Result, genome::Genome};
use musicc_map::{
    alphabet, calibrate, dna, index::Index, mapper::Mapper, search::Settings, tally::Catalog,
};
use musicc_sim::{Simulation, Synthetic};
use rayon::prelude::*;

use super::{Plan, Setting, plan::Given, setting::split};

/// A reference holds a genome if it has this share of the genome's KO-labelled proteins, unchanged.
/// Names say nothing: the same genome may be filed under another.
const HELD_SHARE: f64 = 0.9;

pub(super) struct Reference<'a> {
    pub setting: Setting,
    /// The reference in words, to follow "mapped to".
    pub description: String,
    /// How many genomes of the simulation's panel it holds.
    pub genomes_held: usize,
    pub simulation: Arc<Simulation>,
    pub index: Arc<Index>,
    pub catalog: Catalog,
    /// Absent when the user gave an index.
    genomes: Option<Cow<'a, [Genome]>>,
}

impl<'a> Reference<'a> {
    pub fn build(plan: &'a Plan, setting: Setting) -> Result<Self> {
        let Plan { spec, panel, .. } = plan;
        let simulation = if (setting == Setting::Split) == (plan.setting == Setting::Split) {
            plan.simulation.clone()
        } else {
            Arc::new(setting.simulation(spec, panel)?)
        };
        let indexed = |genomes: Cow<'a, [Genome]>| {
            let proteomes: Vec<_> = genomes.par_iter().map(Genome::proteome).collect();
            calibrate::index(&proteomes).map(|index| (Arc::new(index), Some(genomes)))
        };
        let (index, genomes) = match (setting, &plan.given) {
            (Setting::Given, Some(Given::Index(index))) => (index.clone(), None),
            (Setting::Given, Some(Given::Genomes(genomes))) => indexed(genomes.into())?,
            (Setting::Own | Setting::Given, _) => indexed(panel.genomes[..].into())?,
            (Setting::Split, _) => indexed(split(&panel.genomes).1.cloned().collect())?,
            (Setting::Relatives, _) => {
                let synthetic = Synthetic::new(&spec.panel.synthetic, spec.seed)?;
                indexed(synthetic.relatives(spec.reference.divergence, 0)?.into())?
            }
        };
        let genomes_held = match setting {
            Setting::Own => simulation.panel().len(),
            _ => genomes_held(&index, simulation.panel()),
        };
        let (description, catalog) =
            (describe(plan, setting, genomes_held), Catalog::of_index(&index)?);
        Ok(Self { setting, description, genomes_held, simulation, index, catalog, genomes })
    }

    /// The setting to show beside this one, if that is wanted and possible.
    pub fn opposite(&self, plan: &Plan) -> Option<Setting> {
        let holds_all = self.genomes_held == self.simulation.panel().len();
        let opposite = match self.setting {
            Setting::Own | Setting::Given if holds_all => {
                Setting::held_out(&plan.spec, &plan.panel)
            }
            _ => Some(Setting::Own),
        };
        opposite.filter(|_| plan.spec.reference.compare)
    }

    pub fn mapper(&self, plan: &Plan) -> Mapper<'_> {
        let settings = Settings { sensitive: plan.spec.mapper.sensitive, ..Settings::default() };
        Mapper::new(&self.index, settings)
    }

    pub fn has_genomes(&self) -> bool {
        self.genomes.is_some()
    }

    /// The index for aligning reads in DNA, if the reference has DNA.
    pub fn dna_index(&self) -> Result<Option<dna::Index>> {
        self.genomes.as_deref().map(dna::Index::build).transpose()
    }
}

fn describe(plan: &Plan, setting: Setting, genomes_held: usize) -> String {
    match setting {
        Setting::Own if plan.panel.synthetic => "the synthetic genomes themselves".to_owned(),
        Setting::Own => "the genomes themselves".to_owned(),
        Setting::Relatives => format!(
            "synthetic relatives that differ at {:.0}% of residues",
            100.0 * plan.spec.reference.divergence
        ),
        Setting::Split => "half of the panel, with samples drawn from the other half".to_owned(),
        Setting::Given => {
            let name = plan.spec.reference.path.as_deref().and_then(Path::file_name);
            format!(
                "the reference \"{}\", which holds {genomes_held} of the {} genomes",
                name.unwrap_or_default().display(),
                plan.panel.genomes.len()
            )
        }
    }
}

fn genomes_held(index: &Index, panel: &[Genome]) -> usize {
    let labelled = |genome: &Genome| -> Vec<Vec<u8>> {
        let proteins = genome.proteome().proteins.into_iter().filter(|p| !p.kos.is_empty());
        proteins.map(|p| p.residues.into_iter().map(alphabet::encode).collect()).collect()
    };
    let panel: Vec<_> = panel.par_iter().map(labelled).collect();
    let mut found: HashMap<&[u8], bool> = panel.iter().flatten().map(|p| (&p[..], false)).collect();
    for protein in 0..index.protein_count() as u32 {
        if let Some(found) = found.get_mut(index.residues(protein)) {
            *found = true;
        }
    }
    let is_held = |proteins: &&Vec<Vec<u8>>| {
        let held = proteins.iter().filter(|protein| found[&protein[..]]).count();
        held > 0 && held as f64 >= HELD_SHARE * proteins.len() as f64
    };
    panel.iter().filter(is_held).count()
}
