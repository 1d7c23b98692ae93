//! Defines a result's columns, each name beside its value.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use super::Records;
use crate::Ko;

type Column<'a, T> = Box<dyn Fn(T, &mut Records<'_>) + 'a>;

/// A tab-separated result with a line for each of some rows.
///
/// ```
/// use musicc_core::table::Columns;
///
/// let mut out = Vec::new();
/// Columns::of(&[("gut", 0.5), ("soil", f64::NAN)])
///     .with("sample", |row| row.0)
///     .with("factor", |row| row.1)
///     .write(&mut out)?;
/// assert_eq!(out, b"sample\tfactor\ngut\t0.5\nsoil\tNA\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Columns<'a, R: Iterator> {
    rows: R,
    names: Vec<String>,
    columns: Vec<Column<'a, R::Item>>,
}

impl<'a, R: Iterator<Item: Copy>> Columns<'a, R> {
    /// No columns yet.
    pub fn of(rows: impl IntoIterator<IntoIter = R>) -> Self {
        Self { rows: rows.into_iter(), names: Vec::new(), columns: Vec::new() }
    }

    /// Adds a column.
    pub fn with<C: Cell>(mut self, name: impl ToString, cell: impl Fn(R::Item) -> C + 'a) -> Self {
        self.names.push(name.to_string());
        self.columns.push(Box::new(move |row, records| cell(row).push(records)));
        self
    }

    /// Adds a column for each of some named things, such as methods.
    pub fn with_each<K: Copy + 'a, C: Cell>(
        self,
        named: impl IntoIterator<Item = (impl ToString, K)>,
        cell: impl Fn(R::Item, K) -> C + Copy + 'a,
    ) -> Self {
        let add = |all: Self, (name, key)| all.with(name, move |row| cell(row, key));
        named.into_iter().fold(self, add)
    }

    /// Writes the header and the rows.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        let records = Records::new(out, &self.names)?;
        self.fill(records)
    }

    /// Writes the rows alone, as a later part of a file.
    pub fn append(self, out: &mut dyn Write) -> io::Result<()> {
        self.fill(Records::continuing(out))
    }

    fn fill(mut self, mut records: Records<'_>) -> io::Result<()> {
        self.rows.try_for_each(|row| {
            self.columns.iter().for_each(|column| column(row, &mut records));
            records.end()
        })
    }
}

/// What a cell can hold: a number, text, `yes` or `no`, or `NA` for `None`.
pub trait Cell {
    /// Adds it to the current row.
    fn push(self, records: &mut Records<'_>);
}

macro_rules! cells {
    ($($kind:ty),+ => |$value:ident, $records:ident| $push:expr) => {$(
        impl Cell for $kind {
            fn push(self, $records: &mut Records<'_>) {
                let $value = self;
                $push;
            }
        }
    )+};
}

cells!(f64, u32, u64, usize => |value, records| records.number(value as f64));
cells!(&str, &String, String, Cow<'_, str> => |value, records| records.text(value.as_ref()));
cells!(Ko => |value, records| records.text(&value.to_string()));
cells!(bool => |value, records| records.text(if value { "yes" } else { "no" }));

impl<C: Cell> Cell for Option<C> {
    fn push(self, records: &mut Records<'_>) {
        match self {
            Some(cell) => cell.push(records),
            None => f64::NAN.push(records),
        }
    }
}
