//! The one way to open an input and the one way to write an output.

mod atomic;
mod behind;
mod guard;
mod lines;
mod lock;
mod manifest;
mod open;
mod outdir;
mod record_limit;
mod scratch;
mod store;

pub use atomic::{AtomicFile, write_atomic};
pub use guard::{Output, check_outputs, resolved};
pub use lines::Lines;
pub use lock::Lock;
pub use manifest::{Manifest, checksum, checksum_file};
pub(crate) use open::read_limited;
pub use open::{
    Source, decode_text, decompress, is_stdin, open, open_text, read_bytes, read_text,
    strip_compression_suffix,
};
pub use outdir::{Access, OutDir, Run};
pub use record_limit::RecordLimit;
pub use scratch::Scratch;
pub use store::{Key, Store};
