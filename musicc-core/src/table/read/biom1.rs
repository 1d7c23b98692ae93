//! Reads BIOM 1.0 (<https://biom-format.org/documentation/format_versions/biom-1.0.html>).

use std::{collections::BTreeMap, fmt, path::Path};

use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess},
};
use serde_json::{Value, value::RawValue};

use super::{Grid, biom};
use crate::{
    Error, Result,
    io::{Source, read_limited},
    table::{Options, text::decode},
};

#[derive(Deserialize)]
struct Document<'a> {
    #[serde(borrow)]
    rows: Vec<Entry<'a>>,
    columns: Vec<Entry<'a>>,
    shape: (usize, usize),
    matrix_type: String,
    /// Left as text until the shape is known, which may come after it.
    #[serde(borrow)]
    data: &'a RawValue,
}

#[derive(Deserialize)]
struct Entry<'a> {
    id: Id,
    #[serde(borrow)]
    metadata: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Id {
    Text(String),
    Number(u64),
}

pub(super) fn read(path: &Path, source: Source, options: &Options) -> Result<Grid> {
    let bytes = read_limited(source, path, biom::MAX_BYTES)?;
    decode(path, "BIOM 1", || {
        let document: Document<'_> = serde_json::from_slice(&bytes)?;
        if document.shape != (document.rows.len(), document.columns.len()) {
            return Err("its shape does not fit its rows and columns".into());
        }
        let is_sparse = match &*document.matrix_type.to_ascii_lowercase() {
            "sparse" => true,
            "dense" => false,
            _ => return Err("its matrix is neither sparse nor dense".into()),
        };
        let mut grid = biom::zeros(ids(&document.rows), ids(&document.columns))?;
        if biom::lacks_orthologs(&grid, options) {
            biom::name_by_metadata(&mut grid, orthologs(&document.rows));
        }
        let mut fault = None;
        let matrix = Matrix { path, grid: &mut grid, is_sparse, fault: &mut fault };
        let parsed = document.data.deserialize_seq(matrix);
        fault.map_or(Ok(()), Err)?;
        Ok(parsed.map(|()| grid)?)
    })
}

fn ids(entries: &[Entry<'_>]) -> Vec<String> {
    let text = |entry: &Entry<'_>| match &entry.id {
        Id::Text(text) => text.clone(),
        Id::Number(number) => number.to_string(),
    };
    entries.iter().map(text).collect()
}

/// Each row's orthologs, under each key of the metadata that holds any.
fn orthologs(rows: &[Entry<'_>]) -> BTreeMap<String, Vec<String>> {
    let mut keys = BTreeMap::new();
    for (row, entry) in rows.iter().enumerate() {
        let fields = entry
            .metadata
            .and_then(|raw| serde_json::from_str::<BTreeMap<String, Value>>(raw.get()).ok());
        for (key, value) in fields.into_iter().flatten() {
            let id = biom::orthologs(texts(&value).into_iter());
            if !id.is_empty() && (keys.len() < biom::MOST_KEYS || keys.contains_key(&key)) {
                keys.entry(key).or_insert_with(|| vec![String::new(); rows.len()])[row] = id;
            }
        }
    }
    keys
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(values) => values.iter().flat_map(texts).collect(),
        Value::Object(fields) => fields.values().flat_map(texts).collect(),
        value => value.as_str().into_iter().collect(),
    }
}

/// Puts the matrix into the grid as it is parsed.
struct Matrix<'a> {
    path: &'a Path,
    grid: &'a mut Grid,
    is_sparse: bool,
    /// A fault in a value, which has a better message than the parser can carry.
    fault: &'a mut Option<Error>,
}

impl Matrix<'_> {
    fn add<E: de::Error>(
        &mut self,
        row: usize,
        column: usize,
        value: Option<f64>,
    ) -> Result<(), E> {
        biom::add(self.path, self.grid, row, column, value.unwrap_or(f64::NAN)).map_err(|fault| {
            *self.fault = Some(fault);
            E::custom("a cell is wrong")
        })
    }
}

impl<'de> de::Visitor<'de> for Matrix<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a matrix of the stated shape")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        if self.is_sparse {
            while let Some((row, column, value)) = entries.next_element()? {
                self.add(row, column, value)?;
            }
            return Ok(());
        }
        for row in 0..self.grid.ids.len() {
            let values: Vec<Option<f64>> = entries.next_element()?.unwrap_or_default();
            if values.len() != self.grid.samples.len() {
                return Err(de::Error::invalid_length(values.len(), &self));
            }
            values.into_iter().enumerate().try_for_each(|(at, value)| self.add(row, at, value))?;
        }
        Ok(())
    }
}
