//! `scores.tsv`.

use std::io::{self, Write};

use super::Score;
use crate::table::Records;

/// A method's score, or the reason why it has none.
#[derive(Debug, Clone)]
pub struct Scored {
    /// The method's name.
    pub method: String,
    /// Its measures, or the reason.
    pub score: Result<Score, String>,
}

impl Score {
    /// The names of the [`measures`](Self::measures).
    pub const MEASURES: [&str; 8] = [
        "slope_mean",
        "slope_cov",
        "pathway_cov",
        "median_rel_error",
        "pathway_mean",
        "absent_share",
        "lacking_share",
        "samples",
    ];

    /// The numbers of a row of `scores.tsv`.
    pub fn measures(&self) -> [f64; 8] {
        [
            self.slope_mean,
            self.slope_cov,
            self.pathway_cov,
            self.median_rel_error,
            self.pathway_mean,
            self.absent_share,
            self.lacking_share,
            self.samples as f64,
        ]
    }
}

/// Writes one row for each method. One without a score has `NA` throughout, and the reason.
pub fn write_scores(out: &mut dyn Write, rows: &[Scored]) -> io::Result<()> {
    let header = ["method"].into_iter().chain(Score::MEASURES).chain(["unitless", "status"]);
    let mut records = Records::new(out, header)?;
    for Scored { method, score } in rows {
        records.text(method);
        for value in score.as_ref().map_or([f64::NAN; 8], Score::measures) {
            records.number(value);
        }
        match score {
            Ok(score) => records.text(if score.unitless { "yes" } else { "no" }).text("ok"),
            Err(reason) => records.number(f64::NAN).text(reason),
        };
        records.end()?;
    }
    Ok(())
}
