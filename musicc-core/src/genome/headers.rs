//! Tells the KOs in protein headers from strains of the same form, such as K96243.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{HeaderKos, Protein, annotation::KO_KEYS, labels::add_kos};
use crate::Ko;

/// KEGG numbers its KOs in turn, and is far from this number.
const FIRST_UNASSIGNED: u32 = 40_000;
/// A strain is named in each of its genes' headers, and no genome has fewer.
const MIN_GENES: usize = 100;
/// In fewer headers than this, a word may be in all by chance.
const MIN_HEADERS: usize = 3;
/// Words that stand before the name of a strain.
const STRAIN_WORDS: [&str; 5] = ["strain", "str", "substr", "isolate", "sp"];

/// Where a word of a KO's form stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Place {
    /// After a word for KO.
    Marked,
    /// In the id, or right after it.
    Leading,
    /// Further on in the description.
    Text,
    /// In the name of an organism.
    Organism,
}

/// The words of a KO's form in a file's headers, each with the number of its protein.
#[derive(Debug, Default)]
pub(super) struct Mentions(Vec<(usize, Ko, Place)>);

impl Mentions {
    pub fn add(&mut self, protein: usize, id: &str, description: &str) {
        let in_id = words(id)
            .map(|(ko, place)| (ko, if place == Place::Text { Place::Leading } else { place }));
        self.0.extend(in_id.chain(words(description)).map(|(ko, place)| (protein, ko, place)));
    }

    /// Gives the proteins their KOs, and returns the words that were taken for strains.
    pub fn label<R>(self, proteins: &mut [Protein<R>], choice: HeaderKos) -> BTreeSet<Ko> {
        let counts =
            self.0.iter().map(|&(protein, ko, _)| (protein, ko)).dedup().counts_by(|pair| pair.1);
        let mut strains = BTreeSet::new();
        for (protein, ko, place) in self.0 {
            let count = counts[&ko];
            let is_everywhere = count >= MIN_HEADERS && 10 * count >= 9 * proteins.len();
            let is_strain = place == Place::Organism
                || place == Place::Text && is_everywhere
                || ko.number() >= FIRST_UNASSIGNED && (is_everywhere || count >= MIN_GENES);
            match choice {
                HeaderKos::Marked if place != Place::Marked => {}
                HeaderKos::Inferred if place != Place::Marked && is_strain => {
                    _ = strains.insert(ko)
                }
                _ => add_kos(&mut proteins[protein].kos, &[ko]),
            }
        }
        strains
    }
}

/// Whether a description has the mark of a partial gene: Prodigal's, MGnify's, that of the catalogues
/// from BGI, or NCBI's.
pub(super) fn says_partial(description: &str) -> bool {
    let is_flagged = |key| {
        let flags = description.split_once(key).and_then(|(_, rest)| rest.get(..2));
        matches!(flags, Some("01" | "10" | "11" | "5'" | "3'"))
    };
    ["partial=", "PL="].into_iter().any(is_flagged)
        || ["[Lack", ", partial ["].into_iter().any(|mark| description.contains(mark))
}

/// The words of a KO's form in a text. In a list of them, all have the place of the first.
fn words(text: &str) -> impl Iterator<Item = (Ko, Place)> {
    let is_break = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    // NCBI puts the organism in square brackets, and UniProt after `OS=`, up to the next key.
    let (mut next, mut in_brackets, mut in_field) = (Place::Leading, false, false);
    text.split_inclusive(is_break).filter_map(move |piece| {
        let word = piece.trim_end_matches(is_break);
        let is = |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
        let found = Ko::parse(word).map(|ko| (ko, next));
        if found.is_none() && !word.is_empty() {
            next = match () {
                () if is(&KO_KEYS) => Place::Marked,
                () if is(&STRAIN_WORDS) || in_brackets || in_field => Place::Organism,
                () => Place::Text,
            };
        }
        match &piece[word.len()..] {
            "[" => in_brackets = true,
            "]" => (in_brackets, next) = (false, Place::Text),
            "=" => in_field = word == "OS",
            _ => {}
        }
        found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The KOs of the first of three proteins, of which `copies` have this header.
    fn kos(header: &str, copies: usize) -> Vec<u32> {
        let (id, description) = header.split_once(' ').unwrap_or((header, ""));
        let mut mentions = Mentions::default();
        (0..copies).for_each(|protein| mentions.add(protein, id, description));
        let mut proteins = vec![Protein { id: id.into(), residues: (), kos: vec![] }; 3];
        mentions.label(&mut proteins, HeaderKos::Inferred);
        proteins[0].kos.iter().map(|ko| ko.number()).collect()
    }

    #[test]
    fn a_strain_is_told_by_its_place_or_by_being_everywhere() {
        for (header, copies) in [
            ("a K00001 catalase [Burkholderia pseudomallei K96243]", 1),
            ("a catalase [K00001] [Bacillus sp. K12345]", 1),
            ("a catalase [KO=K00001] of strain K12345", 1),
            ("a Catalase OS=Bacillus cereus K12345 OX=1 GN=kat K00001", 1),
            ("a catalase of Bacillus K12345, KEGG:K00001", 3),
            ("K96243|a K00001", 3),
            ("a|K00001", 3),
        ] {
            assert_eq!(kos(header, copies), [1], "{header}");
        }
    }
}
