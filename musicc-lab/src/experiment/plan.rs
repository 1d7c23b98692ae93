//! What an experiment will do, and the folder that it does it in.

use std::{ops::Range, path::Path, sync::Arc};

use musicc_core::{
    Error, Note, Result,
    genome::{Genome, read_genomes},
    io::OutDir,
};
use musicc_map::{index::Index, tally::Tables};
use musicc_sim::{Panel, Simulation};

use super::{
    Options, Setting, Stage, evaluation,
    identity::{Checksums, Identity, checksums, mapper_files},
    store,
};
use crate::spec::Spec;

/// Every method's table is in memory at once, which this bounds to a few gigabytes.
const MAX_SAMPLES: usize = 1_000;

/// An experiment whose inputs are read and whose communities are drawn.
#[derive(Debug)]
pub struct Plan {
    /// The resolved spec.
    pub spec: Spec,
    /// The genomes.
    pub panel: Panel,
    /// The setting that the spec asks for.
    pub setting: Setting,
    /// Its samples and their truth.
    pub simulation: Arc<Simulation>,
    /// What the user should know about the inputs.
    pub notes: Vec<Note>,
    pub(super) given: Option<Given>,
    inputs: Checksums,
}

/// The reference that the spec names.
#[derive(Debug)]
pub(super) enum Given {
    Genomes(Vec<Genome>),
    Index(Arc<Index>),
}

impl Plan {
    /// Checks the spec, reads or makes the genomes, and draws the communities.
    pub fn new(spec: &Spec) -> Result<Self> {
        let spec = spec.resolve()?;
        let panel = Panel::load(&spec.panel, &spec.community, spec.seed)?;
        let setting = Setting::requested(&spec, &panel)?;
        let simulation = Arc::new(setting.simulation(&spec, &panel)?);
        let samples = simulation.communities().len();
        if samples > MAX_SAMPLES {
            return Err(Error::invalid(format!(
                "{samples} samples are more than the {MAX_SAMPLES} of one experiment; \
                 use fewer, with replicate seeds"
            )));
        }
        let (mut notes, mut files) = (panel.notes.clone(), panel.files.clone());
        notes.extend(simulation.notes.iter().cloned());
        files.extend(spec.community.abundances.clone());
        files.extend(mapper_files(&spec));
        let given = match &spec.reference.path {
            Some(folder) if folder.is_dir() => {
                let genomes = read_genomes(folder)?;
                notes.extend(genomes.notes.iter().map(|note| note.of("reference")));
                files.extend(genomes.files);
                Some(Given::Genomes(genomes.members))
            }
            Some(file) => {
                files.push(file.clone());
                Some(Given::Index(Arc::new(Index::open(file)?)))
            }
            None => None,
        };
        let inputs = checksums(files)?;
        Ok(Self { spec, panel, setting, simulation, notes, given, inputs })
    }

    /// The samples that `stage` maps.
    pub(super) fn samples_of(&self, stage: Stage) -> Result<Range<usize>> {
        let samples = self.simulation.communities().len();
        match stage {
            Stage::All => Ok(0..samples),
            Stage::Plan | Stage::Merge => Ok(0..0),
            Stage::Sample(index) if index < samples => Ok(index..index + 1),
            Stage::Sample(index) => Err(Error::invalid(format!(
                "there is no job {}; this experiment has jobs 1 to {samples}",
                index + 1
            ))),
        }
    }

    /// Identifies this run: saved samples that bear another fingerprint are never reused.
    pub(super) fn fingerprint(&self) -> Result<String> {
        Identity { spec: &self.spec, inputs: &self.inputs }.fingerprint()
    }

    /// Claims the output folder and writes the spec to it.
    pub(super) fn claim(&self, dir: &Path, options: Options<'_>) -> Result<OutDir> {
        let entries = [&[store::FOLDER][..], &evaluation::ENTRIES, &Tables::FILES].concat();
        Identity { spec: &self.spec, inputs: &self.inputs }.claim(dir, &entries, options)
    }
}
