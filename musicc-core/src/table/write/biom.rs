//! Writes BIOM 1.0 (<https://biom-format.org/documentation/format_versions/biom-1.0.html>).

use std::io::{self, Write};

use serde_json::json;

use super::{Row, cell, in_parallel};

/// Writes a dense matrix, in which a missing value is `null`.
pub(super) fn write(out: &mut dyn Write, samples: &[String], rows: &[Row<'_>]) -> io::Result<()> {
    let entry = |id: &str| json!({ "id": id, "metadata": null });
    let fields = [
        ("id", json!(null)),
        ("format", json!("Biological Observation Matrix 1.0.0")),
        ("format_url", json!("http://biom-format.org")),
        ("type", json!("Ortholog table")),
        ("generated_by", json!(concat!("musicc ", env!("CARGO_PKG_VERSION")))),
        // The field is required. A fixed date keeps equal runs equal.
        ("date", json!("1970-01-01T00:00:00")),
        ("matrix_type", json!("dense")),
        ("matrix_element_type", json!("float")),
        ("shape", json!([rows.len(), samples.len()])),
        ("rows", rows.iter().map(|row| entry(&row.name)).collect()),
        ("columns", samples.iter().map(|sample| entry(sample)).collect()),
    ];
    write!(out, "{{")?;
    fields.iter().try_for_each(|(key, value)| writeln!(out, "\"{key}\":{value},"))?;
    write!(out, "\"data\":[")?;
    in_parallel(out, rows.len(), samples.len(), |range, text| {
        for index in range {
            text.extend_from_slice(if index == 0 { b"\n[" } else { b",\n[" });
            for (column, &value) in rows[index].values().iter().enumerate() {
                text.extend((column > 0).then_some(b','));
                if value.is_finite() {
                    cell::push_number(text, value);
                } else {
                    text.extend_from_slice(b"null");
                }
            }
            text.push(b']');
        }
    })?;
    writeln!(out, "]}}")
}
