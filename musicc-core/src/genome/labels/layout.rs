//! Finds the gene and its KOs on a line of a file of labels.

use itertools::Itertools;

use crate::{
    Ko,
    table::{separator_of, split_cells},
};

/// Names of a column of KOs, the most specific first.
const KO_COLUMNS: [&str; 8] =
    ["kegg_ko", "kegg_kos", "ko", "kos", "ko_id", "kegg_id", "kegg", "dbxrefs"];
/// Names of a column of gene ids, which is otherwise the first.
const ID_COLUMNS: [&str; 5] = ["query", "query_name", "locus_tag", "gene_id", "protein_id"];

/// A labelled gene.
#[derive(Debug, PartialEq)]
pub(super) struct Row<'a> {
    pub id: &'a str,
    pub kos: Vec<Ko>,
}

/// What the lines so far have shown a file to be.
#[derive(Debug, Default, PartialEq)]
pub(super) enum Layout {
    /// An id and its KOs, in either order: KOALA, KEGG link lists and KofamScan's `mapper` formats.
    #[default]
    List,
    /// KofamScan's `detail` formats, where a star marks a significant hit.
    Kofam,
    /// Columns named by a header: eggNOG-mapper, Bakta and spreadsheets.
    Columns { separator: u8, id: usize, ko: usize },
}

impl Layout {
    /// Reads the next line.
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
            } else if let Some(columns) = header(line) {
                *self = columns;
                return None;
            }
        }
        let row = match *self {
            _ if first.starts_with('#') => return None,
            Self::Kofam if !is_significant => return None,
            Self::Kofam => Row { id: tokens.next()?, kos: vec![Ko::parse(tokens.next()?)?] },
            Self::Columns { separator, id, ko } => {
                let cell = |column| split_cells(line, separator).nth(column);
                Row {
                    id: cell(id)?.split_whitespace().next()?,
                    kos: Ko::find_all(cell(ko)?).collect(),
                }
            }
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

fn header(line: &str) -> Option<Layout> {
    if Ko::find_all(line).next().is_some() {
        return None;
    }
    let separator = Some(separator_of(line)).filter(|&separator| separator != b' ')?;
    let names: Vec<_> = split_cells(line, separator)
        .map(|name| name.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "_"))
        .collect();
    let find =
        |known: &[&str]| known.iter().find_map(|known| names.iter().position(|name| name == known));
    let ko = find(&KO_COLUMNS)?;
    Some(Layout::Columns { separator, id: find(&ID_COLUMNS).unwrap_or(usize::from(ko == 0)), ko })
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
            return Some(Row { id, kos });
        }
        // eggNOG-mapper, run without its header.
        kos.extend(rest.split('\t').filter(|cell| cell.starts_with("ko:")).flat_map(Ko::find_all));
    }
    Some(Row { id, kos })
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
            "note,Query,KEGG_ko\n\"x, y\",a,ko:K00001\nz,c,\"ko:K00002,ko:K00003\"",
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
