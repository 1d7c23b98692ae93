//! The tables that `musicc resample` writes.

use std::io::{self, Write};

use itertools::{Itertools, chain, iproduct};
use musicc_analysis::resample::{Benchmark, Measure, Recommendation, Setting};
use musicc_core::{Result, Table, io::OutDir, method::Family, table::Records};

/// The names of the tables.
pub const FILES: [&str; 4] = ["results.tsv", "draws.tsv", "paired.tsv", "factors.tsv"];

pub fn write(
    out: &OutDir,
    benchmark: &Benchmark,
    recommendation: Option<&Recommendation>,
    counts: &Table,
) -> Result<()> {
    let [results, draws, paired, factors] = FILES;
    out.write(results, |out| write_medians(out, benchmark))?;
    out.write(draws, |out| write_draws(out, benchmark))?;
    out.write(paired, |out| write_paired(out, benchmark, recommendation))?;
    out.write(factors, |out| write_factors(out, benchmark, counts))
}

fn header(more: impl IntoIterator<Item = impl Into<String>>) -> impl Iterator<Item = String> {
    chain(
        ["group_size", "scenario", "fold", "method"].map(String::from),
        more.into_iter().map(Into::into),
    )
}

fn start_row(records: &mut Records<'_>, setting: &Setting, method: &str) {
    records.text(&setting.group_size.to_string()).text(&setting.scenario.to_string());
    records.number(setting.fold).text(method);
}

fn write_medians(out: &mut dyn Write, benchmark: &Benchmark) -> io::Result<()> {
    let mut records =
        Records::new(out, header(Measure::all().map(Measure::name).chain(["draws".into()])))?;
    for ((at, setting), contender) in
        iproduct!(benchmark.settings.iter().enumerate(), &benchmark.contenders)
    {
        start_row(&mut records, setting, contender.method.name());
        Measure::all().for_each(|measure| _ = records.number(contender.median(at, measure)));
        records.number(contender.draws[at].iter().flatten().count() as f64).end()?;
    }
    Ok(())
}

fn write_draws(out: &mut dyn Write, benchmark: &Benchmark) -> io::Result<()> {
    let mut records =
        Records::new(out, header(chain(["iteration".into()], Measure::all().map(Measure::name))))?;
    for ((at, setting), contender) in
        iproduct!(benchmark.settings.iter().enumerate(), &benchmark.contenders)
    {
        for (draw, iteration) in contender.draws[at].iter().zip(1..) {
            start_row(&mut records, setting, contender.method.name());
            records.number(f64::from(iteration));
            Measure::all().for_each(|m| {
                _ = records.number(draw.as_ref().map_or(f64::NAN, |draw| draw.get(m)))
            });
            records.end()?;
        }
    }
    Ok(())
}

/// Each method less the recommended one, and each of the user's own less every other.
fn write_paired(
    out: &mut dyn Write,
    benchmark: &Benchmark,
    recommendation: Option<&Recommendation>,
) -> io::Result<()> {
    let mut records =
        Records::new(out, header(["minus", "measure", "difference", "low", "high", "p"]))?;
    let (all, best) = (&benchmark.contenders, recommendation.map_or(0, |r| r.ranking[0]));
    let pairs = iproduct!(0..all.len(), 0..all.len());
    let pairs = pairs
        .filter(|&(a, b)| a != b && (b == best || all[a].method.family == Family::Own))
        .collect_vec();
    let measures = [Measure::Tpr, Measure::Fpr, Measure::TRUE_FDR];
    for ((at, setting), &(a, b), measure) in
        iproduct!(benchmark.settings.iter().enumerate(), &pairs, measures)
    {
        let difference = all[a].minus(&all[b], &[at], measure);
        start_row(&mut records, setting, all[a].method.name());
        records.text(all[b].method.name()).text(&measure.name()).number(difference.mean);
        records.number(difference.low).number(difference.high).number(difference.p).end()?;
    }
    Ok(())
}

fn write_factors(out: &mut dyn Write, benchmark: &Benchmark, counts: &Table) -> io::Result<()> {
    let (names, factors): (Vec<&str>, Vec<&Vec<f64>>) = (benchmark.contenders.iter())
        .filter_map(|c| Some((c.method.name(), c.diagnostics.as_ref()?.factors.as_ref()?)))
        .unzip();
    let mut records = Records::new(out, chain(["sample"], names))?;
    for (at, sample) in counts.samples().iter().enumerate() {
        records.text(sample);
        factors.iter().for_each(|factors| _ = records.number(factors[at]));
        records.end()?;
    }
    Ok(())
}
