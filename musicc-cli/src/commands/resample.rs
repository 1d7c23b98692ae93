//! `musicc resample`.

use std::path::PathBuf;

use itertools::Itertools;
use musicc_analysis::{
    diff::{TestKind, scored::Tests},
    resample::{
        Benchmark, BenchmarkDesign, Diagnostics, GroupSize, Recommendation, Scenario, Source,
    },
};
use musicc_core::{
    Note, Watch,
    method::{Method, registry},
    table,
};
use musicc_report::{Page, resample::Summary};

use super::{
    external::{self, Externals},
    input::TableOptions,
    normalize::Genes,
};
use crate::{
    args::{OutputFolder, Seed},
    console, hint,
};

/// Find out which normalization suits a count table, by resampling it
///
/// Draws two groups of samples at random, thins some genes in one of them, and measures how well
/// each method lets the test find those genes (Pereira et al. 2018). Give samples of one condition.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc resample counts.tsv -o benchmark
  musicc resample counts.tsv --group-size 8+4 --scenario U --fold 2,5 --methods tmm,css -o benchmark
  musicc resample counts.tsv --external 'mine=python3 mine.py {counts} {factors}' -o benchmark
  musicc resample counts.tsv --external-test 'mine=Rscript mine.R {counts} {design} {results}' -o benchmark")]
pub struct Args {
    /// Read counts, genes by samples: TSV, CSV, xlsx or BIOM, compressed or not; a folder of
    /// `musicc map`; - for standard input
    counts: PathBuf,
    /// Samples in each group, or in the two as 8+4 [default: 10,3, or as many as the table allows]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    group_size: Vec<GroupSize>,
    /// B: 10% of the genes change, half in each group. LU: three quarters of them in one group.
    /// U: all in one. HU: 20%, all in one. null: none
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = "B,LU,U,HU")]
    scenario: Vec<Scenario>,
    /// How many times fewer reads a changed gene keeps
    #[arg(long, value_name = "X,...", value_delimiter = ',', default_value = "3")]
    fold: Vec<f64>,
    /// Draws for each group size, scenario and fold
    #[arg(long, value_name = "N", default_value_t = 100)]
    iterations: usize,
    /// Methods of `musicc normalize`, or none [default: the paper's nine; on KO tables also inter and musicc]
    #[arg(long, alias = "method", value_name = "METHOD,...", value_delimiter = ',')]
    methods: Vec<String>,
    /// Tests of `musicc diff` to run after each method [default: oglm, as in the paper; with
    /// --external-test also moderated]
    #[arg(long, alias = "test", value_name = "TEST,...", value_delimiter = ',')]
    tests: Vec<TestKind>,
    /// Add your own test, as 'NAME=PROGRAM ARGUMENTS'; may be repeated. It reads {design} and {counts},
    /// or each method's table as {normalized}, and writes {results}
    #[arg(long, value_name = "NAME=COMMAND", value_parser = external::parse)]
    external_test: Vec<external::Named>,
    #[command(flatten)]
    externals: Externals,
    #[command(flatten)]
    genes: Genes,
    #[command(flatten)]
    output: OutputFolder,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    reading: TableOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let own = args.externals.read(&args.external_test)?;
    let chosen = own.after(&args.methods)?;
    let built_in = match (&args.tests[..], &own.tests[..]) {
        ([], []) => &[TestKind::Oglm],
        ([], _) => &[TestKind::Oglm, TestKind::Moderated][..],
        (named, _) => named,
    };
    let tests = Tests { built_in, external: &own.tests };
    let input = args.genes.read()?;
    let loaded =
        table::read_all(&[&args.counts], &args.reading.read_for(&[&args.counts], &input)?)?;
    let source = Source::new(&loaded.table, input.of_file(&loaded), &chosen)?;
    let mut notes = hint::all(loaded.notes.iter().chain(&source.notes));
    console::remarks(&notes);
    let defaults = if args.methods.is_empty() { source.default_methods()? } else { Vec::new() };
    let methods = [&defaults[..], &chosen].concat();
    let (samples, sizes) = (source.counts().samples().len(), &args.group_size);
    let plan = BenchmarkDesign {
        group_sizes: if sizes.is_empty() { GroupSize::defaults(samples) } else { sizes.clone() },
        scenarios: args.scenario.clone(),
        folds: args.fold.clone(),
        iterations: args.iterations,
        seed: args.seed.seed,
    };
    plan.check(samples)?;

    let genes = args.genes.paths().into_iter().flatten();
    let inputs = genes.chain(&args.reading.ko_map).chain([&args.counts]).cloned().collect_vec();
    let parameters = serde_json::json!({
        "inputs": args.reading.identify(&inputs, &loaded.table)?,
        "plan": plan,
        "methods": methods.iter().map(Method::name).collect_vec(),
        "external": own.methods,
        "tests": built_in,
        "external_tests": own.tests,
    });
    let entries = [&[Page::FILE_NAME, Page::FIGURE_FOLDER][..], &Benchmark::FILES].concat();
    let mut out = args.output.open("resample", &parameters, &entries, &inputs)?;
    own.record(&mut out)?;

    let benchmark = Benchmark::run(&source, &plan, &methods, tests, Watch(&console::watcher()))?;
    console::notes(&benchmark.notes);
    notes.extend(hint::all(&benchmark.notes));
    notes.extend(benchmark.failures.iter().map(|error| hint::with(error, error.remedy)));
    let recommendation = Recommendation::of(&benchmark);
    benchmark.write(&out, source.counts())?;
    let raw = Diagnostics::of(&source, registry::find("none")?, plan.seed)?;
    let summary = Summary {
        benchmark: &benchmark,
        recommendation,
        tests,
        counts: source.counts(),
        raw,
        notes,
    };
    summary.page().write(&out)?;
    let report = out.path().join(Page::FILE_NAME);
    out.finish()?;

    // A default method that does not suit the table is a finding; the user's own failing is an error.
    let (errors, findings): (Vec<_>, Vec<_>) =
        benchmark.failures.iter().partition(|error| error.is_of_command());
    console::notes(findings.into_iter().cloned().map(Note::from));
    console::say(summary.overview().plain_text());
    summary.verdict().into_iter().for_each(console::say);
    console::say(format_args!("report: {}", report.display()));
    let errors = errors.iter().join("\n");
    anyhow::ensure!(errors.is_empty(), "{errors}\nthe other results were written");
    Ok(())
}
