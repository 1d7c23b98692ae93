//! The count engine's profiles: what the reads of each genome become.
//!
//! A profile is stored under the genome's DNA, the kind of reads, the search and the reference. The
//! seed, the depth and the community play no part, so all their values share it.

use itertools::Itertools;
use musicc_core::{
    Error, Result,
    genome::Genome,
    io::{Key, checksum},
};
use musicc_map::{
    input::Batch,
    tally::{Fates, Vote},
};
use musicc_sim::{Sequencing, Tile, Tiling};
use rayon::prelude::*;

use super::{
    Plan, Reference,
    sample::{fill, mapper},
};

/// Enough reads for the search to run at full speed.
const TILES_PER_BATCH: usize = 8;

/// The profiles of a simulation's sources, which are named by their indexes.
pub(super) struct Profiles<'a> {
    plan: &'a Plan<'a>,
    reference: &'a Reference,
    keys: Vec<Key>,
    /// How many times their reads cover a genome.
    pub coverage: f64,
}

impl<'a> Profiles<'a> {
    pub fn new(plan: &'a Plan<'a>, reference: &'a Reference) -> Result<Self> {
        let (spec, simulation) = (plan.spec, plan.simulation()?);
        let reads =
            Sequencing { reads: 0, depth_sigma: None, host_share: 0.0, ..spec.sequencing.clone() };
        let coverage = spec.coverage(&simulation);
        let search = (&spec.mapper, reference.catalog.checksum());
        // Gene-specific bias is drawn by the seed, and follows the genomes' labels.
        let bias = reads.gene_bias.map(|_| (spec.seed, &plan.source_key));
        let how = Key::new(&(Fates::FORMAT_VERSION, reads, coverage, search, bias), "profiles");
        let dna = |genome: &Genome| {
            let contigs = genome.contigs.iter().map(|contig| checksum(&contig.bases));
            Key::new(&(&genome.name, contigs.collect_vec()), "dna")
        };
        let dna: Vec<_> = simulation.sources().collect_vec().into_par_iter().map(dna).collect();
        let key = |source: usize| {
            let original = simulation.original_of(source).map(|original| &dna[original]);
            Key::new(&(&dna[source], original, &how), "profile.gz")
        };
        let keys = (0..dna.len()).map(key).collect_vec();
        // The next seed may draw a genome that this one does not.
        plan.bench.store.keep(keys.iter().cloned());
        Ok(Self { plan, reference, keys, coverage })
    }

    pub fn is_stored(&self, source: usize) -> bool {
        self.plan.bench.store.path(&self.keys[source]).exists()
    }

    /// Makes those of these profiles that are not stored.
    pub fn prepare(&self, sources: &[usize]) -> Result<()> {
        let pending = sources.iter().filter(|&&source| !self.is_stored(source)).collect_vec();
        let plural = if sources.len() == 1 { "" } else { "s" };
        let name =
            format!("Mapping {} genome{plural} to {}", sources.len(), self.reference.description);
        let reused = sources.len() - pending.len();
        let task = self.plan.bench.runner.watch.start(name, pending.len() as u64, reused as u64)?;
        pending.into_iter().try_for_each(|&source| self.get(source).and_then(|_| task.advance(1)))
    }

    /// These profiles. One that is damaged is made again.
    pub fn load(&self, sources: &[usize]) -> Result<Vec<Fates>> {
        let (store, catalog, keys) = (&self.plan.bench.store, &self.reference.catalog, &self.keys);
        let read = |&source: &usize| store.load(&keys[source], |path| Fates::read(path, catalog));
        let stored: Vec<_> = sources.par_iter().map(read).collect();
        let mend = |(found, &source): (Option<_>, _)| found.map_or_else(|| self.get(source), Ok);
        stored.into_iter().zip(sources).map(mend).collect()
    }

    /// A profile, which is made and stored unless another job has done that by now.
    fn get(&self, source: usize) -> Result<Fates> {
        let (store, key) = (&self.plan.bench.store, &self.keys[source]);
        let _lock = store.lock(key)?;
        if let Some(stored) = store.load(key, |path| Fates::read(path, &self.reference.catalog)) {
            return Ok(stored);
        }
        let fates = self.make(source)?;
        store.save(key, |out| fates.write(out)).map(|()| fates)
    }

    /// Maps a genome's tiles. Of an altered genome, only those that differ from the original's are
    /// mapped, and they replace the original's in its profile.
    fn make(&self, source: usize) -> Result<Fates> {
        let Plan { spec, bench, setting, .. } = *self.plan;
        let (index, simulation) = (bench.index(spec, setting)?, self.plan.simulation()?);
        let map = |earlier: Option<&Fates>, tiling: &Tiling<'_>, tiles: Vec<Tile>, sign: i64| {
            let batches = tiles.chunks(TILES_PER_BATCH).collect_vec();
            mapper(&index, spec).fates(earlier, batches.len(), |at, batch| {
                batches[at].iter().flat_map(|tile| add_tile(tiling, tile, sign, batch)).collect()
            })
        };
        let own = simulation.tiling(source, self.coverage);
        let fates = match simulation.original_of(source) {
            None => map(None, &own, own.tiles(), 1),
            Some(original) => {
                let old = simulation.tiling(original, self.coverage);
                let shared = map(Some(&self.get(original)?), &old, old.tiles_unlike(&own), -1);
                map(Some(&shared), &own, own.tiles_unlike(&old), 1)
            }
        };
        if fates.is_empty() {
            return Err(Error::unsuitable(format!(
                "too few fragments fit in the contigs of the genome {} for the count engine; \
                 shorten them, raise `profile_coverage`, or leave the genome out",
                own.genome.name
            )));
        }
        Ok(fates)
    }
}

/// Adds a tile's reads to the batch, and gives their votes.
fn add_tile(tiling: &Tiling<'_>, tile: &Tile, sign: i64, batch: &mut Batch) -> Vec<Vote> {
    let (reads, strata) = tiling.read(tile);
    fill(batch, &reads);
    strata.iter().map(|own| Vote { weight: sign * own.weight as i64, half: own.is_odd }).collect()
}
