//! `musicc synthesize`.

use musicc_core::{Result, genome::Genome, io::OutDir};
use musicc_sim::{Synthetic, SyntheticDesign};
use rayon::prelude::*;
use serde_json::json;

use super::simulate::options::SyntheticPanel;
use crate::{
    args::{OutputFolder, Seed},
    console,
};

/// Write the synthetic genomes, or relatives of them
///
/// These are the genomes that `experiment` and `simulate` use with the same seed and no --genomes,
/// as NAME.fna.gz and NAME.gff.gz. Relatives make a reference that lacks the panel's genomes.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  musicc synthesize -o panel\n  musicc synthesize --divergence 0.4 -o relatives"
)]
pub struct Args {
    #[command(flatten)]
    folder: OutputFolder,
    #[command(flatten)]
    seed: Seed,
    /// Write relatives in place of the panel, which differ at this mean share of residues
    #[arg(long, value_name = "SHARE")]
    divergence: Option<f64>,
    /// Relatives of each genome
    #[arg(long, value_name = "N", default_value_t = 1, requires = "divergence", value_parser = clap::value_parser!(u64).range(1..=1000))]
    sets: u64,
    /// The closest relative lies this share below the mean divergence [default: 0.9]
    #[arg(long, value_name = "SHARE", requires = "divergence")]
    divergence_spread: Option<f64>,
    #[command(flatten)]
    panel: SyntheticPanel,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut design = SyntheticDesign::default();
    args.panel.apply(&mut design);
    design.divergence_spread = args.divergence_spread.unwrap_or(design.divergence_spread);
    let synthetic = Synthetic::new(&design, args.seed.seed)?;
    let make = |set| match args.divergence {
        Some(divergence) => synthetic.relatives(divergence, set),
        None => Ok(synthetic.genomes()),
    };
    // The first set is made first, so that a bad divergence leaves no folder behind.
    let first = make(0)?;

    let names = (0..args.sets).flat_map(|set| synthetic.names(args.divergence.map(|_| set)));
    let entries: Vec<String> = names.flat_map(|name| file_names(&name)).collect();
    let entries: Vec<&str> = entries.iter().map(String::as_str).collect();
    let parameters = json!({
        "seed": args.seed.seed,
        "synthetic": design,
        "divergence": args.divergence,
        "sets": args.sets,
    });
    let out = args.folder.open("synthesize", &parameters, &entries, &[])?;
    let bar = console::progress("Writing genomes", entries.len() as u64 / 2);
    for genomes in std::iter::once(Ok(first)).chain((1..args.sets).map(make)) {
        genomes?
            .par_iter()
            .with_max_len(1)
            .try_for_each(|genome| write(genome, &out).map(|()| bar.inc(1)))?;
    }
    drop(bar);
    out.finish()?;
    let (count, folder) = (entries.len() / 2, args.folder.output.display());
    console::say(format_args!("Wrote {count} synthetic genomes to {folder}"));
    Ok(())
}

fn file_names(genome: &str) -> [String; 2] {
    [format!("{genome}.fna.gz"), format!("{genome}.gff.gz")]
}

fn write(genome: &Genome, out: &OutDir) -> Result<()> {
    let [bases, genes] = file_names(&genome.name);
    out.write(&bases, |w| genome.write_fna_gz(w))?;
    out.write(&genes, |w| genome.write_gff_gz(w))
}
