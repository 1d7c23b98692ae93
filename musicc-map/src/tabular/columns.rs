//! The columns of BLAST-style tabular output.

use std::str::FromStr;

use musicc_core::{
    Cause, Error, Remedy, Result,
    table::{separator_of, split_cells},
};

/// The columns of `--outfmt 6` and of MMseqs2's default output.
const STANDARD: &str =
    "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore";

/// Starts the comment that names the columns.
pub(super) const FIELDS: &str = "# Fields:";

/// A column that counting uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Field {
    Query,
    Subject,
    Score,
    EValue,
    /// Its decimal logarithm.
    LogEValue,
    Identity,
    QueryStart,
    QueryEnd,
    SubjectStart,
    SubjectEnd,
    QueryLength,
    SubjectLength,
}

/// Each field's names in the options and headers of the aligners, by their letters.
const NAMES: [(Field, &[&str]); 12] = [
    (
        Field::Query,
        &["qseqid", "qacc", "qaccver", "query", "queryid", "queryseqid", "queryacc", "queryaccver"],
    ),
    (
        Field::Subject,
        &[
            "sseqid",
            "sacc",
            "saccver",
            "target",
            "subject",
            "subjectid",
            "subjectseqid",
            "subjectacc",
            "subjectaccver",
        ],
    ),
    (Field::Score, &["bitscore", "bits"]),
    (Field::EValue, &["evalue", "expectvalue", "expectedvalue"]),
    (Field::LogEValue, &["logevalue"]),
    (Field::Identity, &["pident", "fident", "identity", "percentageofidenticalmatches"]),
    (Field::QueryStart, &["qstart", "startofalignmentinquery"]),
    (Field::QueryEnd, &["qend", "endofalignmentinquery"]),
    (Field::SubjectStart, &["sstart", "tstart", "startofalignmentinsubject"]),
    (Field::SubjectEnd, &["send", "tend", "endofalignmentinsubject"]),
    (Field::QueryLength, &["qlen", "querylength", "querysequencelength"]),
    (Field::SubjectLength, &["slen", "tlen", "subjectlength", "subjectsequencelength"]),
];

/// The order of a file's columns, parsed from their names: `"std slen".parse()`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Columns(Vec<Option<Field>>);

/// One line. A number is NaN if the file lacks its column.
#[derive(Debug, Clone, Copy)]
pub(super) struct Row<'a> {
    pub query: &'a str,
    pub subject: &'a str,
    numbers: [f64; NAMES.len()],
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim().trim_start_matches("6 ");
        let names = text.split([' ', ',']).filter(|name| !name.is_empty());
        Self::named(names.flat_map(|name| if name == "std" { STANDARD } else { name }.split(' '))).ok_or_else(|| {
            Error::invalid("the columns must include qseqid, sseqid and bitscore, or std for the usual twelve")
        })
    }
}

impl Columns {
    /// The columns that a header or a `# Fields:` comment names, if the line is one.
    pub(super) fn from_header(line: &str) -> Option<Self> {
        match line.strip_prefix(FIELDS) {
            Some(fields) => Self::named(fields.split([',', '\t'])),
            None => Self::named(split_cells(line.trim_start_matches('#'), separator_of(line))),
        }
    }

    /// The usual twelve columns for a line without a header. If it has more, the last is taken for
    /// the subject's length, which callers that need it must check.
    pub(super) fn standard(line: &str, wants_length: bool) -> Self {
        let mut columns = Self(STANDARD.split(' ').map(field).collect());
        let width = split_cells(line.trim_end(), separator_of(line)).count();
        if wants_length && width > columns.0.len() {
            columns.0.resize(width - 1, None);
            columns.0.push(Some(Field::SubjectLength));
        }
        columns
    }

    /// The column of the subject's length, from 1.
    pub(super) fn length_column(&self) -> Option<usize> {
        self.0.iter().position(|&field| field == Some(Field::SubjectLength)).map(|at| at + 1)
    }

    fn named<'a>(names: impl Iterator<Item = &'a str>) -> Option<Self> {
        let fields: Vec<_> = names.map(field).collect();
        let needed = [Field::Query, Field::Subject, Field::Score];
        needed.iter().all(|&field| fields.contains(&Some(field))).then_some(Self(fields))
    }

    pub(super) fn row<'a>(&self, line: &'a str) -> Result<Row<'a>> {
        let mut row = Row { query: "", subject: "", numbers: [f64::NAN; NAMES.len()] };
        let mut cells = split_cells(line, separator_of(line));
        let mut fault = None;
        for (column, field) in self.0.iter().enumerate() {
            let Some(cell) = cells.next() else {
                return Err(misfit(format!("expected {} columns, found {column}", self.0.len())));
            };
            match *field {
                None => {}
                Some(Field::Query) => row.query = cell,
                Some(Field::Subject) => row.subject = cell,
                Some(field) => match fast_float2::parse::<f64, _>(cell) {
                    Ok(number) if field.admits(number) => row.numbers[field as usize] = number,
                    _ => fault = fault.or(Some((cell, column + 1, NAMES[field as usize].1[0]))),
                },
            }
        }
        match fault.filter(|_| !row.is_unaligned()) {
            Some((cell, column, name)) => {
                Err(misfit(format!("{cell:?} in column {column} cannot be {name}")))
            }
            None => Ok(row),
        }
    }
}

impl Field {
    fn admits(self, number: f64) -> bool {
        match self {
            Self::EValue => number >= 0.0,
            Self::LogEValue => !number.is_nan(),
            Self::Identity => (0.0..=100.0).contains(&number),
            Self::Score => (1.0..1e9).contains(&number),
            _ => (0.0..1e9).contains(&number) && number == f64::from(number as u32),
        }
    }
}

impl Row<'_> {
    /// Whether it is DIAMOND's row for a read without a hit.
    pub fn is_unaligned(&self) -> bool {
        self.subject == "*"
    }

    pub fn score(&self) -> f64 {
        self.numbers[Field::Score as usize]
    }

    pub fn e_value(&self) -> f64 {
        match self.numbers[Field::LogEValue as usize] {
            log if log.is_nan() => self.numbers[Field::EValue as usize],
            log => libm::exp10(log),
        }
    }

    /// The share of identical residues, which MMseqs2 gives as such and the others in percent.
    pub fn identity(&self) -> f64 {
        let value = self.numbers[Field::Identity as usize];
        if value > 1.0 { value / 100.0 } else { value }
    }

    /// The first and last aligned base of the read; descending on the reverse strand.
    pub fn query_span(&self) -> [f64; 2] {
        [Field::QueryStart, Field::QueryEnd].map(|field| self.numbers[field as usize])
    }

    /// The first and last aligned residue of the protein.
    pub fn subject_span(&self) -> [f64; 2] {
        [Field::SubjectStart, Field::SubjectEnd].map(|field| self.numbers[field as usize])
    }

    pub fn query_length(&self) -> f64 {
        self.numbers[Field::QueryLength as usize]
    }

    pub fn subject_length(&self) -> f64 {
        self.numbers[Field::SubjectLength as usize]
    }
}

fn misfit(fault: String) -> Error {
    let message = format!("{fault}; the file is cut short, or has other columns");
    Error::new(Cause::Malformed, message).remedy(Remedy::Columns)
}

fn field(name: &str) -> Option<Field> {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|b| b.to_ascii_lowercase());
    let is_named = |names: &[&str]| names.iter().any(|known| letters().eq(known.bytes()));
    NAMES.iter().find(|(_, names)| is_named(names)).map(|&(field, _)| field)
}
