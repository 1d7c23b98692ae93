//! The error type of all musicc libraries.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use crate::{Remedy, Unit, method::Need};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Programs match on the [`cause`](Self::cause); people read the message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The kind of fault.
    pub cause: Cause,
    /// The file at fault, as the user named it.
    pub file: Option<PathBuf>,
    /// The line of that file, counted from 1.
    pub line: Option<u64>,
    /// The fault in words and, where there is one, what to do.
    pub message: String,
    /// The choice of the caller's that would help.
    pub remedy: Option<Remedy>,
}

/// The kinds of fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The operating system or a decompressor failed.
    Io(io::ErrorKind),
    /// A file's content is wrong.
    Malformed,
    /// A name or parameter is unknown, out of range, or at odds with another.
    Invalid,
    /// The data are well formed, but cannot give the result.
    Unsuitable,
    /// The input is past a stated limit.
    Limit,
    /// A stored file is of a format that this release does not read.
    Version,
    /// A method lacks this evidence.
    Lacks(Need),
    /// Values in this unit stand where another is needed.
    Unit(Unit),
    /// No sample detects enough marker genes.
    TooFewMarkers,
    /// The markers show that the correction for gene length is missing or wrong.
    GeneLength,
    /// Writing there would lose something.
    Occupied,
    /// Another run is using the folder, or a file changed while it was read.
    InUse,
    /// Jobs that the result rests on have not been run.
    Unfinished,
    /// An external command failed, or wrote something that cannot be used.
    Command,
    /// An external command was stopped at its time limit.
    TimedOut,
    /// The caller's [`Watch`](crate::Watch) asked to stop.
    Cancelled,
}

impl Error {
    /// A fault that belongs to no file.
    pub fn new(cause: Cause, message: impl Into<String>) -> Self {
        Self { cause, file: None, line: None, message: message.into(), remedy: None }
    }

    /// A fault of [`Cause::Invalid`].
    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Cause::Invalid, message)
    }

    /// A fault of [`Cause::Unsuitable`].
    pub fn unsuitable(message: impl Into<String>) -> Self {
        Self::new(Cause::Unsuitable, message)
    }

    /// A failure to `action` (a verb, such as `read`) the file at `path`.
    pub fn io(path: impl AsRef<Path>, action: &'static str, cause: io::Error) -> Self {
        Self::new(Cause::Io(cause.kind()), format!("cannot {action}: {cause}")).about(path)
    }

    /// A fault in the content of a file as a whole.
    pub fn in_file(path: impl AsRef<Path>, message: impl Into<String>) -> Self {
        Self::new(Cause::Malformed, message).about(path)
    }

    /// A fault on a line, counted from 1.
    pub fn at_line(path: impl AsRef<Path>, line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::in_file(path, message) }
    }

    /// Whether an external command did not do its job.
    pub fn is_of_command(&self) -> bool {
        matches!(self.cause, Cause::Command | Cause::TimedOut)
    }

    /// The same fault, placed in a file.
    pub fn about(self, path: impl AsRef<Path>) -> Self {
        Self { file: Some(path.as_ref().to_owned()), ..self }
    }

    /// The same fault, of another kind.
    pub fn because(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// The same fault, with the choice that would help.
    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// The same fault, with words before its place and message.
    pub fn after(self, words: impl fmt::Display) -> Self {
        Self { message: format!("{words}{self}"), file: None, line: None, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(file) = &self.file else { return f.write_str(&self.message) };
        let file = if crate::io::is_stdin(file) { Path::new("standard input") } else { file };
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(f, "{}{line}: {}", file.display(), self.message)
    }
}

impl std::error::Error for Error {}
