//! `musicc diff`.

use std::path::PathBuf;

use anyhow::Context;
use itertools::Itertools;
use musicc_analysis::{
    diff::{
        Contrast, Outcome, Request, Study, TestKind, TestOptions, default_method, default_test,
    },
    gene_sets::Names,
};
use musicc_core::{
    Error, Note, Table, Topic,
    io::{OutDir, Output},
    metadata::Metadata,
    method::{Input, Method},
    stats::correction::Correction,
    table,
};
use musicc_report::{
    Page,
    diff::{Comparison, Recovery, describe},
};

use super::{external::Externals, input::TableOptions, normalize::Genes, pathways::Sums};
use crate::{
    args::{OutputFile, OutputFolder, Seed, Usage, check, share},
    console, hint,
};

/// Find the features or pathways that differ between two groups
///
/// Fold changes are cases over controls. One method gives a table, ranked by p-value. Several
/// methods give a folder with a table each, and a report on where they disagree.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc diff kos.tsv --metadata samples.tsv --group status -o diff.tsv
  musicc diff kos.tsv --metadata samples.tsv --group site --case gut --control mouth --block subject
  musicc diff kos.tsv --metadata samples.tsv --group status --sets pathways.gmt \\
    --method musicc,relative -o comparison")]
pub struct Args {
    /// Features by samples: TSV, CSV, xlsx or BIOM, compressed or not; - for standard input. Several
    /// are joined by feature
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// One row per sample, named as in the table, below a header
    #[arg(long, value_name = "FILE")]
    metadata: PathBuf,
    /// The metadata column that holds the groups
    #[arg(long, value_name = "COLUMN")]
    group: String,
    /// The level of the cases [default: the other of two levels]
    #[arg(long, value_name = "LEVEL")]
    case: Option<String>,
    /// The level of the controls [default: one named like "control" or "healthy", else the first in the alphabet]
    #[arg(long, value_name = "LEVEL")]
    control: Option<String>,
    /// Metadata columns to adjust for, numbers or text
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    covariates: Vec<String>,
    /// The metadata column of subjects or batches
    #[arg(long, value_name = "COLUMN")]
    block: Option<String>,
    /// Methods of `musicc normalize`, or none for a normalized table [default: musicc if the
    /// markers show a correction for gene length, else tmm for counts]
    #[arg(long, alias = "methods", value_name = "METHOD,...", value_delimiter = ',')]
    method: Vec<String>,
    /// The test [default: oglm for counts under count methods, else wilcoxon]
    #[arg(long, value_name = "oglm|wilcoxon")]
    test: Option<TestKind>,
    /// The correction for multiple testing
    #[arg(long, value_name = "bh|by|bonferroni|storey", default_value = "bh")]
    correction: Correction,
    /// Findings with a q-value below this are significant
    #[arg(long, value_name = "LEVEL", default_value_t = 0.05, value_parser = share)]
    fdr: f64,
    /// Test only what is above zero in at least this share of the samples
    #[arg(long, value_name = "SHARE", default_value_t = 0.0, value_parser = share)]
    min_prevalence: f64,
    /// Test sums over these sets: KEGG's link output, GMT, two columns, or one set per line
    #[arg(long, value_name = "FILE")]
    sets: Option<PathBuf>,
    #[command(flatten)]
    sums: Sums,
    #[command(flatten)]
    genes: Genes,
    #[command(flatten)]
    externals: Externals,
    /// For the report: a table of another study's controls, to try in place of these; may be repeated
    #[arg(long, value_name = "TABLE")]
    other_controls: Vec<PathBuf>,
    /// For the report: plot these against the share of samples used [default: the most significant]
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    trend: Vec<String>,
    /// File for one method's table [default: standard output], or folder for several methods
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// Replace another run, or other files of the same names, in the folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    reading: TableOptions,
}

impl Args {
    fn inputs(&self) -> Vec<PathBuf> {
        let optional =
            self.genes.paths().into_iter().flatten().chain(&self.sets).chain(&self.reading.ko_map);
        let lists = self.sums.names.iter().chain(&self.other_controls);
        self.tables.iter().chain([&self.metadata]).chain(optional).chain(lists).cloned().collect()
    }

    fn request(&self) -> Request {
        Request {
            group: self.group.clone(),
            case: self.case.clone(),
            control: self.control.clone(),
            covariates: self.covariates.clone(),
            block: self.block.clone(),
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut methods = args.externals.after(&args.method)?;
    let is_comparison = methods.len() > 1;
    if is_comparison && args.output.as_ref().is_none_or(|path| path.as_os_str() == "-") {
        return Err(Usage("several methods write a report; name its folder with -o".into()).into());
    } else if !is_comparison && args.other_controls.len() + args.trend.len() > 0 {
        let message = "--other-controls and --trend are for the report, which compares methods; give --method two or more";
        return Err(Usage(message.into()).into());
    }
    let output = OutputFile { output: args.output.clone() };
    if !is_comparison {
        let kind = if args.tables.len() > 1 {
            Output::Headed("feature\tlog2_fold_change")
        } else {
            Output::Table
        };
        check(&[(output.path(), kind)], &args.inputs())?;
    }

    let names = Names::read(&args.sums.names)?;
    let (study, reading, notes) = read_study(args, &names, &mut methods)?;
    console::notes(&notes);
    if is_comparison {
        return compare(args, &study, &reading, &methods, &names, hint::all(&notes));
    }
    let outcome = analyse(&study, &methods[0])?;
    Ok(output.write(|out| study.write(out, &outcome, &names))?)
}

/// Reads the inputs, and adds the default method if `methods` is empty.
fn read_study(
    args: &Args,
    names: &Names,
    methods: &mut Vec<Method>,
) -> anyhow::Result<(Study, table::Options, Vec<Note>)> {
    let input = Input { fills_lengths: true, ..args.genes.read()? };
    let mut reading = args.reading.read(&input)?;
    // A table that is tested as it is may be on any scale.
    reading.needs_abundances =
        methods.is_empty() || methods.iter().any(|method| method.name() != "none");
    let mut loaded = table::read_all(&args.tables, &reading)?;
    let metadata = Metadata::read_for(&args.metadata, &mut loaded, &reading)
        .inspect_err(|_| console::notes(&loaded.notes))?;
    let input = input.of_file(&loaded);
    let table::Loaded { table, mut notes, .. } = loaded;
    notes.extend_from_slice(&metadata.notes);
    let contrast = Contrast::new(&metadata, table.samples(), &args.request())
        .inspect_err(|_| console::notes(&notes))?;
    notes.extend_from_slice(&contrast.notes);
    let table = table.select(&(0..table.features().len()).collect_vec(), &contrast.samples)?;
    let pathways =
        args.sets.as_ref().map(|path| args.sums.pathways(path, &table, names)).transpose()?;
    notes.extend(pathways.iter().flat_map(|pathways| pathways.notes.clone()));
    if methods.is_empty() {
        let (method, reason) = default_method(&table, &input)?;
        let text = format!("the method is {}, because {reason}", method.name());
        notes.push(Note::new(Topic::Guessed, text));
        methods.push(method.clone());
    }
    let test = args.test.unwrap_or_else(|| default_test(&table, methods));
    let options =
        TestOptions { test, correction: args.correction, min_prevalence: args.min_prevalence };
    let (fdr, seed) = (args.fdr, args.seed.seed);
    Ok((Study { table, contrast, pathways, input, options, fdr, seed }, reading, notes))
}

fn analyse(study: &Study, method: &Method) -> anyhow::Result<Outcome> {
    let outcome = study.analyse(method).with_context(|| format!("method {}", method.name()))?;
    console::notes(&outcome.notes);
    describe(study, &outcome).into_iter().for_each(console::say);
    Ok(outcome)
}

/// Writes each method's table and the report. A method that fails costs only its own results.
fn compare(
    args: &Args,
    study: &Study,
    reading: &table::Options,
    methods: &[Method],
    names: &Names,
    mut notes: Vec<String>,
) -> anyhow::Result<()> {
    let mut others = Vec::<Table>::new();
    for path in &args.other_controls {
        let loaded = table::read_all(&[path], reading)?;
        console::notes(loaded.notes.iter().map(|note| note.of(path.display())));
        others.push(loaded.table);
    }
    let trend = args.trend.iter().map(|id| find_row(study, id)).try_collect()?;
    let out = open_folder(args, study, methods)?;
    let (outcomes, failures): (Vec<Outcome>, Vec<String>) = methods
        .iter()
        .map(|method| analyse(study, method).map_err(|e| console::explain(&e)))
        .partition_result();
    if outcomes.is_empty() {
        anyhow::bail!(failures.join("\n"));
    }
    for outcome in &outcomes {
        let name = outcome.method.name();
        notes.extend(outcome.notes.iter().map(|note| hint::note(&note.of(name))));
        out.write(&format!("methods/{name}.tsv"), |out| study.write(out, outcome, names))?;
    }
    let mut recoveries = Vec::new();
    for (path, other) in args.other_controls.iter().zip(&others) {
        let source = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let count = |outcome: &Outcome| {
            let explain = |cause: &Error| {
                let note =
                    format!("{} cannot use the controls of {source}: {cause}", outcome.method.name);
                console::remarks([&note]);
                notes.push(note);
            };
            study.recovered(outcome, other).inspect_err(explain).ok()
        };
        recoveries.push(Recovery { counts: outcomes.iter().map(count).collect(), source });
    }
    notes.extend_from_slice(&failures);
    let comparison = Comparison { study, outcomes: &outcomes, names, trend, recoveries, notes };
    out.write("comparison.tsv", |out| study.write_comparison(out, &outcomes, Outcome::main))?;
    if study.pathways.is_some() {
        out.write("features.tsv", |out| study.write_comparison(out, &outcomes, |o| &o.features))?;
    }
    comparison.page().write(&out)?;
    console::say(format_args!("report: {}", out.path().join(Page::FILE_NAME).display()));
    out.finish()?;
    let failures = failures.join("\n");
    anyhow::ensure!(failures.is_empty(), "{failures}\nthe other methods' results were written");
    Ok(())
}

/// The row of a feature or, with sets, of a pathway.
fn find_row(study: &Study, id: &str) -> Result<usize, Error> {
    let row = match &study.pathways {
        Some(pathways) => pathways.kept.iter().position(|set| set.id == id),
        None => study.table.features().iter().position(|feature| *feature == table::feature_id(id)),
    };
    row.ok_or_else(|| {
        Error::invalid(format!("--trend names {id:?}, which is not among what is tested"))
    })
}

fn open_folder(args: &Args, study: &Study, methods: &[Method]) -> anyhow::Result<OutDir> {
    let inputs = args.inputs();
    let parameters = serde_json::json!({
        "inputs": args.reading.identify(&inputs, &study.table)?,
        "contrast": args.request(),
        "methods": methods.iter().map(Method::name).collect_vec(),
        "external": args.externals.commands(),
        "options": study.options,
        "sums": args.sums.options(),
        "fdr": args.fdr,
        "trend": args.trend,
        "seed": args.seed.seed,
    });
    let entries =
        [Page::FILE_NAME, Page::FIGURE_FOLDER, "comparison.tsv", "features.tsv", "methods"];
    let folder =
        OutputFolder { output: args.output.clone().unwrap_or_default(), force: args.force };
    let mut out = folder.open("diff", &parameters, &entries, &inputs)?;
    args.externals.record(&mut out)?;
    Ok(out)
}
