//! The spellings under which tools know one gene.

/// An id, then the shorter ids that it wraps: NCBI's `cds-NP_1.1`, KEGG's `eco:b0001`, anvi'o's
/// `PROJECT___1`, and each field of `gnl|Bakta|TAG_1`.
pub fn spellings(id: &str) -> impl Iterator<Item = &str> {
    let fields = id.split('|').filter(move |field| !field.is_empty() && field.len() < id.len());
    let whole = std::iter::once(id).chain(fields);
    whole.clone().chain(whole.filter_map(|id| {
        let after = |(_, gene)| gene;
        id.strip_prefix("cds-").or(split_kegg(id).map(after)).or(id.rsplit_once("___").map(after))
    }))
}

/// The name within one of NCBI's FASTA ids, such as `lcl|NAME`, `gnl|DATABASE|NAME` or `ref|NAME|`.
pub(super) fn within_ncbi(id: &str) -> Option<&str> {
    let (kind, rest) = id.split_once('|')?;
    let is_ncbis = ["lcl", "gnl", "gi", "ref", "gb", "emb", "dbj"].contains(&kind);
    rest.rsplit('|').find(|field| is_ncbis && !field.is_empty())
}

/// The gene that the id in a file of labels wraps, if it wraps one.
pub(super) fn wrapped_gene(id: &str) -> Option<&str> {
    let Some(name) = within_ncbi(id) else {
        // Other tools put the gene first, and more about it after a bar.
        let gene = id.split_once('|').map(|(gene, _)| gene);
        return gene.or(split_kegg(id).map(|(_, tag)| tag));
    };
    // NCBI's translated CDS are `lcl|CONTIG_prot_PROTEIN_NUMBER`.
    let protein = name.split_once("_prot_").and_then(|(_, rest)| rest.rsplit_once('_'));
    Some(protein.map_or(name, |(protein, _)| protein))
}

/// A sequence's name, however NCBI's tools have wrapped it.
pub(super) fn sequence(id: &str) -> &str {
    within_ncbi(id).unwrap_or(id)
}

/// The contig of a gene that is named as Prodigal does, `CONTIG_7`.
pub(super) fn contig_of(id: &str) -> Option<&str> {
    let (contig, number) = id.rsplit_once('_')?;
    number.parse::<u32>().is_ok().then_some(contig)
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
