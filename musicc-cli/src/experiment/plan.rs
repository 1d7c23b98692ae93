//! What an experiment will do, and the folder that it does it in.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use musicc_core::{
    Error, Result,
    genome::{Genome, read_genomes},
    io::{OutDir, Run, checksum, checksum_file},
};
use musicc_map::{index::Index, tally::Tables};
use musicc_sim::{Panel, Simulation};
use rayon::prelude::*;
use serde::Serialize;

use super::{Options, Setting, Spec, Stage, evaluation, store};
use crate::report::Page;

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
    pub notes: Vec<String>,
    pub(super) given: Option<Given>,
    /// The checksum of each input file.
    inputs: BTreeMap<PathBuf, String>,
}

/// The reference that the spec names.
#[derive(Debug)]
pub(super) enum Given {
    Genomes(Vec<Genome>),
    Index(Arc<Index>),
}

/// What makes two runs the same run.
#[derive(Serialize)]
struct Parameters<'a> {
    #[serde(flatten)]
    spec: &'a Spec,
    inputs: &'a BTreeMap<PathBuf, String>,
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
        files.extend(spec.community.abundances.clone());
        files.extend(mapper_files(&spec));
        let given = match &spec.reference.path {
            Some(folder) if folder.is_dir() => {
                let genomes = read_genomes(folder)?;
                notes.extend(genomes.notes.iter().map(|note| format!("reference: {note}")));
                files.extend(genomes.files);
                Some(Given::Genomes(genomes.members))
            }
            Some(file) => {
                files.push(file.clone());
                Some(Given::Index(Arc::new(Index::open(file)?)))
            }
            None => None,
        };
        let inputs = files.into_par_iter().map(|file| checksum_file(&file).map(|sum| (file, sum)));
        let inputs = inputs.collect::<Result<_>>()?;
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
        let release = env!("CARGO_PKG_VERSION");
        let inputs = itertools::join(self.inputs.values(), " ");
        Ok(checksum(format!("{release}\n{}\n{inputs}", self.spec.to_toml()?).as_bytes()))
    }

    /// Claims the output folder and writes the spec to it.
    pub(super) fn claim(&self, dir: &Path, options: Options<'_>) -> Result<OutDir> {
        let text = self.spec.to_toml()?;
        // Rewriting a spec with its own text loses nothing, so a run can be repeated in place.
        let differs = |file: &&Path| !fs::read(file).is_ok_and(|found| found == text.as_bytes());
        let spec_file = options.spec_file.filter(differs).map(Path::to_owned);
        let inputs: Vec<_> = self.inputs.keys().cloned().chain(spec_file).collect();
        let entries = [
            &[Spec::FILE_NAME, Page::FILE_NAME, Page::FIGURE_FOLDER, store::FOLDER][..],
            &evaluation::ENTRIES,
            &Tables::FILES,
        ];
        let run = Run {
            command: "experiment",
            parameters: &Parameters { spec: &self.spec, inputs: &self.inputs },
            entries: &entries.concat(),
            inputs: &inputs,
        };
        let out = OutDir::open(dir, &run, options.force)?;
        out.write(Spec::FILE_NAME, |w| w.write_all(text.as_bytes()))?;
        Ok(out)
    }
}

/// The files that external mappers' commands name, such as scripts: a change to one makes saved
/// samples stale. External methods run anew at every merge, so their scripts may change freely.
fn mapper_files(spec: &Spec) -> impl Iterator<Item = PathBuf> {
    let arguments = spec.external_mapper.iter().flat_map(|mapper| mapper.command.arguments());
    let paths = arguments.filter_map(|argument| Some(spec.working_folder.as_ref()?.join(argument)));
    paths.filter(|path| path.is_file())
}
