//! Reading and writing tables, and the count methods.

mod counts;
mod faults;
mod genes;
mod layouts;
mod metadata;
mod reading;
mod real;
mod writing;

use musicc_core::{
    Result,
    table::{self, Loaded, Options, Reading},
};

use crate::support::Scratch;

/// Reads `content` as the file `kos.txt`.
fn read(content: impl AsRef<[u8]>) -> Result<Loaded> {
    read_as(content, &[])
}

fn read_as(content: impl AsRef<[u8]>, readings: &[Reading]) -> Result<Loaded> {
    let scratch = Scratch::new();
    scratch.write("kos.txt", content);
    let options = Options { readings: readings.to_vec(), ..Options::default() };
    table::read_all(&[scratch.path("kos.txt")], &options)
}

/// A table on one line, as `a b / K00001 1 2`, or else the error.
fn shown(loaded: Result<Loaded>) -> String {
    let table = match loaded {
        Ok(loaded) => loaded.table,
        Err(error) => return error.to_string(),
    };
    let values = table.values();
    let rows = table.features().iter().zip(values.rows());
    rows.fold(table.samples().join(" "), |text, (id, row)| {
        format!("{text} / {id} {}", itertools::join(row, " "))
    })
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}
