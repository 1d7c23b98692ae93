//! Streams a sample's files into batches, keeping mates in step.

use std::slice;

use musicc_core::{Error, Remedy, Result};

use super::{
    Batch, Mate, Run, Sample,
    fastx::Fastx,
    read_name::{are_mates, read_name},
};

/// The reads of one sample, run after run.
pub struct Reader<'a> {
    runs: slice::Iter<'a, Run>,
    interleaved: bool,
    open: Option<(Fastx, Option<Fastx>)>,
}

impl<'a> Reader<'a> {
    /// With `interleaved`, a file that has no file of mates holds both reads of each pair in turn.
    pub fn new(sample: &'a Sample, interleaved: bool) -> Self {
        Self { runs: sample.runs.iter(), interleaved, open: None }
    }

    /// Replaces the content of `batch` with the next reads. It is left empty after the last.
    pub fn fill(&mut self, batch: &mut Batch) -> Result<()> {
        batch.clear();
        while !batch.is_full() {
            let more = match &mut self.open {
                Some((reads, None)) if self.interleaved => read_interleaved(reads, batch)?,
                Some((reads, None)) => read_one(reads, batch, Mate::Single)?,
                Some((reads, Some(mates))) => read_pair(reads, mates, batch)?,
                None => false,
            };
            if !more {
                self.open = None;
                let Some(run) = self.runs.next() else { break };
                let reads = Fastx::open(&run.reads)?;
                self.open = Some((reads, run.mates.as_deref().map(Fastx::open).transpose()?));
            }
        }
        Ok(())
    }
}

fn read_one(file: &mut Fastx, batch: &mut Batch, mate: Mate) -> Result<bool> {
    Ok(file.next(|header, bases| batch.push_mate(read_name(header), bases, mate))?.is_some())
}

fn read_pair(reads: &mut Fastx, mates: &mut Fastx, batch: &mut Batch) -> Result<bool> {
    match (read_one(reads, batch, Mate::First)?, read_one(mates, batch, Mate::Second)?) {
        (true, true) => check_last_pair(batch, mates).map(|()| true),
        (false, false) => Ok(false),
        (reads_go_on, _) => {
            let (short, long) = if reads_go_on { (mates, reads) } else { (reads, mates) };
            let message = format!(
                "ends after {} reads while its mate {} goes on; it is truncated, or the mates are \
                 out of step",
                short.records(),
                long.path().display()
            );
            Err(Error::in_file(short.path(), message))
        }
    }
}

fn read_interleaved(reads: &mut Fastx, batch: &mut Batch) -> Result<bool> {
    if !read_one(reads, batch, Mate::First)? {
        return Ok(false);
    }
    if !read_one(reads, batch, Mate::Second)? {
        let message = "the last read has no mate; the file is truncated, or is not interleaved";
        return Err(Error::in_file(reads.path(), message));
    }
    check_last_pair(batch, reads).map(|()| true)
}

fn check_last_pair(batch: &Batch, mates: &Fastx) -> Result<()> {
    let (first, second) = (batch.name(batch.len() - 2), batch.name(batch.len() - 1));
    if are_mates(first, second) {
        return Ok(());
    }
    let message = format!(
        "the mates are out of step: \"{}\" stands opposite \"{}\"; restore the pairs' order, or \
         list the files as unpaired",
        second.escape_ascii(),
        first.escape_ascii()
    );
    Err(mates.fault(message).remedy(Remedy::Sheet))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names and bases in files of this content, as `name=bases`.
    fn read(contents: &[&str], interleaved: bool) -> Result<Vec<String>> {
        let dir = tempfile::tempdir().unwrap();
        let mut paths = contents.iter().zip(["a", "b"]).map(|(content, name)| {
            std::fs::write(dir.path().join(name), content).unwrap();
            dir.path().join(name)
        });
        let run = Run { reads: paths.next().unwrap(), mates: paths.next() };
        let sample = Sample { name: String::new(), runs: vec![run] };
        let mut batch = Batch::default();
        Reader::new(&sample, interleaved).fill(&mut batch)?;
        let show =
            |i| format!("{}={}", batch.name(i).escape_ascii(), batch.bases(i).escape_ascii());
        Ok((0..batch.len()).map(show).collect())
    }

    #[track_caller]
    fn assert_fails(contents: &[&str], interleaved: bool, words: &str) {
        let message = read(contents, interleaved).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }

    #[test]
    fn wrapped_fasta_from_windows_is_read() {
        let reads = read(&["\u{feff}\r\n>x one\r\nAC \r\ngt\r\n\r\n>y\tz\r\nNN"], false);
        assert_eq!(reads.unwrap(), ["x=ACgt", "y=NN"]);
    }

    #[test]
    fn fastq_cut_anywhere_within_a_read_is_an_error() {
        let (first, whole) = ("@x\nACGT\n+\nIIII\n", "@x\nACGT\n+\nIIII\n@y\nACGT\n+\nIIII");
        for end in first.len() + 1..whole.len() {
            assert_fails(&[&whole[..end]], false, "truncated");
        }
        assert_fails(&[""], false, "no reads");
    }

    #[test]
    fn blank_lines_may_follow_the_last_read() {
        for end in ["\n  \n", "\n\t", "\r\n \r\n", "\n\n\n\n\n\n"] {
            assert_eq!(read(&[&format!("@x\nAC\n+\nII{end}")], false).unwrap(), ["x=AC"]);
            assert_fails(&[&format!("@x\nAC\n+\nII\n@y\nAC\n+{end}")], false, "truncated");
        }
        assert_eq!(read(&["@x\nAC\n+\nII\n@y\n\n+\n\n \n"], false).unwrap(), ["x=AC", "y="]);
    }

    #[test]
    fn mates_must_keep_step() {
        assert_eq!(read(&[">x/1\nA\n", ">x/2\nC\n"], false).unwrap(), ["x/1=A", "x/2=C"]);
        assert_eq!(read(&[">x 1\nA\n>x 2\nC\n"], true).unwrap(), ["x=A", "x=C"]);
        assert_fails(
            &[">x\nA\n>y\nA\n", ">x\nC\n>z\nC\n"],
            false,
            "b:3: the mates are out of step",
        );
        assert_fails(&[">r11\nA\n", ">r12\nC\n"], false, "out of step");
        assert_fails(&[">x\nA\n>y\nA\n", ">x\nC\n"], false, "b: ends after 1 reads");
        assert_fails(&[">x\nA\n"], true, "no mate");
    }

    #[test]
    fn other_content_is_refused() {
        assert_fails(&["ko\tS1\n"], false, "starts with 'k'");
        assert_fails(&["@a_longer_name\rA\r+\rI\r"], false, "carriage return");
        assert_fails(&[">p\nMKLVEEFRQLIDS\n"], false, "not DNA");
        assert_fails(&[&format!(">x\n{}", "A".repeat(60_000_000))], false, "limit of 10000000");
    }
}
