//! `musicc classic`.

use std::{ffi::OsString, path::PathBuf};

use itertools::Itertools;
use musicc_core::{
    Result, Table, Unit,
    io::resolved,
    markers::Verdict,
    method::{
        Evidence, Fit,
        marker::{Mode, Original, Performance, Settings},
        registry,
    },
    table,
};

use super::normalize::format_named;
use crate::{
    args::{OutputFile, Seed, write_stdout},
    console,
};

const FORMATS: [&str; 3] = ["tab", "csv", "biom"];

/// Do what run_musicc.py does, with its options
#[derive(Debug, clap::Args)]
#[command(
    infer_long_args = true,
    args_override_self = true,
    after_help = "Example:\n  musicc classic kos.tab -n -c learn_model -perf -o MUSiCC.tab"
)]
pub struct Args {
    /// Length-corrected abundance of KOs by samples
    table: PathBuf,
    /// File for the result, or - for standard output
    #[arg(short, long, alias = "output", default_value = "MUSiCC.tab", value_name = "FILE")]
    out: PathBuf,
    /// Also spelled -if. It has no effect, since the format is recognized from the content
    #[arg(long = "input_format", value_name = "FORMAT", value_parser = FORMATS)]
    input_format: Option<String>,
    /// Also spelled -of. Format of the result
    #[arg(long = "output_format", value_name = "FORMAT", default_value = "tab", value_parser = FORMATS)]
    output_format: String,
    /// Divide each sample by its median marker
    #[arg(short, long)]
    normalize: bool,
    /// Correct gene-specific bias, with the fixed HMP model or one learned from each sample
    #[arg(short, long, value_name = "MODE", value_parser = ["use_generic", "learn_model"])]
    correct: Option<String>,
    /// Also spelled -perf. Print the correction's R² on markers, semi-markers and clusters
    #[arg(long)]
    performance: bool,
    /// Also print the table's size and each sample's median marker
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    seed: Seed,
}

/// The process's arguments, with the long flags that `run_musicc.py` spells with one dash, and
/// clap cannot, given two.
pub fn respell(arguments: impl IntoIterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments = arguments.into_iter().collect_vec();
    // Only --threads and its number can stand before the subcommand.
    let is_global = |word: &str| word.starts_with("--threads") || word.parse::<u16>().is_ok();
    let mut words =
        arguments.iter_mut().skip(1).skip_while(|word| word.to_str().is_some_and(is_global));
    if words.next().is_some_and(|command| command == "classic") {
        for word in words.take_while(|word| *word != "--") {
            let Some(text) = word.to_str() else { continue };
            let (flag, value) = text.split_at(text.find('=').unwrap_or(text.len()));
            let long = match flag {
                "-if" => "--input_format",
                "-of" => "--output_format",
                "-perf" => "--performance",
                _ => continue,
            };
            *word = format!("{long}{value}").into();
        }
    }
    arguments
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let output = OutputFile { output: Some(args.out.clone()) };
    output.check(None, &[&args.table])?;
    let loaded = table::read(&args.table)?;
    console::notes(&loaded.notes);
    // The original takes any table as corrected for gene length.
    let mut table = loaded.table.with_unit(Unit::Abundance);
    table.sort_rows();
    if args.verbose {
        let (genes, samples) = table.values().dim();
        console::say(format_args!("{samples} samples and {genes} genes"));
    }
    if let Some(fit) = fit(args, &table)? {
        console::notes(&fit.notes);
        if let Some(medians) = fit.factors.as_ref().filter(|_| args.verbose && args.normalize) {
            let medians = medians.iter().map(|&median| table::number(median)).join(" ");
            console::say(format_args!("median USiCG before MUSiCC = [{medians}]"));
        }
        fit.apply(&mut table);
    }
    Ok(output.write(|out| table.write_as(out, format_named(&args.output_format), "KO", "NaN"))?)
}

fn fit(args: &Args, table: &Table) -> Result<Option<Fit>> {
    if !args.normalize && args.correct.is_none() {
        console::remarks(["without -n or -c, the table is only sorted"]);
        return Ok(None);
    }
    let check = Settings::default().check_lengths(table)?;
    if check.verdict != Verdict::Corrected {
        console::say(format_args!(
            "warning: {}. Like the original's, this result may then be wrong; `musicc normalize` \
             can divide by gene length",
            check.describe(table.samples())
        ));
    }
    let evidence = Evidence { abundance: Some(table), seed: args.seed.seed, ..Evidence::default() };
    let mode = match args.correct.as_deref() {
        Some("learn_model") => Mode::LearnModel,
        Some(_) => Mode::UseGeneric,
        None => return registry::find("inter")?.fit(&evidence).map(Some),
    };
    let original = Original::new(&evidence, mode)?;
    if args.performance {
        let report = describe(original.performance());
        if resolved(&args.out).as_os_str() == "-" {
            console::say(report);
        } else {
            write_stdout(|out| writeln!(out, "{report}"))?;
        }
    }
    Ok(Some(original.into_fit(args.normalize)))
}

/// The lines that scripts written for the original look for.
fn describe(Performance { markers, semi_markers, clusters }: Performance) -> String {
    [("USCG", markers), ("semi-USCG", semi_markers), ("correlog clusters", clusters)]
        .map(|(genes, score)| format!("Median R^2 across samples for all {genes}:{score}"))
        .join("\n")
}
