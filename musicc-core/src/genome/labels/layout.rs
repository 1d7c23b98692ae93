//! Finds the gene and its KOs on a line of a file of labels.

use itertools::Itertools;

use super::columns::Columns;
use crate::{Ko, table::split_cells};

/// A labelled gene.
#[derive(Debug, PartialEq)]
pub(super) struct Row<'a> {
    pub id: &'a str,
    pub kos: Vec<Ko>,
    /// The genome that it is from, if the file says.
    pub bin: Option<&'a str>,
}

impl<'a> Row<'a> {
    fn new(id: &'a str, kos: Vec<Ko>) -> Self {
        Self { id, kos, bin: None }
    }
}

/// What the lines so far have shown a file to be.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Layout {
    /// An id and its KOs, in either order: KOALA, KEGG link lists and KofamScan's `mapper` formats.
    #[default]
    List,
    /// KofamScan's `detail` formats, where a star marks a significant hit.
    Kofam,
    /// Columns named by a header: eggNOG-mapper, Bakta, DRAM, anvi'o and spreadsheets.
    Columns(Columns),
}

impl Layout {
    /// Whether a row goes on in the next line.
    pub fn is_open(&self, row: &str) -> bool {
        matches!(self, Self::Columns(columns) if !row.starts_with('#') && columns.is_open(row))
    }

    /// Reads the next row.
    pub fn read<'a>(&mut self, line: &'a str) -> Option<Row<'a>> {
        let mut tokens = words(line);
        let first = tokens.next()?;
        let is_significant = first == "*";
        if *self == Self::List {
            if is_significant && words(line).nth(2).and_then(Ko::parse).is_some()
                || line.contains("thrshld")
                || is_weak_hit(line)
            {
                *self = Self::Kofam;
            } else if let Some(columns) = Columns::of(line) {
                *self = Self::Columns(columns);
                return None;
            }
        }
        let row = match self {
            _ if first.starts_with('#') => return None,
            Self::Kofam if !is_significant => return None,
            Self::Kofam => Row::new(tokens.next()?, vec![Ko::parse(tokens.next()?)?]),
            Self::Columns(columns) => columns.row(line)?,
            Self::List => list_row(line)?,
        };
        (!row.kos.is_empty()).then_some(row)
    }
}

/// Whether a line is one of KofamScan's without a star: an indent, the gene, the KO and figures.
fn is_weak_hit(line: &str) -> bool {
    line.starts_with([' ', '\t'])
        && words(line).next_tuple().is_some_and(|(_, ko, threshold, score)| {
            Ko::parse(ko).is_some()
                && (threshold == "-" || threshold.parse::<f64>().is_ok())
                && score.parse::<f64>().is_ok()
        })
}

fn list_row(line: &str) -> Option<Row<'_>> {
    let (first, rest) = line
        .trim_start()
        .split_once('\t')
        .or_else(|| line.trim_start().split_once([' ', ',', ';']))?;
    let id = first.split_whitespace().next()?.trim_matches('"');
    // Only the KOs next to the id count: a later column of KOALA's holds the second-best KO.
    let adjacent = split_cells(rest, b'\t').take_while(|cell| !cell.is_empty()).flat_map(words);
    let mut kos: Vec<_> = adjacent.map_while(Ko::parse).collect();
    if kos.is_empty() {
        if let Some(kos) = words(first).map(Ko::parse).collect() {
            let id = words(rest).next().filter(|id| id.parse::<f64>().is_err())?;
            return Some(Row::new(id, kos));
        }
        // eggNOG-mapper, run without its header.
        kos.extend(rest.split('\t').filter(|cell| cell.starts_with("ko:")).flat_map(Ko::find_all));
    }
    Some(Row::new(id, kos))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', ',', ';', '"']).filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let mut layout = Layout::default();
        let rows = text.lines().filter_map(|line| layout.read(line));
        rows.map(|row| format!("{}={}", row.id, row.kos.iter().map(|ko| ko.number()).join("+")))
            .join(" ")
    }

    #[test]
    fn every_layout_gives_the_same_labels() {
        for text in [
            "a\tK00001\nb\nc\tK00002,K00003",
            "My labels\n\"a\";\"k00001\"\nc K00002 K00003",
            "a\tK00001\nb\t\nc\tK00002\tK00003",
            "a (310)\tK00001\tadh\t200\tK00009\t3\nb (90)\t\t\t4\tK00009\t3\nc\tK00002,K00003\tx",
            "#query\tnote\tKEGG_ko\na\t5\" K00009\tko:K00001\nb\tK00009\t-\nc\t\tko:K00002,ko:K00003",
            "#query\tnote\tx\tKO\na\t\"x\ty\"\t-\tK00001\nc\t\"x\t5\"\tK00002,K00003",
            "query_id\tprotein_id\tKO-number\na\tx\tK00001\nb\tx\tNA\nc\tx\tK00002,K00003",
            "note,Query,KEGG_ko\n\"x, y\",a,ko:K00001\nz,c,\"ko:K00002,ko:K00003\"",
            "\tfasta\tko_id\na\tb\tK00001\nc\tb\tK00002,K00003",
            "gene_callers_id\tsource\taccession\na\tKOfam\tK00001\nb\tKEGG_BRITE\tko00009\nc\tKOfam\tK00002!!!K00003",
            "#Type\tLocus Tag\tDbXrefs\ncds\ta\tKEGG:K00001\nrRNA\tb\tKEGG:K01985\nsorf\tc\tKEGG:K00002, KEGG:K00003",
            "a\t1.x\t0\tko:K00001\nb\t1.y\tK00009\t-\nc\t1.z\t0\tko:K00002,ko:K00003",
        ] {
            assert_eq!(read(text), "a=1 c=2+3", "{text}");
        }
        assert_eq!(read("ko:K00001\teco:b1\nK00002,K00003\tc"), "eco:b1=1 c=2+3");
    }

    #[test]
    fn only_starred_kofam_hits_count() {
        assert_eq!(
            read(
                "  a K00009 50.1 20.0 1e-3 x\n* a K00001 50.1 90.0 1e-30 K00008 y\n  b K00009 - 20 1"
            ),
            "a=1"
        );
        assert_eq!(
            read("#\tgene name\tKO\tthrshld\n*\ta\tK00001\t5\t9\t0\n\tb\tK00009\t\t9\t0"),
            "a=1"
        );
    }
}
