//! `musicc diff`.

mod compare;

use std::path::PathBuf;

use anyhow::Context;
use itertools::{Itertools, chain};
use musicc_analysis::{
    diff::{
        Contrast, Mapped, Outcome, Request, Sets, Settings, Stratified, Study, TestKind,
        TestOptions, default_method,
    },
    gene_sets::Names,
    modules::Modules,
};
use musicc_core::{
    Note, Topic,
    io::{AtomicFile, Output},
    metadata::Metadata,
    method::{Input, Method},
    stats::correction::Correction,
    table,
};
use musicc_report::diff::{Findings, describe};

use super::{external::Externals, input::TableOptions, normalize::Genes, pathways::Sums};
use crate::{
    args::{OutputFile, Seed, Usage, check, share},
    console, hint,
};

/// Find the features, pathways or modules that differ between groups
///
/// Fold changes are cases over controls. One method gives a table, ranked by p-value. Several
/// methods give a folder with a table each, and a report on where they disagree.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc diff mapped --metadata samples.tsv --group status -o diff.tsv --report diff.html
  musicc diff kos.tsv --metadata samples.tsv --group diet --time week --block subject --modules
  musicc diff kos.tsv --metadata samples.tsv --group site --case gut --control mouth --block subject
  musicc diff kos.tsv --metadata samples.tsv --group status --sets pathways.gmt \\
    --method musicc,relative -o comparison")]
pub struct Args {
    /// A folder of `musicc map`, or features by samples: TSV, CSV, xlsx or BIOM, compressed or not; -
    /// for standard input. Several are joined by feature
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// One row per sample, named as in the table, below a header
    #[arg(long, value_name = "FILE")]
    metadata: PathBuf,
    /// The metadata column that holds the groups, or a number to test for a trend
    #[arg(long, value_name = "COLUMN")]
    group: String,
    /// The level of the cases [default: each other level]
    #[arg(long, value_name = "LEVEL")]
    case: Option<String>,
    /// The level of the controls [default: one named like "control" or "healthy", else the first in the alphabet]
    #[arg(long, value_name = "LEVEL")]
    control: Option<String>,
    /// Metadata columns to adjust for, numbers or text
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    covariates: Vec<String>,
    /// The metadata column of subjects, batches or studies
    #[arg(long, value_name = "COLUMN")]
    block: Option<String>,
    /// The metadata column of time points: also test whether the groups change differently
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The first time point, against which each other is tested [default: a slope over numbers,
    /// else the earliest]
    #[arg(long, value_name = "LEVEL", requires = "time")]
    baseline: Option<String>,
    /// Methods of `musicc normalize`, or none for a normalized table [default: calibrated for a
    /// folder, marker-ratio if the markers allow it, else tmm for counts]
    #[arg(long, alias = "methods", value_name = "METHOD,...", value_delimiter = ',')]
    method: Vec<String>,
    /// The test
    #[arg(long, value_name = "moderated|oglm|wilcoxon", default_value_t)]
    test: TestKind,
    /// Do not thin the deeper samples where depth differs between the groups
    #[arg(long)]
    keep_depth: bool,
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
    /// Test KEGG modules, in copies per genome
    #[arg(long, conflicts_with = "sets")]
    modules: bool,
    /// Test the modules of this file, in place of the built-in ones
    #[arg(long, value_name = "FILE", conflicts_with = "sets")]
    definitions: Option<PathBuf>,
    #[command(flatten)]
    sums: Sums,
    #[command(flatten)]
    genes: Genes,
    #[command(flatten)]
    externals: Externals,
    /// With several methods: a table of another study's controls, to try in place of these; may be repeated
    #[arg(long, value_name = "TABLE")]
    other_controls: Vec<PathBuf>,
    /// With several methods: plot these against the share of samples used [default: the most significant]
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    trend: Vec<String>,
    /// File for one method's table [default: standard output], or folder for several methods
    #[arg(short, long, value_name = "FILE|DIR")]
    output: Option<PathBuf>,
    /// Also write one method's findings as an HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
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
        let lists = self.sums.names.iter().chain(&self.other_controls).chain(&self.definitions);
        self.tables.iter().chain([&self.metadata]).chain(optional).chain(lists).cloned().collect()
    }

    fn request(&self) -> Request {
        Request {
            group: self.group.clone(),
            case: self.case.clone(),
            control: self.control.clone(),
            covariates: self.covariates.clone(),
            block: self.block.clone(),
            time: self.time.clone(),
            baseline: self.baseline.clone(),
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut methods = args.externals.read(&[])?.after(&args.method)?;
    let is_comparison = methods.len() > 1;
    let output = OutputFile { output: args.output.clone() };
    let misuse = if !is_comparison {
        (args.other_controls.len() + args.trend.len() > 0).then_some(
            "--other-controls and --trend are for the report that compares methods; give --method two or more",
        )
    } else if args.report.is_some() {
        Some("--report is for one method; several write their own report in the folder of -o")
    } else {
        (output.path().as_os_str() == "-")
            .then_some("several methods write a report; name its folder with -o")
    };
    misuse.map_or(Ok(()), |message| Err(Usage(message.into())))?;
    if !is_comparison {
        let is_joined = args.tables.len() > 1;
        let kind =
            if is_joined { Output::Headed("feature\tlog2_fold_change") } else { Output::Table };
        let report = args.report.as_deref().map(|path| (path, Output::Report));
        check(&chain!([(output.path(), kind)], report).collect_vec(), &args.inputs())?;
    }
    let report = args.report.as_deref().map(AtomicFile::create_text).transpose()?;

    let names = Names::read(&args.sums.names)?;
    let mut notes = Vec::new();
    let (study, reading) =
        read_study(args, &names, &mut methods, &mut notes).inspect_err(|_| say_notes(&notes))?;
    if is_comparison {
        return compare::run(args, &study, &reading, &methods, &names, &notes);
    }
    let outcome = analyse(&study, &methods[0]).inspect_err(|_| say_notes(&notes))?;
    notes.extend_from_slice(&outcome.notes);
    say_notes(&notes);
    if let Some(file) = report {
        let page =
            Findings { study: &study, outcome: &outcome, names: &names, notes: &hint::all(&notes) }
                .page();
        file.fill(|out| page.write_alone(out))?;
    }
    Ok(output.write(|out| study.write(out, &outcome, &names))?)
}

/// Prints the notes that may call for action. How a method went about its work is for the report.
fn say_notes(notes: &[Note]) {
    console::notes(notes.iter().filter(|note| note.topic != Topic::Method));
}

/// Reads the inputs, and adds the default method if `methods` is empty.
fn read_study(
    args: &Args,
    names: &Names,
    methods: &mut Vec<Method>,
    notes: &mut Vec<Note>,
) -> anyhow::Result<(Study, table::Options)> {
    let input = Input { fills_lengths: true, ..args.genes.read()? };
    let is_as_given = methods.iter().all(|method| method.name() == "none")
        && args.genes.paths().iter().all(Option::is_none);
    let folder = Mapped::folder_of(&args.tables)
        .filter(|folder| is_as_given && args.reading.read_for(&[folder], &input).is_ok());
    let tables = folder.map_or_else(|| args.tables.clone(), |folder| vec![folder]);
    let mut reading = args.reading.read_for(&tables, &input)?;
    // A table that is tested as it is may be on any scale.
    reading.needs_abundances =
        methods.is_empty() || methods.iter().any(|method| method.name() != "none");
    let mut loaded = table::read_all(&tables, &reading)?;
    let metadata = Metadata::read_for(&args.metadata, &mut loaded, &reading);
    notes.append(&mut loaded.notes);
    let (metadata, mut input) = (metadata?, input.of_file(&loaded));
    notes.extend_from_slice(&metadata.notes);
    let mapped = Mapped::for_methods(&tables, &loaded.table, &input, methods)?;
    notes.extend(mapped.iter().flat_map(|mapped| mapped.notes.clone()));
    let contrast = Contrast::new(&metadata, &loaded.table, &args.request())?;
    notes.extend_from_slice(&contrast.notes);
    let strata = Stratified::take(&tables, &mut loaded);
    let table = contrast.columns(loaded.table);
    let sets = match (&args.sets, &args.definitions) {
        (Some(path), _) => {
            let pathways = args.sums.pathways(path, &table, names)?;
            notes.extend_from_slice(&pathways.notes);
            Some(Sets::Pathways(pathways))
        }
        (_, Some(path)) => Some(Sets::Modules(Modules::read(path)?)),
        _ => args.modules.then(|| Sets::Modules(Modules::builtin())),
    };
    if methods.is_empty() {
        let (method, note) = default_method(&table, &mut input)?;
        notes.extend(note);
        methods.push(method.clone());
    }
    let (test, correction, min_prevalence) = (args.test, args.correction, args.min_prevalence);
    let settings = Settings {
        options: TestOptions { test, correction, min_prevalence },
        fdr: args.fdr,
        evens_depth: !args.keep_depth,
        seed: args.seed.seed,
    };
    let mut study = Study::new(table, mapped, contrast, input, methods, settings)?;
    (study.sets, study.strata) = (sets, strata);
    Ok((study, reading))
}

fn analyse(study: &Study, method: &Method) -> anyhow::Result<Outcome> {
    let outcome = study.analyse(method).with_context(|| format!("method {}", method.name()))?;
    describe(study, &outcome).into_iter().for_each(console::say);
    Ok(outcome)
}
