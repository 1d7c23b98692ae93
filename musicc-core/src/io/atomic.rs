//! Files that appear whole or not at all.

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    iter,
    path::{Path, PathBuf},
};

use flate2::{Compression, write::GzEncoder};
use tempfile::TempPath;

use super::behind::Behind;
use crate::{Error, Result, host};

/// An output that is written under a hidden name and takes its own on [`commit`](Self::commit).
///
/// Dropping it leaves the destination as it was. A device, a pipe, `-` or `/dev/stdout` is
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
    Plain(Target),
    Gzip(Box<GzEncoder<Target>>),
}

#[derive(Debug)]
enum Target {
    /// A hidden file, the bytes since the disk was last asked to catch up, and that request.
    Hidden(File, usize, Behind<io::Error>),
    Direct(File),
    Output,
}

/// A large file goes to the disk in steps of this size as it is written, which leaves little to wait
/// for at its end.
const SYNC_BYTES: usize = 4 << 20;

/// A name for something that is open already, and must not be replaced or written from its start.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stream {
    Output,
    Other,
}

impl Stream {
    pub fn of(path: &Path) -> Option<Self> {
        let descriptor = |path: PathBuf| match path.to_str()? {
            "-" | "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => Some(Self::Output),
            _ => ["/dev/fd", "/proc/self/fd"]
                .iter()
                .any(|all| path.starts_with(all))
                .then_some(Self::Other),
        };
        links(path).find_map(descriptor)
    }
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

    fn with_sink(path: &Path, sink: impl FnOnce(Target) -> Sink) -> Result<Self> {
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
        Error::io(place(&self.path), "write", cause)
    }

    /// Puts the finished file in place, once its content has reached the disk.
    pub fn commit(self) -> Result<()> {
        let Self { writer, rename, path } = self;
        let commit = || {
            let mut target = match writer.into_inner()? {
                Sink::Plain(target) => target,
                Sink::Gzip(encoder) => encoder.finish()?,
            };
            target.flush()?;
            match (target, rename) {
                (Target::Hidden(file, _, mut behind), Some((hidden, target))) => {
                    behind.wait(0)?;
                    // A network file system may report a full disk only now.
                    file.sync_data()?;
                    host::go_on()?;
                    Ok(hidden.persist(target)?)
                }
                _ => Ok(()),
            }
        };
        commit().map_err(|e| Error::io(place(&path), "write", e))
    }
}

/// The path, and then each that its link leads to.
fn links(path: &Path) -> impl Iterator<Item = PathBuf> {
    /// As many as the system follows.
    const MAX_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.with_file_name(fs::read_link(path).ok()?));
    iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS)
}

fn place(path: &Path) -> &Path {
    if super::is_stdin(path) { Path::new("standard output") } else { path }
}

fn start(path: &Path) -> io::Result<(Target, Option<(TempPath, PathBuf)>)> {
    let (stream, existing) = (Stream::of(path), fs::metadata(path).ok());
    if stream == Some(Stream::Output) {
        return Ok((Target::Output, None));
    } else if stream.is_some() || existing.as_ref().is_some_and(|m| !m.is_file()) {
        return Ok((Target::Direct(File::options().append(true).open(path)?), None));
    }
    // Following a link replaces the file that it points to, and keeps the link.
    let target = std::path::absolute(links(path).last().as_deref().unwrap_or(path))?;
    let (file, hidden) = tempfile::Builder::new()
        .prefix(&partial_prefix(&target))
        .make_in(target.parent().unwrap_or(&target), |hidden| File::create_new(hidden))?
        .into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((Target::Hidden(file, 0, Behind::new()), Some((hidden, target))))
}

/// How the name of an unfinished file starts.
pub(super) const PARTIAL_PREFIX: &str = ".musicc-partial-";

/// How the names of the unfinished versions of one file start. Its own name might not leave room.
pub(super) fn partial_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    format!("{PARTIAL_PREFIX}{:08x}-", xxhash_rust::xxh3::xxh3_64(name) as u32)
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        host::go_on()?;
        match self {
            Self::Hidden(file, unsynced, behind) => {
                if *unsynced >= SYNC_BYTES && !behind.is_busy() {
                    let same = file.try_clone()?;
                    behind.wait(0).and_then(|()| behind.start(move || same.sync_data()))?;
                    *unsynced = 0;
                }
                file.write(&bytes[..bytes.len().min(SYNC_BYTES)])
                    .inspect(|written| *unsynced += written)
            }
            Self::Direct(file) => file.write(bytes),
            Self::Output => unless_closed(io::stdout().write(bytes), bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Hidden(..) | Self::Direct(_) => Ok(()),
            Self::Output => unless_closed(io::stdout().flush(), ()),
        }
    }
}

/// A reader such as `head` may leave early. The rest is then dropped, and the run goes on to write
/// its other results.
fn unless_closed<T>(result: io::Result<T>, done: T) -> io::Result<T> {
    result.or_else(|e| if e.kind() == io::ErrorKind::BrokenPipe { Ok(done) } else { Err(e) })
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
}
