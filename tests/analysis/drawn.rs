//! Studies with known truth, whose counts are skewed, patchy and often rare, as real ones are.

use itertools::Itertools;
use musicc_core::random::{self, Stream, normal};
use rand::RngExt;

use super::printed;
use crate::support::{Scratch, Tsv};

pub const FEATURES: usize = 500;

/// One sample of a design.
#[derive(Clone)]
pub struct Sample {
    /// Its cells in the columns group, block, age and day.
    pub cells: [String; 4],
    /// How many times a planted change applies to it.
    pub dose: f64,
    /// Its depth, where 1 gives a typical feature 20 reads.
    pub depth: f64,
    /// The subject or batch whose features' levels it shares.
    pub shares: Option<usize>,
    /// What moves its features without being tested, in standard deviations.
    pub nuisance: f64,
}

impl Sample {
    pub fn of(group: &str, dose: f64) -> Self {
        let cells = [group, "", "", ""].map(str::to_owned);
        Self { cells, dose, depth: 1.0, shares: None, nuisance: 0.0 }
    }

    pub fn in_block(mut self, block: usize) -> Self {
        self.cells[1] = format!("b{block}");
        Self { shares: Some(block), ..self }
    }

    pub fn with(mut self, column: usize, value: impl ToString) -> Self {
        self.cells[column] = value.to_string();
        self
    }
}

/// Controls and then cases.
pub fn groups(controls: usize, cases: usize) -> Vec<Sample> {
    [vec![Sample::of("control", 0.0); controls], vec![Sample::of("case", 1.0); cases]].concat()
}

/// The true log₂ fold change of a row: every tenth changes threefold, up and down in turn.
pub fn planted(row: usize) -> f64 {
    [3_f64.log2(), 0.0, -3_f64.log2(), 0.0][if row.is_multiple_of(10) { row % 20 / 5 } else { 1 }]
}

/// A drawn table.
pub struct Drawn {
    pub counts: Vec<Vec<u64>>,
    pub scratch: Scratch,
}

impl Drawn {
    /// Writes the counts as t.tsv and the samples as m.tsv. `change` gives each row's effect.
    pub fn new(samples: &[Sample], seed: u64, change: impl Fn(usize) -> f64) -> Self {
        let stream = &mut random::stream(seed, "drawn study", &[]);
        let counts = (0..FEATURES).map(|row| feature(stream, samples, change(row))).collect();
        let drawn = Self { counts, scratch: Scratch::new() };
        drawn.write(|row, sample| drawn.counts[row][sample] as f64);
        let rows =
            samples.iter().enumerate().map(|(at, s)| format!("s{at}\t{}\n", s.cells.join("\t")));
        drawn.scratch.write("m.tsv", format!("id\tgroup\tblock\tage\tday\n{}", rows.format("")));
        drawn
    }

    /// Writes other values as t.tsv.
    pub fn write(&self, value: impl Fn(usize, usize) -> f64) {
        let samples = || 0..self.counts[0].len();
        let row = |row| format!("g{row}\t{}\n", samples().map(|s| value(row, s)).format("\t"));
        let header = samples().map(|sample| format!("s{sample}")).format("\t");
        self.scratch.write("t.tsv", format!("id\t{header}\n{}", (0..FEATURES).map(row).format("")));
    }

    pub fn diff(&self, options: &str) -> Tsv {
        printed(&self.scratch, &format!("diff t.tsv --metadata m.tsv --group group {options}"))
    }
}

fn feature(stream: &mut Stream, samples: &[Sample], change: f64) -> Vec<u64> {
    let (level, spread) = (3.0 + 2.0 * normal(stream), stream.random_range(0.2..1.2));
    let present = if stream.random_bool(0.25) { stream.random_range(0.05..0.8) } else { 1.0 };
    let of_blocks = samples.iter().map(|_| 0.7 * normal(stream)).collect_vec();
    let of_nuisance = 0.3 * normal(stream);
    let count = |sample: &Sample| {
        let others = sample.shares.map_or(0.0, |b| of_blocks[b]) + of_nuisance * sample.nuisance;
        let mean = (level + others + spread * normal(stream)).exp() * (change * sample.dose).exp2();
        let mean = mean * sample.depth * f64::from(stream.random_bool(present));
        random::binomial(stream, 1 << 40, mean / (1_u64 << 40) as f64)
    };
    samples.iter().map(count).collect()
}

/// How one contrast's findings compare with the truth.
#[derive(Debug, Default, Clone, Copy)]
pub struct Score {
    pub right: usize,
    pub wrong: usize,
    /// Of the unchanged features and of the changed: those whose interval holds the truth, and all.
    pub covered: [[usize; 2]; 2],
}

/// Scores the rows of `contrast`, or all rows if it is empty.
pub fn score(found: &Tsv, contrast: &str, truth: impl Fn(usize) -> f64) -> Score {
    let [q, low, high] = ["q", "low", "high"].map(|column| found.numbers(column));
    let names = (!contrast.is_empty()).then(|| found.texts("contrast"));
    let rows = (0..q.len()).filter(|&at| names.as_ref().is_none_or(|names| names[at] == contrast));
    assert_eq!(rows.clone().count(), FEATURES, "{contrast}");
    let mut score = Score::default();
    for at in rows {
        let truth = truth(found.rows[at][0][1..].parse().unwrap());
        *if truth == 0.0 { &mut score.wrong } else { &mut score.right } +=
            usize::from(q[at] < 0.05);
        let covered = &mut score.covered[usize::from(truth != 0.0)];
        covered[0] += usize::from(low[at] <= truth && truth <= high[at]);
        covered[1] += usize::from(!low[at].is_nan());
    }
    score
}
