//! The options of every command that reads a table.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use musicc_core::{
    Result, Table,
    genome::Labels,
    method::{Input, Lengths},
    table::{self, Loaded, MapFolder, Options, Reading},
};

use crate::args::{Usage, identify};

#[rustfmt::skip]
const READINGS: [(&str, Reading, &str); 16] = [
    ("samples-in-rows", Reading::SamplesInRows, "Each row is a sample"),
    ("samples-in-columns", Reading::SamplesInColumns, "Each column of numbers is a sample"),
    ("linear", Reading::Linear, "The values are not logarithms"),
    ("log2", Reading::Log2, "Undo log2(x + 1), or log2(x) if a value is negative"),
    ("log10", Reading::Log10, "The same for base 10"),
    ("ln", Reading::Ln, "The same for base e"),
    ("empty-zero", Reading::EmptyZero, "Empty and NA cells are 0"),
    ("empty-missing", Reading::EmptyMissing, "Empty and NA cells are missing"),
    ("decimal-point", Reading::DecimalPoint, "1.234 is a fraction, and 1,234 is 1234"),
    ("decimal-comma", Reading::DecimalComma, "1,234 is a fraction, and 1.234 is 1234"),
    ("repeats-summed", Reading::RepeatsSummed, "Sum all rows of a feature"),
    ("repeats-once", Reading::RepeatsOnce, "Count identical rows of a feature once"),
    ("all-rows", Reading::AllRows, "Keep rows such as UNMAPPED and Others"),
    ("literal-ids", Reading::LiteralIds, "Do not search ids for KOs and taxa"),
    ("exact-names", Reading::ExactNames, "Match samples to metadata only by their exact names"),
    ("metadata-in-rows", Reading::MetadataInRows, "Each row of the metadata is a sample"),
];

#[derive(Debug, clap::Args)]
pub struct TableOptions {
    /// Sum the table's genes into KOs by these labels: KofamScan, eggNOG-mapper, KOALA, Bakta, or
    /// two columns
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub ko_map: Option<PathBuf>,
    /// The column of feature ids [default: one of KOs or COGs, else the first]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    id_column: Option<String>,
    /// The columns of values, or the measure that they hold, such as TPM
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = HEADING)]
    value_columns: Vec<String>,
    /// The sheet of an xlsx file [default: the first with two columns]
    #[arg(long, value_name = "NAME", help_heading = HEADING)]
    worksheet: Option<String>,
    /// State what would otherwise be guessed
    #[arg(long, value_name = "FACT,...", value_delimiter = ',', value_parser = reading(|_| true), help_heading = HEADING)]
    read_as: Vec<Reading>,
}

const HEADING: &str = "Reading the table";

/// The facts that bear on metadata, and not on a table.
pub const OF_METADATA: [Reading; 2] = [Reading::ExactNames, Reading::MetadataInRows];

/// Parses one of the facts that a command `takes`.
pub fn reading(takes: fn(&Reading) -> bool) -> impl TypedValueParser<Value = Reading> {
    let taken = READINGS.into_iter().filter(|(_, fact, _)| takes(fact));
    PossibleValuesParser::new(taken.map(|(name, _, help)| PossibleValue::new(name).help(help)))
        .try_map(|word| READINGS.iter().find(|r| r.0 == word).map(|r| r.1).ok_or("unknown"))
}

impl TableOptions {
    /// The options for tables of abundances, with the gene lengths that `input` gives.
    pub fn read(&self, input: &Input) -> Result<Options> {
        Ok(Options {
            ko_map: self.ko_map.as_deref().map(Labels::read).transpose()?,
            gene_lengths: match &input.lengths {
                Lengths::Given(lengths) => Some(lengths.clone()),
                _ => None,
            },
            id_column: self.id_column.clone(),
            value_columns: self.value_columns.clone(),
            worksheet: self.worksheet.clone(),
            readings: self.read_as.clone(),
            needs_abundances: true,
            allows_negatives: false,
        })
    }

    /// Like [`read`](Self::read), but fails if the `tables` are folders, which would ignore an option.
    pub fn read_for(&self, tables: &[impl AsRef<Path>], input: &Input) -> anyhow::Result<Options> {
        let options = [
            ("--ko-map", self.ko_map.is_some()),
            ("--id-column", self.id_column.is_some()),
            ("--value-columns", !self.value_columns.is_empty()),
            ("--worksheet", self.worksheet.is_some()),
            ("--read-as", self.read_as.iter().any(|reading| !OF_METADATA.contains(reading))),
        ];
        let are_folders = tables.iter().all(|table| table.as_ref().is_dir());
        if let Some((option, _)) = options.iter().find(|(_, is_given)| are_folders && *is_given) {
            let remedy = "leave it out, or name one of the folder's tables";
            return Err(Usage(format!("{option} does not apply to a folder; {remedy}")).into());
        }
        Ok(self.read(input)?)
    }

    /// Reads a table. A folder of `map` gives its copy numbers, unless its counts are wanted or
    /// `input` has lengths to divide by.
    pub fn read_normalized(
        &self,
        path: &Path,
        input: &Input,
        wants_counts: bool,
    ) -> anyhow::Result<Loaded> {
        let options = self.read_for(&[path], input)?;
        Ok(match MapFolder::open(path)?.filter(|_| !wants_counts && !input.lengths.divides()) {
            Some(folder) => folder.read_copy_numbers()?,
            None => table::read_all(&[path], &options)?,
        })
    }

    /// What identifies a run's `inputs` in its manifest, and how they were read.
    pub fn identify(&self, inputs: &[PathBuf], table: &Table) -> Result<Vec<String>> {
        let readings =
            READINGS.iter().filter(|r| self.read_as.contains(&r.1)).map(|r| r.0.to_owned());
        let columns = self.id_column.iter().chain(&self.value_columns).chain(&self.worksheet);
        Ok(identify(inputs, table)?.into_iter().chain(columns.cloned()).chain(readings).collect())
    }
}
