//! Divides files that pool several genomes, so that an index can leave out each in turn.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Proteome, concatenated, ids, member::Member};
use crate::{Note, Remedy, Topic, table::name_some};

/// Divides each member among the bins that its labels name, as DRAM's do. Their ids start with their
/// bin's name.
pub(super) fn by_bin<T: Member>(
    members: Vec<(T, BTreeSet<String>)>,
    notes: &mut Vec<Note>,
) -> Vec<T> {
    let mut divided = divide(members, notes, |(member, bins)| {
        let pool = member.name().to_owned();
        let bin = |id: &str| {
            let mut starts = id.rmatch_indices('_').map(|(at, _)| &id[..at]);
            starts.find(|start| bins.contains(*start)).unwrap_or(&pool).to_owned()
        };
        let parts = if bins.len() > 1 { member.divide(bin) } else { vec![member] };
        (pool.clone(), parts.into_iter().map(|part| (pool.clone(), part)).collect())
    });
    let uses = divided.iter().counts_by(|(_, part)| part.name().to_owned());
    for (pool, part) in &mut divided {
        if uses[part.name()] > 1 && part.name() != pool {
            part.rename(format!("{pool}:{}", part.name()));
        }
    }
    divided.into_iter().map(|(_, part)| part).collect()
}

/// Divides KEGG's proteins by organism, and other proteomes where their markers start over.
pub(super) fn by_content(proteomes: Vec<Proteome>, notes: &mut Vec<Note>) -> Vec<Proteome> {
    divide(proteomes, notes, |proteome| {
        let name = proteome.name.clone();
        (name, by_organism(proteome).into_iter().flat_map(concatenated::split).collect())
    })
}

fn by_organism(proteome: Proteome) -> Vec<Proteome> {
    fn organism(id: &str) -> Option<&str> {
        ids::split_kegg(id).map(|(organism, _)| organism)
    }
    let mut organisms = proteome.proteins.iter().map(|protein| organism(&protein.id));
    if organisms.clone().all_equal() || organisms.contains(&None) {
        return vec![proteome];
    }
    let pool = proteome.name.clone();
    proteome.divide(|id| format!("{pool}:{}", organism(id).unwrap_or_default()))
}

/// Replaces each item by its `parts`, which come with its name, and notes those that had several.
fn divide<A, B>(
    items: Vec<A>,
    notes: &mut Vec<Note>,
    parts: impl Fn(A) -> (String, Vec<B>),
) -> Vec<B> {
    let (mut all, mut pools) = (Vec::new(), Vec::new());
    for (name, parts) in items.into_iter().map(parts) {
        pools.extend((parts.len() > 1).then(|| format!("{name} as {} genomes", parts.len())));
        all.extend(parts);
    }
    if !pools.is_empty() {
        let text = format!("read {}", name_some(pools));
        notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::Pooled));
    }
    all
}
