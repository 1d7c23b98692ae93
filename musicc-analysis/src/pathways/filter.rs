//! Which sets a table bears out.
//!
//! Bacteria share a few enzymes with host pathways, and a microbial pathway's map may be mostly
//! eukaryotic. So a set needs enough members that microbes can have, and its coverage is judged
//! among those. An upper level, such as Signal transduction, is mostly host pathways by its members
//! and still microbial by its sum, so the sets below it can vouch for it.

use itertools::Itertools;
use musicc_core::{Ko, Table, markers, stats::summary::known};

use super::prevalence;
use crate::gene_sets::GeneSet;

/// A feature is present if it is above zero in this share of the samples.
pub const PRESENT_IN: f64 = 0.1;
/// The scarcest KOs, which together hold this share of a table, are traces. Such are stray hits to
/// host genes.
const TRACES: f64 = 0.01;
/// A set is microbial if half its members are, or this share of them and at least [`FEW`].
/// Mixed maps such as RNA degradation have a third.
const MICROBIAL_SHARE: f64 = 0.3;
/// Fewer members than this tell nothing about whose pathway it is.
const FEW: usize = 10;
/// An upper set is kept if its kept sets hold this share of its sum. One kept set would not do:
/// Human Diseases has those of antibiotic resistance, but they hold about a third.
const VOUCHED_SHARE: f64 = 0.5;

/// Why a set was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dropped {
    /// No member has a value in the table.
    Absent,
    /// Few members occur in microbes.
    NotMicrobial,
    /// Few of those that do are present.
    Sparse,
}

impl Dropped {
    /// The reason in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Absent => "no member is in the table",
            Self::NotMicrobial => "few members occur in microbes",
            Self::Sparse => "few members are present",
        }
    }
}

/// What a table shows of each feature.
pub(super) struct Filter {
    pub prevalence: Vec<f64>,
    totals: Vec<f64>,
    is_trace: Vec<bool>,
    min_coverage: f64,
}

/// What a table shows of a set.
pub(super) struct Verdict {
    pub present: usize,
    pub microbial: usize,
    pub dropped: Option<Dropped>,
}

impl Filter {
    pub fn new(table: &Table, min_coverage: f64) -> Self {
        let values = table.values();
        let totals =
            values.rows().into_iter().map(|row| known(row).iter().sum::<f64>()).collect_vec();
        let mut left = TRACES * totals.iter().sum::<f64>();
        let least = totals.iter().sorted_by(|a, b| a.total_cmp(b)).find(|&total| {
            left -= total;
            left < 0.0
        });
        let is_trace = totals.iter().map(|total| least.is_none_or(|least| total < least)).collect();
        Self {
            prevalence: values.rows().into_iter().map(prevalence).collect(),
            totals,
            is_trace,
            min_coverage,
        }
    }

    /// Judges a set, whose members have a `row` if they have values in the table.
    pub fn judge(&self, set: &GeneSet, row: impl Fn(&String) -> Option<usize>) -> Verdict {
        let own = self.judge_members(&set.members, &row);
        let sum = |rows: Vec<usize>| rows.into_iter().map(|row| self.totals[row]).sum::<f64>();
        let kept = set.below.iter().filter(|ids| self.judge_members(ids, &row).dropped.is_none());
        let vouched = sum(kept.flatten().filter_map(&row).unique().collect());
        let whole = sum(set.members.iter().filter_map(&row).collect());
        let is_vouched = vouched > 0.0 && vouched >= VOUCHED_SHARE * whole;
        Verdict { dropped: own.dropped.filter(|_| !is_vouched), ..own }
    }

    fn judge_members(&self, members: &[String], row: impl Fn(&String) -> Option<usize>) -> Verdict {
        let size = members.len();
        let is_present = |id: &&String| row(id).is_some_and(|r| self.prevalence[r] >= PRESENT_IN);
        // What is plentiful in the table counts too, so that eukaryotes keep their own pathways.
        let is_microbial = |id: &&String| {
            Ko::parse(id).is_none()
                || markers::is_prokaryotic(id)
                || is_present(id) && row(id).is_some_and(|row| !self.is_trace[row])
        };
        let judged = members.iter().filter(|id| size < FEW || is_microbial(id)).collect_vec();
        let (microbial, share) = (judged.len(), judged.len() as f64 / size as f64);
        let coverage = judged.into_iter().filter(is_present).count() as f64 / microbial as f64;
        let dropped = if members.iter().all(|id| row(id).is_none()) {
            Some(Dropped::Absent)
        } else if self.min_coverage == 0.0 {
            None
        } else if share < if microbial < FEW { 0.5 } else { MICROBIAL_SHARE } {
            Some(Dropped::NotMicrobial)
        } else {
            (coverage < self.min_coverage).then_some(Dropped::Sparse)
        };
        Verdict { present: members.iter().filter(is_present).count(), microbial, dropped }
    }
}
