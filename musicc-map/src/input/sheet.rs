//! Sample sheets: one row for each file or pair of files.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::{
    Error, Note, Result, Topic,
    table::{Sheet, is_missing},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Grouped, Kind, Run, Sample,
    head::Agreement,
    mates::{self, File},
    stem::without_suffix,
};

const SAMPLE: &[&str] = &["sample", "sample_id", "sample_name", "name", "id"];
const READS: &[&str] =
    &["reads", "hits", "fastq_1", "short_reads_1", "fq1", "r1", "read1", "forward", "file"];
const MATES: &[&str] =
    &["mates", "mate", "fastq_2", "short_reads_2", "fq2", "r2", "read2", "reverse"];
const HEADER: &str = "a header with the columns `sample`, `reads` and, for pairs, `mates`";

/// Reads a sheet with the columns `sample`, `reads` and, for pairs, `mates`.
///
/// Rows of one sample are its runs. Relative paths start from the sheet's folder. Under other
/// headers or none, the columns are known by their cells, and mates by their first reads.
pub fn read_sheet(path: &Path, kind: Kind<'_>) -> Result<Grouped> {
    let lists_file = |row: &[String]| row.iter().skip(1).any(|cell| has_suffix(cell, kind));
    let sheet = Sheet::read_keeping(path, lists_file)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let layout = Layout::find(&sheet, folder, kind).ok_or_else(|| {
        Error::in_file(path, format!("found no columns of samples and of files; add {HEADER}"))
    })?;
    let mut samples: Vec<Sample> = Vec::new();
    let (mut places, mut listed) = (FxHashMap::default(), FxHashSet::default());
    let mut rows = FxHashMap::default();
    for row in &sheet.rows[usize::from(layout.has_header)..] {
        let name = &row.cells[layout.name];
        let mut locate = |cell: &String| -> Result<PathBuf> {
            let file = folder.join(cell);
            if !file.exists() {
                let message = "does not exist; paths start from the sheet's folder";
                return Err(sheet.error(row, format!("{} {message}", file.display())));
            }
            if !listed.insert((name, file.canonicalize().unwrap_or_else(|_| file.clone()))) {
                return Err(sheet.error(row, format!("{cell} is listed twice for {name:?}")));
            }
            Ok(file)
        };
        let cells = layout.files.iter().map(|&at| &row.cells[at]).filter(|cell| is_filled(cell));
        let files: Vec<PathBuf> = cells.map(&mut locate).try_collect()?;
        let lacks_reads = layout.is_stated && !is_filled(&row.cells[layout.files[0]]);
        let Some(reads) = files.first().filter(|_| !name.is_empty() && !lacks_reads) else {
            return Err(sheet.error(row, "each row needs a sample name and a file of reads"));
        };
        if !layout.is_stated && !is_one_run(&files, kind) {
            let message = format!("the files of this row are not one pair of mates; add {HEADER}");
            return Err(sheet.error(row, message));
        }
        let place = *places.entry(name).or_insert_with(|| {
            samples.push(Sample { name: name.clone(), runs: Vec::new() });
            samples.len() - 1
        });
        rows.insert(reads.clone(), &row.cells);
        samples[place].runs.push(Run { reads: reads.clone(), mates: files.get(1).cloned() });
    }
    if samples.is_empty() {
        return Err(Error::in_file(path, "the sample sheet lists no samples"));
    }
    if !layout.is_stated {
        samples.iter_mut().try_for_each(|sample| pair_rows(sample, kind))?;
    }
    // The first column may be a group or a study, whose samples must not be pooled.
    let varies = |at: usize| {
        let rows_agree = |s: &Sample| s.runs.iter().map(|run| &rows[&run.reads][at]).all_equal();
        !samples.iter().all(rows_agree)
    };
    if let Some(other) = layout.other_names.iter().find(|&&at| varies(at)) {
        let (first, other) = (layout.name + 1, other + 1);
        let message =
            format!("column {first} or column {other} may name the samples; add {HEADER}");
        return Err(Error::in_file(path, message));
    }
    Ok(Grouped {
        samples,
        notes: layout
            .note()
            .map(|n| n.of(path.display()))
            .into_iter()
            .chain(sheet.notes.clone())
            .collect(),
    })
}

/// Which columns hold what.
struct Layout {
    has_header: bool,
    /// Whether the header says which files are reads and which are mates.
    is_stated: bool,
    name: usize,
    /// The columns that may as well name the samples, if the header does not say.
    other_names: Vec<usize>,
    files: Vec<usize>,
    /// The columns of files that a stated layout has no use for.
    unused: Vec<usize>,
}

impl Layout {
    fn find(sheet: &Sheet, folder: &Path, kind: Kind<'_>) -> Option<Self> {
        let first = &sheet.rows[0].cells;
        let has_header = !first.iter().any(|cell| has_suffix(cell, kind));
        let named = |names| sheet.column(names).filter(|_| has_header);
        let (name, reads, mates) = (named(SAMPLE), named(READS), named(MATES));
        // Beside a column that is named for reads, names of absent files are only remarks.
        let is_file =
            |cell: &str| has_suffix(cell, kind) && (reads.is_none() || folder.join(cell).exists());
        let holds_files = |at: usize| sheet.rows.iter().any(|row| is_file(&row.cells[at]));
        let found =
            (0..first.len()).filter(|&at| Some(at) != name && holds_files(at)).collect_vec();
        let stated = reads.into_iter().chain(mates).collect_vec();
        let unused = found.iter().copied().filter(|at| !stated.contains(at)).collect_vec();
        // A column called `reads` may hold their number, and an unknown one the mates.
        let is_stated = name.is_some()
            && reads
                .is_some_and(|at| unused.is_empty() || (mates.is_some() && found.contains(&at)));
        let (files, unused) = if is_stated { (stated, unused) } else { (found, Vec::new()) };
        let mut names = (0..first.len()).filter(|at| name.is_none() && !files.contains(at));
        let (name, other_names) = (name.or(names.next())?, names.collect());
        (!files.is_empty()).then_some(Self {
            has_header,
            is_stated,
            name,
            other_names,
            files,
            unused,
        })
    }

    fn note(&self) -> Option<Note> {
        let numbers = |columns: &[usize]| columns.iter().map(|at| at + 1).join(" and ");
        if self.is_stated {
            let text = format!("left out the files in column {}", numbers(&self.unused));
            return (!self.unused.is_empty()).then(|| Note::new(Topic::LeftOut, text));
        }
        let (name, files) = (self.name + 1, numbers(&self.files));
        let text = format!(
            "took column {name} for the samples and {files} for their files, and told mates by \
             their first reads; {HEADER} overrides that"
        );
        Some(Note::new(Topic::Guessed, text))
    }
}

fn has_suffix(cell: &str, kind: Kind<'_>) -> bool {
    without_suffix(cell, kind.suffixes()) != without_suffix(cell, &[])
}

fn is_filled(cell: &str) -> bool {
    cell != "-" && !is_missing(cell)
}

fn is_one_run(paths: &[PathBuf], kind: Kind<'_>) -> bool {
    match &File::all(paths, kind)[..] {
        [first, second] => first.agreement(second, "") >= Agreement::Unknown,
        files => files.len() == 1,
    }
}

/// Joins the mates that stand on rows of their own.
fn pair_rows(sample: &mut Sample, kind: Kind<'_>) -> Result<()> {
    let singles = sample.runs.iter().filter(|run| run.mates.is_none());
    let paths = singles.map(|run| run.reads.clone()).collect_vec();
    let pairs = mates::find(&File::all(&paths, kind))?.0;
    let mates: FxHashMap<_, _> =
        pairs.iter().map(|p| (&paths[p.files[0]], &paths[p.files[1]])).collect();
    let seconds: FxHashSet<_> = mates.values().copied().collect();
    sample.runs.retain(|run| !seconds.contains(&run.reads));
    for run in &mut sample.runs {
        run.mates = run.mates.take().or_else(|| mates.get(&run.reads).map(|&path| path.clone()));
    }
    Ok(())
}
