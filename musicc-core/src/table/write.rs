//! Writes tables as TSV, CSV or BIOM 1.

mod biom;
mod cell;
mod columns;
mod records;

use std::{
    borrow::Cow,
    io::{self, Write},
    ops::Range,
    path::Path,
};

use ndarray::{ArrayView1, CowArray, Ix1};

pub use cell::number;
pub(super) use cell::{MISSING, is_formula, push_number, push_text};
pub use columns::{Cell, Columns};
pub use records::Records;

use super::{Strata, Table};

/// The cells that one thread formats at a time: few enough for their text to stay in its cache.
const CELLS_PER_PIECE: usize = 1 << 14;

/// A format in which tables are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Format {
    /// Tab-separated text.
    #[default]
    Tsv,
    /// Comma-separated text.
    Csv,
    /// BIOM 1.0, which is JSON.
    Biom,
}

impl Format {
    /// The format that a file name asks for: `.csv`, `.biom`, or else TSV.
    pub fn for_path(path: &Path) -> Self {
        let name = path.to_string_lossy().to_ascii_lowercase();
        match crate::io::strip_compression_suffix(&name).rsplit_once('.') {
            Some((_, "csv")) => Self::Csv,
            Some((_, "biom")) => Self::Biom,
            _ => Self::Tsv,
        }
    }
}

impl Table {
    /// Writes the table, with `corner` as the name of the feature column.
    pub fn write(&self, out: &mut dyn Write, format: Format, corner: &str) -> io::Result<()> {
        self.write_as(out, format, corner, cell::MISSING)
    }

    /// Like [`write`](Self::write), with `missing` in place of `NA` in TSV and CSV.
    pub fn write_as(
        &self,
        out: &mut dyn Write,
        format: Format,
        corner: &str,
        missing: &str,
    ) -> io::Result<()> {
        table(out, format, corner, missing, self, &Strata::default())
    }

    /// Writes the table as TSV, with `corner` as the name of the feature column.
    pub fn write_tsv(&self, out: &mut dyn Write, corner: &str) -> io::Result<()> {
        self.write(out, Format::Tsv, corner)
    }
}

/// A row to write: a feature, or one of its strata.
struct Row<'a> {
    name: Cow<'a, str>,
    feature: ArrayView1<'a, f64>,
    shares: Option<&'a [f64]>,
}

impl Row<'_> {
    fn values(&self) -> CowArray<'_, f64, Ix1> {
        match self.shares {
            Some(shares) => (&self.feature * &ArrayView1::from(shares)).into(),
            None => self.feature.into(),
        }
    }
}

pub(super) fn table(
    out: &mut dyn Write,
    format: Format,
    corner: &str,
    missing: &str,
    table: &Table,
    strata: &Strata,
) -> io::Result<()> {
    let mut rows = Vec::with_capacity(table.features.len());
    for (index, (name, feature)) in table.features.iter().zip(table.values.rows()).enumerate() {
        rows.push(Row { name: name.into(), feature, shares: None });
        rows.extend(strata.of(index).iter().map(|stratum| Row {
            name: format!("{name}|{}", stratum.taxon).into(),
            feature,
            shares: Some(&stratum.shares),
        }));
    }
    let separator = match format {
        Format::Tsv => b'\t',
        Format::Csv => b',',
        Format::Biom => return biom::write(out, &table.samples, &rows),
    };
    let header = [corner].into_iter().chain(table.samples.iter().map(String::as_str));
    Records::separated(out, separator, header)?;
    in_parallel(out, rows.len(), table.samples.len(), |range, text| {
        for row in &rows[range] {
            cell::push_text(text, &row.name, separator, true);
            for &value in &row.values() {
                text.push(separator);
                if value.is_nan() {
                    text.extend_from_slice(missing.as_bytes());
                } else {
                    cell::push_number(text, value);
                }
            }
            text.push(b'\n');
        }
    })
}

/// Writes `rows` rows of `width` cells in order, while other threads `format` the next ones.
fn in_parallel(
    out: &mut dyn Write,
    rows: usize,
    width: usize,
    format: impl Fn(Range<usize>, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let step = CELLS_PER_PIECE.div_ceil(width.max(1));
    let pieces = 8 * rayon::current_num_threads();
    let (mut ready, mut next) = (vec![Vec::new(); pieces], vec![Vec::new(); pieces]);
    for start in (0..rows).step_by(step * pieces) {
        let piece =
            |piece: usize| rows.min(start + piece * step)..rows.min(start + (piece + 1) * step);
        rayon::in_place_scope(|scope| {
            for (index, slot) in next.iter_mut().enumerate() {
                let (range, format) = (piece(index), &format);
                scope.spawn(move |_| {
                    // Neighbouring slots share a cache line, so the text grows outside its slot.
                    let mut text = std::mem::take(slot);
                    text.clear();
                    format(range, &mut text);
                    *slot = text;
                });
            }
            ready.iter().try_for_each(|text| out.write_all(text))
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    ready.iter().try_for_each(|text| out.write_all(text))
}
