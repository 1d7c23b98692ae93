//! The error type of all musicc libraries.

use std::{io, path::Path};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Messages give the place, the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system or a decompressor failed.
    #[error("{file}: cannot {action}: {cause}")]
    Io {
        /// The file as the user named it.
        file: String,
        /// What was tried, such as `read`.
        action: &'static str,
        /// The underlying failure.
        cause: io::Error,
    },
    /// A file's content is wrong.
    #[error("{place}: {message}")]
    Input {
        /// `file` or `file:line`.
        place: String,
        /// The cause and the remedy.
        message: String,
    },
    /// The request makes no sense for these data or parameters.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// A failure to `action` (a verb, such as `read`) the file at `path`.
    pub fn io(path: impl AsRef<Path>, action: &'static str, cause: io::Error) -> Self {
        Self::Io { file: display(path.as_ref()), action, cause }
    }

    /// A fault in a file as a whole.
    pub fn in_file(path: impl AsRef<Path>, message: impl Into<String>) -> Self {
        Self::Input { place: display(path.as_ref()), message: message.into() }
    }

    /// A fault on a line, counted from 1.
    pub fn at_line(path: impl AsRef<Path>, line: u64, message: impl Into<String>) -> Self {
        Self::Input { place: format!("{}:{line}", display(path.as_ref())), message: message.into() }
    }

    /// A fault that belongs to no file.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(message.into())
    }

    /// Whether the reader of our output went away, which a command line treats as success.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Io { cause, .. } if cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

fn display(path: &Path) -> String {
    if crate::io::is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}
