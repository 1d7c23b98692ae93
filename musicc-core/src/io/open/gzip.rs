//! The members of a gzip file, one after another, and the ways in which such a file may end.

use std::{
    io::{self, BufRead, Read},
    sync::LazyLock,
};

use flate2::bufread::GzDecoder;
use regex::bytes::Regex;

use super::Source;

/// The text in each but the last of bgzip's blocks.
const FULL_BLOCK_BYTES: usize = 0xff00;
/// Room for the header of a read.
const START_BYTES: usize = 128;

/// bcl2fastq writes BGZF without an end block, and is known by the headers of its reads.
static ILLUMINA: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^@[\w-]+:\d+:[\w-]+:\d:\d{4,}:\S+ \d:[YN]:").expect("the pattern is valid")
});

pub(super) struct Members {
    member: GzDecoder<Source>,
    /// The length of the current member's text so far.
    length: usize,
    /// The start of the file's text.
    start: Vec<u8>,
}

impl Members {
    pub fn new(input: Source) -> Self {
        Self { member: GzDecoder::new(input), length: 0, start: Vec::new() }
    }

    /// Passes the zeros with which tapes and block devices pad a file. False at its end.
    fn skip_padding(&mut self) -> io::Result<bool> {
        let input = self.member.get_mut();
        loop {
            let bytes = input.fill_buf()?;
            match bytes.iter().take_while(|&&byte| byte == 0).count() {
                0 => return Ok(!bytes.is_empty()),
                zeros => input.consume(zeros),
            }
        }
    }

    /// Whether the last member is a block of BGZF, but not the empty one that ends such a file.
    fn lacks_end_block(&self) -> bool {
        let extra = self.member.header().and_then(|header| header.extra());
        extra.is_some_and(|extra| extra.starts_with(b"BC"))
            && self.length > 0
            && (self.length == FULL_BLOCK_BYTES || !ILLUMINA.is_match(&self.start))
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.member.read(buffer)?;
            if length > 0 || buffer.is_empty() {
                self.length += length;
                self.start.extend(&buffer[..length.min(START_BYTES - self.start.len())]);
                return Ok(length);
            }
            if !self.skip_padding()? {
                return match self.lacks_end_block() {
                    true => Err(io::Error::other("BGZF's end block is missing")),
                    false => Ok(0),
                };
            }
            let input = std::mem::replace(self.member.get_mut(), Box::new(io::empty()));
            self.member.reset(input);
            self.length = 0;
        }
    }
}
