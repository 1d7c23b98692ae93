//! Streams a text as blocks of whole lines, which threads can then share.

use std::{io::Read, ops::Range, path::Path};

use memchr::{memchr2_iter, memchr3};

use super::{
    Cells,
    cells::{Quote, quote},
    layout,
};
use crate::{Cause, Error, Note, Result, Topic, io::Source, table::name_some};

/// The longest line: a hundred times that of 25,000 features at full precision.
const MAX_LINE_BYTES: usize = 64 << 20;
const BLOCK_BYTES: usize = 1 << 20;
/// The lines that the first block holds if it can, since the layout is learned from it.
const FIRST_LINES: usize = 64;

/// A line that is not blank. Line breaks within a quoted cell do not end it.
#[derive(Debug, Clone)]
pub(in crate::table) struct Line {
    /// Where it starts in the file, counted from 1.
    pub number: u64,
    /// Whether it starts with `#`, other than in a first cell such as `#1`.
    pub is_comment: bool,
    bytes: Range<usize>,
}

/// Consecutive lines.
#[derive(Debug, Default)]
pub(in crate::table) struct Block {
    text: Vec<u8>,
    pub separator: u8,
    pub lines: Vec<Line>,
}

impl Block {
    pub fn cells(&self, line: &Line) -> Cells<'_> {
        Cells::new(&self.text[line.bytes.clone()], self.separator)
    }

    /// Finds the lines of the text, the first of which has `number`. Returns the number and the
    /// offset of the first line that is not whole.
    fn split(&mut self, mut number: u64, is_last: bool) -> (u64, usize) {
        self.lines.clear();
        let mut start = 0;
        while let Some((length, breaks)) = line_length(&self.text[start..], self.separator, is_last)
        {
            let line = &self.text[start..start + length];
            let is_filler = |byte: &u8| *byte == self.separator || b" \t\"".contains(byte);
            if !line.iter().all(is_filler) {
                let is_comment = is_comment(line, self.separator);
                self.lines.push(Line { number, is_comment, bytes: start..start + length });
            }
            let ending = if self.text[start + length..].starts_with(b"\r\n") { 2 } else { 1 };
            start = self.text.len().min(start + length + ending);
            number += 1 + breaks;
        }
        (number, start)
    }
}

fn is_comment(line: &[u8], separator: u8) -> bool {
    let Some(rest) =
        line[line.iter().take_while(|&&byte| byte == b' ').count()..].strip_prefix(b"#")
    else {
        return false;
    };
    let ends_cell =
        || rest.iter().find(|&&byte| byte == separator || byte == b' ') == Some(&separator);
    !(separator != b' ' && rest.first().is_some_and(u8::is_ascii_digit) && ends_cell())
}

/// The length of the first line of `text` if it is whole, and the line breaks within its cells.
fn line_length(text: &[u8], separator: u8, is_last: bool) -> Option<(usize, u64)> {
    let (mut at, mut breaks) = (0, 0);
    while let Some(offset) = memchr3(b'\n', b'\r', b'"', &text[at..]) {
        at += offset;
        if text[at] != b'"' {
            // A carriage return at the very end may be half of a line break.
            return (is_last || text[at..] != *b"\r").then_some((at, breaks));
        }
        let before = text[..at].iter().rfind(|&&byte| byte != b' ' || byte == separator);
        let starts_cell = before.is_none_or(|&byte| byte == separator);
        match if starts_cell { quote(&text[at..], separator) } else { Quote::Literal } {
            Quote::Cell(length) => {
                breaks +=
                    text[at..at + length].iter().filter(|&&byte| byte == b'\n').count() as u64;
                at += length;
            }
            Quote::Literal => at += 1,
            Quote::Open => return None,
        }
    }
    (is_last && !text.is_empty()).then_some((text.len(), breaks))
}

/// The lines of a text.
pub(in crate::table) struct Lines<'a> {
    pub path: &'a Path,
    source: Source,
    is_exhausted: bool,
    /// The block that has been read but not yet given out.
    first: Option<Block>,
    /// The start of the line after the last block, and its number.
    unfinished: Vec<u8>,
    number: u64,
    separator: u8,
    /// The cells of the header, and the lines of the comments below it that have as many.
    width: usize,
    commented: Vec<u64>,
}

impl<'a> Lines<'a> {
    /// Reads the first block, and finds the separator unless it is given.
    pub(super) fn new(path: &'a Path, source: Source, separator: Option<u8>) -> Result<Self> {
        let (first, unfinished) = (None, Vec::new());
        let mut lines = Self {
            path,
            source,
            is_exhausted: false,
            first,
            unfinished,
            number: 1,
            separator: 0,
            width: 0,
            commented: Vec::new(),
        };
        let (mut block, mut breaks) = (Block::default(), 0);
        while !lines.is_exhausted && breaks < 2 * FIRST_LINES && block.text.len() <= MAX_LINE_BYTES
        {
            let start = block.text.len();
            lines.read_more(&mut block.text, BLOCK_BYTES)?;
            breaks += memchr2_iter(b'\n', b'\r', &block.text[start..]).count();
        }
        lines.separator = separator.unwrap_or_else(|| {
            layout::separator(|candidate| {
                block.separator = candidate;
                block.split(1, lines.is_exhausted);
                let rows = block.lines.iter().filter(|line| !line.is_comment).take(FIRST_LINES);
                rows.map(|line| layout::Split::of(block.cells(line))).collect()
            })
        });
        lines.finish(&mut block)?;
        lines.first = Some(block);
        Ok(lines)
    }

    /// Like [`first_row`](Self::first_row), if no header comes before a row that `is_data`.
    pub fn first_data(
        &mut self,
        is_data: impl Fn(&[String]) -> bool,
    ) -> Option<(u64, Vec<String>)> {
        let block = self.first.as_mut()?;
        let (header, _) = layout::first_row(block, FIRST_LINES)?;
        let rows = block.lines[..=header].iter().enumerate().filter(|(_, line)| !line.is_comment);
        let (index, number, cells) = rows
            .map(|(at, line)| {
                (at, line.number, block.cells(line).map(String::from).collect::<Vec<_>>())
            })
            .find(|(_, _, cells)| is_data(cells))?;
        block.lines.drain(..=index);
        self.width = cells.len();
        Some((number, cells))
    }

    /// Takes the lines up to the header, and returns its number and its cells. If it turns out
    /// to be a row like the others, that row stays.
    pub fn first_row(&mut self, is_row: impl Fn(&[String]) -> bool) -> (u64, Vec<String>) {
        let Some(block) = &mut self.first else { return (1, Vec::new()) };
        let Some((index, cells)) = layout::first_row(block, FIRST_LINES) else {
            return (1, Vec::new());
        };
        let number = block.lines[index].number;
        block.lines.drain(..index + usize::from(!is_row(&cells)));
        self.width = cells.len();
        (number, cells)
    }

    /// A note on the comments that would otherwise have been rows.
    pub fn commented_rows(&self) -> Option<Note> {
        let text = format!("left out lines that start with #: {}", name_some(&self.commented));
        (!self.commented.is_empty()).then(|| Note::new(Topic::LeftOut, text))
    }

    /// Replaces `block` with the next lines other than comments. None are left only at the end.
    pub fn read(&mut self, block: &mut Block) -> Result<()> {
        block.lines.clear();
        if let Some(first) = self.first.take() {
            *block = first;
        }
        loop {
            let is_row = |line: &&Line| {
                line.is_comment
                    && self.width > 1
                    && block.cells(line).nth(self.width - 1).is_some()
                    && !block.text[line.bytes.clone()].starts_with(b"#q2:")
            };
            self.commented.extend(block.lines.iter().filter(is_row).map(|line| line.number));
            block.lines.retain(|line| !line.is_comment);
            if !block.lines.is_empty() || (self.is_exhausted && self.unfinished.is_empty()) {
                return Ok(());
            }
            block.text.clear();
            block.text.append(&mut self.unfinished);
            self.read_more(&mut block.text, BLOCK_BYTES)?;
            self.finish(block)?;
        }
    }

    /// Splits the text of `block`, reading on until it holds a whole line.
    fn finish(&mut self, block: &mut Block) -> Result<()> {
        block.separator = self.separator;
        loop {
            let (number, end) = block.split(self.number, self.is_exhausted);
            let too_long = block.lines.iter().find(|line| line.bytes.len() > MAX_LINE_BYTES);
            let unfinished = (block.text.len() - end > MAX_LINE_BYTES).then_some(number);
            if let Some(number) = too_long.map(|line| line.number).or(unfinished) {
                let limit = MAX_LINE_BYTES >> 20;
                let fault = format!(
                    "the line is longer than the limit of {limit} MiB; check that this is the right file, and that its quotes are closed"
                );
                return Err(Error::at_line(self.path, number, fault).because(Cause::Limit));
            }
            if end > 0 || block.text.is_empty() {
                self.number = number;
                self.unfinished.extend_from_slice(&block.text[end..]);
                return Ok(());
            }
            if self.is_exhausted {
                let fault = "a quote (\") opens a cell and is never closed; close or remove it";
                return Err(Error::at_line(self.path, number, fault));
            }
            let more = block.text.len().min(MAX_LINE_BYTES + 1 - block.text.len());
            self.read_more(&mut block.text, more)?;
        }
    }

    fn read_more(&mut self, text: &mut Vec<u8>, bytes: usize) -> Result<()> {
        if !self.is_exhausted {
            text.reserve(bytes);
            let read = self.source.by_ref().take(bytes as u64).read_to_end(text);
            self.is_exhausted = read.map_err(|e| Error::io(self.path, "read", e))? < bytes;
        }
        Ok(())
    }
}
