//! `musicc inspect`.

use std::path::PathBuf;

use anyhow::Context;
use itertools::{Itertools, chain};
use musicc_analysis::{
    gene_sets::GeneSets,
    inspect::{Inspection, Ordination, Properties, Study, TABLES},
    pathways::{Pathways, SumOptions},
};
use musicc_core::{Note, Result, Topic, io::is_stdin, table};
use musicc_report::{Page, inspect};

use super::{input::TableOptions, normalize::Genes};
use crate::{
    args::{OutputFolder, Seed, Usage, stem},
    console, hint,
};

/// Each table gets figures of its own, so more would swamp the report.
const MOST_TABLES: usize = 50;

/// Report whether relative abundance can be trusted in a table
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc inspect kos.tsv --metadata samples.tsv -o inspection
  musicc inspect study1.tsv study2.tsv --sets pathways.tsv -o pooled")]
pub struct Args {
    /// Tables of KOs or COGs by samples, or folders of `musicc map`; several are pooled and compared
    #[arg(required = true, value_name = "TABLE")]
    tables: Vec<PathBuf>,
    /// Samples by properties: one file for all tables, or one for each, in their order
    #[arg(long, value_name = "FILE")]
    metadata: Vec<PathBuf>,
    /// The metadata column that colours the samples [default: the table, or the first grouping]
    #[arg(long, value_name = "COLUMN", requires = "metadata")]
    group: Option<String>,
    /// The metadata columns to use [default: all, up to 12 groupings and 12 numeric ones]
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "metadata")]
    columns: Vec<String>,
    /// Ordinate by these pathways or other gene sets, rather than by KO
    #[arg(long, value_name = "FILE")]
    sets: Option<PathBuf>,
    #[command(flatten)]
    genes: Genes,
    #[command(flatten)]
    seed: Seed,
    #[command(flatten)]
    output: OutputFolder,
    #[command(flatten)]
    reading: TableOptions,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if args.tables.len() > MOST_TABLES {
        let remedy = "join tables of single samples into one first";
        return Err(Usage(format!("at most {MOST_TABLES} tables can be pooled; {remedy}")).into());
    }
    if args.metadata.len() > 1 && args.metadata.len() != args.tables.len() {
        return Err(Usage("give --metadata once, or once for each table".into()).into());
    }
    let input = args.genes.read()?;
    let reading = args.reading.read_for(&args.tables, &input)?;
    let (mut studies, mut notes) = (Vec::new(), Vec::new());
    for (path, name) in args.tables.iter().zip(names(&args.tables)) {
        let loaded = table::read_all(&[path], &reading)?;
        let input = input.clone().of_file(&loaded);
        let study = Study::new(name, loaded.table, &input, args.seed.seed)
            .with_context(|| path.display().to_string())?;
        notes.extend(loaded.notes.iter().chain(&study.notes).map(|note| note.of(&study.name)));
        studies.push(study);
    }
    let properties =
        Properties::read(&args.metadata, &studies, args.group.as_deref(), &args.columns, &reading)?;
    notes.extend(properties.notes);
    if !properties.unused.is_empty() {
        let text = format!(
            "metadata columns not used, for having one value, too many labels, or a place after \
             the first {} of their kind (see --columns): {}",
            Properties::MOST_COLUMNS,
            table::name_some(&properties.unused)
        );
        notes.push(Note::new(Topic::LeftOut, text));
    }
    let sets =
        args.sets.as_deref().map(|path| GeneSets::read(path, &studies[0].relative)).transpose()?;
    let ordination = Ordination::new(&studies, |table| match &sets {
        Some(sets) => Pathways::new(&table, sets, SumOptions::default())?.sum(&table),
        None => Ok(table),
    })?;
    let inspection =
        Inspection::new(studies, properties.groupings, properties.measures, ordination);

    let unit = if sets.is_some() { "gene sets" } else { "features" };
    let report = write(args, &inspection, &inspect::page(&inspection, unit, &hint::all(&notes)))?;
    console::notes(&notes);
    let verdict = inspect::verdict(&inspection).join("\n");
    console::say(format_args!("Can relative abundance be trusted? {verdict}"));
    console::say(format_args!("Report: {}", report.display()));
    Ok(())
}

/// Writes the output folder, and gives the path of the report.
fn write(args: &Args, inspection: &Inspection, page: &Page) -> Result<PathBuf> {
    let optional = [&[args.sets.as_ref()][..], &args.genes.paths()].concat();
    let given = optional.iter().flatten().copied();
    let inputs =
        chain!(&args.tables, &args.metadata, given, &args.reading.ko_map).cloned().collect_vec();
    let piped = args.tables.iter().position(|path| !path.is_file()).unwrap_or(0);
    let parameters = serde_json::json!({
        "inputs": args.reading.identify(&inputs, &inspection.studies[piped].relative)?,
        "tables": inspection.studies.iter().map(|study| &study.name).collect_vec(),
        "given": optional.iter().map(Option::is_some).collect_vec(),
        "group": args.group,
        "columns": args.columns,
        "seed": args.seed.seed,
    });
    let entries =
        [&TABLES.map(|(name, _)| name)[..], &[Page::FILE_NAME, Page::FIGURE_FOLDER]].concat();
    let out = args.output.open("inspect", &parameters, &entries, &inputs)?;
    for (name, writer) in TABLES {
        out.write(name, |file| writer(file, inspection))?;
    }
    page.write(&out)?;
    let report = out.path().join(Page::FILE_NAME);
    out.finish().map(|()| report)
}

/// Each table's file name without its suffixes, or its place in the list if that is not enough.
fn names(paths: &[PathBuf]) -> Vec<String> {
    let name =
        |path: &PathBuf| if is_stdin(path) { "standard input".to_owned() } else { stem(path) };
    let stems = paths.iter().map(name).collect_vec();
    if stems.iter().all_unique() {
        return stems;
    }
    stems.iter().zip(1..).map(|(stem, place)| format!("{stem} ({place})")).collect()
}
