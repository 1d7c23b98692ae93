//! What the first reads say against a grouping of files.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{Error, Note, Remedy, Result, Topic, table::name_some};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Kind, Sample, head::Head, read_name::is_unique};

/// Names the files that would count a fragment twice: in two samples, in two runs of one, or as
/// two single reads where a file is not known to be `interleaved`. Fails if the very same file is
/// there twice.
pub fn doubts(samples: &[Sample], kind: Kind<'_>, interleaved: bool) -> Result<Vec<Note>> {
    refuse_repeats(samples)?;
    let runs = samples.iter().flat_map(|sample| sample.runs.iter().map(move |run| (sample, run)));
    let files = runs.enumerate().flat_map(|(number, (sample, run))| {
        let paths = [&run.reads].into_iter().chain(&run.mates);
        paths.map(move |path| (number, sample, path.as_path(), run.mates.is_none()))
    });
    let files = files.collect_vec();
    let heads: Vec<_> = files.par_iter().map(|&(_, _, path, _)| Head::read(path, kind)).collect();
    let mut holders: FxHashMap<u64, (usize, &Sample, &Path)> = FxHashMap::default();
    let (mut between, mut within, mut alternating) = (Vec::new(), Vec::new(), Vec::new());
    for (&(run, sample, path, is_single), head) in files.iter().zip(&heads) {
        let Some(head) = head else { continue };
        let earlier =
            head.identities.iter().map(|&read| *holders.entry(read).or_insert((run, sample, path)));
        let shared = earlier.filter(|holder| holder.0 != run).collect_vec();
        // A few hits of serially named reads can be equal by chance.
        let by_chance =
            if kind.is_hits() && !is_unique(&head.first) { head.identities.len() / 10 } else { 0 };
        if let Some(&(_, other, file)) = shared.get(by_chance) {
            if other.name == sample.name {
                within.push(format!("{} and {}", file.display(), path.display()));
            } else {
                between.push(format!("{} and {}", other.name, sample.name));
            }
        }
        if head.is_interleaved && is_single && !interleaved {
            alternating.push(path.display().to_string());
        }
    }
    let copies =
        files.iter().zip(&heads).tuple_windows().filter_map(|((a, first), (b, second))| {
            let is_copy = a.0 == b.0 && first.as_ref()?.digest == second.as_ref()?.digest;
            (is_copy && !kind.is_hits()).then(|| format!("{} and {}", a.2.display(), b.2.display()))
        });
    Ok([
        ("mates that hold the same reads, so one may be a copy", copies.collect(), Remedy::Sheet),
        ("samples that hold the same reads, or each other's mates", between, Remedy::Sheet),
        ("files of one sample that hold the same reads, which count twice", within, Remedy::Sheet),
        (
            "files that hold both mates, which count as single reads",
            alternating,
            Remedy::Interleaved,
        ),
    ]
    .into_iter()
    .filter(|(_, names, _)| !names.is_empty())
    .map(|(what, names, remedy)| {
        Note::new(Topic::Doubt, format!("{what}: {}", name_some(names.iter().unique())))
            .remedy(remedy)
    })
    .collect())
}

fn refuse_repeats(samples: &[Sample]) -> Result<()> {
    let mut known = FxHashMap::default();
    for (name, path) in samples.iter().flat_map(|s| s.files().map(move |path| (&s.name, path))) {
        let Some(file) = path.canonicalize().ok().filter(|file| file.is_file()) else { continue };
        if let Some((other, earlier)) = known.insert(file, (name, path)) {
            let message = format!(
                "is in the sample {name:?}, but is the same file as {} in {other:?}; give each file once",
                earlier.display()
            );
            return Err(Error::invalid(message).about(path));
        }
    }
    Ok(())
}
