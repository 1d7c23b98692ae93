//! `musicc score`.

use std::path::{Path, PathBuf};

use anyhow::Context;
use itertools::Itertools;
use musicc_core::{
    Note, Topic, Unit,
    score::{Scored, Scorer, reads, score_columns, write_scores},
    table::{self, Columns, name_some},
};
use musicc_lab::{experiment::Saved, lab::SavedRun};

use crate::{
    args::{OutputFile, stem},
    console,
};

/// Compare tables of estimated copy numbers with the truth
///
/// Writes one row of measures for each table, named by its file. Rows and samples are matched by
/// name, and a missing row counts as zero. In a lab, each table is scored against the run that its
/// path names, or else is looked for in every run's folder.
#[derive(Debug, clap::Args)]
#[command(
    group = clap::ArgGroup::new("against").required(true),
    after_help = "Examples:\n  musicc score mine.tsv --experiment out\n  \
                  musicc score mine/point-*.tsv --experiment lab\n  \
                  musicc score relative.tsv --truth simulated/truth.tsv --unitless"
)]
pub struct Args {
    /// Tables of estimates, KOs by samples
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// Folder of an experiment or a lab; scores the KOs that its reference holds
    #[arg(long, value_name = "DIR", group = "against")]
    experiment: Option<PathBuf>,
    /// Table of true copy numbers; scores all its KOs
    #[arg(long, value_name = "FILE", group = "against")]
    truth: Option<PathBuf>,
    /// Per-read truth from `simulate --per-read`; each TABLE is then a mapper's list of read and ko
    #[arg(long, value_name = "FILE", num_args = 1.., group = "against", conflicts_with = "unitless")]
    read_truth: Vec<PathBuf>,
    /// The tables are not in copies per genome: scale each by the constant that suits it best
    #[arg(long)]
    unitless: bool,
    #[command(flatten)]
    output: OutputFile,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let saved = match (&args.experiment, &args.truth) {
        (Some(folder), _) => match SavedRun::all(folder)? {
            runs if runs.is_empty() => Saved::of_experiment(folder)?,
            runs => return score_lab(args, &runs),
        },
        (_, Some(file)) => Saved::of_truth(file)?,
        _ => return grade_reads(args),
    };
    let rows = score_all(args, &saved, args.tables.iter().zip(names(&args.tables)))?;
    args.output.check(None, &[&args.tables[..], &saved.files].concat())?;
    Ok(args.output.write(|out| write_scores(out, &rows))?)
}

fn score_lab(args: &Args, runs: &[SavedRun]) -> anyhow::Result<()> {
    let (mut rows, mut inputs) = (Vec::new(), Vec::new());
    for (run, tables) in SavedRun::tables(runs, &args.tables)? {
        let saved = Saved::of_experiment(&run.folder)?;
        let methods = names(&tables.iter().map(|path| run.without_name(path)).collect_vec());
        let scores = score_all(args, &saved, tables.iter().zip(methods))?;
        rows.extend(scores.into_iter().map(|scored| (scored, run)));
        inputs.extend(tables.into_iter().chain(saved.files));
    }
    args.output.check(None, &inputs)?;
    let columns = score_columns(rows.iter().map(|(scored, run)| (scored, *run)))
        .with("point", |(_, run)| run.point)
        .with("seed", |(_, run)| run.seed.to_string());
    Ok(args.output.write(|out| columns.write(out))?)
}

fn score_all<'a>(
    args: &Args,
    saved: &Saved,
    tables: impl Iterator<Item = (&'a PathBuf, String)>,
) -> anyhow::Result<Vec<Scored>> {
    let mut rows = Vec::new();
    for (path, method) in tables {
        let unit = saved.unit(path).unwrap_or(Unit::CopyNumber);
        if unit == Unit::LogRatio {
            console::remarks([format!("{method}: log ratios have no scores")]);
        } else {
            let unit = if args.unitless { Unit::Unitless } else { unit };
            rows.push(score(path, method, unit, &saved.scorer)?);
        }
    }
    Ok(rows)
}

fn grade_reads(args: &Args) -> anyhow::Result<()> {
    let grades = args.tables.iter().map(|list| reads::grade(list, &args.read_truth));
    let grades: Vec<_> = grades.try_collect()?;
    let names = names(&args.tables);
    let columns = Columns::of(names.iter().zip(grades))
        .with("method", |(name, _)| name)
        .with("precision", |(_, grade)| grade.precision())
        .with("recall", |(_, grade)| grade.recall())
        .with("f1", |(_, grade)| grade.f1())
        .with("assigned", |(_, grade)| grade.assigned)
        .with("owed", |(_, grade)| grade.owed);
    args.output.check(None, &[&args.tables[..], &args.read_truth].concat())?;
    Ok(args.output.write(|out| columns.write(out))?)
}

fn score(path: &Path, method: String, unit: Unit, scorer: &Scorer) -> anyhow::Result<Scored> {
    let table::Loaded { table, mut notes, .. } = table::read(path)?;
    let table = table.with_unit(unit);
    let score = scorer.score(&table).with_context(|| path.display().to_string())?;
    let samples = scorer.truth().samples();
    let left_out = samples.iter().zip(&score.slopes).filter(|(_, slope)| slope.is_nan());
    let unknown = table.samples().iter().filter(|sample| !samples.contains(sample));
    for (names, reason) in [
        (name_some(left_out.map(|(sample, _)| sample)), "no estimates"),
        (name_some(unknown), "no truth"),
    ] {
        let text = format!("left out, with {reason}: {names}");
        notes.extend((!names.is_empty()).then(|| Note::new(Topic::LeftOut, text)));
    }
    if !score.unitless && !(0.1..=10.0).contains(&score.slope_mean) {
        let text = "the slope is far from 1; if these are not copy numbers, add --unitless";
        notes.push(Note::new(Topic::Doubt, text));
    }
    console::notes(notes.iter().map(|note| note.of(&method)));
    Ok(Scored { method, score: Ok(score) })
}

/// Each file's name less its suffixes, or its whole path where two would be alike.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let uses = paths.iter().counts_by(|path| stem(path));
    let name = |path: &PathBuf| {
        if uses[&stem(path)] == 1 { stem(path) } else { path.display().to_string() }
    };
    paths.iter().map(name).collect()
}
