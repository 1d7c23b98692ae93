//! The DNA that reads can reach. No fragment crosses a contig's end.

use std::sync::Arc;

use itertools::Itertools;
use musicc_core::{
    Note, Topic,
    genome::{Gene, Genome},
    table::name_some,
};

use super::Sequencing;

/// A normal length is this many standard deviations short once in 700 draws.
const RARELY: f64 = 3.0;
/// With more of a genome's DNA near the ends of its contigs, the uneven depth is worth a note.
const MAX_NEAR_ENDS: f64 = 0.1;

impl Sequencing {
    /// The mean length of a fragment.
    pub(crate) fn fragment_length(&self) -> usize {
        if self.paired { self.insert_size } else { self.read_length }
    }

    /// The length of the shortest contig of `genome` that gets reads.
    fn shortest_contig(&self, genome: &Genome) -> usize {
        let insert = (self.insert_size as f64 - RARELY * self.insert_sd) as usize;
        let fragment = if self.paired { insert.max(self.read_length) } else { self.read_length };
        // Pairs are shortened to fit the longest contig.
        fragment.min(genome.contigs.iter().map(|contig| contig.bases.len()).max().unwrap_or(0))
    }
}

/// The panel without the contigs that get no read, so that the truth holds no gene that no method
/// could see.
pub(crate) fn within_reach(
    panel: Arc<[Genome]>,
    sequencing: &Sequencing,
    notes: &mut Vec<Note>,
) -> Arc<[Genome]> {
    let short_bases = |genome: &Genome| {
        let shortest = sequencing.shortest_contig(genome);
        lengths(genome).filter(|&length| length < shortest).sum()
    };
    let mut reached = panel;
    if let Some(names) = listed(&reached, 0.0, short_bases) {
        let text = format!(
            "contigs shorter than a fragment can get no read, so they are left out of the genomes and the truth: {names}"
        );
        notes.push(Note::new(Topic::LeftOut, text));
        reached =
            reached.iter().map(|g| without_shorter(g, sequencing.shortest_contig(g))).collect();
    }
    let fragment = sequencing.fragment_length();
    let near_ends = |genome: &Genome| lengths(genome).map(|length| length.min(2 * fragment)).sum();
    if let Some(names) = listed(&reached, MAX_NEAR_ENDS, near_ends) {
        let text = format!(
            "genes within {fragment} bases of a contig's end get fewer reads than the truth implies, since no fragment crosses it: {names}"
        );
        notes.push(Note::new(Topic::Doubt, text));
    }
    reached
}

fn lengths(genome: &Genome) -> impl Iterator<Item = usize> {
    genome.contigs.iter().map(|contig| contig.bases.len())
}

/// Names the genomes of which these `bases` are more than the share `limit`, the worst first.
fn listed(panel: &[Genome], limit: f64, bases: impl Fn(&Genome) -> usize) -> Option<String> {
    let shares = panel.iter().map(|genome| (bases(genome) as f64 / genome.length() as f64, genome));
    let worst = shares.filter(|(share, _)| *share > limit).sorted_by(|a, b| b.0.total_cmp(&a.0));
    let named = worst.map(|(share, genome)| match 100.0 * share {
        ..1.0 => format!("under 1% of {}", genome.name),
        percent => format!("{percent:.0}% of {}", genome.name),
    });
    Some(name_some(named)).filter(|names| !names.is_empty())
}

fn without_shorter(genome: &Genome, shortest: usize) -> Genome {
    let kept = lengths(genome).positions(|length| length >= shortest).collect_vec();
    let moved =
        |gene: &Gene| Some(Gene { contig: kept.binary_search(&gene.contig).ok()?, ..gene.clone() });
    Genome {
        name: genome.name.clone(),
        contigs: kept.iter().map(|&contig| genome.contigs[contig].clone()).collect(),
        genes: genome.genes.iter().filter_map(moved).collect(),
    }
}
