//! The tables of a benchmark.

use std::io::{self, Write};

use itertools::iproduct;
use musicc_core::{Result, Table, io::OutDir, method::Family, table::Columns};

use super::{Benchmark, Measure, MethodResults, Recommendation};

/// The measures whose differences are written.
const PAIRED: [Measure; 5] =
    [Measure::Tpr, Measure::Fpr, Measure::TRUE_FDR, Measure::Power, Measure::EffectError];

/// A row's setting, its method, and whatever else it holds.
type Row<'a, T> = (usize, &'a MethodResults, T);

impl Benchmark {
    /// The files that [`write`](Self::write) makes.
    pub const FILES: [&str; 4] = ["results.tsv", "draws.tsv", "paired.tsv", "factors.tsv"];

    /// Writes the tables of a benchmark of `counts`.
    pub fn write(&self, out: &OutDir, counts: &Table) -> Result<()> {
        let [results, draws, paired, factors] = Self::FILES;
        out.write(results, |out| self.write_medians(out))?;
        out.write(draws, |out| self.write_draws(out))?;
        out.write(paired, |out| self.write_paired(out))?;
        out.write(factors, |out| self.write_factors(out, counts))
    }

    /// The first columns of a table that has, for each setting and method, the rows of `more`.
    fn columns<'a, T: Copy + 'a, I: IntoIterator<Item = T>>(
        &'a self,
        more: impl Fn(usize, &'a MethodResults) -> I,
    ) -> Columns<'a, impl Iterator<Item = Row<'a, T>>> {
        let rows = iproduct!(0..self.settings.len(), &self.results)
            .flat_map(move |(at, own)| more(at, own).into_iter().map(move |rest| (at, own, rest)));
        Columns::of(rows)
            .with("group_size", |(at, ..)| self.settings[at].group_size.to_string())
            .with("scenario", |(at, ..)| self.settings[at].scenario.to_string())
            .with("fold", |(at, ..)| self.settings[at].fold)
            .with("method", |(_, own, _)| &own.name)
    }

    fn write_medians(&self, out: &mut dyn Write) -> io::Result<()> {
        self.columns(|at, own| [own.draws[at].iter().flatten().count()])
            .with_each(measures(), |(at, own, _), measure| own.median(at, measure))
            .with("draws", |(.., draws)| draws)
            .write(out)
    }

    fn write_draws(&self, out: &mut dyn Write) -> io::Result<()> {
        self.columns(|at, own| own.draws[at].iter().enumerate())
            .with("iteration", |(.., (iteration, _))| iteration + 1)
            .with_each(measures(), |(.., (_, draw)), m| draw.as_ref().map(|draw| draw.get(m)))
            .write(out)
    }

    /// Each method less the recommended one, and each of the user's own less every other.
    fn write_paired(&self, out: &mut dyn Write) -> io::Result<()> {
        let best = Recommendation::of(self).map_or(0, |found| found.ranking[0]);
        let differences = |at: usize, own: &MethodResults| {
            let others = (self.results.iter().enumerate())
                .filter(|&(_, other)| !std::ptr::eq(own, other))
                .filter(|&(place, _)| place == best || own.family == Family::Own);
            let pairs = iproduct!(others, PAIRED);
            Vec::from_iter(pairs.map(|((_, other), m)| (other, m, own.minus(other, &[at], m))))
        };
        self.columns(differences)
            .with("minus", |(.., (other, ..))| &other.name)
            .with("measure", |(.., (_, measure, _))| measure.name())
            .with("difference", |(.., (.., difference))| difference.mean)
            .with("low", |(.., (.., difference))| difference.low)
            .with("high", |(.., (.., difference))| difference.high)
            .with("p", |(.., (.., difference))| difference.p)
            .write(out)
    }

    fn write_factors(&self, out: &mut dyn Write, counts: &Table) -> io::Result<()> {
        let scaling = (self.results.iter())
            .filter_map(|c| Some((&c.name, c.diagnostics.as_ref()?.factors.as_ref()?)));
        Columns::of(counts.samples().iter().enumerate())
            .with("sample", |(_, name)| name)
            .with_each(scaling, |(sample, _), factors| factors[sample])
            .write(out)
    }
}

fn measures() -> impl Iterator<Item = (String, Measure)> {
    Measure::all().map(|measure| (measure.name(), measure))
}
