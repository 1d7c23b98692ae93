//! The samples of one setting, and their truth. Both are stored, so that a run with nothing new to
//! map need not read or make the genomes.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    sync::Arc,
};

use musicc_core::{Cause, Error, Ko, Note, Result, Table, Unit, genome::Genome, io::Key};
use musicc_sim::{Cases, Change, Community, CommunityDesign, Effect, Simulation};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{
    Spec,
    bench::Bench,
    spec::{Engine, Setting},
};

/// Every method's table is in memory at once, which this bounds to a few gigabytes.
const MAX_SAMPLES: usize = 1_000;

/// What was simulated.
#[derive(Debug, Serialize, Deserialize)]
pub struct Samples {
    /// Each sample's community.
    pub communities: Vec<Community>,
    /// Each sample's true average genome size, in bases.
    pub genome_sizes: Vec<f64>,
    /// The copies of each KO in each genome that they are drawn from.
    pub genomes: Vec<BTreeMap<Ko, u32>>,
    /// The KOs whose copies were altered in the genomes of cases.
    pub changes: Vec<Change>,
    /// Every KO's true effect, if there are cases.
    pub effects: Vec<Effect>,
    /// The genomes of the whole panel, before any are held out.
    pub(super) panel_size: usize,
    pub(super) notes: Vec<Note>,
}

/// The true copy numbers, and the text of the other tables that describe the samples.
#[derive(Serialize, Deserialize)]
struct Truth {
    kos: Vec<String>,
    copies: Vec<f64>,
    sheets: Sheets,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sheets {
    pub community: String,
    pub samples: String,
    pub planted: String,
    pub effects: String,
    pub shifts: String,
    pub genome_kos: String,
    pub gene_bias: Option<String>,
}

pub(crate) struct Plan<'a> {
    pub spec: &'a Spec,
    pub bench: &'a Bench<'a>,
    pub setting: Setting,
    pub samples: Arc<Samples>,
    /// The genomes that samples are drawn from.
    pub source_key: Key,
    key: Key,
    /// Whether the samples have yet to be stored.
    is_new: bool,
}

impl<'a> Plan<'a> {
    /// Draws the communities, unless they are stored. It writes nothing.
    pub fn new(spec: &'a Spec, bench: &'a Bench<'a>, setting: Setting) -> Result<Self> {
        let source_key = Key::new(&(bench.panel_key(spec), setting == Setting::Split), "source");
        let given = spec.community.abundances.as_deref().map(|file| bench.inputs.key(file));
        let given = (given, spec.community.resemble.as_deref().map(|file| bench.inputs.key(file)));
        let design = CommunityDesign { abundances: None, resemble: None, ..spec.community.clone() };
        let key =
            Key::new(&(&source_key, given, design, &spec.sequencing, spec.seed), "samples.json.gz");
        let stored = bench.store.load_json(&key);
        let is_new = stored.is_none();
        let samples = stored.map_or_else(|| Samples::draw(spec, bench, setting, &key), Ok)?;
        Ok(Self { spec, bench, setting, samples: Arc::new(samples), source_key, key, is_new })
    }

    pub fn save(&self) -> Result<()> {
        if self.is_new { self.bench.store.save_json(&self.key, &self.samples) } else { Ok(()) }
    }

    pub fn simulation(&self) -> Result<Arc<Simulation>> {
        self.bench.simulation(&self.key, self.spec, self.setting)
    }

    /// What decides the reads of the sample at `index`. The other samples do not.
    pub fn reads_key(&self, index: usize) -> Key {
        let (Spec { community, sequencing, seed, .. }, own) =
            (self.spec, &self.samples.communities[index]);
        let cases = community.cases.as_ref().filter(|_| own.is_case).map(Cases::of_reads);
        Key::new(&(&self.source_key, sequencing, seed, index, &own.members, cases), "reads")
    }

    /// The true copy numbers, and the other tables.
    pub(super) fn truth(&self) -> Result<(Table, Sheets)> {
        let (store, engine) = (&self.bench.store, self.spec.engine);
        let key = Key::new(&self.key, "truth.json.gz");
        let make = || Truth::new(&*self.simulation()?, engine);
        // The count engine always has the genomes at hand.
        let Truth { kos, copies, sheets } =
            if engine == Engine::Counts { make() } else { store.json(&key, make) }?;
        let names: Vec<_> =
            self.samples.communities.iter().map(|sample| sample.name.clone()).collect();
        let copies = Array2::from_shape_vec((kos.len(), names.len()), copies);
        let copies = copies.map_err(|e| Error::in_file(store.path(&key), e.to_string()))?;
        Ok((Table::new(kos, names, copies, Unit::CopyNumber)?, sheets))
    }
}

impl Samples {
    /// How many different genomes they hold.
    pub fn genomes_used(&self) -> usize {
        musicc_sim::genomes_in(&self.communities)
    }

    fn draw(spec: &Spec, bench: &Bench<'_>, setting: Setting, key: &Key) -> Result<Self> {
        let (simulation, panel) = (bench.simulation(key, spec, setting)?, bench.panel(spec)?);
        let samples = simulation.communities().len();
        if samples > MAX_SAMPLES {
            return Err(Error::new(
                Cause::Limit,
                format!(
                    "{samples} samples are more than the {MAX_SAMPLES} of one experiment; use fewer, with replicate seeds"
                ),
            ));
        }
        Ok(Self {
            communities: simulation.communities().to_vec(),
            genome_sizes: simulation.genome_sizes(),
            genomes: simulation.panel().iter().map(Genome::copy_numbers).collect(),
            changes: simulation.changes().to_vec(),
            effects: simulation.effects(),
            panel_size: panel.genomes.len(),
            notes: [&panel.notes[..], &simulation.notes].concat(),
        })
    }
}

impl Truth {
    fn new(simulation: &Simulation, engine: Engine) -> Result<Self> {
        let text = |write: fn(&Simulation, &mut dyn Write) -> io::Result<()>| {
            let mut bytes = Vec::new();
            write(simulation, &mut bytes).map_err(|e| Error::io("the truth", "write", e))?;
            Ok::<_, Error>(String::from_utf8_lossy(&bytes).into_owned())
        };
        let sheets = Sheets {
            community: text(match engine {
                Engine::Reads => Simulation::write_community,
                Engine::Counts => {
                    |all, out| all.write_community_with(out, |one| one.drawn_counts())
                }
            })?,
            samples: text(Simulation::write_samples)?,
            planted: text(Simulation::write_changes)?,
            effects: text(Simulation::write_effects)?,
            shifts: text(Simulation::write_shifts)?,
            genome_kos: text(Simulation::write_genome_kos)?,
            gene_bias: (simulation.sequencing().gene_bias)
                .map(|_| text(Simulation::write_gene_bias))
                .transpose()?,
        };
        let table = simulation.truth();
        Ok(Self {
            kos: table.features().to_vec(),
            copies: table.values().iter().copied().collect(),
            sheets,
        })
    }
}
