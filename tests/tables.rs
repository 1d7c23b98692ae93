//! Reading and writing tables, and the count methods.

mod counts;
mod faults;
mod reading;
mod real;
mod writing;

use musicc_core::{
    Result,
    table::{self, Loaded},
};

use crate::support::Scratch;

/// Reads `content` as the file `kos.txt`.
fn read(content: impl AsRef<[u8]>) -> Result<Loaded> {
    let scratch = Scratch::new();
    scratch.write("kos.txt", content);
    table::read(&scratch.path("kos.txt"))
}

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}
