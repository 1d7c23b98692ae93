//! Fetches a reference: the species representatives of one of MGnify's genome catalogues.
//!
//! A [`Server`] names a catalogue's [`Release`]. A [`Download`] of it knows its size before it starts,
//! and fills a folder that can be indexed as it is. A file gets its name only once it is whole, so a
//! later download carries on where one stopped.

mod catalogue;
mod client;
mod file;
mod folder;
mod server;
mod transfer;

use std::{
    path::Path,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

use itertools::Itertools;
use musicc_core::{Cause, Error, Result, Watch};
use rayon::prelude::*;

pub use catalogue::Species;
pub use folder::taxonomies;
pub use server::{MGNIFY, Release, Server};

use self::{catalogue::Catalogue, file::Kind, folder::Folder};

/// The catalogue's table of genomes. A download keeps the representatives' rows, under the same name.
const METADATA: &str = "genomes-all_metadata.tsv";
/// Whose the data are, and what to cite.
pub const TERMS: &str = "The genomes come from MGnify, under EMBL-EBI's terms of use: \
    https://www.ebi.ac.uk/about/terms-of-use\n\
    Their KO labels are eggNOG-mapper's. They derive from KEGG, which has terms of its own: \
    https://www.kegg.jp/kegg/legal.html\n\
    Please cite Gurbich et al. (2023), J Mol Biol 435:168016, doi:10.1016/j.jmb.2023.168016";

/// A public server should not have to hold more open for one user.
const CONNECTIONS: usize = 4;
/// If so many genomes fail in a row, the fault is not theirs.
const MAX_FAILURES_IN_A_ROW: usize = 12;
/// A server may well lack a run of them, and says so at once.
const MAX_MISSING_IN_A_ROW: usize = 200;

/// What to fetch of a release.
#[derive(Debug, Clone, Copy, Default)]
pub struct Choice {
    /// Only so many genomes: the best, spread over the taxonomy.
    pub best: Option<usize>,
    /// Also their DNA and gene positions, from which reads can be simulated.
    pub dna: bool,
    /// Replace the files that were changed after an earlier download. Otherwise they are an error.
    pub force: bool,
}

/// A download that is planned.
#[derive(Debug)]
pub struct Download<'a> {
    server: &'a Server,
    release: Release,
    folder: Folder<'a>,
    catalogue: Catalogue,
    choice: Choice,
}

impl<'a> Download<'a> {
    /// Plans to fetch `name`, such as `human-gut` or `human-gut/v2.0.2`, into `folder`. It writes nothing.
    ///
    /// Without a version it is the one that the folder has begun, or else the newest.
    pub fn plan(
        server: &'a Server,
        name: &str,
        folder: &'a Path,
        choice: Choice,
        watch: Watch<'_>,
    ) -> Result<Self> {
        let folder = Folder::read(folder);
        let release = server.release(name, folder.release())?;
        folder.admit(&release, choice.force)?;
        let catalogue = match folder.catalogue() {
            Some(catalogue) => catalogue,
            None => {
                let task = watch.start(format!("Fetching the genome list of {release}"), 100, 0)?;
                let shown = AtomicU64::new(0);
                let reach =
                    |percent: u64| percent.saturating_sub(shown.fetch_max(percent, Relaxed));
                let catalogue = server.catalogue(&release, &|share| {
                    let steps = reach((share * 100.0) as u64);
                    if steps > 0 { task.advance(steps) } else { Ok(()) }
                })?;
                task.advance(reach(100)).map(|()| catalogue)?
            }
        };
        Ok(Self { server, release, folder, catalogue, choice })
    }

    /// The catalogue and its version.
    pub fn release(&self) -> &Release {
        &self.release
    }

    /// All species of the catalogue, the best first.
    pub fn species(&self) -> &[Species] {
        &self.catalogue.species
    }

    /// Those that are wanted.
    pub fn chosen(&self) -> &[Species] {
        let all = self.species();
        &all[..self.choice.best.map_or(all.len(), |best| best.min(all.len()))]
    }

    /// About how many bytes are still to be fetched, if the server has the files so.
    pub fn bytes(&self, compressed: bool) -> f64 {
        let size = |(species, kinds): (&Species, Vec<Kind>)| {
            species.length * kinds.iter().map(|kind| kind.bytes_per_base(compressed)).sum::<f64>()
        };
        self.pending().into_iter().map(size).sum()
    }

    /// Fetches what the folder lacks, and gives the fault of each genome that could not be had.
    pub fn run(&self, watch: Watch<'_>) -> Result<Vec<Error>> {
        let out = self.folder.open(&self.release)?;
        out.create(METADATA)?.fill(|w| w.write_all(self.catalogue.text.as_bytes()))?;
        let (pending, chosen) = (self.pending(), self.chosen().len() as u64);
        let left = pending.len() as u64;
        let name = format!("Fetching {chosen} genome{}", if chosen == 1 { "" } else { "s" });
        let task = watch.start(name, left, chosen.saturating_sub(left))?;
        let in_a_row = AtomicUsize::new(0);
        let fetch = |(species, kinds): &(&Species, Vec<Kind>)| {
            let failure = match self.server.files(&self.release, species, kinds) {
                Ok(files) => {
                    for (name, bytes) in files {
                        out.create(&folder::place(&name))?.fill(|w| w.write_all(&bytes))?;
                    }
                    in_a_row.store(0, Relaxed);
                    None
                }
                Err(error) => {
                    let is_missing = error.cause == server::MISSING;
                    let most =
                        if is_missing { MAX_MISSING_IN_A_ROW } else { MAX_FAILURES_IN_A_ROW };
                    let count = in_a_row.fetch_add(1, Relaxed) + 1;
                    if count >= most {
                        let text = format_args!("{count} genomes failed in a row, the last with: ");
                        return Err(error.after(text));
                    }
                    Some(error)
                }
            };
            task.advance(1).map(|()| failure)
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(CONNECTIONS).build();
        let pool =
            pool.map_err(|e| Error::new(Cause::Limit, format!("cannot start the threads: {e}")))?;
        let outcomes: Vec<_> =
            pool.install(|| pending.iter().par_bridge().map(fetch).collect::<Result<_>>())?;
        self.folder.finish(out, self.species())?;
        Ok(outcomes.into_iter().flatten().sorted_by_key(ToString::to_string).collect())
    }

    /// The species that lack chosen files or have changed ones, with those files. The ones that an earlier download passed
    /// over come last, since so many failures in a row might stop this one.
    fn pending(&self) -> Vec<(&Species, Vec<Kind>)> {
        let kinds = if self.choice.dna { &Kind::ALL[..] } else { &Kind::FOR_INDEX };
        let lacking = |(at, species)| {
            let is_lacking = |kind: &Kind| {
                let is_chosen = at < self.chosen().len() && kinds.contains(kind);
                is_chosen && !self.folder.has(species, *kind) || self.folder.changed(species, *kind)
            };
            (species, Kind::ALL.into_iter().filter(is_lacking).collect_vec())
        };
        let mut all = self.species().iter().enumerate().map(lacking).collect_vec();
        let last_done = all[..self.chosen().len()].iter().rposition(|(_, kinds)| kinds.is_empty());
        all.rotate_left(last_done.unwrap_or(0));
        all.retain(|(_, kinds)| !kinds.is_empty());
        all
    }
}
