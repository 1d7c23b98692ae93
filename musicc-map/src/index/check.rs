//! Whether an index's parts fit together. A right checksum only shows that the file is as some
//! program wrote it.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Catalog, Entry, Index, LANDMARK_SPACING, Section, build, packed, seed_table::BLOCK};
use crate::{
    alphabet::WALL,
    kernels::{Choice, Job, Kernel, LANES},
    seeds::{REACH, Seeds, Share},
};

/// Looking up every seed would take as long as building the index, so the table is only tried on
/// this many of its buckets. A false entry can cost a hit, but not make one.
const TRIED: usize = 256;
/// The values that a thread checks at a time.
const CHUNK: usize = 1 << 16;

/// The first part that is out of range or disagrees. Each check relies on those before it.
pub(super) fn faulty_part(index: &Index) -> Option<&'static str> {
    type Check = fn(&Index) -> bool;
    let checks: [(_, Check); 6] = [
        ("sizes", sizes),
        ("labels", labels),
        ("proteins", proteins),
        ("residues", residues),
        ("landmarks", landmarks),
        ("seeds", seeds),
    ];
    checks.into_iter().find(|(_, holds)| !holds(index)).map(|(part, _)| part)
}

fn sizes(index: &Index) -> bool {
    let bytes = |section| index.section::<u8>(section).len();
    let words = [Section::Landmarks, Section::Signatures];
    let entries = bytes(Section::Proteins) / size_of::<Entry>();
    bytes(Section::Proteins).is_multiple_of(size_of::<Entry>())
        && (index.gene_lengths.is_empty() || index.gene_lengths.len() + 1 == entries)
        && [0, index.genome_count()].contains(&index.catalog.left_out.len())
        && (Share::LEAST..=Share::FULL).contains(&index.share())
        && !index.gene_lengths.contains(&u32::MAX)
        && words.into_iter().all(|section| bytes(section).is_multiple_of(size_of::<u32>()))
}

fn labels(index: &Index) -> bool {
    let Catalog { kos, labels, .. } = &index.catalog;
    kos.is_sorted_by(|a, b| a < b)
        && labels.first().is_some_and(Vec::is_empty)
        && labels.iter().all(|label| label.len() < 2 || label.iter().all_unique())
        && labels.iter().flatten().all(|&ko| (ko as usize) < kos.len())
}

fn proteins(index: &Index) -> bool {
    let (entries, catalog) = (index.entries(), &index.catalog);
    let ([first, .., last], Ok(names)) = (entries, str::from_utf8(index.section(Section::Names)))
    else {
        return false;
    };
    (first.start as usize, first.name) == (LANES, 0)
        && ((last.start as usize).saturating_add(LANES), last.name as usize) == (index.text().len(), names.len())
        && entries.is_sorted_by(|a, b| a.start < b.start && a.name <= b.name)
        && entries.iter().tuple_windows().all(|(own, next)| match own.kin_after {
            0 => next.kin_before == 0,
            after => (own.kin_before.checked_add(1), after - 1) == (Some(next.kin_before), next.kin_after),
        } && next.start - own.start < u32::MAX.into())
        && (first.kin_before, last.kin_before) == (0, 0)
        && entries.iter().all(|entry| {
            (entry.label as usize) < catalog.labels.len()
                && (entry.genome as usize) < catalog.genomes.len()
                && names.is_char_boundary(entry.name as usize)
        })
}

/// Walls pad the text and end each protein. All else is a lower code.
fn residues(index: &Index) -> bool {
    let text = index.text();
    let padding = text[..LANES].iter().chain(&text[text.len() - LANES..]);
    let ends = index.entries()[1..].iter().map(|next| &text[next.start as usize - 1]);
    padding.chain(ends).all(|&code| code == WALL)
        && count(text, |code| code >= WALL) == 2 * LANES + index.protein_count()
}

fn landmarks(index: &Index) -> bool {
    let expected = build::landmarks(index.entries());
    let stored = index.section::<u32>(Section::Landmarks).iter().copied();
    stored.eq(expected.take(index.text().len().div_ceil(LANDMARK_SPACING)))
}

fn seeds(index: &Index) -> bool {
    let (table, text) = (index.seed_table(), index.text());
    let (buckets, entries) = (table.ends.len(), table.signatures.len());
    let bytes = |section| index.section::<u8>(section).len();
    let mut are_right = buckets > 0
        && entries.is_multiple_of(BLOCK)
        && bytes(Section::Buckets) == packed::bytes(buckets, entries)
        && bytes(Section::Positions) == packed::bytes(entries, text.len());
    if are_right {
        Choice::best().run(Trial { index, are_right: &mut are_right });
    }
    are_right
}

/// Compares the first entry of some buckets with the protein that it points to.
struct Trial<'a> {
    index: &'a Index,
    are_right: &'a mut bool,
}

impl Job for Trial<'_> {
    fn run(self, kernel: impl Kernel) {
        let (Self { index, are_right }, mut seeds) = (self, Seeds::default());
        let table = index.seed_table();
        for bucket in (1..table.ends.len()).step_by(table.ends.len().div_ceil(TRIED)) {
            let Some(entry) = table.entries(bucket).next() else { continue };
            let position = table.position(entry);
            let protein = index.protein_at(position);
            let (residues, at) = (index.residues(protein), position - index.start_of(protein));
            let from = at.saturating_sub(REACH);
            seeds.describe(kernel, &residues[from..residues.len().min(from + LANES)]);
            let seed = seeds.seed(at - from);
            *are_right &= table.bucket(table.key.hash(seed)) == bucket
                && table.signatures[entry] == seed.signature;
        }
    }
}

/// Counting has no early exit, so it runs on vectors.
fn count<T: Copy + Sync>(values: &[T], holds: impl Fn(T) -> bool + Sync) -> usize {
    let in_chunk = |chunk: &[T]| chunk.iter().map(|&value| u32::from(holds(value))).sum::<u32>();
    values.par_chunks(CHUNK).map(|chunk| in_chunk(chunk) as usize).sum()
}
