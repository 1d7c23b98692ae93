//! Adds the user's own methods to the folder of a finished experiment.
//!
//! The folder's tables are all that they need. So an edited method is scored again without the genomes,
//! the counts or the other methods being worked out once more.

use std::path::Path;

use itertools::Itertools;
use musicc_core::{
    Error, Result, Table, Unit,
    markers::read_lengths,
    method::{Sequencing, registry},
    score::Scorer,
    table::{MapFolder, read_written},
};
use rayon::prelude::*;

use super::{Fits, Outcome, Plan, Reference, fits::OfSamples, tables, work::Work};
use crate::{
    Spec,
    bench::Bench,
    runner::{Claim, Stage},
    spec::Setting,
};

/// The user's methods on the tables of a finished experiment.
pub(crate) struct Addition<'a> {
    plan: Plan<'a>,
    dir: &'a Path,
    scorer: Scorer,
    /// The counts, the abundance and the copy numbers.
    tables: [Table; 3],
    lengths: Vec<f64>,
    of_samples: OfSamples,
    fits: Fits,
    /// The other methods' tables, if a test of the user's asks for them.
    earlier: Vec<(String, Table)>,
}

impl<'a> Addition<'a> {
    /// Applies the own methods of a `spec` whose others are done in `dir`. It writes nothing there.
    pub fn new(bench: &'a Bench<'a>, spec: &'a Spec, dir: &'a Path) -> Result<Self> {
        let plan = Plan::new(spec, bench, Setting::requested(spec))?;
        let folder = MapFolder::open(dir)?.ok_or_else(|| Error::in_file(dir, "is gone"))?;
        let tables = [
            read_written(&folder.counts(), Unit::Counts)?,
            read_written(&folder.abundance(), Unit::Abundance)?,
            read_written(&folder.copy_numbers(), Unit::CopyNumber)?,
        ];
        let (held, truth) = (tables[0].rows(), dir.join(tables::TRUTH));
        let scorer =
            Scorer::new(read_written(&truth, Unit::CopyNumber)?, |ko| held.contains_key(ko))?;
        let lengths = read_lengths(&folder.lengths())?;
        let lengths = tables[0].features().iter().map(|ko| lengths.get(ko).copied());
        let lengths = lengths.map(|bases| bases.unwrap_or(f64::NAN)).collect();

        let own = plan.own_methods(bench.runner.methods);
        let identities = || Work::new(&plan, &Reference::new(&plan)?)?.identities();
        let samples = folder.samples()?;
        let of_samples = OfSamples {
            sequencing: samples.iter().map(|s| Sequencing::new(s.reads, s.read_length)).collect(),
            aligned_genome_sizes: plan
                .aligned_sizes(registry::choose(&spec.methods, &own)?.iter())?,
            identities: plan.needs_identities().then(identities).transpose()?,
            seed: spec.seed,
        };
        let evidence = of_samples.with(tables.each_ref());
        let own = own.iter().map(|method| (method, Ok(evidence))).collect_vec();
        let fits = Fits::new(&own, &plan, &scorer);
        let are_tested = spec.external_test.iter().any(|test| test.follows_methods());
        let earlier = if are_tested { earlier_tables(spec, dir)? } else { Vec::new() };
        Ok(Self { plan, dir, scorer, tables, lengths, of_samples, fits, earlier })
    }

    pub fn outcome(&self) -> Outcome<'_> {
        let Self { plan, scorer, tables: [counts, abundance, _], lengths, fits, .. } = self;
        let (evidence, earlier) =
            (self.of_samples.with(self.tables.each_ref()), Some(&*self.earlier));
        Outcome {
            samples: &plan.samples,
            scorer,
            counts,
            abundance,
            lengths,
            evidence,
            fits,
            earlier,
        }
    }

    /// Puts the methods' results in the folder, in place of any earlier ones of the user's.
    pub fn write(&self) -> Result<()> {
        let Plan { spec, bench, .. } = self.plan;
        let entries = tables::entries(spec, bench.runner.methods);
        let results = &entries.iter().map(String::as_str).collect_vec();
        let claim = Claim { dir: self.dir, results, stores: results, stage: Stage::All };
        let out = bench.runner.claim(spec, &bench.inputs, &claim)?;
        let others = spec.without_own().method_names().collect_vec();
        tables::add(&self.fits, self.scorer.truth().samples(), &others, &out)?;
        out.finish()
    }
}

/// The tables of those built-in methods that gave one.
fn earlier_tables(spec: &Spec, dir: &Path) -> Result<Vec<(String, Table)>> {
    let file = |method: String| (dir.join(tables::estimate_file(&method)), method);
    let files = spec.without_own().method_names().map(file).collect_vec();
    let read = files.into_par_iter().filter(|(file, _)| file.is_file());
    read.map(|(file, method)| Ok((method, read_written(&file, Unit::Unknown)?))).collect()
}
