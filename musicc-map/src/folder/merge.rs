//! Joins folders of separately mapped samples.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{
    Error, Remedy, Result,
    io::{Access, Manifest},
};
use rayon::prelude::*;
use serde_json::json;

use super::{
    Destination, publish,
    record::{Record, index_id},
};
use crate::{
    index::Index,
    tally::{Catalog, Profile, Tables, Tally},
};

/// A sample, and the folder, file and fingerprint of each of its tallies.
type Parts<'a> = (&'a str, Vec<(&'a Path, PathBuf, &'a str)>);

/// Writes the tables that mapping the samples of these `folders` in one run would give. With `sums`,
/// samples of the same name are added up.
pub fn merge(
    index: &Index,
    folders: &[PathBuf],
    sums: bool,
    to: Destination<'_>,
) -> Result<Tables> {
    let records: Vec<Record> = folders.iter().map(|dir| Record::of_finished(dir)).try_collect()?;
    for (folder, record) in folders.iter().zip(&records) {
        let cause = if record.index != index_id(index) {
            "another index".to_owned()
        } else if (record.sensitive, record.evalue) != (records[0].sensitive, records[0].evalue) {
            format!("another sensitivity or e-value than {}", folders[0].display())
        } else {
            continue;
        };
        return Err(
            Error::unsuitable(format!("mapped with {cause}; map all samples alike")).about(folder)
        );
    }
    let samples = gather(folders, &records, sums)?;
    let inputs = folders
        .iter()
        .map(|dir| dir.join(Tables::FILES[0]))
        .chain(to.inputs.to_vec())
        .collect_vec();
    let runs = records.iter().map(|record| json!(record)).collect_vec();
    let continues = |earlier: &Manifest| {
        earlier.parameters["runs"]
            .as_array()
            .is_some_and(|old| old.iter().all(|run| runs.contains(run)))
    };
    let access = Access { continues: &continues, ..Access::new(to.force) };
    let catalog = Catalog::of_index(index)?;
    let profile = |(name, parts): &Parts<'_>| {
        let mut sum = Tally::read(&parts[0].1, &catalog)?;
        parts[1..].iter().try_for_each(|(_, file, _)| sum.merge(&Tally::read(file, &catalog)?))?;
        Ok(Profile::with_taxa(name, &sum, &catalog))
    };
    let profiles = samples.par_iter().map(profile).collect::<Result<Vec<_>>>()?;
    let (out, _) = Destination { inputs: &inputs, ..to }.open(
        "merge",
        &json!({ "runs": runs }),
        &[],
        access,
    )?;
    publish(&catalog, &profiles, to.report, out)
}

/// The names of the samples that [`merge`] gives, in their order.
pub fn merged_names(folders: &[PathBuf]) -> Result<Vec<String>> {
    let records: Vec<Record> = folders.iter().map(|dir| Record::of_finished(dir)).try_collect()?;
    Ok(records.into_iter().flat_map(|record| record.samples).map(|s| s.name).unique().collect())
}

fn gather<'a>(folders: &'a [PathBuf], records: &'a [Record], sums: bool) -> Result<Vec<Parts<'a>>> {
    let mut samples: Vec<Parts<'_>> = Vec::new();
    let mut places = HashMap::new();
    for (folder, record) in folders.iter().zip(records) {
        for sample in &record.samples {
            let place = *places.entry(&sample.name).or_insert_with(|| {
                samples.push((&sample.name, Vec::new()));
                samples.len() - 1
            });
            let (parts, tally) = (&mut samples[place].1, record.tally(sample, folder));
            // Pipes all have one fingerprint, so the tallies must agree too.
            let repeats = |(_, other, fingerprint): &&(&Path, PathBuf, &str)| {
                *fingerprint == sample.fingerprint && fs::read(other).ok() == fs::read(&tally).ok()
            };
            let clash = |other: &Path, words: &str| {
                Error::unsuitable(format!(
                    "{:?} is also in {}, {words}",
                    sample.name,
                    other.display()
                ))
                .about(folder)
            };
            match (parts.iter().find(repeats), parts.first()) {
                (Some((other, ..)), _) => {
                    return Err(clash(other, "from the same reads; leave one out"));
                }
                (None, Some((other, ..))) if !sums => {
                    return Err(clash(other, "from other reads; rename one, or add them up")
                        .remedy(Remedy::Sum));
                }
                _ => parts.push((folder, tally, &sample.fingerprint)),
            }
        }
    }
    Ok(samples)
}
