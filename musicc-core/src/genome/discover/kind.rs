//! What a file holds and whose it is, from its name and, where that is not enough, its start.

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use crate::{
    Error, Remedy, Result,
    genome::{fasta::is_dna, gene_calls::GeneCalls},
    io::{is_stdin, open_text, strip_compression_suffix},
};

/// How the names end of files that repeat part of a genome: NCBI's and Bakta's extras.
const EXTRAS: [&str; 5] =
    ["cds_from_genomic", "rna_from_genomic", "translated_cds", ".hypotheticals", ".inference"];
/// Words for a file's role, which are no part of the genome's name.
const ROLES: [&str; 3] = ["genomic", "proteins", "protein"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Dna,
    Proteins,
    Gff,
    GenBank,
    /// Text that may hold labels.
    Labels,
}

#[derive(Debug, Clone)]
pub(super) struct File {
    pub path: PathBuf,
    pub kind: Kind,
    /// The folder and the name of its genome. The name is empty for `genomic.gff` and the like.
    pub folder: PathBuf,
    pub stem: String,
}

impl File {
    /// A file found in a folder, if it is of any use.
    pub fn listed(path: &Path) -> Result<Option<Self>> {
        let (stem, extension) = split_name(path);
        if EXTRAS.iter().any(|extra| stem.ends_with(extra)) {
            return Ok(None);
        }
        let kind = match extension.as_str() {
            "fa" | "fas" | "fasta" | "fsa" => Some(sniff(path)?.unwrap_or(Kind::Dna)),
            "txt" | "tsv" | "tab" | "csv" | "annot" | "annotations" | "ko" | "kofam" | "list" => {
                Some(Kind::Labels)
            }
            // Prodigal's own format is saved as GenBank, but has neither a LOCUS line nor DNA.
            other => by_extension(other).filter(|&kind| {
                kind != Kind::GenBank
                    || !start(path).is_ok_and(|s| s.starts_with(b"DEFINITION  seqnum="))
            }),
        };
        Ok(kind.map(|kind| Self::new(path, kind)))
    }

    /// A file that the user named.
    pub fn named(path: &Path) -> Result<Self> {
        if is_stdin(path) {
            return Ok(Self { stem: "stdin".to_owned(), ..Self::new(path, Kind::Proteins) });
        }
        let metadata = path.metadata().map_err(|e| Error::io(path, "open", e))?;
        let kind = match by_extension(&split_name(path).1) {
            Some(kind) => kind,
            // A pipe can be read only once.
            None if !metadata.is_file() => Kind::Proteins,
            None if GeneCalls::open(path).is_some() => Kind::Proteins,
            None => sniff(path)?.ok_or_else(|| {
                Error::in_file(path, "is not FASTA, GFF3 or GenBank").remedy(Remedy::KoLabels)
            })?,
        };
        Ok(Self::new(path, kind))
    }

    fn new(path: &Path, kind: Kind) -> Self {
        let folder = path.parent().unwrap_or(path).to_owned();
        Self { path: path.to_owned(), kind, folder, stem: stem(path) }
    }
}

/// The name of a file's genome.
pub(super) fn stem(path: &Path) -> String {
    let stem = split_name(path).0;
    let without_role = ROLES.iter().find_map(|role| match stem.strip_suffix(role)? {
        "" => Some(""),
        rest => rest.strip_suffix(['_', '.']),
    });
    without_role.unwrap_or(&stem).to_owned()
}

/// The name without its extension, and that extension in lower case.
pub(super) fn split_name(path: &Path) -> (String, String) {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = strip_compression_suffix(&name);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (stem.to_owned(), extension.to_ascii_lowercase())
}

fn by_extension(extension: &str) -> Option<Kind> {
    match extension {
        "fna" => Some(Kind::Dna),
        "faa" | "pep" => Some(Kind::Proteins),
        "gff" | "gff3" => Some(Kind::Gff),
        "gb" | "gbk" | "gbf" | "gbff" | "genbank" => Some(Kind::GenBank),
        _ => None,
    }
}

fn start(path: &Path) -> Result<Vec<u8>> {
    let mut start = Vec::new();
    open_text(path)?
        .take(1 << 14)
        .read_to_end(&mut start)
        .map_err(|e| Error::io(path, "read", e))?;
    Ok(start)
}

fn sniff(path: &Path) -> Result<Option<Kind>> {
    let start = start(path)?;
    let start = start.trim_ascii_start();
    Ok(if start.starts_with(b">") {
        let lines = start.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b">"));
        let letters: Vec<u8> = lines.flatten().copied().filter(u8::is_ascii_alphabetic).collect();
        Some(if is_dna(&letters) { Kind::Dna } else { Kind::Proteins })
    } else if start.starts_with(b"##gff-version") {
        Some(Kind::Gff)
    } else {
        start.starts_with(b"LOCUS").then_some(Kind::GenBank)
    })
}
