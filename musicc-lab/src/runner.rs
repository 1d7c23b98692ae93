//! Where and how a spec is run.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Error, Result, Watch,
    io::{Access, Manifest, OutDir, Run, resolved},
    method::Method,
};
use serde::Serialize;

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
    pub entries: &'a [&'a str],
    /// Those of the entries that outlast a change of the spec.
    pub stores: &'a [&'a str],
    pub stage: Stage,
}

#[derive(Serialize)]
struct Parameters<'a> {
    #[serde(flatten)]
    spec: &'a Spec,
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
        let Claim { dir, stage, .. } = *claim;
        let (record, own_spec) =
            (|path: &Path| spec::recorded(path, dir, self.folder), dir.join(Spec::FILE_NAME));
        let recorded = spec.with_paths(|path| Ok(record(path)))?;
        let text = recorded.to_toml()?;
        let mut files =
            inputs.files(spec).map(|(file, _)| file).chain(inputs.script_files(spec)).collect_vec();
        let (mut stores, mut keeps_text) = (claim.stores.to_vec(), false);
        let is_in_place = |file: &Path| {
            resolved(file) == resolved(&own_spec)
                && Manifest::all(dir).iter().any(|(_, run)| run.command == COMMAND)
        };
        match self.spec_file {
            // The folder's own spec may have been edited. Comments in it are worth keeping, so it is
            // rewritten only if it has none, and else must say all that this run does.
            Some(file) if is_in_place(file) && is_as_written(file) => stores.push(Spec::FILE_NAME),
            Some(file)
                if is_in_place(file)
                    && Spec::read(file)?.resolve()?.with_paths(|path| Ok(record(path)))?
                        == recorded =>
            {
                stores.push(Spec::FILE_NAME);
                keeps_text = true;
            }
            file => files.extend(file.map(Path::to_owned)),
        }
        let parameters = Parameters {
            spec: &recorded,
            inputs: inputs.files(spec).map(|(file, sum)| (record(&file), sum)).collect(),
            own_methods: self.methods.iter().map(Method::name).collect(),
        };
        let added = if dir == self.folder { self.entries } else { &[] };
        let entries = [&[Spec::FILE_NAME], added, claim.entries].concat();
        let run =
            Run { command: COMMAND, parameters: &parameters, entries: &entries, inputs: &files };
        let access = Access {
            force: self.force,
            continues: &|_| true,
            stores: &stores,
            is_job: stage.is_job(),
        };
        let mut out = OutDir::open(dir, &run, access)?;
        out.record(inputs.scripts.clone());
        // A job that joins the run changes nothing that is there.
        let is_there =
            stage.is_job() && fs::read(&own_spec).is_ok_and(|found| found == text.as_bytes());
        if !keeps_text && !is_there {
            out.create(Spec::FILE_NAME)?.fill(|w| w.write_all(text.as_bytes()))?;
        }
        Ok(out)
    }
}

/// Whether a spec's file holds nothing that writing it again would lose.
fn is_as_written(file: &Path) -> bool {
    fs::read_to_string(file).is_ok_and(|text| !text.contains('#'))
}
