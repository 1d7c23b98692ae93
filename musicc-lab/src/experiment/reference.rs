//! What is known about the reference of one setting. It is stored, so that a run with nothing new to
//! map needs no index.

use std::{collections::HashMap, path::Path};

use musicc_core::{Note, Result, genome::Genome, io::Key};
use musicc_map::{alphabet, index::Index, tally::Catalog};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Plan;
use crate::spec::Setting;

/// A reference holds a genome if it has this share of the genome's KO-labelled proteins, unchanged.
/// Names say nothing: the same genome may be filed under another.
const HELD_SHARE: f64 = 0.9;

#[derive(Serialize, Deserialize)]
pub(super) struct Reference {
    /// The reference in words, to follow "mapped to".
    #[serde(skip)]
    pub description: String,
    /// How many of the genomes that samples are drawn from it holds.
    pub genomes_held: usize,
    pub catalog: Catalog,
    /// What the user should know about its files.
    pub notes: Vec<Note>,
}

impl Reference {
    /// Fails if the reference that the spec names cannot be read. What is read stays on the bench.
    pub fn check(plan: &Plan<'_>) -> Result<()> {
        let Plan { spec, bench, setting, .. } = *plan;
        match setting.index_file(spec) {
            _ if setting != Setting::Given || Self::is_stored(plan) => Ok(()),
            Some(_) => bench.index(spec, setting).map(drop),
            None => bench.genomes(spec, setting).map(drop),
        }
    }

    pub fn is_stored(plan: &Plan<'_>) -> bool {
        plan.bench.store.path(&key(plan)).exists()
    }

    pub fn new(plan: &Plan<'_>) -> Result<Self> {
        let reference = plan.bench.store.json(&key(plan), || Self::survey(plan))?;
        Ok(Self { description: describe(plan, reference.genomes_held), ..reference })
    }

    fn survey(plan: &Plan<'_>) -> Result<Self> {
        let Plan { spec, bench, setting, .. } = *plan;
        let index = bench.index(spec, setting)?;
        let genomes_held = match setting {
            Setting::Own => plan.samples.genomes.len(),
            _ => genomes_held(&index, plan.simulation()?.panel()),
        };
        let is_read = setting == Setting::Given && setting.index_file(spec).is_none();
        let notes = if is_read { bench.genomes(spec, setting)?.1.clone() } else { Vec::new() };
        Ok(Self {
            description: String::new(),
            genomes_held,
            catalog: Catalog::of_index(&index)?,
            notes,
        })
    }

    /// The setting to show beside this one, if that is wanted and possible.
    pub fn opposite(&self, plan: &Plan<'_>) -> Option<Setting> {
        let holds_all = self.genomes_held == plan.samples.genomes.len();
        let opposite = match plan.setting {
            Setting::Own | Setting::Given if holds_all => Setting::held_out(plan.spec),
            _ => Setting::Own,
        };
        (plan.spec.reference.compare && opposite.is_possible(plan.spec, plan.samples.panel_size))
            .then_some(opposite)
    }
}

fn key(plan: &Plan<'_>) -> Key {
    Key::new(
        &(plan.bench.index_key(plan.spec, plan.setting), &plan.source_key),
        "reference.json.gz",
    )
}

fn describe(plan: &Plan<'_>, genomes_held: usize) -> String {
    match plan.setting {
        Setting::Own if plan.spec.panel.genomes.is_none() => {
            "the synthetic genomes themselves".to_owned()
        }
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
                plan.samples.panel_size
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
