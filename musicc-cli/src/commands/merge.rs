//! `musicc merge`.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use itertools::Itertools;
use musicc_core::{Error, Result, io::Run};
use musicc_map::{
    index::Index,
    tally::{Catalog, Profile, Tables, Tally},
};
use rayon::prelude::*;

use super::map::{
    plan::{Plan, index_id},
    publish,
};
use crate::args::OutputFolder;

/// Merge separately mapped samples
///
/// The tables are the same, byte for byte, as those of one `musicc map` over the samples in this
/// order.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  musicc merge --index reference.idx mapped/* -o merged")]
pub struct Args {
    /// Output folders of `musicc map`
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The index that the samples were mapped to
    #[arg(long, value_name = "FILE")]
    index: PathBuf,
    /// Add up samples of the same name, such as lanes that were mapped apart
    #[arg(long)]
    sum: bool,
    #[command(flatten)]
    out: OutputFolder,
}

/// A sample, and the folder and name of each of its tallies.
type Parts<'a> = (&'a str, Vec<(&'a Path, String)>);

pub fn run(args: &Args) -> anyhow::Result<()> {
    let index = Index::open(&args.index)?;
    let plans: Vec<Plan> = args.folders.iter().map(|dir| Plan::of_finished(dir)).try_collect()?;
    check_agreement(args, &plans, &index)?;
    let samples = gather(args, &plans)?;
    let mut inputs = args.folders.iter().map(|dir| dir.join(Tables::FILES[0])).collect_vec();
    inputs.push(args.index.clone());
    let out = args.out.open(&Run {
        command: "merge",
        parameters: &serde_json::json!({ "runs": plans }),
        entries: &Tables::FILES,
        inputs: &inputs,
    })?;
    let catalog = Catalog::of_index(&index)?;
    let profile = |(name, parts): &Parts<'_>| {
        let read = |(folder, tally): &(&Path, String)| Tally::read(&folder.join(tally), &catalog);
        let mut sum = read(&parts[0])?;
        parts[1..].iter().try_for_each(|part| sum.merge(&read(part)?))?;
        Ok(Profile::new(name, &sum, &catalog))
    };
    let profiles = samples.par_iter().map(profile).collect::<Result<Vec<_>>>()?;
    Ok(publish(&Tables::new(&catalog, &profiles)?, out)?)
}

fn check_agreement(args: &Args, plans: &[Plan], index: &Index) -> Result<()> {
    for (folder, plan) in args.folders.iter().zip(plans) {
        let cause = if plan.index != index_id(index) {
            format!("another index than {}", args.index.display())
        } else if (plan.sensitive, plan.evalue) != (plans[0].sensitive, plans[0].evalue) {
            format!("another --sensitive or --evalue than {}", args.folders[0].display())
        } else {
            continue;
        };
        return Err(Error::in_file(folder, format!("mapped with {cause}; map all samples alike")));
    }
    Ok(())
}

fn gather<'a>(args: &'a Args, plans: &'a [Plan]) -> Result<Vec<Parts<'a>>> {
    let mut samples: Vec<Parts<'_>> = Vec::new();
    let mut places = HashMap::new();
    for (folder, plan) in args.folders.iter().zip(plans) {
        for sample in &plan.samples {
            let place = *places.entry(&sample.name).or_insert_with(|| {
                samples.push((&sample.name, Vec::new()));
                samples.len() - 1
            });
            let (parts, tally) = (&mut samples[place].1, plan.tally_name(sample));
            // Pipes have no fingerprint, so two parts read from them may share a tally's name.
            let repeats = |(other, name): &&(&Path, String)| {
                *name == tally
                    && std::fs::read(other.join(name)).ok() == std::fs::read(folder.join(name)).ok()
            };
            let clash = match (parts.iter().find(repeats), parts.first()) {
                (Some((other, _)), _) => Some((other, "from the same reads; leave one out")),
                (None, Some((other, _))) if !args.sum => {
                    Some((other, "from other reads; rename one, or add them up with --sum"))
                }
                _ => None,
            };
            if let Some((other, remedy)) = clash {
                let message = format!("{:?} is also in {}, {remedy}", sample.name, other.display());
                return Err(Error::in_file(folder, message));
            }
            parts.push((folder, tally));
        }
    }
    Ok(samples)
}
