//! Finds the genomes in a file of concatenated proteomes, by where the single-copy markers start over.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Protein, Proteome};
use crate::{Ko, markers};

/// Fewer sets of markers than this may be one contaminated genome.
const MIN_SETS: usize = 3;
/// A genome ends where this many markers in a row have been seen before. Fewer may be paralogs.
const REPEATS: usize = 5;
/// A genome has at most one marker in this many twice.
const MARKERS_PER_REPEAT: usize = 6;

/// Splits a proteome that holds several sets of markers into runs that hold one each.
pub(super) fn split<R>(proteome: Proteome<R>) -> Vec<Proteome<R>> {
    let starts = starts(&proteome.proteins);
    if starts.len() < MIN_SETS || !are_single_copy(&proteome.proteins, &starts) {
        return vec![proteome];
    }
    let Proteome { name, mut proteins } = proteome;
    let width = starts.len().to_string().len();
    let part = |(number, start)| Proteome {
        name: format!("{name}:{:0width$}", number + 1),
        proteins: proteins.drain(start..).collect(),
    };
    starts.into_iter().enumerate().rev().map(part).collect()
}

/// Whether most runs hold few markers twice. The genes of a catalogue, which are in no order or in
/// pieces, also repeat their markers sooner or later.
fn are_single_copy<R>(proteins: &[Protein<R>], starts: &[usize]) -> bool {
    let universal: FxHashSet<Ko> = markers::universal().into_iter().collect();
    let runs = starts.iter().copied().chain([proteins.len()]).tuple_windows();
    let single = runs.filter(|&(start, end)| {
        let kos = proteins[start..end].iter().flat_map(|protein| &protein.kos);
        let copies = kos.filter(|ko| universal.contains(ko)).counts();
        copies.values().filter(|&&count| count > 1).count() * MARKERS_PER_REPEAT <= copies.len()
    });
    2 * single.count() > starts.len()
}

fn starts<R>(proteins: &[Protein<R>]) -> Vec<usize> {
    let universal: FxHashSet<Ko> = markers::universal().into_iter().collect();
    let marker =
        |protein: &Protein<R>| protein.kos.iter().copied().find(|ko| universal.contains(ko));
    let found =
        proteins.iter().enumerate().filter_map(|(at, p)| Some((at, marker(p)?))).collect_vec();
    let (mut starts, mut seen, mut previous) = (vec![0], FxHashSet::default(), 0);
    for (next, &(at, ko)) in found.iter().enumerate() {
        let starts_over = found[next..].first_chunk::<REPEATS>();
        if 2 * seen.len() >= universal.len()
            && starts_over.is_some_and(|run| run.iter().all(|(_, ko)| seen.contains(ko)))
        {
            // Between the two markers, the boundary is where the ids change the most.
            starts.extend((previous + 1..=at).min_by_key(|&i| shared_prefix(&proteins[i - 1..=i])));
            seen.clear();
        }
        seen.insert(ko);
        previous = at;
    }
    starts
}

fn shared_prefix<R>(pair: &[Protein<R>]) -> usize {
    pair[0].id.bytes().zip(pair[1].id.bytes()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pooled(genomes: &str) -> Proteome {
        let genome = |letter| {
            let mut kos = markers::universal().into_iter().map(|ko| vec![ko]).collect_vec();
            kos.insert(60, kos[3].clone());
            let kos = [vec![vec![]; 7], kos, vec![vec![]; 9]].concat();
            (kos.into_iter().enumerate()).map(move |(i, kos)| Protein {
                id: format!("{letter}_{i}"),
                residues: vec![],
                kos,
            })
        };
        Proteome { name: "all".to_owned(), proteins: genomes.chars().flat_map(genome).collect() }
    }

    #[test]
    fn genomes_are_cut_apart_where_their_ids_change() {
        let parts = split(pooled("abc"));
        let firsts = parts.iter().map(|part| (&*part.name, &*part.proteins[0].id)).collect_vec();
        assert_eq!(firsts, [("all:3", "c_0"), ("all:2", "b_0"), ("all:1", "a_0")]);
        assert_eq!(split(pooled("ab")), [pooled("ab")]);
    }

    #[test]
    fn genes_in_no_order_stay_together() {
        use rand::seq::SliceRandom;
        let mut catalogue = pooled("abcdefghijklmnop");
        catalogue.proteins.shuffle(&mut crate::random::stream(1, "catalogue", &[]));
        assert_eq!(split(catalogue).len(), 1);
    }
}
