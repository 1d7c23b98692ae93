//! Opens files and standard input, compressed or not.

mod gzip;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Cursor, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Cause, Error, Result, host};

/// An open input, already decompressed.
pub type Source = Box<dyn BufRead + Send>;

const BUFFER_BYTES: usize = 1 << 16;
/// The largest window that `zstd --long` writes: 2 GiB, or half that on 32-bit machines.
const ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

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
    decompress(Box::new(Stoppable(raw))).map_err(|e| Error::io(path, "read", e))
}

struct Stoppable<R>(R);

impl<R: Read> Read for Stoppable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        host::go_on().and_then(|()| self.0.read(buffer))
    }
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
        ).because(Cause::Limit));
    }
    Ok(bytes)
}

/// Decompresses `raw` as [`open`] does.
pub fn decompress(mut raw: Box<dyn Read + Send>) -> io::Result<Source> {
    // A pipe may deliver fewer bytes than a signature in one read, so read it out and put it back.
    let mut signature = Vec::new();
    raw.by_ref().take(6).read_to_end(&mut signature)?;
    let input = buffered(Cursor::new(signature.clone()).chain(raw));
    Ok(match signature[..] {
        [0x1f, 0x8b, ..] => buffered(Compressed(gzip::Members::new(input))),
        // The second form is a skippable frame, with which pzstd starts its files.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::with_buffer(input)?;
            decoder.window_log_max(ZSTD_WINDOW_LOG)?;
            buffered(Compressed(decoder))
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
            // zstd has only words for a window that is too large, or that it cannot allocate.
            None if e.to_string().contains("memory") => io::Error::new(
                io::ErrorKind::OutOfMemory,
                format!("the compression window does not fit in memory ({e}); decompress the file first"),
            ),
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
    fn zeros_may_follow_gzip_but_nothing_else() {
        let [gzip, ..] = compressed(b"a\n");
        let zeros = vec![0; 2 * BUFFER_BYTES];
        assert_eq!(read_back(&[&gzip[..], &zeros].concat()).unwrap(), "a\n");
        assert_eq!(read_back(&[&gzip[..], &zeros, &gzip].concat()).unwrap(), "a\na\n");
        assert!(read_back(&[&gzip[..], &zeros, b"other bytes"].concat()).is_err());
    }

    #[test]
    fn bgzf_needs_its_end_block_unless_a_sequencer_wrote_it() {
        let block = |text: &str| {
            let mut bytes = Vec::new();
            let builder = flate2::GzBuilder::new().extra(*b"BC\x02\0\0\0");
            builder.read(text.as_bytes(), Default::default()).read_to_end(&mut bytes).unwrap();
            bytes
        };
        assert_eq!(read_back(&[block("a"), block("b"), block("")].concat()).unwrap(), "ab");
        let error = read_back(&[block("a"), block(""), block("b")].concat()).unwrap_err();
        assert!(error.to_string().contains("end block is missing"), "{error}");
        let read = "@M01:7:000-AB1:1:1101:15:13 1:N:0:5\nA\n+\nI\n";
        assert_eq!(read_back(&block(read)).unwrap(), read);
        let full = Box::new(Cursor::new(block(&read.repeat(2000)[..0xff00])));
        assert!(decompress(full).unwrap().read_to_end(&mut Vec::new()).is_err());
    }

    #[test]
    fn zstd_with_a_long_window_is_read() {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(28).unwrap();
        encoder.write_all(b"far").unwrap();
        assert_eq!(read_back(&encoder.finish().unwrap()).unwrap(), "far");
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
