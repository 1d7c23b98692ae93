//! `musicc simulate`.

pub mod options;

use std::{collections::BTreeMap, path::PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use musicc_core::{
    Error, Result, Watch,
    io::{OutDir, checksum_file},
};
use musicc_sim::{
    CommunityDesign, Compression, Content, GeneMap, Panel, PanelDesign, Sequencing, Simulation,
    genomes_in,
};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    args::{OutputFolder, Seed},
    console,
};

/// Simulate reads with known truth
///
/// Writes reads/SAMPLE.fastq.gz, truth.tsv (average copy numbers), community.tsv (cell and read
/// shares), samples.tsv (average genome sizes) and genome_kos.tsv (copies in each genome).
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  musicc simulate --samples 2 --reads 10000 -o sim\n  \
    musicc simulate --genomes panel/ --read-length 150 --insert-size 400 --per-read -o pairs")]
pub struct Args {
    #[command(flatten)]
    folder: OutputFolder,
    #[command(flatten)]
    seed: Seed,
    /// How reads are compressed
    #[arg(long, value_name = "FORMAT", default_value = "gzip", value_parser = compression())]
    compress: Compression,
    /// Also write each read's genome, position, gene and KOs to per_read/SAMPLE.tsv
    #[arg(long)]
    per_read: bool,
    #[command(flatten)]
    options: options::Overrides,
}

fn compression() -> impl TypedValueParser<Value = Compression> {
    PossibleValuesParser::new(["gzip", "none"])
        .map(|name| if name == "gzip" { Compression::Gzip } else { Compression::None })
}

#[derive(Serialize)]
struct Parameters {
    seed: u64,
    panel: PanelDesign,
    community: CommunityDesign,
    sequencing: Sequencing,
    compress: Compression,
    per_read: bool,
    /// The checksum of each input file.
    inputs: BTreeMap<String, String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (mut panel, mut community, mut sequencing) = Default::default();
    args.options.apply(&mut panel, &mut community, &mut sequencing);
    community.validate()?;
    sequencing.validate()?;
    let seed = args.seed.seed;
    let Panel { genomes, notes, mut files } = Panel::load(&panel, &community, seed)?;
    console::notes(notes);
    let simulation = Simulation::new(genomes, &community, &sequencing, seed)?;
    console::notes(simulation.notes.iter().chain(&simulation.unread()));
    let stems = file_stems(&simulation.sample_names())?;

    files.extend(community.abundances.iter().chain(&community.resemble).cloned());
    let checksum = |file: &PathBuf| Ok((file.display().to_string(), checksum_file(file)?));
    let inputs = files.par_iter().map(checksum).collect::<Result<_>>()?;
    let &Args { compress, per_read, .. } = args;
    let parameters = Parameters { seed, panel, community, sequencing, compress, per_read, inputs };
    let mut entries = vec!["reads", "truth.tsv", "community.tsv", "samples.tsv", "genome_kos.tsv"];
    entries.extend(args.per_read.then_some("per_read"));
    let out = args.folder.open("simulate", &parameters, &entries, &files)?;
    out.write("truth.tsv", |w| simulation.truth().write_tsv(w, "ko"))?;
    out.write("community.tsv", |w| simulation.write_community(w))?;
    out.write("samples.tsv", |w| simulation.write_samples(w))?;
    out.write("genome_kos.tsv", |w| simulation.write_genome_kos(w))?;
    write_reads(&simulation, &stems, args, &out)?;
    out.finish()?;
    let genomes = genomes_in(simulation.communities());
    console::say(format_args!(
        "Wrote {} × {}{} {} from {} {}genome{} to {}",
        stems.len(),
        parameters.sequencing.depth_sigma.map_or("", |_| "about "),
        parameters.sequencing.reads,
        if parameters.sequencing.paired { "pairs" } else { "reads" },
        genomes,
        if parameters.panel.genomes.is_none() { "synthetic " } else { "" },
        if genomes == 1 { "" } else { "s" },
        args.folder.output.display()
    ));
    Ok(())
}

fn write_reads(simulation: &Simulation, stems: &[String], args: &Args, out: &OutDir) -> Result<()> {
    let genes = args.per_read.then(|| GeneMap::new(simulation));
    let mates: &[&str] = if simulation.sequencing().paired { &["_R1", "_R2"] } else { &[""] };
    let watcher = console::watcher();
    let chunks = (0..stems.len()).map(|at| simulation.sample(at).chunks()).sum();
    let task = Watch(&watcher).start("Simulating", chunks, 0)?;
    for (sample, stem) in stems.iter().enumerate() {
        let fastq = |(mate, tag)| (Content::Fastq(mate), format!("reads/{stem}{tag}.fastq"));
        let reads = mates.iter().enumerate().map(fastq);
        let truth =
            genes.iter().map(|genes| (Content::PerRead(genes), format!("per_read/{stem}.tsv")));
        let files = reads
            .chain(truth)
            .map(|(content, name)| Ok((content, out.create(&(name + args.compress.suffix()))?)));
        simulation.sample(sample).write(files.collect::<Result<_>>()?, args.compress, &task)?;
    }
    Ok(())
}

/// The samples' names with `_` for what a file name cannot hold on some system.
fn file_stems(samples: &[String]) -> Result<Vec<String>> {
    let barred = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
    let stems = samples.iter().map(|name| name.replace(barred, "_")).collect_vec();
    if let Some(stem) = stems.iter().duplicates_by(|stem| stem.to_lowercase()).next() {
        return Err(Error::invalid(format!(
            "two samples would share the file name {stem:?}; rename one"
        )));
    }
    let changed = samples.iter().zip(&stems).filter(|(name, stem)| name != stem);
    console::remarks(
        changed.map(|(name, stem)| format!("the files of sample {name:?} are named {stem:?}")),
    );
    Ok(stems)
}
