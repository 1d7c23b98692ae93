//! Opens files and standard input, compressed or not.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// An open input, already decompressed.
pub type Source = Box<dyn BufRead + Send>;

const BUFFER_BYTES: usize = 1 << 16;

/// Whether `path` is `-`, the name of standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// `name` without a final `.gz`, `.bgz`, `.zst`, `.bz2` or `.xz`, in any letter case.
pub fn strip_compression_suffix(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, suffix))
            if ["gz", "bgz", "zst", "bz2", "xz"].iter().any(|s| suffix.eq_ignore_ascii_case(s)) =>
        {
            stem
        }
        _ => name,
    }
}

/// Opens a file, or standard input for `-`.
///
/// gzip, zstd, bzip2 and xz are recognized by content and read through all their streams. A
/// truncated or corrupt stream fails when it is read.
pub fn open(path: &Path) -> Result<Source> {
    let raw: Box<dyn Read + Send> = if is_stdin(path) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|e| Error::io(path, "open", e))?)
    };
    decompress(raw).map_err(|e| Error::io(path, "read", e))
}

/// Like [`open`], for text: the result is UTF-8 without a byte order mark.
pub fn open_text(path: &Path) -> Result<Source> {
    open(path).map(decode_text)
}

/// The text of an open input, as [`open_text`] gives it.
pub fn decode_text(source: Source) -> Source {
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(source);
    buffered(decoder)
}

/// The whole decompressed content, which may be at most `max_bytes` long.
pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    read_limited(open(path)?, path, max_bytes)
}

/// The whole decompressed text, which may be at most `max_bytes` long.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    String::from_utf8(read_limited(open_text(path)?, path, max_bytes)?)
        .map_err(|e| Error::io(path, "read", io::Error::other(e)))
}

/// The rest of an open input, which may be at most `max_bytes` long.
pub(crate) fn read_limited(source: Source, path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source
        .take(max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(|e| Error::io(path, "read", e))?;
    if bytes.len() as u64 > max_bytes {
        let limit = max_bytes.div_ceil(1 << 20);
        return Err(Error::in_file(
            path,
            format!(
                "larger than the limit of {limit} MiB for this kind of file; check that it is the right file"
            ),
        ));
    }
    Ok(bytes)
}

fn decompress(mut raw: Box<dyn Read + Send>) -> io::Result<Source> {
    // A pipe may deliver fewer bytes than a signature in one read, so read it out and put it back.
    let mut signature = Vec::new();
    raw.by_ref().take(6).read_to_end(&mut signature)?;
    let input = buffered(Cursor::new(signature.clone()).chain(raw));
    Ok(match signature[..] {
        [0x1f, 0x8b, ..] => buffered(Compressed(flate2::bufread::MultiGzDecoder::new(input))),
        // The second form is a skippable frame, with which pzstd starts its files.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            buffered(Compressed(zstd::Decoder::with_buffer(input)?))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => {
            buffered(Compressed(bzip2::bufread::MultiBzDecoder::new(input)))
        }
        [0xfd, b'7', b'z', b'X', b'Z', 0] => {
            buffered(Compressed(lzma_rust2::XzReader::new(input, true)))
        }
        _ => input,
    })
}

fn buffered(reader: impl Read + Send + 'static) -> Source {
    Box::new(BufReader::with_capacity(BUFFER_BYTES, reader))
}

/// Explains a decompressor's errors, and keeps parsers from taking a cut stream for a normal end.
struct Compressed<R>(R);

impl<R: Read> Read for Compressed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|e| match e.raw_os_error() {
            Some(_) => e,
            None => io::Error::new(
                io::ErrorKind::InvalidData,
                format!("the compressed data are truncated or corrupt ({e}); copy or download the file again"),
            ),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn read_back(bytes: &[u8]) -> Result<String> {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(bytes).unwrap();
        read_text(file.path(), 100)
    }

    fn compressed(text: &[u8]) -> [Vec<u8>; 3] {
        let (mut gzip, mut bzip2) = (Vec::new(), Vec::new());
        flate2::read::GzEncoder::new(text, Default::default()).read_to_end(&mut gzip).unwrap();
        bzip2::read::BzEncoder::new(text, Default::default()).read_to_end(&mut bzip2).unwrap();
        [gzip, bzip2, zstd::encode_all(text, 1).unwrap()]
    }

    #[test]
    fn all_streams_are_read_and_a_cut_one_is_an_error() {
        for stream in compressed(b"one line\n") {
            let twice = stream.repeat(2);
            assert_eq!(read_back(&twice).unwrap(), "one line\none line\n");
            let error = read_back(&twice[..twice.len() - 3]).unwrap_err().to_string();
            assert!(error.contains("truncated or corrupt"), "{error}");
        }
    }

    #[test]
    fn byte_order_marks_are_followed_and_dropped() {
        assert_eq!(read_back(b"\xef\xbb\xbfab").unwrap(), "ab");
        assert_eq!(read_back(b"\xff\xfea\0b\0").unwrap(), "ab");
    }

    #[test]
    fn content_past_the_limit_is_refused() {
        assert!(read_back(&[b'a'; 100]).is_ok());
        assert!(read_back(&[b'a'; 101]).unwrap_err().to_string().contains("limit"));
    }
}
