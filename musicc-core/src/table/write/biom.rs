//! Writes BIOM 1.0 (<https://biom-format.org/documentation/format_versions/biom-1.0.html>).

use std::io::{self, Write};

use serde_json::json;

use super::{Row, in_parallel};

/// Writes a sparse matrix. BIOM has no missing value: `null` fails its validator, `NaN` is not
/// JSON, and a cell left out is 0.
pub(super) fn write(out: &mut dyn Write, samples: &[String], rows: &[Row<'_>]) -> io::Result<()> {
    for row in rows {
        if let Some(column) = row.values().iter().position(|value| !value.is_finite()) {
            return Err(io::Error::other(format!(
                "BIOM cannot hold missing values, such as that of {} in {}; write TSV or CSV",
                row.name, samples[column]
            )));
        }
    }
    let entry = |id: &str| json!({ "id": id, "metadata": null });
    let fields = [
        ("id", json!(null)),
        ("format", json!("Biological Observation Matrix 1.0.0")),
        ("format_url", json!("http://biom-format.org")),
        ("type", json!("Ortholog table")),
        ("generated_by", json!(concat!("musicc ", env!("CARGO_PKG_VERSION")))),
        // The field is required. A fixed date keeps equal runs equal.
        ("date", json!("1970-01-01T00:00:00")),
        ("matrix_type", json!("sparse")),
        ("matrix_element_type", json!("float")),
        ("shape", json!([rows.len(), samples.len()])),
        ("rows", rows.iter().map(|row| entry(&row.name)).collect()),
        ("columns", samples.iter().map(|sample| entry(sample)).collect()),
    ];
    write!(out, "{{")?;
    fields.iter().try_for_each(|(key, value)| writeln!(out, "\"{key}\":{value},"))?;
    write!(out, "\"data\":[")?;
    let first = rows.iter().enumerate().find_map(|(index, row)| {
        row.values().iter().position(|&value| value != 0.0).map(|column| (index, column))
    });
    in_parallel(out, rows.len(), samples.len(), |range, text| {
        for row in range {
            for (column, &value) in rows[row].values().iter().enumerate().filter(|c| *c.1 != 0.0) {
                text.extend((Some((row, column)) != first).then_some(b','));
                serde_json::to_writer(&mut *text, &(row, column, value))
                    .expect("numbers can be written to memory");
            }
        }
    })?;
    writeln!(out, "]}}")
}
