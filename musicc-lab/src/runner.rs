//! Where and how a spec is run.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Cause, Error, Result, Watch,
    io::{Access, Manifest, OutDir, Run, resolved},
    method::Method,
};
use musicc_sim::PanelDesign;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Spec, inputs::Inputs, spec};

const COMMAND: &str = "experiment";

/// What a run needs besides its spec.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    /// The output folder. What an earlier experiment stored in it is used again where it still holds.
    pub folder: &'a Path,
    /// Also replace results that the user has edited, and other files of the same names.
    pub force: bool,
    /// Methods to score besides those of the spec.
    pub methods: &'a [Method],
    /// Told of each step, and able to cancel the run. Finished samples stay stored.
    pub watch: Watch<'a>,
    /// The file that the spec came from, which is never overwritten with a loss.
    pub spec_file: Option<&'a Path>,
    /// The files and folders that the caller will add to the results, such as a report.
    pub entries: &'a [&'a str],
}

/// Results whose tables are written, in a folder that the caller can still add to.
#[must_use = "the folder is not marked complete until `finish`"]
#[derive(Debug)]
pub struct Unfinished<T> {
    /// The results.
    pub results: T,
    /// The folder.
    pub out: OutDir,
}

impl<T> Unfinished<T> {
    /// Marks the folder complete.
    pub fn finish(self) -> Result<T> {
        self.out.finish().map(|()| self.results)
    }
}

/// How much of a run to do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    All,
    /// The job of this number, counted from 1.
    Job(usize),
    Merge,
}

impl Stage {
    /// The places of the jobs that it does.
    pub fn among(self, jobs: usize) -> Result<Range<usize>> {
        match self {
            Self::All => Ok(0..jobs),
            Self::Merge => Ok(0..0),
            Self::Job(job) if (1..=jobs).contains(&job) => Ok(job - 1..job),
            Self::Job(job) => {
                Err(Error::invalid(format!("there is no job {job}; the spec has jobs 1 to {jobs}")))
            }
        }
    }

    pub fn is_job(self) -> bool {
        matches!(self, Self::Job(_))
    }
}

/// A folder to claim, and what the run will write in it.
pub(crate) struct Claim<'a> {
    pub dir: &'a Path,
    pub results: &'a [&'a str],
    /// The folders that outlast a change of the spec.
    pub stores: &'a [&'a str],
    pub stage: Stage,
}

#[derive(Serialize)]
struct Parameters<'a> {
    #[serde(flatten)]
    spec: Spec,
    inputs: BTreeMap<PathBuf, &'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    own_methods: Vec<&'a str>,
}

impl<'a> Runner<'a> {
    /// A runner with no methods of its own, that nobody watches.
    pub fn new(folder: &'a Path) -> Self {
        Self {
            folder,
            force: false,
            methods: &[],
            watch: Watch::default(),
            spec_file: None,
            entries: &[],
        }
    }

    /// Claims the runner's folder, or one within it, and writes the spec there.
    pub(crate) fn claim(&self, spec: &Spec, inputs: &Inputs, claim: &Claim<'_>) -> Result<OutDir> {
        let Claim { dir, results, stores, stage } = *claim;
        let parameters = self.parameters(spec, inputs, dir)?;
        let own_file = self.spec_file.filter(|file| is_own_spec(file, dir));
        let keeps_text =
            own_file.map_or(Ok(false), |file| self.must_keep(file, &parameters.spec))?;

        let mut files =
            inputs.files(spec).map(|(file, _)| file).chain(inputs.script_files(spec)).collect_vec();
        files.extend(self.spec_file.filter(|_| own_file.is_none()).map(Path::to_owned));
        let added = if dir == self.folder { self.entries } else { &[] };
        let entries = [&[Spec::FILE_NAME], added, stores, results].concat();
        let run =
            Run { command: COMMAND, parameters: &parameters, entries: &entries, inputs: &files };
        // With neither a spec nor a panel, the user has more likely forgotten them than edited them.
        let is_default = |panel: &Value| *panel == json!(PanelDesign::default());
        let is_bare = self.spec_file.is_none() && is_default(&json!(spec.panel));
        let continues = |earlier: &Manifest| !is_bare || is_default(&earlier.parameters["panel"]);
        // The folder's own spec may have been edited, and is not removed with the results.
        let stores = [stores, own_file.map(|_| Spec::FILE_NAME).as_slice()].concat();
        let access = Access {
            force: self.force,
            continues: &continues,
            stores: &stores,
            is_job: stage.is_job(),
        };
        let mut out = OutDir::open(dir, &run, access)?;
        out.record(inputs.scripts.clone());

        let text = parameters.spec.to_toml()?;
        let is_there =
            fs::read(dir.join(Spec::FILE_NAME)).is_ok_and(|found| found == text.as_bytes());
        if is_there {
            out.claim(Spec::FILE_NAME)?;
        } else if !keeps_text {
            out.create(Spec::FILE_NAME)?.fill(|w| w.write_all(text.as_bytes()))?;
        }
        Ok(out)
    }

    /// Whether the user has methods or tests of their own, here or in the `spec`.
    pub(crate) fn has_own(&self, spec: &Spec) -> bool {
        !(self.methods.is_empty() && spec.external.is_empty() && spec.external_test.is_empty())
    }

    /// Whether the folder `dir` holds this very experiment, finished and untouched. If the user has
    /// methods or tests of their own, it may hold any of those.
    pub(crate) fn has_finished(&self, spec: &Spec, inputs: &Inputs, dir: &Path) -> Result<bool> {
        const OWN: [&str; 4] = ["external", "external_test", "own_methods", "working_folder"];
        let parameters = &self.parameters(spec, inputs, dir)?;
        let run = Run { command: COMMAND, parameters, entries: &[], inputs: &[] };
        Ok(Manifest::vouches_for(dir, &run, if self.has_own(spec) { &OWN } else { &[] }))
    }

    fn parameters<'b>(
        &'b self,
        spec: &Spec,
        inputs: &'b Inputs,
        dir: &Path,
    ) -> Result<Parameters<'b>> {
        let record = |path: &Path| spec::recorded(path, dir, self.folder);
        Ok(Parameters {
            spec: spec.with_paths(|path| Ok(record(path)))?,
            inputs: inputs.files(spec).map(|(file, sum)| (record(&file), sum)).collect(),
            own_methods: self.methods.iter().map(Method::name).collect(),
        })
    }

    /// Whether the folder's own spec has comments. It is then never rewritten, and so must say all
    /// that the `recorded` spec does.
    fn must_keep(&self, file: &Path, recorded: &Spec) -> Result<bool> {
        if fs::read_to_string(file).is_ok_and(|text| !text.contains('#')) {
            return Ok(false);
        }
        let record = |path: &Path| Ok(spec::recorded(path, self.folder, self.folder));
        if Spec::read(file)?.resolve()?.with_paths(record)? == *recorded {
            return Ok(true);
        }
        let message = "recording the options would overwrite the input and lose its comments; \
                       make the change in the spec, or choose another output folder";
        Err(Error::new(Cause::Occupied, message).about(file))
    }
}

/// Whether `file` is the spec that an experiment wrote in `dir`.
fn is_own_spec(file: &Path, dir: &Path) -> bool {
    resolved(file) == resolved(&dir.join(Spec::FILE_NAME))
        && Manifest::all(dir).iter().any(|(_, run)| run.command == COMMAND)
}
