//! Divides files that pool several genomes, so that an index can leave out each in turn.

use itertools::Itertools;

use super::{
    Proteome, Residues, concatenated, ids,
    member::{Loaded, Member},
    prefixed,
};
use crate::{Note, Remedy, Topic, table::name_some};

/// A genome, and the name of the input that it is part or all of.
pub(super) struct Part<T> {
    pub pool: String,
    pub member: T,
}

impl<T: Member> Part<T> {
    pub fn whole(member: T) -> Self {
        Self { pool: member.name().to_owned(), member }
    }
}

/// The members, sorted by name. A part with another's name gets its pool's in front.
pub(super) fn name_apart<T: Member>(mut parts: Vec<Part<T>>) -> Vec<T> {
    let uses = parts.iter().counts_by(|part| part.member.name().to_owned());
    for Part { pool, member } in &mut parts {
        if uses[member.name()] > 1 && member.name() != pool {
            member.rename(format!("{pool}:{}", member.name()));
        }
    }
    parts.into_iter().map(|part| part.member).sorted_by(|a, b| a.name().cmp(b.name())).collect()
}

/// Divides each member among the bins that its labels name, as DRAM's do. Their ids start with their
/// bin's name.
pub(super) fn by_bin<T: Member>(loaded: Vec<Loaded<T>>, notes: &mut Vec<Note>) -> Vec<T> {
    name_apart(divide(loaded, notes, |Loaded { member, facts }| {
        let pool = member.name().to_owned();
        let bin = |id: &str| {
            let mut starts = id.rmatch_indices('_').map(|(at, _)| &id[..at]);
            starts.find(|start| facts.bins.contains(*start)).unwrap_or(&pool).to_owned()
        };
        let parts = if facts.bins.len() > 1 { member.divide(bin) } else { vec![member] };
        (pool, parts)
    }))
}

/// Divides KEGG's proteins by organism, and other proteomes by the genomes in their ids, or else
/// where their markers start over.
pub(super) fn by_content<R: Residues>(
    proteomes: Vec<Proteome<R>>,
    notes: &mut Vec<Note>,
) -> Vec<Part<Proteome<R>>> {
    divide(proteomes, notes, |proteome| {
        let name = proteome.name.clone();
        let parts = by_organism(proteome).or_else(prefixed::split);
        (name, parts.unwrap_or_else(concatenated::split))
    })
}

/// Gives the proteome back as the error unless its ids are of several of KEGG's organisms.
fn by_organism<R: Residues>(proteome: Proteome<R>) -> Result<Vec<Proteome<R>>, Proteome<R>> {
    fn organism(id: &str) -> Option<&str> {
        ids::split_kegg(id).map(|(organism, _)| organism)
    }
    let mut organisms = proteome.proteins.iter().map(|protein| organism(&protein.id));
    if organisms.clone().all_equal() || organisms.contains(&None) {
        return Err(proteome);
    }
    let pool = proteome.name.clone();
    let parts = proteome.divide(|id| format!("{pool}:{}", organism(id).unwrap_or_default()));
    Ok(parts.into_iter().flat_map(concatenated::split).collect())
}

/// Replaces each item by its `parts`, which come with its name, and notes those that had several.
fn divide<A, B: Member>(
    items: Vec<A>,
    notes: &mut Vec<Note>,
    parts: impl Fn(A) -> (String, Vec<B>),
) -> Vec<Part<B>> {
    let (mut all, mut pools) = (Vec::new(), Vec::new());
    for (name, parts) in items.into_iter().map(parts) {
        if parts.len() > 1
            && let Some(first) = parts.iter().map(B::name).filter(|&own| own != name).min()
        {
            pools.push(format!("{name} as {} genomes (such as {first})", parts.len()));
        }
        all.extend(parts.into_iter().map(|member| Part { pool: name.clone(), member }));
    }
    if !pools.is_empty() {
        let text = format!("read {}", name_some(pools));
        notes.push(Note::new(Topic::Guessed, text).remedy(Remedy::Pooled));
    }
    all
}
