//! Whether an index's parts fit together. A right checksum only shows that the file is as some
//! program wrote it.

use itertools::Itertools;
use rayon::prelude::*;

use super::{Catalog, Entry, Index, LANDMARK_SPACING, Section, build, seed_table};
use crate::{
    alphabet::WALL,
    kernels::LANES,
    seeds::{SPAN, Share},
};

/// Looking up every seed would take as long as building the index, so the table is only tried on
/// this many stretches of the residues. A false entry can cost a hit, but not make one.
const STRETCHES: usize = 64;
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
    let words = [Section::Landmarks, Section::Buckets, Section::Signatures, Section::Positions];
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
        && (last.start as usize + LANES, last.name as usize) == (index.text().len(), names.len())
        && entries.is_sorted_by(|a, b| a.start < b.start && a.name <= b.name)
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
    let &[0, .., total] = index.section::<u32>(Section::Buckets) else { return false };
    let (table, text) = (index.seed_table(), index.text());
    let (first, end) = (LANES, text.len() - LANES);
    let possible = (end - first).saturating_sub(SPAN) as u32;
    let mut stretches = (first..end).step_by((end - first).div_ceil(STRETCHES).max(LANES));
    table.starts.is_sorted()
        && table.positions.len() == total as usize
        && table.signatures.len() == total as usize + seed_table::PADDING
        && count(table.positions, |position| position.wrapping_sub(first as u32) >= possible) == 0
        && stretches.all(|start| table.lists(text, &(start..end.min(start + LANES))))
}

/// Counting has no early exit, so it runs on vectors.
fn count<T: Copy + Sync>(values: &[T], holds: impl Fn(T) -> bool + Sync) -> usize {
    let in_chunk = |chunk: &[T]| chunk.iter().map(|&value| u32::from(holds(value))).sum::<u32>();
    values.par_chunks(CHUNK).map(|chunk| in_chunk(chunk) as usize).sum()
}
