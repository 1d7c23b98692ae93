//! `musicc index`.

use std::path::PathBuf;

use musicc_core::{
    genome::{read_proteomes, write_proteins},
    io::AtomicFile,
};
use musicc_map::calibrate::{self, Model};
use musicc_report::thousands;

use crate::{
    args::{OutputFile, check_outputs},
    console,
};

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
    /// Labels from KofamScan, eggNOG-mapper or KOALA, or a KEGG link list; may be repeated
    #[arg(long, value_name = "FILE")]
    ko_map: Vec<PathBuf>,
    /// Also write the proteins as FASTA, for another aligner whose hits go to `musicc count`
    #[arg(long, value_name = "FILE")]
    write_proteins: Option<PathBuf>,
    /// File for the index
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let reference = read_proteomes(&args.inputs, &args.ko_map)?;
    console::notes(&reference.notes);
    let output = OutputFile { output: Some(args.output.clone()) };
    check_outputs(&output, ("--write-proteins", args.write_proteins.as_deref()), &reference.files)?;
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
