//! Tells the user what was left out or inferred in reading genomes.

use std::path::PathBuf;

use itertools::Itertools;

use super::{
    Labels,
    member::{Loaded, Member},
};
use crate::{Note, Remedy, Topic, table::name_some};

/// The notes on all members together. `skipped` are the side files that belong to none of them,
/// and `strays` the text files.
pub(super) fn notes<T: Member>(
    loaded: &mut [Loaded<T>],
    skipped: &[PathBuf],
    strays: &[PathBuf],
) -> Vec<Note> {
    let mut notes = Vec::new();
    let pseudogenes: usize = loaded.iter().map(|one| one.facts.findings.pseudogenes).sum();
    if pseudogenes > 0 {
        notes.push(Note::new(Topic::LeftOut, format!("pseudogenes left out: {pseudogenes}")));
    }
    let mut odd = loaded.iter().filter_map(|one| one.facts.findings.odd_genes.as_ref());
    if let Some((count, first)) = odd.next() {
        let count = count + odd.map(|(count, _)| count).sum::<usize>();
        let text = format!("genes left out that cannot be read: {count}, such as {first}");
        notes.push(Note { remedy: first.remedy, ..Note::new(Topic::LeftOut, text) });
    }
    let mut list = |topic, remedy, remark: &str, names: Vec<String>| {
        let note = Note { remedy, ..Note::new(topic, format!("{remark}: {}", name_some(&names))) };
        notes.extend((!names.is_empty()).then_some(note));
    };
    let mut those = |applies: fn(&mut Loaded<T>) -> bool| {
        loaded
            .iter_mut()
            .filter_map(|one| applies(one).then(|| one.member.name().to_owned()))
            .collect()
    };
    list(Topic::Doubt, None, "no gene has a KO in these", those(|one| !one.member.has_labels()));
    list(
        Topic::Guessed,
        Some(Remedy::GeneticCode),
        "translated with genetic code 4, since the genes read through TGA",
        those(|one| one.facts.findings.inferred_table_4),
    );
    list(
        Topic::Doubt,
        None,
        "most genes hold stop codons, so the annotation may be of another sequence",
        those(|one| one.facts.findings.out_of_frame),
    );
    list(Topic::Guessed, Some(Remedy::HeaderKos), STRAINS, strains(loaded));
    let unused = strays.iter().filter(|path| Labels::seem_to_be_in(path));
    list(
        Topic::LeftOut,
        Some(Remedy::KoLabels),
        "labels not used, since they do not lie beside a genome of their name",
        unused.map(|path| path.display().to_string()).collect(),
    );
    let skipped = skipped.iter().chain(loaded.iter().flat_map(|one| &one.facts.skipped));
    list(
        Topic::LeftOut,
        Some(Remedy::NameFiles),
        "skipped as side files",
        skipped.sorted().map(|path| path.display().to_string()).collect(),
    );
    notes
}

pub(super) const STRAINS: &str = "taken for the name of a strain in protein headers, not for a KO";

/// The words in headers that were not taken for KOs.
pub(super) fn strains<T>(loaded: &[Loaded<T>]) -> Vec<String> {
    loaded
        .iter()
        .flat_map(|one| &one.facts.strains)
        .sorted()
        .dedup()
        .map(ToString::to_string)
        .collect()
}
