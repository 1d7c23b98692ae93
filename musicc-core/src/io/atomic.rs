//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use tempfile::TempPath;

use crate::{Error, Result};

/// An output that is written under a hidden name and takes its own on [`commit`](Self::commit).
///
/// Dropping it leaves the destination as it was. A destination that is a device or a pipe is
/// written directly.
#[derive(Debug)]
pub struct AtomicFile {
    writer: BufWriter<Sink>,
    /// The hidden file and the path it will replace.
    rename: Option<(TempPath, PathBuf)>,
    path: PathBuf,
}

#[derive(Debug)]
enum Sink {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl AtomicFile {
    /// Starts the file that will become `path`.
    pub fn create(path: &Path) -> Result<Self> {
        Self::with_sink(path, Sink::Plain)
    }

    /// Like [`create`](Self::create), for text whose file the user named: `.gz` compresses it.
    pub fn create_text(path: &Path) -> Result<Self> {
        if path.extension().is_none_or(|suffix| !suffix.eq_ignore_ascii_case("gz")) {
            return Self::create(path);
        }
        Self::with_sink(path, |file| {
            Sink::Gzip(Box::new(GzEncoder::new(file, Compression::new(3))))
        })
    }

    fn with_sink(path: &Path, sink: impl FnOnce(File) -> Sink) -> Result<Self> {
        let (file, rename) = start(path).map_err(|e| Error::io(path, "create", e))?;
        Ok(Self {
            writer: BufWriter::with_capacity(1 << 16, sink(file)),
            rename,
            path: path.to_owned(),
        })
    }

    /// Writes the whole content, and commits.
    pub fn fill(mut self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        content(&mut self).map_err(|e| self.error(e))?;
        self.commit()
    }

    /// Names this file in a failure to write it.
    pub fn error(&self, cause: io::Error) -> Error {
        Error::io(&self.path, "write", cause)
    }

    /// Puts the finished file in place.
    pub fn commit(mut self) -> Result<()> {
        self.writer.flush().map_err(|e| self.error(e))?;
        if let Sink::Gzip(encoder) = self.writer.get_mut() {
            encoder.try_finish().map_err(|e| Error::io(&self.path, "write", e))?;
        }
        match self.rename {
            Some((hidden, target)) => {
                hidden.persist(target).map_err(|e| Error::io(&self.path, "write", e.error))
            }
            None => Ok(()),
        }
    }
}

fn start(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|m| !m.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    // Following a link replaces the file that it points to, and keeps the link.
    let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (file, hidden) = tempfile::Builder::new()
        .prefix(&partial_prefix(&target))
        .make_in(target.parent().unwrap_or(&target), |hidden| File::create_new(hidden))?
        .into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some((hidden, target))))
}

/// How the name of an unfinished file starts.
pub(super) const PARTIAL_PREFIX: &str = ".musicc-partial-";

/// How the names of the unfinished versions of one file start. Its own name might not leave room.
pub(super) fn partial_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    format!("{PARTIAL_PREFIX}{:08x}-", xxhash_rust::xxh3::xxh3_64(name) as u32)
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
        }
    }

    /// A file has no buffer, and the encoder's is emptied on commit.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes a whole file through an [`AtomicFile`].
pub fn write_atomic(
    path: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    AtomicFile::create(path)?.fill(content)
}

/// Fails if `output` is one of the `inputs`, or a folder that holds one, under any spelling.
pub fn refuse_overwrite<P: AsRef<Path>>(
    output: &Path,
    inputs: impl IntoIterator<Item = P>,
) -> Result<()> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    if !target.is_file() && !target.is_dir() {
        return Ok(());
    }
    for input in inputs {
        let input = input.as_ref();
        let source = if super::is_stdin(input) { Path::new("/dev/stdin") } else { input };
        if fs::canonicalize(source).is_ok_and(|source| source.starts_with(&target)) {
            return Err(Error::in_file(
                output,
                format!(
                    "writing here would overwrite the input {}; choose another output",
                    input.display()
                ),
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a.tsv");
        write_atomic(&path, |w| w.write_all(b"old")).unwrap();
        let failed = write_atomic(&path, |w| {
            w.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()))
        });
        assert!(failed.unwrap_err().to_string().contains("a.tsv: cannot write"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn text_is_compressed_if_its_name_says_so() {
        let dir = tempfile::tempdir().unwrap();
        for (name, start) in [("a.tsv", &b"text"[..]), ("a.tsv.GZ", &[0x1f, 0x8b])] {
            let path = dir.path().join(name);
            AtomicFile::create_text(&path).unwrap().fill(|out| out.write_all(b"text")).unwrap();
            assert!(fs::read(&path).unwrap().starts_with(start));
            assert_eq!(crate::io::read_text(&path, 10).unwrap(), "text");
        }
    }

    #[test]
    fn an_input_is_recognized_under_another_spelling() {
        let dir = tempfile::tempdir().unwrap();
        let input = dir.path().join("a.tsv");
        fs::write(&input, "x").unwrap();
        assert!(refuse_overwrite(&dir.path().join("./a.tsv"), [&input]).is_err());
        assert!(refuse_overwrite(&dir.path().join("b.tsv"), [&input]).is_ok());
    }
}
