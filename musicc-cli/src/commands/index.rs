//! `musicc index`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use musicc_core::{
    genome::{GeneticCode, HeaderKos, Reading, write_proteins},
    io::{AtomicFile, Output},
};
use musicc_map::calibrate::{self, Model};
use musicc_report::thousands;

use crate::{args::check, console};

/// Build a protein index from genomes or proteins
///
/// KOs are taken from the annotation, from protein headers, from files of labels named after a
/// genome, and from --ko-map. Give all proteins: unlabelled ones keep their reads from wrong KOs.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  musicc index genomes/ -o reference.idx\n  musicc index public/ mags.faa --ko-map mags.kofam.txt -o reference.idx"
)]
pub struct Args {
    /// Folders of genomes, or GFF3, GenBank and protein FASTA files, compressed or not
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Labels from KofamScan, eggNOG-mapper, KOALA, DRAM or anvi'o, or a KEGG link list; may be repeated
    #[arg(long, value_name = "FILE")]
    ko_map: Vec<PathBuf>,
    /// Which words like K00001 in protein headers are KOs: all, or those marked as in ko:K00001
    /// [default: all but the names of strains]
    #[arg(long, value_name = "WHICH", value_parser = PossibleValuesParser::new(["all", "marked"])
        .map(|which| if which == "all" { HeaderKos::All } else { HeaderKos::Marked }))]
    header_kos: Option<HeaderKos>,
    /// NCBI table for genes that state no supported one [default: 11, or 4 if they read through TGA]
    #[arg(long, value_name = "TABLE", value_parser = genetic_code)]
    genetic_code: Option<GeneticCode>,
    /// Keep each copy of a genome that is given more than once
    #[arg(long)]
    keep_copies: bool,
    /// Take a file as one genome, even if it pools several
    #[arg(long)]
    keep_pooled: bool,
    /// Also write the proteins as FASTA, for another aligner whose hits go to `musicc count`
    #[arg(long, value_name = "FILE")]
    write_proteins: Option<PathBuf>,
    /// File for the index
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

fn genetic_code(table: &str) -> Result<GeneticCode, &'static str> {
    table.parse().ok().and_then(GeneticCode::from_table).ok_or("expected 1, 4, 11 or 25")
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let reading = Reading {
        keep_copies: args.keep_copies,
        keep_pooled: args.keep_pooled,
        header_kos: args.header_kos.unwrap_or_default(),
        genetic_code: args.genetic_code,
    };
    let reference = reading.proteomes(&args.inputs, &args.ko_map)?;
    console::notes(&reference.notes);
    let proteins = args.write_proteins.as_deref().map(|path| (path, Output::Proteins));
    let outputs = Vec::from_iter([(&*args.output, Output::Index)].into_iter().chain(proteins));
    check(&outputs, &reference.files)?;
    let index = calibrate::index(&reference.members)?;
    index.write(&args.output)?;
    if let Some(path) = &args.write_proteins {
        AtomicFile::create_text(path)?.fill(|out| write_proteins(out, &reference.members))?;
    }
    let proteins = || reference.members.iter().flat_map(|proteome| &proteome.proteins);
    console::say(format_args!(
        "indexed {} proteins of {} genome{} in {}; {} carry one of {} KOs",
        thousands(proteins().count() as u64),
        thousands(reference.members.len() as u64),
        if reference.members.len() == 1 { "" } else { "s" },
        args.output.display(),
        thousands(proteins().filter(|protein| !protein.kos.is_empty()).count() as u64),
        thousands(index.kos().len() as u64),
    ));
    console::notes(Model::of_index(&index)?.note());
    Ok(())
}
