//! Mixtures of trials: samples of known content, made without searching again.

use itertools::Itertools;
use musicc_core::random;
use rand::{RngExt, seq::SliceRandom};
use rayon::prelude::*;

use super::{
    family::Records,
    gain::Evidence,
    identity::{self, Histogram},
    scale::{self, Marker},
    shortfall::Pooled,
    trial::Trial,
};

/// With thousands of KOs each, these give ample examples for the coefficients.
const MIXTURES: u64 = 40;
/// Few, since a mixture's members are left out of the family records.
const MEMBERS: usize = 6;
/// Members' abundances are log-uniform over this range.
const FOLD_RANGE: f64 = 100.0;
/// Up to this share of a mixture's members count as being in the reference, with perfect hits.
const MAX_KNOWN_SHARE: f64 = 0.3;
/// Rarer members hardly shape the truth, and stay in the family records.
const MIN_SHARE_TO_FORGET: f64 = 0.03;

/// Markers are weighted as in a sample with this many reads on each.
const EXPOSURE: f64 = 100.0;

/// One KO in one mixture.
pub(super) struct Example {
    pub evidence: Evidence,
    /// What was found, in copies per genome.
    pub found: f64,
    /// The true copy number.
    pub truth: f64,
}

/// One mixture.
pub(super) struct Mixture {
    /// The KOs that it has or that it hit.
    pub examples: Vec<Example>,
    pub pooled: Pooled,
    /// The shares of its depth that the markers show, and of all its genes' reads that hit a protein.
    pub marker_recall: f64,
    pub recall: f64,
}

pub(super) fn all(trials: &[Trial], records: &Records, markers: &[usize]) -> Vec<Mixture> {
    let mix = |number| mix(number, trials, records.clone(), markers);
    (0..MIXTURES).into_par_iter().map(mix).collect()
}

fn mix(number: u64, trials: &[Trial], mut records: Records, markers: &[usize]) -> Mixture {
    let mut stream = random::stream(1, "calibration mixture", &[number]);
    let mut members: Vec<&Trial> = trials.iter().collect();
    members.shuffle(&mut stream);
    members.truncate(MEMBERS.min(trials.len() / 3));
    let cells: Vec<f64> = members.iter().map(|_| libm::pow(FOLD_RANGE, stream.random())).collect();
    let known_share = MAX_KNOWN_SHARE * stream.random::<f64>();
    let mut hits = vec![Histogram::default(); records.len()];
    let mut truth = vec![0.0; records.len()];
    let (mut once, mut codons, mut codons_hit) = (truth.clone(), 0.0, 0.0);
    for (trial, &own_cells) in members.iter().zip(&cells) {
        let share = own_cells / cells.iter().sum::<f64>();
        let is_known = stream.random::<f64>() < known_share;
        codons += share * trial.codons;
        codons_hit += share * if is_known { trial.codons } else { trial.codons_hit };
        for seen in &trial.kos {
            once[seen.ko] +=
                share * if trial.is_genome { seen.copies.min(1.0) } else { seen.copies };
            truth[seen.ko] += share * seen.copies;
            if is_known {
                hits[seen.ko][0] += share * seen.copies;
            } else {
                identity::add(&mut hits[seen.ko], &seen.hits, share);
            }
        }
        if share > MIN_SHARE_TO_FORGET {
            records.forget(trial);
        }
    }
    let distance = identity::distance(&hits, markers);
    let example = |ko: usize| {
        let (found, truth) = (identity::total(&hits[ko]), truth[ko]);
        let family = (found + truth > 0.0).then(|| records.family(ko))??;
        Some(Example { evidence: Evidence::new(&hits[ko], distance, family), found, truth })
    };
    // A marker that the members lack says nothing of how many reads are lost.
    let recall = |&ko: &usize| Marker {
        abundance: identity::total(&hits[ko]) / once[ko],
        exposure: EXPOSURE,
        lacking: 0.0,
    };
    let recalls = markers.iter().filter(|&&ko| once[ko] > 0.5).map(recall).collect_vec();
    Mixture {
        examples: (0..records.len()).filter_map(example).collect(),
        pooled: Pooled::new(&hits, markers),
        marker_recall: scale::fit(&recalls).depth,
        recall: codons_hit / codons,
    }
}
