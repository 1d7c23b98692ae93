//! Grades a mapper's KOs read by read against the simulator's truth.
//!
//! A read is *owed* the KOs of a gene that covers more than half of it, and *allowed* those of any
//! gene that it touches. Recall is the share of owed reads that got an owed KO. Precision is the
//! share of assigned weight that is allowed, each read's weight of 1 being split between its KOs.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{Cause, Error, Ko, Result, io::Lines, table::split_cells};

/// The most reads in a mapper's list, which is held in memory.
const MAX_READS: usize = 100_000_000;

/// The sums behind recall and precision.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Accuracy {
    /// Reads that are owed a KO.
    pub owed: u64,
    /// Those that got one that they are owed.
    pub recalled: u64,
    /// Reads that got a KO.
    pub assigned: u64,
    /// The part of their weight that went to allowed KOs.
    pub allowed: f64,
}

impl Accuracy {
    /// The share of owed reads that got an owed KO.
    pub fn recall(&self) -> f64 {
        self.recalled as f64 / self.owed as f64
    }

    /// The share of assigned weight that is allowed.
    pub fn precision(&self) -> f64 {
        self.allowed / self.assigned as f64
    }

    /// The harmonic mean of recall and precision.
    pub fn f1(&self) -> f64 {
        let (recall, precision) = (self.recall(), self.precision());
        if recall == 0.0 { 0.0 } else { 2.0 * recall * precision / (recall + precision) }
    }

    fn add(&mut self, truth: &Truth, got: &[Ko]) {
        self.owed += u64::from(!truth.owed.is_empty());
        self.recalled += u64::from(got.iter().any(|ko| truth.owed.contains(ko)));
        if !got.is_empty() {
            self.assigned += 1;
            self.allowed += got.iter().filter(|ko| truth.allowed.contains(ko)).count() as f64
                / got.len() as f64;
        }
    }
}

#[derive(Debug, Default)]
struct Truth {
    owed: Vec<Ko>,
    allowed: Vec<Ko>,
}

/// Grades the list `per_read`, with the columns `read` and `ko`, against the files of
/// `simulate --per-read` for the samples that it covers.
///
/// Mates are graded apart if the list tells them apart, by `/1` and `/2` or a `mate` column, and
/// otherwise as one fragment. A listed read that is in no file of truth is an error.
pub fn grade(per_read: &Path, truths: &[PathBuf]) -> Result<Accuracy> {
    let mut assigned = assignments(per_read)?;
    let by_mate = assigned.is_empty() || assigned.keys().any(|read| fragment(read) != &**read);
    let mut accuracy = Accuracy::default();
    let mut settle = |read: &str, truth: &mut Truth| {
        accuracy.add(truth, &assigned.remove(read).unwrap_or_default());
        truth.owed.clear();
        truth.allowed.clear();
    };
    let (mut current, mut truth) = (String::new(), Truth::default());
    for path in truths {
        let mut lines = Lines::open(path)?;
        let [Some(read), Some(owed), Some(allowed)] =
            header(&mut lines, ["read", "owed", "allowed"])?
        else {
            return Err(lines.error(
                "expected the columns read, owed and allowed of a simulation's per-read truth",
            ));
        };
        while lines.advance()? {
            let [name, owed, allowed] = cells(&lines, [read, owed, allowed])?;
            let name = if by_mate { name } else { fragment(name) };
            if name != current {
                settle(&current, &mut truth);
                name.clone_into(&mut current);
            }
            truth.owed.extend(Ko::find_all(owed));
            truth.allowed.extend(Ko::find_all(allowed));
        }
    }
    settle(&current, &mut truth);
    match assigned.keys().min() {
        None => Ok(accuracy),
        Some(stray) => Err(Error::in_file(
            per_read,
            format!(
                "{} reads, such as {stray:?}, are not in the truth, which has names such as {current:?}; give the truth of every sample that was mapped",
                assigned.len()
            ),
        ).because(Cause::Unsuitable)),
    }
}

/// Each listed read's distinct KOs.
fn assignments(path: &Path) -> Result<FxHashMap<Box<str>, Vec<Ko>>> {
    let mut lines = Lines::open(path)?;
    let [Some(read), Some(ko), mate] = header(&mut lines, ["read", "ko", "mate"])? else {
        return Err(lines.error("expected a header with the tab-separated columns read and ko"));
    };
    let mut assigned: FxHashMap<Box<str>, Vec<Ko>> = FxHashMap::default();
    while lines.advance()? {
        let [name, kos, mate_number] = cells(&lines, [read, ko, mate.unwrap_or(ko)])?;
        let name = name.split(' ').next().unwrap_or(name);
        let name = match mate_number {
            "1" | "2" => format!("{}/{mate_number}", fragment(name)).into(),
            _ => name.into(),
        };
        let known = assigned.entry(name).or_default();
        for word in kos.split([',', ';', ' ']).filter(|word| !matches!(*word, "" | "NA" | "-")) {
            let ko = word.parse().map_err(|e: Error| lines.error(e.to_string()))?;
            known.extend(Some(ko).filter(|ko| !known.contains(ko)));
        }
        if assigned.len() > MAX_READS {
            return Err(lines
                .error(format!(
                    "more than the limit of {MAX_READS} reads; grade one sample at a time"
                ))
                .because(Cause::Limit));
        }
    }
    Ok(assigned)
}

fn fragment(read: &str) -> &str {
    read.strip_suffix("/1").or(read.strip_suffix("/2")).unwrap_or(read)
}

/// The places of columns in the first line that is not a comment.
fn header<const N: usize>(lines: &mut Lines, names: [&str; N]) -> Result<[Option<usize>; N]> {
    while lines.advance()? && !lines.text().contains('\t') && lines.text().starts_with('#') {}
    let found = split_cells(lines.text().trim_start_matches('#'), b'\t').collect_vec();
    Ok(names.map(|name| found.iter().position(|found| found.eq_ignore_ascii_case(name))))
}

fn cells<const N: usize>(lines: &Lines, columns: [usize; N]) -> Result<[&str; N]> {
    let cells = columns.iter().filter_map(|&column| split_cells(lines.text(), b'\t').nth(column));
    let fault = "the row has fewer columns than the header; is the file cut short?";
    cells.collect_array().ok_or_else(|| lines.error(fault))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRUTH: &str = "read\tgene\towed\tallowed\n\
        a/1\tg\tK00001\tK00001,K00002\na/2\tNA\tNA\tK00002\n\
        b/1\tg\tK00003\tK00003\nb/2\tg\tK00003\tK00003\n";

    fn graded(list: &str) -> Result<Accuracy> {
        let dir = tempfile::tempdir().unwrap();
        let (truth, per_read) = (dir.path().join("truth"), dir.path().join("list"));
        std::fs::write(&truth, TRUTH).unwrap();
        std::fs::write(&per_read, list).unwrap();
        grade(&per_read, &[truth])
    }

    #[test]
    fn the_measures_match_values_worked_by_hand() {
        let apart = graded("read\tko\nb/2\tK00003,K00009\na/1\tK00002\na/2\tK00009\n").unwrap();
        assert_eq!(apart, Accuracy { owed: 3, recalled: 1, assigned: 3, allowed: 1.5 });
        assert_eq!((apart.recall(), apart.precision()), (1.0 / 3.0, 0.5));
        assert!((apart.f1() - 0.4).abs() < 1e-12);
        let by_column = "KO\tRead\tmate\nK00003,K00009\tb\t2\nK00002\ta\t1\nK00009\ta\t2\n";
        assert_eq!(graded(by_column).unwrap(), apart);
        let fragments = graded("read\tko\na\tK00002\na\tK00001\n").unwrap();
        assert_eq!(fragments, Accuracy { owed: 2, recalled: 1, assigned: 1, allowed: 1.0 });
    }

    #[test]
    fn foreign_reads_and_words_are_errors() {
        let message = |list| graded(list).unwrap_err().to_string();
        assert!(message("read\tko\nz/1\tK00001\n").contains("\"z/1\", are not in the truth"));
        assert!(message("read\tko\na/1\tCOG0012\n").contains("list:2"));
        assert!(message("a/1\tK00001\n").contains("header"));
    }
}
