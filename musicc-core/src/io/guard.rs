//! What a result may replace: an earlier result of its kind, and never an input.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Manifest, atomic::Stream};
use crate::{Cause, Error, Result};

/// Enough to see a few hundred proteins.
const SAMPLE_BYTES: u64 = 1 << 16;

/// What the head of a report holds.
const REPORT_MARK: &str = r#"<meta name="generator" content="musicc">"#;

/// The suffixes of files that are plainly no table of results.
const NO_TABLES: [&str; 14] = [
    "annotations",
    "html",
    "m8",
    "md",
    "pl",
    "py",
    "r",
    "rmd",
    "sh",
    "smk",
    "svg",
    "toml",
    "yaml",
    "yml",
];

/// What a file that the user names will hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Output<'a> {
    /// Any table.
    Table,
    /// A table whose header starts like this.
    Headed(&'static str),
    /// A table of these samples, which come from several files.
    Joined(&'a [String]),
    /// A report as one HTML page.
    Report,
    /// An index.
    Index,
    /// Proteins, as [`write_proteins`](crate::genome::write_proteins) writes them.
    Proteins,
}

/// Fails if one of the `outputs` is an input, is another of them, or holds something else.
///
/// A forgotten file name before a wildcard makes the first input an output, which the last rule
/// catches.
pub fn check_outputs(outputs: &[(&Path, Output<'_>)], inputs: &[impl AsRef<Path>]) -> Result<()> {
    if let Some((path, _)) = outputs.iter().duplicates_by(|(path, _)| resolved(path)).next() {
        let message = "two results would go to the same place; give each its own";
        return Err(Error::invalid(format!("{}: {message}", path.display())));
    }
    for &(path, output) in outputs.iter().filter(|(path, _)| Stream::of(path).is_none()) {
        refuse_overwrite(path, inputs)?;
        if let Some(found) = result_of_a_run(path).or_else(|| other_content(path, output)) {
            let message = format!(
                "holds {found}, which this result would replace; name another file, or remove it first"
            );
            return Err(Error::new(Cause::Occupied, message).about(path));
        }
    }
    Ok(())
}

/// Fails if `output` is one of the `inputs`, or a folder that holds one, under any spelling.
pub(super) fn refuse_overwrite(output: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let target = fs::canonicalize(output).ok().filter(|target| target.is_file() || target.is_dir());
    let Some(target) = target else { return Ok(()) };
    let is_within = |input: &&Path| {
        let source = if super::is_stdin(input) { Path::new("/dev/stdin") } else { input };
        fs::canonicalize(source).is_ok_and(|source| source.starts_with(&target))
    };
    inputs.iter().map(AsRef::as_ref).find(is_within).map_or(Ok(()), |input| {
        let input = input.display();
        let message =
            format!("writing here would overwrite the input {input}; choose another output");
        Err(Error::new(Cause::Occupied, message).about(output))
    })
}

/// The one spelling of a file that need not exist yet.
pub fn resolved(path: &Path) -> PathBuf {
    if Stream::of(path) == Some(Stream::Output) {
        return "-".into();
    }
    fs::canonicalize(path).unwrap_or_else(|_| {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => resolved(parent).join(name),
            (Some(parent), None) => resolved(parent).with_file_name(""),
            _ => path,
        }
    })
}

fn result_of_a_run(path: &Path) -> Option<String> {
    let path = fs::canonicalize(path).ok()?;
    // Results lie in an output folder, or one folder below it.
    path.ancestors().skip(1).take(2).find_map(|folder| {
        let name = path.strip_prefix(folder).ok()?.to_str()?;
        let mut runs = Manifest::all(folder).into_iter();
        let (_, run) = runs.find(|(file, run)| file == name || run.checksums.contains_key(name))?;
        Some(format!("a result of `musicc {}`", run.command))
    })
}

/// What the file plainly is, unless that is an earlier `output`.
fn other_content(path: &Path, output: Output<'_>) -> Option<String> {
    let mut start = Vec::new();
    // A damaged file is judged by what can be read of it.
    _ = path
        .is_file()
        .then(|| super::open_text(path))?
        .ok()?
        .take(SAMPLE_BYTES)
        .read_to_end(&mut start);
    let text = String::from_utf8_lossy(&start);
    let lines = text.trim_start().lines().collect_vec();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| lines[0].starts_with(prefix));
    let is_hdf5 = lines.first()?.ends_with("HDF");
    let suffix = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let (found, is_ours) = match () {
        () if starts(&["MUSICCIX"]) => ("an index", output == Output::Index),
        () if is_hdf5 => ("a BIOM table", output == Output::Table),
        () if text.contains('\0') => ("binary data", false),
        () if starts(&["@HD\t", "@SQ\t"]) => ("alignments", false),
        () if starts(&["@"]) && !lines.get(1).is_some_and(|line| line.contains(['\t', ','])) => {
            ("reads", false)
        }
        () if starts(&[">"]) => {
            ("sequences", output == Output::Proteins && are_our_proteins(&lines))
        }
        () if starts(&["##gff", "LOCUS "]) => ("an annotation", false),
        () if starts(&["#!"]) => ("a script", false),
        () if output == Output::Report && text.contains(REPORT_MARK) => return None,
        () if NO_TABLES.contains(&&*suffix) => ("another kind of file", false),
        () if lines.len() == 1 && !text.contains(['\t', ',', ';']) => return None,
        () => match output {
            Output::Table => return None,
            Output::Headed(header) => ("another table", starts(&[header])),
            Output::Joined(samples) => (
                "a table of other samples",
                starts(&["{"])
                    || lines[0]
                        .split(['\t', ',', '"'])
                        .any(|cell| samples.iter().any(|s| s == cell)),
            ),
            Output::Report | Output::Index | Output::Proteins => ("a table", false),
        },
    };
    (!is_ours).then(|| found.to_owned())
}

/// Ours have one line each, and nothing but KOs after their ids.
fn are_our_proteins(lines: &[&str]) -> bool {
    let headers = || lines.iter().tuples().map(|(header, _)| header);
    let words = || headers().flat_map(|header| header.split(' ').skip(1));
    headers().all(|header| header.starts_with('>'))
        && words().next().is_some()
        && words().all(|word| word.starts_with("ko:K"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_recognized_under_another_spelling() {
        let dir = tempfile::tempdir().unwrap();
        let input = dir.path().join("a.tsv");
        fs::write(&input, "x").unwrap();
        assert!(refuse_overwrite(&dir.path().join("./a.tsv"), &[&input]).is_err());
        assert!(refuse_overwrite(&dir.path().join("b.tsv"), &[&input]).is_ok());
    }
}
