//! Finds the genomes in a file of proteins by the prefixes of their ids, as in `G000005825_1`.
//!
//! Contigs prefix ids in just the same way, so a prefix counts only for what its proteins hold. Each
//! genome has the single-copy markers once. Its contigs share them out, and its plasmids have none.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Protein, Proteome, Residues, ids, member::Member};
use crate::{Ko, markers};

/// A fifth of the markers. Archaea, and genomes as Bakta labels them, have about twice as many.
const MIN_MARKERS: usize = 15;
/// Most genomes have at most one marker in this many twice.
const MARKERS_PER_REPEAT: u32 = 4;
/// The sizes of nearly all prokaryotes' proteomes.
const MIN_PROTEINS: usize = 400;
const MAX_PROTEINS: usize = 15_000;
/// With fewer labels than one in this many proteins, it says nothing that markers are missing.
const PROTEINS_PER_LABEL: usize = 10;
/// The share of the prefixes, and of the proteins, that must be genomes'.
const MIN_GENOME_SHARE: f64 = 0.9;
/// The share of the genomes that must hold each of the commonest markers. If every genome lay in two
/// contigs, it would be a half.
const MIN_HOLDER_SHARE: f64 = 0.6;

/// Where the name of a genome may end in an id.
#[derive(Debug, Clone, Copy)]
enum Cut {
    /// `genome|protein`
    First(char),
    /// `genome_7`
    LastUnderscore,
    /// `genome_contig_7`, where the genome's name has this many underscores of its own.
    Underscore(usize),
}

/// Of those that find the same genomes, the first names them.
const CUTS: [Cut; 6] = [
    Cut::First('|'),
    Cut::First('~'),
    Cut::LastUnderscore,
    Cut::Underscore(0),
    Cut::Underscore(1),
    Cut::Underscore(2),
];

impl Cut {
    /// Empty if the id has none.
    fn prefix(self, id: &str) -> &str {
        let id = ids::sequence(id);
        let end = match self {
            Self::First(mark) => id.find(mark),
            Self::LastUnderscore => id.rfind('_'),
            Self::Underscore(own) => id.bytes().positions(|byte| byte == b'_').nth(own),
        };
        &id[..end.unwrap_or(0)]
    }
}

/// The proteins with one prefix.
#[derive(Debug, Default)]
struct Group {
    proteins: usize,
    labelled: usize,
    /// A bit for each marker that it has.
    markers: u128,
    /// The same for those that it has more than once.
    repeated: u128,
}

impl Group {
    fn has_markers(&self) -> bool {
        self.markers.count_ones() as usize >= MIN_MARKERS
    }

    fn is_genome(&self) -> bool {
        if self.has_markers() {
            return 2 * self.repeated.count_ones() < self.markers.count_ones();
        }
        self.labelled * PROTEINS_PER_LABEL < self.proteins
            && (MIN_PROTEINS..=MAX_PROTEINS).contains(&self.proteins)
    }

    fn is_scrap(&self) -> bool {
        !self.has_markers() && self.proteins < MIN_PROTEINS
    }
}

type Groups<'a> = FxHashMap<&'a str, Group>;

/// Divides a proteome among its prefixes if they are genomes, and otherwise gives it back as the
/// error. Prefixes with too little for a genome stay together, under the proteome's name.
pub(super) fn split<R: Residues>(proteome: Proteome<R>) -> Result<Vec<Proteome<R>>, Proteome<R>> {
    let bits = markers::universal().into_iter().zip(0..).map(|(ko, at)| (ko, 1 << at)).collect();
    let judged = CUTS.into_iter().filter_map(|cut| {
        let groups = groups(&proteome.proteins, cut, &bits)?;
        Some((proteins_in_genomes(&groups)?, cut, groups))
    });
    let Some((_, cut, groups)) = judged.min_by_key(|&(placed, ..)| std::cmp::Reverse(placed))
    else {
        return Err(proteome);
    };
    let named = groups.iter().filter(|(prefix, group)| !prefix.is_empty() && !group.is_scrap());
    let named: FxHashSet<String> = named.map(|(&prefix, _)| prefix.to_owned()).collect();
    let pool = proteome.name.clone();
    Ok(proteome.divide(|id| named.get(cut.prefix(id)).unwrap_or(&pool).clone()))
}

/// None if there are far too many to be genomes.
fn groups<'a, R>(
    proteins: &'a [Protein<R>],
    cut: Cut,
    bits: &FxHashMap<Ko, u128>,
) -> Option<Groups<'a>> {
    let mut groups = Groups::default();
    for protein in proteins {
        let group = groups.entry(cut.prefix(&protein.id)).or_default();
        group.proteins += 1;
        group.labelled += usize::from(!protein.kos.is_empty());
        for bit in protein.kos.iter().filter_map(|ko| bits.get(ko)) {
            group.repeated |= group.markers & bit;
            group.markers |= bit;
        }
        if groups.len() * MIN_MARKERS > proteins.len() {
            return None;
        }
    }
    Some(groups)
}

/// How many proteins lie in groups that are genomes, if the groups as a whole are genomes.
fn proteins_in_genomes(groups: &Groups<'_>) -> Option<usize> {
    let genomes = groups.iter().filter(|(prefix, group)| !prefix.is_empty() && group.is_genome());
    let genomes = genomes.map(|(_, group)| group).collect_vec();
    let placed = genomes.iter().map(|genome| genome.proteins).sum();
    let reaches = |part: usize, share: f64, whole: usize| part as f64 >= share * whole as f64;

    // The large contigs of one genome may each pass for a genome, but they have different markers.
    let marked = genomes.iter().filter(|genome| genome.has_markers()).collect_vec();
    let holders = |bit| marked.iter().filter(|genome| genome.markers >> bit & 1 == 1).count();
    let sets = (0..u128::BITS).map(holders).k_largest(MIN_MARKERS).min()?;
    // By size alone, two chromosomes look like two genomes, until they are too much for one.
    let are_several = sets > 1 || placed > MAX_PROTEINS;

    // The samples of a gene catalogue hold markers by chance, and so often twice.
    let is_clean = |genome: &&&&Group| {
        MARKERS_PER_REPEAT * genome.repeated.count_ones() <= genome.markers.count_ones()
    };
    // One small genome among a few is already more than a tenth.
    let has_scrap = groups.values().any(Group::is_scrap);

    (are_several
        && reaches(sets, MIN_HOLDER_SHARE, marked.len())
        && 2 * marked.iter().filter(is_clean).count() >= marked.len()
        && reaches(genomes.len(), MIN_GENOME_SHARE, groups.len() - usize::from(has_scrap))
        && reaches(placed, MIN_GENOME_SHARE, groups.values().map(|group| group.proteins).sum()))
    .then_some(placed)
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use rand::seq::SliceRandom;

    use super::*;

    const ALL: Range<usize> = 0..76;
    const NONE: Range<usize> = 0..0;

    /// Proteins whose ids start with `prefix`: these `markers`, and others of which half have a KO.
    fn labelled(prefix: &str, markers: Range<usize>, size: usize) -> Vec<Protein> {
        let markers = markers::universal()[markers].iter().map(|&ko| vec![ko]).collect_vec();
        let others = [vec![Ko::new(1).unwrap()], vec![]].into_iter().cycle();
        let protein = |(at, kos)| Protein { id: format!("{prefix}{at}"), residues: vec![], kos };
        markers.into_iter().chain(others).take(size).enumerate().map(protein).collect()
    }

    fn unlabelled(prefix: &str, size: usize) -> Vec<Protein> {
        labelled(prefix, NONE, size).into_iter().map(|p| Protein { kos: vec![], ..p }).collect()
    }

    /// The names and sizes of the parts, which must not depend on the order of the proteins.
    fn parts(groups: impl IntoIterator<Item = Vec<Protein>>) -> String {
        let mut proteins = groups.into_iter().concat();
        proteins.shuffle(&mut crate::random::stream(1, "test", &[]));
        let parts = split(Proteome { name: "all".to_owned(), proteins }).unwrap_or_default();
        parts.iter().map(|part| format!("{}={}", part.name, part.proteins.len())).sorted().join(" ")
    }

    #[test]
    fn prefixes_that_each_hold_the_markers_are_genomes() {
        for (id, name) in [
            ("G00@_", "G00@"),
            ("TAG@_RS0", "TAG@"),
            ("gnl|Prokka|TAG@_0", "TAG@"),
            ("GCF_00@.1|WP_", "GCF_00@.1"),
            ("bin_@~k141_7_", "bin_@"),
            ("Genus@_species_", "Genus@_species"),
        ] {
            let [a, b] = ["1", "2"].map(|number| name.replace('@', number));
            let genome = |(number, markers)| labelled(&id.replace('@', number), markers, 500);
            assert_eq!(parts([("1", ALL), ("2", 0..37)].map(genome)), format!("{a}=500 {b}=500"));
        }
    }

    #[test]
    fn contigs_go_with_the_genome_before_their_name() {
        let contigs = [("a_c1_", 0..40), ("a_c2_", 40..76), ("b_c1_", ALL), ("b_p1_", NONE)];
        let contigs = contigs.map(|(id, markers)| labelled(&format!("bin_{id}"), markers, 500));
        assert_eq!(parts(contigs), "bin_a=1000 bin_b=1000");
    }

    #[test]
    fn contigs_plasmids_and_samples_are_no_genomes() {
        let cases: [&[(&str, Range<usize>, usize)]; 6] = [
            &[("c1_", 0..26, 1500), ("c2_", 26..50, 1500), ("c3_", 50..76, 1500)],
            &[("chr1_", ALL, 2700), ("chr2_", NONE, 1100)],
            &[("a_", ALL, 3000), ("p_", NONE, 90), ("b_", ALL, 3000), ("q_", NONE, 40)],
            &[("a_", 0..38, 900), ("b_", 38..76, 900), ("c_", 0..38, 900), ("d_", 38..76, 900)],
            &[("s1_a", ALL, 900), ("s1_b", ALL, 900), ("s2_a", ALL, 900), ("s2_b", ALL, 900)],
            &[("a_", ALL, 900), ("b_", ALL, 900), ("gene", NONE, 900)],
        ];
        for case in cases {
            let groups =
                case.iter().map(|(id, markers, size)| labelled(id, markers.clone(), *size));
            assert_eq!(parts(groups), "", "{case:?}");
        }
        let assembly =
            (0..760).map(|at| labelled(&format!("k141_{at}_"), at % 76..at % 76 + 1, 30));
        assert_eq!(parts(assembly), "");
    }

    #[test]
    fn without_labels_the_sizes_must_be_those_of_several_genomes() {
        let of = |sizes: &[usize]| {
            parts(sizes.iter().zip('a'..).map(|(&size, id)| unlabelled(&format!("{id}_"), size)))
        };
        assert_eq!(of(&[6000, 5000, 4500]), "a=6000 b=5000 c=4500");
        assert_eq!([of(&[3500, 2800, 1000]), of(&[20_000, 20_000]), of(&[300; 26])], [""; 3]);
    }

    #[test]
    fn one_small_genome_does_not_cost_the_others_their_names() {
        let genomes = ["a_", "b_", "c_"].map(|id| labelled(id, ALL, 900));
        assert_eq!(
            parts(genomes.into_iter().chain([unlabelled("d_", 200)])),
            "a=900 all=200 b=900 c=900"
        );
    }

    #[test]
    fn samples_that_hold_many_markers_twice_are_no_genomes() {
        let sample =
            |id| [labelled(id, 0..60, 900), labelled(&format!("{id}x"), 0..20, 20)].concat();
        assert_eq!(parts(["a_", "b_", "c_"].map(sample)), "");
    }

    #[test]
    fn a_few_scraps_stay_under_the_name_of_the_file() {
        let genomes = (0..18).map(|at| labelled(&format!("g{at}_"), ALL, 100));
        let found = parts(genomes.chain([labelled("phage_", NONE, 9), unlabelled("p_", 5)]));
        assert!(found.starts_with("all=14 g0=100 g10=100 "), "{found}");
    }
}
