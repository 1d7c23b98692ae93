//! The spellings under which tools know one gene.

/// An id, then the shorter ids that it wraps: NCBI's `cds-NP_1.1`, KEGG's `eco:b0001`, and each
/// field of `gnl|Bakta|TAG_1`.
pub fn spellings(id: &str) -> impl Iterator<Item = &str> {
    let fields = id.split('|').filter(move |field| !field.is_empty() && field.len() < id.len());
    let whole = std::iter::once(id).chain(fields);
    whole.clone().chain(
        whole.filter_map(|id| id.strip_prefix("cds-").or(split_kegg(id).map(|(_, tag)| tag))),
    )
}

/// The organism code and the locus tag of a KEGG gene id, such as `eco:b0001`.
pub(super) fn split_kegg(id: &str) -> Option<(&str, &str)> {
    let (organism, gene) = id.split_once(':')?;
    ((3..=4).contains(&organism.len())
        && organism.bytes().all(|letter| letter.is_ascii_lowercase()))
    .then_some((organism, gene))
}

/// The name of a protein whose id is also used in another genome.
pub fn qualified(genome: &str, id: &str) -> String {
    format!("{}|{id}", genome.replace(char::is_whitespace, "_"))
}
