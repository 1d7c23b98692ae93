//! Reads fragments, with substitutions and indels.

use musicc_core::{
    genome::{
        Genome, Strand,
        translate::{BASE_NUMBERS, UNKNOWN_BASE},
    },
    random::{Stream, exponential},
};
use rand::RngExt;

use super::{Chunk, Origin, Sequencing, placement::Fragment, quality::Qualities};
use crate::dna::{BASES, reverse_complement};

/// The instrument: its settings and its quality profiles.
#[derive(Debug)]
pub(crate) struct Sequencer {
    pub settings: Sequencing,
    pub(super) qualities: Qualities,
}

impl Sequencer {
    pub fn new(settings: &Sequencing, seed: u64) -> Self {
        Self { settings: settings.clone(), qualities: Qualities::new(settings, seed) }
    }

    /// Reads `fragments`, each given with its source's index and genome. They follow the `first`
    /// fragments of the sample at index `sample`.
    pub fn read<'a>(
        &'a self,
        fragments: &[(usize, &'a Genome, Fragment)],
        (sample, first): (usize, u64),
        stream: &mut Stream,
    ) -> Chunk<'a> {
        let Sequencing { read_length, indel_rate, .. } = self.settings;
        let mates = self.settings.mates();
        let mut origins = Vec::with_capacity(fragments.len() * mates);
        for &(source, genome, Fragment { contig, ref span, strand }) in fragments {
            let mut ends = [
                (Strand::Forward, span.start..span.start + read_length),
                (Strand::Reverse, span.end - read_length..span.end),
            ];
            ends.rotate_left(usize::from(strand == Strand::Reverse));
            origins.extend(ends.into_iter().take(mates).map(|(strand, span)| Origin {
                genome,
                source,
                contig,
                span,
                strand,
            }));
        }
        // Copying in a loop of its own lets the processor wait for many reads' memory at once.
        let mut bases = Vec::with_capacity(origins.len() * read_length);
        origins.iter().for_each(|origin| {
            bases.extend_from_slice(&origin.contig_bases()[origin.span.clone()])
        });

        for (read, origin) in bases.chunks_exact_mut(read_length).zip(&mut origins) {
            if origin.strand == Strand::Reverse {
                reverse_complement(read);
            }
            if indel_rate > 0.0 {
                add_indels(read, origin, indel_rate, stream);
            }
        }
        let profiles: Vec<_> = (0..mates)
            .cycle()
            .take(origins.len())
            .map(|mate| self.qualities.draw(mate, stream))
            .collect();
        let mut skip = exponential(stream);
        for (read, profile) in bases.chunks_exact_mut(read_length).zip(&profiles) {
            self.qualities
                .errors(profile, &mut skip, stream, |at, stream| substitute(&mut read[at], stream));
        }
        Chunk { sequencer: self, sample, first, bases, profiles, origins }
    }
}

fn substitute(base: &mut u8, stream: &mut Stream) {
    let number = BASE_NUMBERS[usize::from(*base)];
    if number != UNKNOWN_BASE {
        *base = BASES[usize::from(number + stream.random_range(1..4)) % 4];
    }
}

/// Inserts and deletes single bases, equally often. The read keeps its length, so its far end moves
/// along the contig; a deletion that would carry it past the contig's end does not happen.
fn add_indels(read: &mut [u8], origin: &mut Origin<'_>, rate: f64, stream: &mut Stream) {
    let hazard = -libm::log1p(-rate);
    let gap = |stream: &mut Stream| (exponential(stream) / hazard) as usize;
    let mut next = gap(stream).saturating_add(1);
    if next >= read.len() {
        return;
    }
    let (contig, span) = (origin.contig_bases(), origin.span.clone());
    let mut template = match origin.strand {
        Strand::Forward => contig[span.start..contig.len().min(span.end + read.len())].to_vec(),
        Strand::Reverse => contig[span.start.saturating_sub(read.len())..span.end].to_vec(),
    };
    if origin.strand == Strand::Reverse {
        reverse_complement(&mut template);
    }
    let (length, mut used) = (read.len(), 0);
    for (position, base) in read.iter_mut().enumerate() {
        if position == next {
            next = gap(stream).saturating_add(position + 1);
            if stream.random() {
                *base = BASES[stream.random_range(0..4)];
                continue;
            }
            used += usize::from(used + length - position < template.len());
        }
        *base = template[used];
        used += 1;
    }
    origin.span = match origin.strand {
        Strand::Forward => span.start..span.start + used,
        Strand::Reverse => span.end - used..span.end,
    };
}
