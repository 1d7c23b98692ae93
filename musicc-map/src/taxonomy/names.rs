//! The ways in which one genome's name is spelled.

use std::sync::LazyLock;

use musicc_core::io::strip_compression_suffix;
use regex::Regex;

/// How many [`spellings`] a name has.
pub(super) const SPELLINGS: usize = 4;

/// From the strictest: the name itself; without a folder, a file's suffixes or GTDB's prefix; its
/// NCBI assembly; and that in any version, of GenBank or RefSeq.
pub(super) fn spellings(name: &str) -> [Option<String>; SPELLINGS] {
    static DRESSED: LazyLock<Regex> = LazyLock::new(|| {
        let suffixes = "fa|fas|fasta|fsa|fna|faa|pep|gff|gff3|gb|gbk|gbf|gbff|genbank";
        let pattern =
            format!(r"(?s)^(?:rs_|gb_)?(.*?)(?:[._](?:genomic|proteins?))?(?:\.(?:{suffixes}))*$");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    static ASSEMBLY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"gc[af]_([0-9]{9})(?:\.[0-9]+)?").expect("the pattern is valid")
    });
    // The genomes of a pooled file are named `file:genome`.
    let lower = name.rsplit(['/', '\\', ':']).next().unwrap_or(name).to_lowercase();
    let bare = DRESSED.captures(strip_compression_suffix(&lower)).map(|found| found[1].to_owned());
    let assembly = ASSEMBLY.captures(&lower);
    let part = |group: usize| assembly.as_ref().map(|found| found[group].to_owned());
    [Some(name.to_owned()), bare.filter(|bare| !bare.is_empty()), part(0), part(1)]
}
