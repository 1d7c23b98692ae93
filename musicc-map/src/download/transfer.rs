//! The transfer of one file over a connection that may fail.

use std::{
    collections::BTreeSet,
    io::{self, Cursor, ErrorKind, Read},
    mem, thread,
    time::Duration,
};

use musicc_core::{Cause, Error, Result, io::decompress};
use ureq::{
    Agent,
    http::{HeaderValue, StatusCode, header},
};

use super::{client::PATIENCE, file::ends_with_whole_line};

/// The pause after each attempt that got no further than those before it. Then the file is given up.
const PAUSES_MS: [u64; 4] = [100, 400, 1600, 6400];
/// Ten times the human gut's table of genomes. A file is held in memory until it is whole.
const MAX_BYTES: usize = 1 << 30;
/// Progress is told after each so many bytes.
const STEP_BYTES: u64 = 1 << 20;

/// Is told the share of a file that has come, and may stop the transfer.
pub(super) type Progress<'a> = &'a dyn Fn(f64) -> Result<()>;

/// Why an attempt failed.
enum Fault {
    Passing(String),
    Lasting(Error),
}

pub(super) struct Transfer<'a> {
    agent: &'a Agent,
    url: &'a str,
    progress: Progress<'a>,
    bytes: Vec<u8>,
    /// What tells the server which version of the file they are from.
    validator: Option<HeaderValue>,
    /// The lengths of the answers that did not say how long they were.
    unconfirmed: BTreeSet<usize>,
    /// How long the last answer asked us to wait.
    asked_pause: Duration,
}

impl<'a> Transfer<'a> {
    pub fn new(agent: &'a Agent, url: &'a str, progress: Progress<'a>) -> Self {
        let (bytes, validator, unconfirmed, asked_pause) = Default::default();
        Self { agent, url, progress, bytes, validator, unconfirmed, asked_pause }
    }

    /// What `parse` makes of the whole file, decompressed, and the bytes as they came. What it refuses
    /// is fetched again, since a busy server may send an error page as if it were the file.
    pub fn run<T>(mut self, parse: impl Fn(&[u8]) -> Result<T, String>) -> Result<(T, Vec<u8>)> {
        let (mut most, mut pauses) = (0, PAUSES_MS.iter());
        loop {
            let outcome = self.attempt().and_then(|()| {
                let bytes = mem::take(&mut self.bytes);
                let text = text(&bytes).map_err(|_| "its compressed data are damaged".to_owned());
                Ok((text.and_then(|text| parse(&text)).map_err(Fault::Passing)?, bytes))
            });
            match outcome {
                Ok(file) => return Ok(file),
                Err(Fault::Lasting(error)) => return Err(error),
                Err(Fault::Passing(_)) if self.bytes.len() > most => {
                    (most, pauses) = (self.bytes.len(), PAUSES_MS.iter());
                }
                Err(Fault::Passing(cause)) => {
                    let &pause = pauses.next().ok_or_else(|| {
                        let advice = "check the connection and any proxy, or try later";
                        self.error(ErrorKind::Other, &format!("{cause}; {advice}"))
                    })?;
                    let asked = mem::take(&mut self.asked_pause).min(PATIENCE);
                    thread::sleep(Duration::from_millis(pause).max(asked));
                }
            }
        }
    }

    /// Asks for the rest of the file, or for all of it if the server cannot tell that it is the same.
    fn attempt(&mut self) -> Result<(), Fault> {
        let mut request = self.agent.get(self.url);
        if let Some(validator) = self.validator.as_ref().filter(|_| !self.bytes.is_empty()) {
            request = request.header(header::RANGE, format!("bytes={}-", self.bytes.len()));
            request = request.header(header::IF_RANGE, validator);
        }
        let response = request.call().map_err(|cause| Fault::Passing(cause.to_string()))?;
        let (head, body) = response.into_parts();
        let field = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let seconds = field(header::RETRY_AFTER).and_then(|seconds| seconds.parse().ok());
        self.asked_pause = Duration::from_secs(seconds.unwrap_or(0));
        let rest = format!("bytes {}-", self.bytes.len());
        let range = field(header::CONTENT_RANGE).and_then(|range| range.strip_prefix(&rest));
        let total = range.and_then(|range| range.split_once('/')?.1.parse().ok());
        let answer = format!("the server answers {}", head.status);
        let length = match head.status {
            StatusCode::OK => {
                self.bytes.clear();
                let validator = head.headers.get(header::LAST_MODIFIED);
                self.validator = validator.or(head.headers.get(header::ETAG)).cloned();
                body.content_length()
            }
            StatusCode::PARTIAL_CONTENT if total.is_some() => total,
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                self.bytes.clear();
                return Err(Fault::Passing(answer));
            }
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                return Err(Fault::Lasting(self.error(ErrorKind::NotFound, &answer)));
            }
            _ => return Err(Fault::Passing(answer)),
        };
        self.receive(body.into_reader(), length)?;
        let is_whole = match length {
            Some(length) => self.bytes.len() as u64 == length,
            None => field(header::TRANSFER_ENCODING).is_some() || self.is_confirmed(),
        };
        if is_whole { Ok(()) } else { Err(Fault::Passing("the transfer ended early".into())) }
    }

    fn receive(&mut self, mut body: impl Read, length: Option<u64>) -> Result<(), Fault> {
        let broke = |cause| Fault::Passing(format!("the transfer broke off ({cause})"));
        while body.by_ref().take(STEP_BYTES).read_to_end(&mut self.bytes).map_err(broke)? > 0 {
            if self.bytes.len() > MAX_BYTES {
                let cause = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
                return Err(Fault::Lasting(self.error(ErrorKind::FileTooLarge, &cause)));
            }
            let share = length.map_or(0.0, |length| self.bytes.len() as f64 / length as f64);
            (self.progress)(share.min(1.0)).map_err(Fault::Lasting)?;
        }
        Ok(())
    }

    /// An answer that only a closed connection ends is whole if it is as long twice, and ends with a
    /// whole line.
    fn is_confirmed(&mut self) -> bool {
        let is_whole = !self.unconfirmed.insert(self.bytes.len())
            && (self.bytes.trim_ascii_end().ends_with(b"</html>")
                || text(&self.bytes).is_ok_and(|text| ends_with_whole_line(&text)));
        if !is_whole {
            self.bytes.clear();
        }
        is_whole
    }

    fn error(&self, kind: ErrorKind, cause: &str) -> Error {
        Error::new(Cause::Io(kind), format!("cannot fetch {}: {cause}", self.url))
    }
}

/// The content, which may be compressed.
fn text(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    let source = decompress(Box::new(Cursor::new(bytes.to_vec())))?;
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut text)?;
    if text.len() > MAX_BYTES { Err(ErrorKind::FileTooLarge.into()) } else { Ok(text) }
}
