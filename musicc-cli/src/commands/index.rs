//! `musicc index`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use musicc_core::{
    genome::{GeneticCode, HeaderKos, Reading, Spill, write_proteins},
    io::{AtomicFile, Output},
};
use musicc_map::{
    calibrate::{Calibration, Model, shrink},
    index::Index,
    taxonomy::{Classification, Lineages},
};
use musicc_report::thousands;

use crate::{
    args::{Usage, check},
    console,
};

/// Build a protein index from genomes or proteins
///
/// KOs are taken from the annotation, from protein headers, from files of labels named after a
/// genome, and from --ko-map. Give all proteins: unlabelled ones keep their reads from wrong KOs.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  musicc index genomes/ -o reference.idx\n  musicc index public/ mags.faa --ko-map mags.kofam.txt -o reference.idx\n  musicc index old.idx --taxonomy gtdbtk.bac120.summary.tsv -o reference.idx"
)]
pub struct Args {
    /// Folders of genomes, or GFF3, GenBank and protein FASTA files, compressed or not; or one index, to
    /// convert it, shrink it or give it a taxonomy
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    /// Labels from KofamScan, eggNOG-mapper, KOALA, DRAM or anvi'o, or a KEGG link list; may be repeated
    #[arg(long, value_name = "FILE")]
    ko_map: Vec<PathBuf>,
    /// Two columns, the id of a protein or contig and its genome, for inputs that pool genomes
    /// [default: divide them by their ids' prefixes, if those are genomes]
    #[arg(long, value_name = "FILE")]
    genome_map: Option<PathBuf>,
    /// The genomes' lineages: a GTDB-Tk summary, MGnify's metadata, or two columns; may be repeated
    /// [default: the metadata in a folder of `musicc download`; else each genome is a taxon]
    #[arg(long, value_name = "FILE")]
    taxonomy: Vec<PathBuf>,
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
    /// Take the labels as complete [default: fill in those of genomes that lack many, from homologs]
    #[arg(long)]
    keep_labels: bool,
    /// The most that the index may take on disk, and so in memory, such as 8GB or 500MiB
    #[arg(long, value_name = "BYTES", default_value = "12GB", value_parser = |text: &str| parse_size::parse_size(text).map_err(|_| "expected a size such as 8GB or 500MB"))]
    max_size: u64,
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
    let index = match args.inputs.iter().find(|path| Index::is_file(path)) {
        Some(path) => convert(args, path)?,
        None => build(args)?,
    };
    let (proteins, genomes) = (0..index.protein_count() as u32, index.genome_count());
    console::say(format_args!(
        "indexed {} proteins of {} genome{} in {}; {} carry one of {} KOs",
        thousands(proteins.len() as u64),
        thousands(genomes as u64),
        if genomes == 1 { "" } else { "s" },
        args.output.display(),
        thousands(proteins.filter(|&protein| !index.kos_of(protein).is_empty()).count() as u64),
        thousands(index.kos().len() as u64),
    ));
    console::notes(index.note_on_size());
    console::notes(Model::of_index(&index)?.notes(&index));
    Ok(())
}

fn build(args: &Args) -> anyhow::Result<Index> {
    let reading = Reading {
        keep_copies: args.keep_copies,
        keep_pooled: args.keep_pooled,
        header_kos: args.header_kos.unwrap_or_default(),
        genetic_code: args.genetic_code,
    };
    let (spill, genome_map) = (Spill::beside(&args.output), args.genome_map.as_deref());
    let reference =
        reading.proteomes(&args.inputs, &args.ko_map, genome_map, |letters| spill.keep(letters))?;
    console::notes(&reference.notes);
    let proteins = args.write_proteins.as_deref().map(|path| (path, Output::Proteins));
    let outputs = Vec::from_iter([(&*args.output, Output::Index)].into_iter().chain(proteins));
    check(&outputs, &[&reference.files[..], &args.taxonomy].concat())?;
    let lineages = lineages(args, reference.members.iter().map(|proteome| &proteome.name))?;
    let calibration = Calibration { keep_labels: args.keep_labels, genome_bases: reference.bases };
    let lineages = lineages.unwrap_or_default();
    let to_write = args.write_proteins.as_ref().map(|path| (path, reference.members.clone()));
    let index = Index::build_within(reference.members, lineages, args.max_size)?;
    let index = calibration.apply(index)?;
    index.write(&args.output)?;
    if let Some((path, mut proteomes)) = to_write {
        index.update(&mut proteomes);
        AtomicFile::create_text(path)?.fill(|out| write_proteins(out, &proteomes))?;
    }
    Ok(index)
}

/// Writes an index again in the present format. It keeps its lineages unless others are given.
fn convert(args: &Args, path: &Path) -> anyhow::Result<Index> {
    let reads_genomes = args.keep_copies
        || args.keep_pooled
        || args.genome_map.is_some()
        || args.header_kos.is_some()
        || args.genetic_code.is_some()
        || args.write_proteins.is_some();
    if reads_genomes || args.inputs.len() + args.ko_map.len() > 1 {
        let rule = "it takes no other input, and no option but --taxonomy, --max-size and --keep-labels; start from its genomes";
        return Err(Usage(format!("{} is an index, so {rule}", path.display())).into());
    }
    check(&[(&*args.output, Output::Index)], &[&args.inputs[..], &args.taxonomy].concat())?;
    let index = Index::open(path)?;
    let lineages = lineages(args, index.genome_names().iter())?;
    let lineages = lineages.unwrap_or_else(|| index.lineages().clone());
    let index = index.with_lineages(lineages);
    let calibration = Calibration { keep_labels: args.keep_labels, ..Default::default() };
    let mut index = match index.is_calibrated() {
        true => Model::of_index(&index).map(|_| index)?,
        false => calibration.apply(index)?,
    };
    if index.file_bytes() > args.max_size {
        index = shrink(index, args.max_size)?;
    }
    Ok(index.write(&args.output).map(|()| index)?)
}

fn lineages<'a>(
    args: &Args,
    genomes: impl Iterator<Item = &'a String>,
) -> anyhow::Result<Option<Lineages>> {
    let downloaded = musicc_map::download::taxonomies(&args.inputs);
    let files = if args.taxonomy.is_empty() { &downloaded } else { &args.taxonomy };
    if files.is_empty() {
        return Ok(None);
    }
    let found = Classification::read(files, &Vec::from_iter(genomes.map(String::as_str)))?;
    console::notes(&found.notes);
    Ok(Some(found.lineages))
}
