//! Sample sheets: one row for each file or pair of files.

use std::path::{Path, PathBuf};

use musicc_core::{Error, Result, table::Sheet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Run, Sample, naming::is_read_file};

const SAMPLE: &[&str] = &["sample", "sample_id", "sampleid", "sample_name", "name", "id"];
const READS: &[&str] = &["reads", "fastq_1", "fastq1", "fq1", "r1", "read1", "forward", "file"];
const MATES: &[&str] = &["mates", "mate", "fastq_2", "fastq2", "fq2", "r2", "read2", "reverse"];

/// Reads a sheet with the columns `sample`, `reads` and, for pairs, `mates`.
///
/// Rows of one sample are its runs. Relative paths start from the sheet's folder.
pub fn read_sheet(path: &Path) -> Result<Vec<Sample>> {
    let sheet = Sheet::read(path)?;
    let (Some(name_at), Some(reads_at), [header, rows @ ..]) =
        (sheet.column(SAMPLE), sheet.column(READS), &sheet.rows[..])
    else {
        let message = "a sample sheet needs a header with the columns `sample`, `reads` and, for \
                       pairs, `mates`";
        return Err(Error::in_file(path, message));
    };
    let mates_at = sheet.column(MATES);
    let folder = path.parent().unwrap_or(Path::new(""));
    let names_reads = |&at: &usize| {
        at != reads_at
            && at != name_at
            && rows.iter().any(|row| is_read_file(&folder.join(&row.cells[at])))
    };
    if let Some(at) = (0..header.cells.len()).filter(|_| mates_at.is_none()).find(names_reads) {
        let message = "names read files too; call it `mates` if it holds the mates, or remove it";
        return Err(sheet.error(header, format!("the column {:?} {message}", header.cells[at])));
    }
    let mut samples: Vec<Sample> = Vec::new();
    let (mut places, mut files) = (FxHashMap::default(), FxHashSet::default());
    for row in rows {
        let (name, reads) = (&row.cells[name_at], &row.cells[reads_at]);
        if name.is_empty() || reads.is_empty() {
            return Err(sheet.error(row, "each row needs a sample name and a file of reads"));
        }
        let mut locate = |cell: &String| -> Result<PathBuf> {
            let file = folder.join(cell);
            if !file.exists() {
                let message = "does not exist; paths start from the sheet's folder";
                return Err(sheet.error(row, format!("{} {message}", file.display())));
            }
            if !files.insert((name, file.clone())) {
                return Err(sheet.error(row, format!("{cell} is listed twice for {name:?}")));
            }
            Ok(file)
        };
        let mates = mates_at.map(|at| &row.cells[at]).filter(|c| !matches!(c.as_str(), "" | "NA"));
        let run = Run { reads: locate(reads)?, mates: mates.map(locate).transpose()? };
        let place = *places.entry(name).or_insert_with(|| {
            samples.push(Sample { name: name.clone(), runs: Vec::new() });
            samples.len() - 1
        });
        samples[place].runs.push(run);
    }
    if samples.is_empty() {
        return Err(Error::in_file(path, "the sample sheet lists no samples"));
    }
    Ok(samples)
}
