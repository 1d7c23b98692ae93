//! Keeps one of each genome that was given more than once.
//!
//! Two genomes are copies if one has all the contigs of the other. A file of proteins is compared by its proteins.
//! Only exact matches count, so the closest of strains stay apart.

use std::{cmp::Reverse, hash::Hash, path::Path};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    labels::add_kos,
    member::{Loaded, Member},
    residues,
};
use crate::{Ko, Note, Remedy, Topic, table::name_some};

/// A member that is left out, and those that hold its proteins.
type Copy = (usize, Vec<usize>);

/// Removes the copies, after giving their labels and their list of files to what is kept.
/// Genomes are compared only if their files have the same `scope`; other copies are just named.
pub(super) fn merge<T: Member, S: Hash + Eq>(
    loaded: &mut Vec<Loaded<T>>,
    scope: impl Fn(&Path) -> S,
) -> Vec<Note> {
    let count = |one: &mut Loaded<T>| {
        let labelled = one.member.genes().filter(|(_, kos)| !kos.is_empty()).count();
        (labelled, one.member.genes().count())
    };
    let (labelled, genes): (Vec<_>, Vec<_>) = loaded.iter_mut().map(count).unzip();
    let has_dna = |at: usize| !loaded[at].facts.contigs.is_empty();
    let best_first =
        (0..loaded.len()).sorted_by_key(|&at| (!has_dna(at), Reverse((labelled[at], genes[at]))));
    let mut kept = best_first.collect_vec();
    let scopes = loaded.iter().map(|one| scope(&one.facts.main_file)).collect_vec();
    let contigs = loaded
        .iter()
        .map(|one| one.facts.contigs.iter().copied().dedup().collect_vec())
        .collect_vec();
    let mut copies = take_equal(&mut kept, |at| (&contigs[at], &scopes[at]), has_dna);
    // Annotators drop short contigs. A file with few of its genes cannot stand for a genome.
    let may_hold =
        |whole: usize, part: usize| scopes[whole] == scopes[part] && 2 * genes[whole] > genes[part];
    copies.extend(take_nested(&mut kept, &contigs, may_hold, |_| true));
    if kept.len() > 1 && !kept.iter().all(|&at| has_dna(at)) {
        let sets: Vec<_> = loaded.par_iter().map(|one| protein_set(&one.member)).collect();
        copies.extend(take_equal(
            &mut kept,
            |at| &sets[at],
            |at| !has_dna(at) && !sets[at].is_empty(),
        ));
        let may_hold = |whole, part| !(has_dna(whole) && has_dna(part));
        copies.extend(take_nested(&mut kept, &sets, may_hold, |at| !has_dna(at)));
    }
    let twins = take_equal(&mut kept, |at| &contigs[at], has_dna)
        .into_iter()
        .map(|(twin, first)| {
            format!("{} and {}", loaded[first[0]].member.name(), loaded[twin].member.name())
        })
        .collect_vec();
    let twins = (!twins.is_empty()).then(|| {
        Note::new(
            Topic::Doubt,
            format!("kept as two genomes, although their DNA is the same: {}", name_some(twins)),
        )
    });
    let names = copies.iter().map(|(copy, keepers)| {
        let keepers = name_some(keepers.iter().map(|&at| loaded[at].member.name()));
        format!("{} (as {keepers})", loaded[*copy].facts.main_file.display())
    });
    let text = format!("given twice, and counted once: {}", name_some(names));
    copies.iter().for_each(|(copy, keepers)| hand_over(loaded, *copy, keepers));
    let (left_out, mut places) = (FxHashSet::from_iter(copies.iter().map(|copy| copy.0)), 0..);
    loaded.retain(|_| places.next().is_some_and(|at| !left_out.contains(&at)));
    let merged =
        (!copies.is_empty()).then(|| Note::new(Topic::LeftOut, text).remedy(Remedy::Copies));
    merged.into_iter().chain(twins).collect()
}

/// The sorted, distinct hashes of the proteins that are not empty.
fn protein_set(member: &impl Member) -> Vec<u64> {
    let empty = residues::digest(&[]);
    member
        .protein_hashes()
        .into_iter()
        .filter(|&hash| hash != empty)
        .sorted_unstable()
        .dedup()
        .collect()
}

/// Takes out of `kept` those that `may_go` and whose key is that of an earlier one.
fn take_equal<K: Hash + Eq>(
    kept: &mut Vec<usize>,
    key: impl Fn(usize) -> K,
    may_go: impl Fn(usize) -> bool,
) -> Vec<Copy> {
    let (mut firsts, mut copies) = (FxHashMap::default(), Vec::new());
    kept.retain(|&at| {
        let first = *firsts.entry(key(at)).or_insert(at);
        let is_copy = first != at && may_go(at);
        copies.extend(is_copy.then(|| (at, vec![first])));
        !is_copy
    });
    copies
}

/// Where members lie within a larger one that `may_hold` them: the larger is taken out of `kept` if
/// it `may_go` and they make up all of it, as genomes do a file that pools them. Otherwise they are,
/// as is a file of some of a genome's proteins.
fn take_nested(
    kept: &mut Vec<usize>,
    sets: &[Vec<u64>],
    may_hold: impl Fn(usize, usize) -> bool,
    may_go: impl Fn(usize) -> bool,
) -> Vec<Copy> {
    let mut holders =
        kept.iter().flat_map(|&at| sets[at].iter().map(move |&hash| (hash, at))).collect_vec();
    holders.par_sort_unstable();
    // Whatever holds all of a member's set holds its rarest.
    let mut rarest: FxHashMap<usize, &[(u64, usize)]> = FxHashMap::default();
    for sharing in holders.chunk_by(|a, b| a.0 == b.0) {
        for (_, at) in sharing {
            let known = rarest.entry(*at).or_insert(sharing);
            *known = std::cmp::min_by_key(*known, sharing, |holders| holders.len());
        }
    }
    let lies_in = |part: usize, whole: usize| {
        sets[part].len() < sets[whole].len()
            && may_hold(whole, part)
            && sets[part].iter().all(|hash| sets[whole].binary_search(hash).is_ok())
    };
    let pairs = rarest
        .iter()
        .flat_map(|(&part, sharing)| sharing.iter().map(move |&(_, whole)| (whole, part)));
    let parts_of = pairs.filter(|&(whole, part)| lies_in(part, whole)).sorted().into_group_map();
    let (mut copies, mut gone) = (Vec::new(), FxHashSet::default());
    for (whole, mut parts) in
        parts_of.into_iter().sorted_by_key(|(at, _)| (Reverse(sets[*at].len()), *at))
    {
        parts.retain(|part| !gone.contains(part));
        if gone.contains(&whole) {
            continue;
        }
        let covered: FxHashSet<_> = parts.iter().flat_map(|&part| &sets[part]).collect();
        if may_go(whole) && covered.len() == sets[whole].len() {
            gone.insert(whole);
            copies.push((whole, parts));
        } else {
            gone.extend(parts.iter().copied());
            copies.extend(parts.into_iter().map(|part| (part, vec![whole])));
        }
    }
    kept.retain(|at| !gone.contains(at));
    copies
}

/// Gives a copy's labels to the same proteins of the keepers. Among equal proteins, the id decides.
fn hand_over<T: Member>(loaded: &mut [Loaded<T>], copy: usize, keepers: &[usize]) {
    let key = |hash: u64, id: &str| (hash, id.rsplit('|').next().map(str::to_owned));
    let mut labels: FxHashMap<_, Vec<Ko>> = FxHashMap::default();
    let member = &mut loaded[copy].member;
    for (hash, (id, kos)) in member.protein_hashes().into_iter().zip(member.genes()) {
        for key in [key(hash, id), (hash, None)] {
            add_kos(labels.entry(key).or_default(), kos);
        }
    }
    for &keeper in keepers {
        let member = &mut loaded[keeper].member;
        for (hash, (id, kos)) in member.protein_hashes().into_iter().zip(member.genes()) {
            let more = labels.get(&key(hash, id)).or(labels.get(&(hash, None)));
            add_kos(kos, more.map_or(&[], Vec::as_slice));
        }
    }
    let facts = std::mem::take(&mut loaded[copy].facts);
    let keeper = &mut loaded[keepers[0]].facts;
    keeper.files.extend(facts.files);
    keeper.skipped.extend(facts.skipped);
    keeper.notes.extend(facts.notes);
}
