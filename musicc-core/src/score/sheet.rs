//! `scores.tsv`.

use std::io::{self, Write};

use super::Score;
use crate::table::Columns;

/// A method's score, or the reason why it has none.
#[derive(Debug, Clone)]
pub struct Scored {
    /// The method's name.
    pub method: String,
    /// Its measures, or the reason.
    pub score: crate::Result<Score>,
}

type Measure = (&'static str, fn(&Score) -> f64);

impl Score {
    /// The numbers of a row of `scores.tsv`, by name.
    pub const MEASURES: [Measure; 11] = [
        ("slope_mean", |score| score.slope_mean),
        ("slope_cov", |score| score.slope_cov),
        ("pathway_cov", |score| score.pathway_cov),
        ("median_rel_error", |score| score.median_rel_error),
        ("pathway_mean", |score| score.pathway_mean),
        ("absent_share", |score| score.absent_share),
        ("lacking_share", |score| score.lacking_share),
        ("samples", |score| score.samples as f64),
        ("change_r", |score| score.change_r),
        ("fold_error", |score| score.fold_error),
        ("rare_error", |score| score.rare_error),
    ];
}

/// Writes one row for each method. One without a score has `NA` throughout, and the reason.
pub fn write_scores(out: &mut dyn Write, rows: &[Scored]) -> io::Result<()> {
    score_columns(rows.iter().map(|row| (row, ()))).write(out)
}

/// The columns of [`write_scores`], for rows that come with more to write.
pub fn score_columns<'a, T: Copy, R: Iterator<Item = (&'a Scored, T)>>(rows: R) -> Columns<'a, R> {
    let status = |row: &Scored| row.score.as_ref().err().map_or("ok".into(), ToString::to_string);
    Columns::of(rows)
        .with("method", |(row, _)| &row.method)
        .with_each(Score::MEASURES, |(row, _), measure| row.score.as_ref().ok().map(measure))
        .with("unitless", |(row, _)| row.score.as_ref().ok().map(|score| score.unitless))
        .with("status", move |(row, _)| status(row))
}
