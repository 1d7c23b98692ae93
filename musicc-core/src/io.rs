//! The one way to open an input and the one way to write an output.

mod atomic;
mod lines;
mod manifest;
mod open;
mod outdir;
mod scratch;

pub use atomic::{AtomicFile, refuse_overwrite, write_atomic};
pub use lines::Lines;
pub use manifest::{Manifest, checksum, checksum_file};
pub(crate) use open::read_limited;
pub use open::{
    Source, decode_text, is_stdin, open, open_text, read_bytes, read_text, strip_compression_suffix,
};
pub use outdir::{OutDir, Run};
pub use scratch::Scratch;
