//! `musicc diff` with several methods.

use itertools::Itertools;
use musicc_analysis::{
    diff::{Outcome, Sets, Study},
    gene_sets::Names,
};
use musicc_core::{Error, Note, Table, io::OutDir, method::Method, table};
use musicc_report::{
    Page,
    diff::{Comparison, Recovery},
};

use super::{Args, analyse, say_notes};
use crate::{
    args::{OutputFolder, Usage},
    console, hint,
};

/// Writes each method's table and the report. A method that fails costs only its own results.
pub fn run(
    args: &Args,
    study: &Study,
    reading: &table::Options,
    methods: &[Method],
    names: &Names,
    read: &[Note],
) -> anyhow::Result<()> {
    let Some(levels) = study.contrast.two_levels() else {
        let message = "methods are compared on two groups; name them with --case and --control, and leave out --time";
        return Err(Usage(message.into()).into());
    };
    let mut notes = hint::all(read);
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
    let own = outcomes.iter().flat_map(|o| o.notes.iter().map(|note| note.of(o.method.name())));
    let own = own.collect_vec();
    say_notes(&[read, &own].concat());
    notes.extend(hint::all(&own));
    if outcomes.is_empty() {
        anyhow::bail!(failures.join("\n"));
    }
    for outcome in &outcomes {
        let name = outcome.method.name();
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
    let comparison =
        Comparison { study, levels, outcomes: &outcomes, names, trend, recoveries, notes };
    out.write("comparison.tsv", |out| study.write_comparison(out, &outcomes, Outcome::main))?;
    if study.sets.is_some() {
        out.write("features.tsv", |out| study.write_comparison(out, &outcomes, |o| &o.features))?;
    }
    comparison.page().write(&out)?;
    console::say(format_args!("report: {}", out.path().join(Page::FILE_NAME).display()));
    out.finish()?;
    let failures = failures.join("\n");
    anyhow::ensure!(failures.is_empty(), "{failures}\nthe other methods' results were written");
    Ok(())
}

/// The row of a feature or, with sets, of a set.
fn find_row(study: &Study, id: &str) -> Result<usize, Error> {
    let row = match &study.sets {
        Some(Sets::Pathways(pathways)) => pathways.kept.iter().position(|set| set.id == id),
        Some(Sets::Modules(modules)) => modules.list().iter().position(|module| module.id == id),
        None => study.table.features().iter().position(|feature| *feature == table::feature_id(id)),
    };
    row.ok_or_else(|| {
        Error::invalid(format!("--trend names {id:?}, which is not among what is tested"))
    })
}

fn open_folder(args: &Args, study: &Study, methods: &[Method]) -> anyhow::Result<OutDir> {
    let inputs = args.inputs();
    let own = args.externals.read(&[])?;
    let parameters = serde_json::json!({
        "inputs": args.reading.identify(&inputs, &study.table)?,
        "contrast": args.request(),
        "methods": methods.iter().map(Method::name).collect_vec(),
        "external": own.methods,
        "options": study.settings.options,
        "keep_depth": args.keep_depth,
        "modules": args.modules,
        "sums": args.sums.options(),
        "level": args.sums.level,
        "fdr": args.fdr,
        "trend": args.trend,
        "seed": args.seed.seed,
    });
    let entries =
        [Page::FILE_NAME, Page::FIGURE_FOLDER, "comparison.tsv", "features.tsv", "methods"];
    let folder =
        OutputFolder { output: args.output.clone().unwrap_or_default(), force: args.force };
    let mut out = folder.open("diff", &parameters, &entries, &inputs)?;
    own.record(&mut out)?;
    Ok(out)
}
