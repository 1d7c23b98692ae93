//! A run of consecutive reads of one sample.

use std::ops::Range;

use musicc_core::genome::{Genome, Strand};

use super::{Sequencer, quality::Profile};

/// Consecutive reads of one sample, about half a million bases for each mate.
#[derive(Debug)]
pub struct Chunk<'a> {
    pub(super) sequencer: &'a Sequencer,
    pub(super) sample: usize,
    /// How many of the sample's fragments come before.
    pub(super) first: u64,
    /// All reads, with mates side by side.
    pub(super) bases: Vec<u8>,
    pub(super) profiles: Vec<Profile>,
    pub(super) origins: Vec<Origin<'a>>,
}

/// Where a read comes from.
#[derive(Debug, Clone)]
pub struct Origin<'a> {
    /// The genome.
    pub genome: &'a Genome,
    /// Its index among the simulation's sources.
    pub(crate) source: usize,
    /// The index of the contig.
    pub contig: usize,
    /// The bases covered: zero-based, half-open.
    pub span: Range<usize>,
    /// The strand that was read.
    pub strand: Strand,
}

impl<'a> Origin<'a> {
    pub(super) fn contig_bases(&self) -> &'a [u8] {
        &self.genome.contigs[self.contig].bases
    }
}

impl<'a> Chunk<'a> {
    /// Every read's bases, with mates side by side.
    pub fn reads(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.bases.chunks_exact(self.sequencer.settings.read_length)
    }

    /// Every fragment's read and, in a paired run, its mate.
    pub fn fragments(&self) -> impl ExactSizeIterator<Item = (&[u8], Option<&[u8]>)> {
        let settings = &self.sequencer.settings;
        self.bases.chunks_exact(settings.read_length * settings.mates()).map(|bases| {
            let (first, second) = bases.split_at(settings.read_length);
            (first, settings.paired.then_some(second))
        })
    }

    /// Where each of [`reads`](Self::reads) comes from.
    pub fn origins(&self) -> &[Origin<'a>] {
        &self.origins
    }

    /// The FASTQ records of the first (0) or second (1) reads.
    pub fn fastq(&self, mate: usize) -> Vec<u8> {
        let settings = &self.sequencer.settings;
        let mut fastq =
            Vec::with_capacity(self.fragments().len() * (2 * settings.read_length + 32));
        for (read, bases) in self.reads().enumerate().skip(mate).step_by(settings.mates()) {
            fastq.push(b'@');
            self.append_name(read, &mut fastq);
            fastq.push(b'\n');
            fastq.extend_from_slice(bases);
            fastq.extend_from_slice(b"\n+\n");
            self.sequencer.qualities.append(&self.profiles[read], &mut fastq);
            fastq.push(b'\n');
        }
        fastq
    }

    /// Appends a name such as `s3.1207` or `s3.1207/2`, which is unique in the run and tells
    /// nothing of the read's origin.
    pub(crate) fn append_name(&self, read: usize, text: &mut Vec<u8>) {
        let (mut digits, paired) = (itoa::Buffer::new(), self.sequencer.settings.paired);
        text.push(b's');
        text.extend_from_slice(digits.format(self.sample + 1).as_bytes());
        text.push(b'.');
        text.extend_from_slice(
            digits.format(self.first + (read >> u8::from(paired)) as u64 + 1).as_bytes(),
        );
        if paired {
            text.extend_from_slice([b"/1", b"/2"][read % 2]);
        }
    }
}
