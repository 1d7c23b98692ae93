//! Groups files into samples by their names and their first reads.

use std::{
    collections::BTreeMap,
    io::BufRead,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{Error, Note, Remedy, Result, Topic, io, table::name_some};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Grouped, Kind, Run, Sample,
    head::Agreement,
    mates::{self, File, Pair},
    stem::split_lane,
};

/// A file's part in the samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A sample, or a lane of one.
    Alone,
    /// One of the pair at this place.
    Mate(usize),
    /// The single reads that go with the pair at this place.
    Unpaired(usize),
    /// The same, but a trimmer left nothing in it, or only what it rejected.
    Waste,
    /// The barcodes of another file's reads.
    Barcodes,
}

/// Groups files into samples, in the order of their first files.
///
/// A sample is named by its file, less suffixes and mate marks. A pair's file of single reads
/// joins it, and lanes such as `_L001` merge. Standard input, `-`, is named `stdin_name`.
pub fn group(paths: &[PathBuf], stdin_name: Option<&str>, kind: Kind<'_>) -> Result<Grouped> {
    let files = File::all(paths, kind);
    let (pairs, lookalikes) = mates::find(&files)?;
    let roles = roles(&files, &pairs);
    let single = |at: usize| Run { reads: paths[at].clone(), mates: None };
    let mut unpaired = (roles.iter().enumerate())
        .filter_map(
            |(at, role)| if let Role::Unpaired(p) = role { Some((*p, single(at))) } else { None },
        )
        .into_group_map();
    let mut samples = Samples::default();
    for (at, (file, role)) in files.iter().zip(&roles).enumerate() {
        match *role {
            Role::Alone if io::is_stdin(file.path) => {
                samples.add((stdin_name.unwrap_or("stdin").to_owned(), None), vec![single(at)])?;
            }
            Role::Alone => samples.add(split_lane(&file.stem.text), vec![single(at)])?,
            Role::Mate(pair) if pairs[pair].files.iter().all(|&other| at <= other) => {
                let [reads, mates] = pairs[pair].files.map(|at| paths[at].clone());
                let mut runs = vec![Run { reads, mates: Some(mates) }];
                runs.extend(unpaired.remove(&pair).unwrap_or_default());
                samples.add(split_lane(&pairs[pair].name), runs)?;
            }
            _ => {}
        }
    }
    let paired = pairs.iter().map(|pair| split_lane(&pair.name).0).collect();
    for (file, _) in files.iter().zip(&roles).filter(|(_, role)| **role == Role::Alone) {
        refuse_lone_mate(file, &paired)?;
    }
    Ok(Grouped { samples: samples.list, notes: notes(&files, &roles, &pairs, &lookalikes) })
}

fn roles(files: &[File<'_>], pairs: &[Pair]) -> Vec<Role> {
    let mut roles = vec![Role::Alone; files.len()];
    for (place, pair) in pairs.iter().enumerate() {
        pair.files.iter().for_each(|&at| roles[at] = Role::Mate(place));
    }
    let first = |pair: usize| &files[pairs[pair].files[0]];
    let libraries = (0..pairs.len()).into_group_map_by(|&p| first(p).stem.library(pairs[p].marks));
    let stems: FxHashMap<_, _> = files.iter().map(|file| (&file.stem.text, file)).collect();
    for (file, role) in files.iter().zip(&mut roles).filter(|(_, role)| **role == Role::Alone) {
        let marked = file.stem.readings().filter(|_| file.stem.is_orphaned()).map(|r| r.marks);
        let pair = std::iter::once(0)
            .chain(marked)
            .find_map(|marks| libraries.get(&file.stem.library(marks))?.iter().exactly_one().ok());
        let pair = pair.filter(|&&pair| {
            file.heads(first(pair)).is_none_or(|(own, pairs)| own.is_of_run(pairs) != Some(false))
        });
        let indexed = file.stem.indexed().and_then(|stem| stems.get(&stem));
        *role = match pair {
            _ if io::is_stdin(file.path) => Role::Alone,
            Some(_) if file.stem.is_rejected() => Role::Waste,
            Some(_) if file.stem.is_orphaned() && is_empty(file.path) => Role::Waste,
            Some(&pair) if complements(file, first(pair)) => Role::Unpaired(pair),
            _ if indexed
                .is_some_and(|reads| file.heads(reads).is_some_and(|(a, b)| a.overlaps(b))) =>
            {
                Role::Barcodes
            }
            _ => Role::Alone,
        };
    }
    roles
}

/// Whether a file that is named after a pair holds other reads of the same library.
fn complements(file: &File<'_>, first: &File<'_>) -> bool {
    if file.stem.is_orphaned() {
        return file.agreement(first, "") < Agreement::Named;
    }
    file.heads(first)
        .is_some_and(|(a, b)| a.is_of_run(b).unwrap_or(a.is_named_like(b)) && !a.overlaps(b))
}

fn is_empty(path: &Path) -> bool {
    path.is_file() && io::open(path).is_ok_and(|mut f| f.fill_buf().is_ok_and(<[u8]>::is_empty))
}

/// Fails for a file that is named as one mate of a sample whose other files are paired.
fn refuse_lone_mate(file: &File<'_>, paired: &FxHashSet<String>) -> Result<()> {
    let readings = file.stem.readings().filter(|reading| reading.needs <= Agreement::Serial);
    let mut names = readings.map(|reading| split_lane(&file.stem.name(reading.marks)).0);
    let Some(name) = names.find(|name| paired.contains(name)) else { return Ok(()) };
    let message = format!("other files of {name:?} are paired, but its mate is missing; add it");
    Err(Error::invalid(message).about(file.path).remedy(Remedy::Sheet))
}

fn notes(files: &[File<'_>], roles: &[Role], pairs: &[Pair], lookalikes: &[Pair]) -> Vec<Note> {
    let shown = |at: usize| files[at].path.display().to_string();
    let both = |pair: &Pair| pair.files.map(shown).join(" + ");
    let having = |is: fn(&Role) -> bool| roles.iter().positions(is).map(shown).collect_vec();
    let apart = |is_clear: bool| {
        let alone =
            lookalikes.iter().filter(|p| p.files.iter().all(|&at| roles[at] == Role::Alone));
        alone.filter(|p| (p.agreement <= Agreement::Apart) == is_clear).map(both).collect_vec()
    };
    let mates = pairs.iter().sorted_by_key(|pair| pair.files).map(both).collect_vec();
    let unpaired = having(|role| matches!(role, Role::Unpaired(_)));
    [
        (Topic::Guessed, "taken as mates", mates),
        (Topic::Guessed, "added to the pairs of the same name as single reads", unpaired),
        (Topic::Guessed, "not taken as mates, since their first reads differ", apart(true)),
        (Topic::Doubt, "not taken as mates, since their reads' names do not show it", apart(false)),
        (
            Topic::LeftOut,
            "left out as rejected reads, or as empty",
            having(|role| *role == Role::Waste),
        ),
        (Topic::LeftOut, "left out as index reads", having(|role| *role == Role::Barcodes)),
    ]
    .into_iter()
    .filter(|(_, _, files)| !files.is_empty())
    .map(|(topic, what, files)| {
        Note::new(topic, format!("{what}: {}", name_some(files))).remedy(Remedy::Sheet)
    })
    .collect()
}

#[derive(Default)]
struct Samples {
    list: Vec<Sample>,
    /// Each sample's place in the list, and the first file of each of its lanes.
    lanes: FxHashMap<String, (usize, BTreeMap<Option<String>, PathBuf>)>,
}

impl Samples {
    fn add(&mut self, (name, lane): (String, Option<String>), runs: Vec<Run>) -> Result<()> {
        let (place, lanes) = self.lanes.entry(name.clone()).or_insert_with(|| {
            self.list.push(Sample { name: name.clone(), runs: Vec::new() });
            (self.list.len() - 1, BTreeMap::new())
        });
        let collides = |other: &Option<String>| lane.is_none() || other.is_none() || *other == lane;
        if let Some((_, earlier)) = lanes.iter().find(|(other, _)| collides(other)) {
            let (earlier, later) = (earlier.display(), runs[0].reads.display());
            let message =
                format!("{earlier} and {later} would both be the sample {name:?}; rename one");
            return Err(Error::invalid(message).remedy(Remedy::Sheet));
        }
        lanes.insert(lane, runs[0].reads.clone());
        self.list[*place].runs.extend(runs);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each sample as `name:files`.
    fn grouped(files: &[impl AsRef<Path>]) -> Result<Vec<String>> {
        let paths: Vec<_> = files.iter().map(|file| file.as_ref().to_owned()).collect();
        let samples = group(&paths, Some("piped"), Kind::Reads)?.samples;
        Ok(samples.iter().map(|s| format!("{}:{}", s.name, s.files().count())).collect())
    }

    #[test]
    fn names_lose_suffixes_lanes_and_the_marks_of_present_mates() {
        let files = [
            "in/b.v2.FASTQ.gz",
            "a_S1_L001_R2_001.fq",
            "a_S1_L001_R1_001.fq",
            "a_S1_L002_R1_001.fq",
            "a_S1_L002_R2_001.fq",
            "lone_R1.fa.zst",
            "c_R1.trimmed.fq",
            "c_R2.trimmed.fq",
            "HD32R1.fq",
            "-",
        ];
        let expected = ["b.v2:1", "a_S1:4", "lone_R1:1", "c.trimmed:2", "HD32R1:1", "piped:1"];
        assert_eq!(grouped(&files).unwrap(), expected);
    }

    #[test]
    fn collisions_and_a_lane_without_its_mate_are_errors() {
        for files in [
            &["x/a.fq", "y/a.fa"][..],
            &["a.fq", "a_L001.fq"],
            &["a.fq", "a_R1.fq", "a_R2.fq"],
            &["x/a_R1.fq", "x/a_R2.fq", "y/a_R1.fq", "y/a_R2.fq"],
            &["-", "-"],
        ] {
            assert!(grouped(files).unwrap_err().to_string().contains("would both be"), "{files:?}");
        }
        for lone in ["a_L002_R1.fq", "y/a_L001_R1.fq"] {
            let error = grouped(&["a_L001_R1.fq", "a_L001_R2.fq", lone]).unwrap_err();
            assert!(error.to_string().contains("mate is missing"));
        }
    }

    #[test]
    fn numbered_files_are_mates_only_if_their_reads_say_so() {
        let dir = tempfile::tempdir().unwrap();
        let files = [dir.path().join("SRR7_1.fa"), dir.path().join("SRR7_2.fa")];
        for (headers, samples) in [
            (["SRR7.1", "SRR7.1"], 1),
            (["x/1", "x/2"], 1),
            (["x 1:N:0", "x 2:N:0"], 1),
            (["read1", "read1"], 2),
            (["x/1", "y/2"], 2),
        ] {
            for (file, header) in files.iter().zip(headers) {
                std::fs::write(file, format!(">{header}\nACGT\n")).unwrap();
            }
            assert_eq!(grouped(&files).unwrap().len(), samples, "{headers:?}");
        }
    }
}
