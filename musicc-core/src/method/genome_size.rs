//! Baselines that scale by average genome size.
//!
//! Each estimate G of a sample's average genome size gives two methods:
//!
//! - `NAME`: relative abundance × G, as Manor & Borenstein (2015) applied it;
//! - `NAME-depth`: reads per base of gene ÷ reads per base of genome, which is
//!   abundance ÷ (1000 × reads ÷ G). It does not depend on how many reads got a KO.

mod ags_true;
mod beszteri;
mod gaas;
mod raes;

use itertools::Itertools;

use super::{Evidence, Fit, Method, Need, relative};
use crate::{Error, Note, Result, Topic, table::name_some};

pub(super) const METHODS: &[Method] = &[
    ags_true::METHOD,
    ags_true::DEPTH,
    gaas::METHOD,
    gaas::DEPTH,
    raes::METHOD,
    raes::DEPTH,
    beszteri::METHOD,
    beszteri::DEPTH,
];

/// The ways to estimate average genome size, for comparing them with the truth.
pub const ESTIMATORS: &[Estimator] = &[gaas::ESTIMATOR, raes::ESTIMATOR, beszteri::ESTIMATOR];

/// A way to estimate average genome size.
#[derive(Debug)]
pub struct Estimator {
    /// The name of its method.
    pub name: &'static str,
    /// Whether it aims at the true size, rather than at something proportional to it.
    pub is_calibrated: bool,
    /// Each sample's size in bases; NaN where there is nothing to go by.
    pub sizes: fn(&Evidence<'_>) -> Result<Vec<f64>>,
}

impl Estimator {
    /// Relative abundance × size.
    fn fit_relative(&self, evidence: &Evidence<'_>) -> Result<Fit> {
        let sums = relative::METHOD.fit(evidence)?.factors.unwrap_or_default();
        self.fit(evidence, &sums)
    }

    /// Abundance ÷ the reads on a kilobase that every genome holds once.
    fn fit_depth(&self, evidence: &Evidence<'_>) -> Result<Fit> {
        let samples = Need::Sequencing.of(evidence.sequencing)?;
        let totals: Vec<_> = samples.iter().map(|sample| 1000.0 * sample.reads as f64).collect();
        self.fit(evidence, &totals)
    }

    /// Divides each sample by its total ÷ its size.
    fn fit(&self, evidence: &Evidence<'_>, totals: &[f64]) -> Result<Fit> {
        let samples = Need::Abundance.of(evidence.abundance)?.samples();
        let factor = |(total, size): (&f64, f64)| {
            Some(total / size).filter(|f| f.is_normal()).unwrap_or(f64::NAN)
        };
        let factors: Vec<_> = totals.iter().zip((self.sizes)(evidence)?).map(factor).collect();
        let unusable = factors.iter().positions(|f| f.is_nan()).map(|s| &samples[s]).collect_vec();
        if unusable.len() == samples.len() {
            return Err(Error::unsuitable(format!(
                "no sample has reads from which {} can tell a genome size",
                self.name
            )));
        }
        let mut fit = Fit::scaling(factors);
        if !unusable.is_empty() {
            let text = format!("samples without a genome size are NA: {}", name_some(unusable));
            fit.notes.push(Note::new(Topic::Missing, text));
        }
        if !self.is_calibrated {
            fit.notes.push(Note::new(Topic::Doubt, "its constants were fitted to another aligner, so its genome sizes are proportional to the true ones, not calibrated"));
        }
        Ok(fit)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::{
        Table, Unit,
        method::{Sequencing, registry},
    };

    /// A 2 Mb genome under 100,000 reads has 50 reads on each kilobase. K02950 (400 bases) and
    /// K02967 (800) are markers of both sets, and K00001 (1,000) has two copies. Sample b is empty.
    fn fitted(name: &str) -> (Vec<f64>, Vec<Note>) {
        let table = |values, unit| {
            let features = ["K00001", "K02950", "K02967"].map(String::from).to_vec();
            Table::new(features, vec!["a".into(), "b".into()], values, unit).unwrap()
        };
        let counts = table(array![[100.0, 0.0], [20.0, 0.0], [40.0, 0.0]], Unit::Counts);
        let mut abundance = table(array![[100.0, 0.0], [50.0, 0.0], [50.0, 0.0]], Unit::Abundance);
        let sequencing =
            [100_000, 0].map(|reads| Sequencing { reads, read_length: 100.0, min_overlap: 50.0 });
        let evidence = Evidence {
            counts: Some(&counts),
            abundance: Some(&abundance),
            sequencing: Some(&sequencing),
            true_genome_sizes: Some(&[2e6, 3e6]),
            aligned_genome_sizes: Some(&[2.2e6, f64::NAN]),
            ..Evidence::default()
        };
        let fit = registry::find(name).unwrap().fit(&evidence).unwrap();
        fit.apply(&mut abundance);
        (abundance.values().row(0).to_vec(), fit.notes)
    }

    #[test]
    fn every_baseline_matches_its_value_worked_by_hand() {
        // Raes: the marker density is 100 reads/kb × 100 bases ÷ 10 Mb = 1, and 100^−0.733 = 0.0341979.
        let raes = (21.2 + 4230.0 * 0.034_197_944) * 1e6;
        for (name, size) in [("ags-true", 2e6), ("gaas", 2.2e6), ("raes", raes), ("beszteri", 2e6)]
        {
            for (name, expected) in
                [(name.to_owned(), 0.5 * size), (format!("{name}-depth"), size / 1e6)]
            {
                let (values, notes) = fitted(&name);
                assert!((values[0] / expected - 1.0).abs() < 1e-7, "{name}: {values:?}");
                assert!(
                    values[1].is_nan() && notes[0].text.ends_with("NA: b"),
                    "{name}: {notes:?}"
                );
            }
        }
    }
}
