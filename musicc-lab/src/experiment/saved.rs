//! The truth as it is kept on disk, to score further tables against.

use std::{
    fs,
    path::{Path, PathBuf},
};

use musicc_core::{
    Cause, Error, Result, Unit,
    method::registry,
    score::Scorer,
    table::{self, Sheet},
};

use super::tables::{COUNTS, SCORES, TRUTH, estimate_file};

/// A truth read back from files.
#[derive(Debug)]
pub struct Saved {
    /// Scores tables against it.
    pub scorer: Scorer,
    /// The files that it came from.
    pub files: Vec<PathBuf>,
    /// The experiment's own estimates that are not copy numbers.
    units: Vec<(PathBuf, Unit)>,
}

impl Saved {
    /// A table of true copy numbers, all of which are scored.
    pub fn of_truth(path: &Path) -> Result<Self> {
        let scorer = read_scorer(path, |_| true)?;
        Ok(Self { scorer, files: vec![path.to_owned()], units: Vec::new() })
    }

    /// The truth of a finished experiment, scored as the experiment scored it.
    pub fn of_experiment(folder: &Path) -> Result<Self> {
        let files = [TRUTH, COUNTS, SCORES].map(|name| folder.join(name));
        if let Some(missing) = files.iter().find(|file| !file.is_file()) {
            return Err(Error::in_file(
                missing,
                "not found; name the folder of one finished `musicc experiment`, or a table of true copy numbers",
            ).because(Cause::Unfinished));
        }
        let [truth, counts, scores] = &files;
        let counts = table::read(counts)?.table;
        let held = counts.rows();
        let scorer = read_scorer(truth, |ko| held.contains_key(ko))?;
        let scores = Sheet::read(scores)?;
        let unitless = scores.column(&["unitless"]).into_iter().flat_map(|column| {
            let rows = scores.rows.iter().filter(move |row| row.cells[column] == "yes");
            rows.map(|row| (row.cells[0].as_str(), Unit::Unitless))
        });
        let log_ratios = registry::all().filter(|method| method.unit == Unit::LogRatio);
        let units = unitless
            .chain(log_ratios.map(|method| (method.name(), method.unit)))
            .filter_map(|(method, unit)| {
                Some((fs::canonicalize(folder.join(estimate_file(method))).ok()?, unit))
            })
            .collect();
        Ok(Self { scorer, files: files.to_vec(), units })
    }

    /// The unit of the table at `path`, if the experiment made it and it is not copy numbers.
    pub fn unit(&self, path: &Path) -> Option<Unit> {
        let path = fs::canonicalize(path).ok()?;
        self.units.iter().find(|(file, _)| *file == path).map(|&(_, unit)| unit)
    }
}

fn read_scorer(path: &Path, holds: impl Fn(&str) -> bool) -> Result<Scorer> {
    Scorer::new(table::read(path)?.table, holds).map_err(|e| Error::in_file(path, e.to_string()))
}
