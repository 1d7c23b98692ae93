//! Finds *kin*: proteins of one label that are so alike that they can share their seeds.
//!
//! Kin lie next to each other in the index, aligned without gaps on common *columns*. A hit on one is
//! tried on all. Candidates share the word that has the lowest hash in each, as in Linclust
//! (Steinegger & Söding 2018), so the work grows with the proteins and not with their pairs.

use itertools::Itertools;
use musicc_core::{Result, genome::Residues};
use rayon::prelude::*;

use super::build::Chosen;

/// The residues of a word.
const WORD: usize = 8;
/// The words that stand for a protein, each the lowest of its own part of all hashes.
const WORDS: usize = 4;
/// Kin share one in this many of their words, as proteins do that are 84% identical.
const WORDS_PER_SHARED: usize = 4;
/// The most kin in one group. It bounds the work for a hit, and more would save little.
const MAX_KIN: usize = 32;

/// The hashes of a protein's chosen words, and where they start.
#[derive(Clone, Copy)]
struct Sketch {
    hashes: [u32; WORDS],
    starts: [u32; WORDS],
}

/// A step towards the first protein of a group.
#[derive(Clone, Copy)]
struct Link {
    to: u32,
    /// Where its own first residue lies on that protein. Columns wrap around.
    column: u32,
}

/// Puts kin next to each other, and aligns them. The proteins stay sorted by label, and their groups
/// are numbered `from` this on.
pub(super) fn gather<R: Residues>(proteins: &mut [Chosen<'_, R>], from: u32) -> Result<()> {
    let sketch = |one: &Chosen<'_, R>| Ok(Sketch::of(&one.protein.residues.letters()?));
    let sketches: Vec<Sketch> = proteins.par_iter().map(sketch).collect::<Result<_>>()?;
    let mut links = Vec::from_iter((0..proteins.len() as u32).map(|to| Link { to, column: 0 }));
    for word in 0..WORDS {
        let key = |(at, (one, sketch)): (usize, (&Chosen<'_, R>, &Sketch))| {
            let mut hashes = sketch.hashes;
            hashes.rotate_left(word);
            (one.label, one.is_sparse, hashes, at as u32)
        };
        let mut order = Vec::from_iter(proteins.iter().zip(&sketches).enumerate().map(key));
        order.par_sort_unstable();
        let pairs = order.chunk_by(|a, b| (a.0, a.1, a.2[0]) == (b.0, b.1, b.2[0]));
        let pairs = pairs.flat_map(|run| run.iter().map(|one| one.3 as usize).tuple_windows());
        let pairs = pairs.filter(|&(a, b)| first(&mut links, a).to != first(&mut links, b).to);
        let pairs = pairs.collect_vec();
        let starts = |a: usize, b: usize| [a, b].map(|one| sketches[one].starts[word]);
        let check = |&(a, b): &(usize, usize)| {
            let [first, second] = [a, b].map(|one| proteins[one].protein.residues.letters());
            Ok(are_alike([&first?, &second?], starts(a, b)))
        };
        let are_kin: Vec<bool> = pairs.par_iter().map(check).collect::<Result<_>>()?;
        for ((a, b), _) in pairs.into_iter().zip(are_kin).filter(|&(_, are_kin)| are_kin) {
            join(&mut links, [a, b], starts(a, b));
        }
    }
    for (at, one) in proteins.iter_mut().enumerate() {
        let Link { to, column } = first(&mut links, at);
        let [a, b, ..] = sketches[at].hashes;
        (one.group, one.column, one.order) = (from + to, column, u64::from(a) << 32 | u64::from(b));
    }
    // The sort is stable, and within a group the most alike become neighbours.
    proteins.par_sort_by_key(|one| (one.group, one.order));
    Ok(())
}

/// The proteins in groups of kin, once they are gathered. Any may be alone.
pub(super) fn groups<'a, 'p, R>(
    proteins: &'a [Chosen<'p, R>],
) -> impl Iterator<Item = &'a [Chosen<'p, R>]> {
    let all = proteins.chunk_by(|a, b| a.group == b.group);
    all.flat_map(|all| all.chunks(all.len().div_ceil(all.len().div_ceil(MAX_KIN))))
}

fn words(letters: &[u8]) -> impl Iterator<Item = u64> {
    letters.windows(WORD).map(|word| u64::from_le_bytes(*word.first_chunk().expect("it is whole")))
}

impl Sketch {
    fn of(letters: &[u8]) -> Self {
        let mut lowest = [u64::from(u32::MAX) << 32; WORDS];
        for (start, word) in words(letters).enumerate() {
            let hash = (word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            let part = &mut lowest[(hash >> 30) as usize % WORDS];
            *part = (*part).min(hash >> 32 << 32 | start as u64);
        }
        Self {
            hashes: lowest.map(|both| (both >> 32) as u32),
            starts: lowest.map(|both| both as u32),
        }
    }
}

/// Whether two proteins, aligned at these `starts`, share enough words.
fn are_alike([a, b]: [&[u8]; 2], starts: [u32; 2]) -> bool {
    let [from_a, from_b] = starts.map(|start| (start - starts[0].min(starts[1])) as usize);
    let shared = words(&a[from_a..]).zip(words(&b[from_b..])).filter(|(a, b)| a == b).count();
    shared * WORDS_PER_SHARED > a.len().max(b.len())
}

/// The link from a protein to the first of its group.
fn first(links: &mut [Link], protein: usize) -> Link {
    let mut whole = Link { to: protein as u32, column: 0 };
    loop {
        let own = links[whole.to as usize];
        if own.to == whole.to {
            return whole;
        }
        let next = links[own.to as usize];
        let shortcut = Link { to: next.to, column: own.column.wrapping_add(next.column) };
        links[whole.to as usize] = shortcut;
        whole = Link { to: shortcut.to, column: whole.column.wrapping_add(shortcut.column) };
    }
}

/// Joins the groups of two proteins, so that these `starts` of theirs are in one column.
fn join(links: &mut [Link], proteins: [usize; 2], starts: [u32; 2]) {
    let mut both = [0, 1].map(|side| {
        let Link { to, column } = first(links, proteins[side]);
        (to, column.wrapping_add(starts[side]))
    });
    both.sort_unstable();
    let [(to, column), (from, own)] = both;
    if to != from {
        links[from as usize] = Link { to, column: column.wrapping_sub(own) };
    }
}
