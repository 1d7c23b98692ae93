//! Finds the genomes that lack many of their labels, and fills these in from homologs.
//!
//! Annotators seldom miss the widespread KOs. So a whole protein that closely matches one with such a
//! label in another genome nearly always has a label too. In a genome where many have none, the
//! annotator was a poor one, or never ran. Its unlabelled proteins are searched window by window
//! against those whose labels can be trusted, and each takes the label that most of its hits have, or
//! none if most have none.

use itertools::Itertools;
use rayon::prelude::*;

use super::windows::{self, Window};
use crate::{
    index::Index,
    search::{Searcher, Settings},
    tally::Role,
};

/// The proteins of a genome that are probed, and the windows on each.
const PROBES: (usize, usize) = (768, 3);
/// The residues of a window. Longer ones prove more distant homologies.
const RESIDUES: usize = 60;
/// A probe shows a homolog if most of its windows match at this identity, and the shorter of the two
/// has this share of the other's length.
const CLOSE: f64 = 0.5;
const SAME_LENGTH: f64 = 0.8;
/// Fewer probes with a homolog than this say nothing of a genome.
const FEWEST_PROBES: usize = 20;
/// In a well-labelled genome, at least this share of those has a label. One is under-labelled if it
/// falls short by two standard errors.
const WELL_LABELLED: f64 = 0.89;
/// The proteins that are given their labels in one search.
const BATCH: usize = 256;
/// A label needs this share of the scores of a protein's hits.
const MAJORITY: f64 = 0.5;
/// And this score, on average over the protein's windows.
const LEAST_SCORE: f64 = 12.0;
/// Annotators give no label to a remnant below this share of its homolog's length.
const REMNANT: f64 = 0.6;

/// For each genome that is under-labelled, the share of its labels that it seems to have.
pub(super) fn shares(index: &Index, genomes: &[Vec<u32>]) -> Vec<Option<f64>> {
    let roles = Role::of(index.kos());
    let is_widespread =
        |p: u32| index.kos_of(p).iter().any(|&ko| roles[ko as usize] == Role::Widespread);
    let share = |(genome, proteins): (usize, &Vec<u32>)| {
        let mut searcher = Searcher::new(index, Settings::default());
        searcher.ignore(move |other| {
            index.genome_of(other) as usize == genome || index.kos_of(other).is_empty()
        });
        let probed = proteins.iter().step_by(proteins.len().div_ceil(PROBES.0).max(1));
        let probed = probed.filter(|&&p| index.kos_of(p).is_empty() || is_widespread(p));
        let probes = probed.flat_map(|&p| windows::tile(index, p, PROBES.1)).collect_vec();
        let mut is_close = vec![false; probes.len()];
        windows::search(index, &mut searcher, &probes, RESIDUES, |at, hit, _| {
            let [a, b] =
                [probes[at].protein, hit.protein].map(|p| f64::from(index.protein_length(p)));
            is_close[at] |= hit.identity() >= CLOSE
                && a.min(b) >= SAME_LENGTH * a.max(b)
                && is_widespread(hit.protein);
        });
        let probes = probes.iter().map(|probe| probe.protein).zip(is_close).collect_vec();
        let with_homolog = (probes.chunk_by(|a, b| a.0 == b.0))
            .filter(|own| 2 * own.iter().filter(|probe| probe.1).count() > own.len());
        let is_labelled = with_homolog.map(|own| !index.kos_of(own[0].0).is_empty()).collect_vec();
        let share = is_labelled.iter().filter(|&&is| is).count() as f64 / is_labelled.len() as f64;
        let error = (WELL_LABELLED * (1.0 - WELL_LABELLED) / is_labelled.len() as f64).sqrt();
        (is_labelled.len() >= FEWEST_PROBES && share < WELL_LABELLED - 2.0 * error).then_some(share)
    };
    genomes.par_iter().enumerate().map(share).collect()
}

/// The unlabelled proteins of under-labelled genomes that can be given a label, each with a protein
/// that has this label.
pub(super) fn donors(
    index: &Index,
    genomes: &[Vec<u32>],
    shares: &[Option<f64>],
) -> Vec<(u32, u32)> {
    if shares.iter().all(Option::is_none) {
        return Vec::new();
    }
    let is_unknown = |protein: u32| {
        index.kos_of(protein).is_empty() && shares[index.genome_of(protein) as usize].is_some()
    };
    let unknown = genomes.iter().flatten().copied().filter(|&p| is_unknown(p)).collect_vec();
    let searcher = || {
        let mut searcher =
            Searcher::new(index, Settings { sensitive: true, ..Settings::default() });
        searcher.ignore(is_unknown);
        searcher
    };
    let batches = unknown.par_chunks(BATCH);
    batches
        .map_init(searcher, |searcher, some| choose(index, searcher, some))
        .flatten_iter()
        .collect()
}

fn choose(index: &Index, searcher: &mut Searcher<'_>, proteins: &[u32]) -> Vec<(u32, u32)> {
    let tiles: Vec<Window> =
        proteins.iter().flat_map(|&p| windows::tile(index, p, usize::MAX)).collect();
    let mut votes = Vec::new();
    windows::search(index, searcher, &tiles, RESIDUES, |at, hit, share| {
        votes.push((tiles[at].protein, hit.protein, share * f64::from(hit.score)));
    });
    let winner = |votes: &[(u32, u32, f64)]| {
        let (protein, total) = (votes[0].0, votes.iter().map(|vote| vote.2).sum::<f64>());
        let mut votes = votes.to_vec();
        votes.sort_by_key(|vote| index.kos_of(vote.1));
        let labels = votes.chunk_by(|a, b| index.kos_of(a.1) == index.kos_of(b.1));
        let (donor, score) = labels
            .map(|same| (same[0].1, same.iter().map(|vote| vote.2).sum::<f64>()))
            .max_by(|a, b| a.1.total_cmp(&b.1))?;
        let windows = windows::tile(index, protein, usize::MAX).count() as f64;
        let is_clear = score >= MAJORITY * total && score >= LEAST_SCORE * windows;
        let [own, whole] = [protein, donor].map(|p| f64::from(index.protein_length(p)));
        (is_clear && own >= REMNANT * whole && !index.kos_of(donor).is_empty())
            .then_some((protein, donor))
    };
    votes.chunk_by(|a, b| a.0 == b.0).filter_map(winner).collect()
}
