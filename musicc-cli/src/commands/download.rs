//! `musicc download`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use musicc_core::Watch;
use musicc_map::download::{Choice, Download, MGNIFY, Server, TERMS};
use musicc_report::thousands;

use crate::{args::write_stdout, console};

/// More failures than this are only counted.
const MAX_NAMED: usize = 10;

/// Fetch a reference: the species of one of MGnify's genome catalogues
///
/// The folder holds each species' proteins, KOs and lineage, ready for `musicc index`. Run the command
/// again to carry on where it stopped. HTTPS_PROXY and NO_PROXY are honoured.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  musicc download --list
  musicc download human-gut --best 1000 -o gut
  musicc download mouse-gut/v1.0 --best 40 --dna -o panel")]
pub struct Args {
    /// Such as human-gut, for its newest version, or human-gut/v2.0.2
    #[arg(required_unless_present = "list")]
    catalogue: Option<String>,
    /// Folder for the genomes
    #[arg(short, long, value_name = "DIR", required_unless_present_any = ["list", "dry_run"])]
    output: Option<PathBuf>,
    /// List the catalogues
    #[arg(long, conflicts_with = "catalogue")]
    list: bool,
    /// Take only this many genomes: the best, spread over the taxonomy
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    best: Option<usize>,
    /// Also fetch the DNA and the genes' positions, for `experiment --genomes`
    #[arg(long)]
    dna: bool,
    /// Only say how large the download would be
    #[arg(long)]
    dry_run: bool,
    /// Replace the files that were changed since they were downloaded
    #[arg(long)]
    force: bool,
    /// The folder of the catalogues, on a mirror
    #[arg(long, value_name = "URL", default_value = MGNIFY)]
    base_url: String,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let server = Server::new(&args.base_url)?;
    let Some(name) = &args.catalogue else {
        let names = server.catalogues()?;
        return Ok(write_stdout(|out| writeln!(out, "{}", names.join("\n")))?);
    };
    let (folder, watcher) = (args.output.as_deref().unwrap_or(Path::new("")), console::watcher());
    let choice = Choice { best: args.best, dna: args.dna, force: args.force };
    let download = Download::plan(&server, name, folder, choice, Watch(&watcher))?;
    let [chosen, all] =
        [download.chosen(), download.species()].map(|some| thousands(some.len() as u64));
    let [plain, packed] =
        [false, true].map(|gz| thousands((download.bytes(gz) / 1e6).ceil() as u64));
    console::say(format_args!(
        "{}: {chosen} of its {all} species; about {plain} MB to fetch, or {packed} MB if the files are compressed\n{TERMS}",
        download.release()
    ));
    if args.dry_run {
        return Ok(());
    }
    let failures = download.run(Watch(&watcher))?;
    anyhow::ensure!(
        failures.is_empty(),
        "{} of the {chosen} genomes could not be fetched. `musicc index` can use any others, and the same command tries these again:\n{}",
        failures.len(),
        failures.iter().take(MAX_NAMED).join("\n")
    );
    console::say(format_args!("The genomes are in {}, ready for `musicc index`", folder.display()));
    Ok(())
}
