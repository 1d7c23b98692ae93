//! The workbench: what the runs of one process share. Each thing is made when it is first needed.

use std::{cell::RefCell, sync::Arc};

use musicc_core::{
    Note, Result,
    genome::{Genome, read_genomes},
    io::{Key, OutDir, Store},
    method::registry,
};
use musicc_map::{calibrate::Calibration, dna, index::Index};
use musicc_sim::{Panel, PanelDesign, Simulation, Synthetic, SyntheticDesign};
use rayon::prelude::*;

use crate::{
    Runner, Spec,
    inputs::Inputs,
    lab::{Part, SavedRun},
    runner::Stage,
    spec::Setting,
};

/// The folder of stored work in an output folder.
pub(crate) const STORE: &str = "samples";
/// The folders of a lab's runs and of their measures.
pub(crate) const RUNS: &str = "runs";
pub(crate) const MEASURES: &str = "measures";

pub(crate) struct Bench<'a> {
    pub runner: &'a Runner<'a>,
    pub store: Store,
    pub inputs: Inputs,
    /// Jobs store an index for each other. It is large and quick to make, so no other run does.
    shares_indexes: bool,
    panel: Latest<Panel>,
    simulation: Latest<Simulation>,
    genomes: Latest<Genomes>,
    index: Latest<Index>,
    dna_index: Latest<dna::Index>,
}

/// A reference's genomes, and the notes on reading them.
type Genomes = (Arc<[Genome]>, Vec<Note>);

/// The last thing of its kind that was made, so that memory holds one at a time.
struct Latest<T>(RefCell<Option<(Key, Arc<T>)>>);

impl<T> Latest<T> {
    fn new() -> Self {
        Self(RefCell::new(None))
    }

    fn get(&self, key: &Key, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let kept = self.0.take().filter(|(kept, _)| kept == key);
        let value = kept.map_or_else(|| make().map(Arc::new), |(_, value)| Ok(value))?;
        self.0.replace(Some((key.clone(), value.clone())));
        Ok(value)
    }
}

impl<'a> Bench<'a> {
    /// A bench for a resolved spec. It writes nothing by itself.
    pub fn new(spec: &Spec, runner: &'a Runner<'a>, stage: Stage) -> Result<Self> {
        registry::check_names(spec.own_names().chain(runner.methods.iter().map(|m| m.name())))?;
        Ok(Self {
            runner,
            store: Store::new(runner.folder, STORE),
            inputs: Inputs::new(spec)?,
            shares_indexes: stage.is_job(),
            panel: Latest::new(),
            simulation: Latest::new(),
            genomes: Latest::new(),
            index: Latest::new(),
            dna_index: Latest::new(),
        })
    }

    /// Removes the stored work and the runs of a lab that are not among the folder's results.
    pub fn finish(&self, out: &OutDir) -> Result<()> {
        let is_run = |name: &str| SavedRun::numbers(name).is_some();
        out.sweep(RUNS, is_run)?;
        let suffixes = [Part::BuiltIn, Part::Own].map(Part::suffix);
        out.sweep(MEASURES, |name| {
            suffixes.iter().filter_map(|end| name.strip_suffix(end)).any(is_run)
        })?;
        self.store.finish(out)
    }

    /// What decides the panel's genomes.
    pub fn panel_key(&self, spec: &Spec) -> Key {
        self.lengthened_panel_key(spec, spec.panel.size_factor)
    }

    fn lengthened_panel_key(&self, spec: &Spec, size_factor: f64) -> Key {
        let files = spec.panel.genomes.as_deref().and_then(|folder| self.inputs.key(folder));
        let synthetic = match files {
            Some(_) => SyntheticDesign::default(),
            None => SyntheticDesign { divergence_spread: 0.0, ..spec.panel.synthetic },
        };
        let design = PanelDesign { genomes: None, size_factor, synthetic, ..spec.panel };
        let seed = (files.is_none() || size_factor != 1.0).then_some(spec.seed);
        Key::new(&(files, design, seed, spec.community.abundances.is_some()), "panel")
    }

    /// What decides the reference's proteins. Gene-free DNA does not.
    pub fn index_key(&self, spec: &Spec, setting: Setting) -> Key {
        self.reference_key(spec, setting, 1.0, "idx")
    }

    /// What decides the reference's DNA.
    pub fn genomes_key(&self, spec: &Spec, setting: Setting) -> Key {
        self.reference_key(spec, setting, spec.panel.size_factor, "genomes")
    }

    fn reference_key(&self, spec: &Spec, setting: Setting, size_factor: f64, suffix: &str) -> Key {
        match setting {
            Setting::Own | Setting::Split => {
                Key::new(&(setting.name(), self.lengthened_panel_key(spec, size_factor)), suffix)
            }
            Setting::Relatives => {
                Key::new(&(&spec.panel.synthetic, spec.seed, spec.reference.divergence), suffix)
            }
            Setting::Given => {
                Key::new(&spec.reference.path.as_deref().map(|path| self.inputs.key(path)), suffix)
            }
        }
    }

    pub fn panel(&self, spec: &Spec) -> Result<Arc<Panel>> {
        self.panel
            .get(&self.panel_key(spec), || Panel::load(&spec.panel, &spec.community, spec.seed))
    }

    /// The samples of a setting. The `key` stands for all that decides them.
    pub fn simulation(&self, key: &Key, spec: &Spec, setting: Setting) -> Result<Arc<Simulation>> {
        self.simulation.get(key, || setting.simulation(spec, &*self.panel(spec)?))
    }

    /// Frees the genomes and the indexes. They are made again if they are needed.
    pub fn clear(&self) {
        self.panel.0.take();
        self.simulation.0.take();
        self.genomes.0.take();
        self.index.0.take();
        self.dna_index.0.take();
        musicc_map::release_freed_memory();
    }

    /// The reference's genomes. It must not be an index.
    pub fn genomes(&self, spec: &Spec, setting: Setting) -> Result<Arc<Genomes>> {
        self.genomes.get(&self.genomes_key(spec, setting), || {
            let genomes = match (setting, &spec.reference.path) {
                (Setting::Given, Some(folder)) => {
                    return read_genomes(folder).map(|read| (read.members.into(), read.notes));
                }
                (Setting::Own | Setting::Given, _) => self.panel(spec)?.genomes.clone(),
                (Setting::Split, _) => {
                    Setting::split(&self.panel(spec)?.genomes).1.cloned().collect()
                }
                (Setting::Relatives, _) => {
                    let synthetic = Synthetic::new(&spec.panel.synthetic, spec.seed)?;
                    synthetic.relatives(spec.reference.divergence, 0)?.into()
                }
            };
            Ok((genomes, Vec::new()))
        })
    }

    pub fn index(&self, spec: &Spec, setting: Setting) -> Result<Arc<Index>> {
        let key = self.index_key(spec, setting);
        self.index.get(&key, || {
            if let Some(file) = setting.index_file(spec) {
                return Index::open(file);
            }
            let lock = self.shares_indexes.then(|| self.store.lock(&key)).transpose()?;
            // It is not counted among the results, so that merging removes it.
            if self.store.path(&key).is_file() {
                drop(lock);
                if let Ok(index) = Index::open(&self.store.path(&key)) {
                    return Ok(index);
                }
            }
            let genomes = self.genomes(spec, setting)?;
            let task = self.runner.watch.start("Indexing the reference", 1, 0)?;
            let calibration = Calibration {
                // The labels of the panel are the truth.
                keep_labels: setting == Setting::Own,
                genome_bases: genomes
                    .0
                    .iter()
                    .map(|one| (one.name.clone(), one.length()))
                    .collect(),
            };
            let proteomes: Vec<_> = genomes.0.par_iter().map(Genome::proteome).collect();
            let index = Index::build_within(proteomes, Default::default(), u64::MAX)?;
            let index = calibration.apply(index)?;
            if self.shares_indexes {
                index.write(&self.store.path(&key))?;
            }
            task.advance(1).map(|()| index)
        })
    }

    /// The index for aligning reads in DNA, which only `gaas` needs.
    pub fn dna_index(&self, spec: &Spec, setting: Setting) -> Result<Arc<dna::Index>> {
        self.dna_index.get(&self.genomes_key(spec, setting), || {
            dna::Index::build(&self.genomes(spec, setting)?.0)
        })
    }
}
