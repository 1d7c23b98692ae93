//! The report of `map`, `merge` and `count`, and its options.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use musicc_analysis::inspect::{Grouping, Properties};
use musicc_core::{
    Result,
    table::{Options, Reading},
};
use musicc_map::tally::Tables;
use musicc_report::map::{Source, page};

use super::input::{OF_METADATA, reading};
use crate::console;

#[derive(Debug, clap::Args)]
pub struct ReportOptions {
    /// One row per sample, below a header, to show report.html by group
    #[arg(long, value_name = "FILE", help_heading = HEADING)]
    pub metadata: Option<PathBuf>,
    /// The metadata column that holds the groups [default: the first grouping]
    #[arg(long, value_name = "COLUMN", requires = "metadata", help_heading = HEADING)]
    group: Option<String>,
    /// State what would otherwise be guessed about the metadata
    #[arg(long, value_name = "FACT,...", value_delimiter = ',', requires = "metadata", help_heading = HEADING)]
    #[arg(value_parser = reading(|fact| OF_METADATA.contains(fact)))]
    read_as: Vec<Reading>,
}

const HEADING: &str = "Report";

impl ReportOptions {
    /// Reads any metadata of the samples with these `names` now, and gives what writes the report.
    pub fn prepare(
        &self,
        source: Source,
        names: impl FnOnce() -> Result<Vec<String>>,
    ) -> Result<impl Fn(&Tables, &mut dyn Write) -> io::Result<()> + Sync> {
        let grouping = self.grouping(names)?;
        Ok(move |tables: &Tables, out: &mut dyn Write| {
            page(tables, source, grouping.as_ref()).write_alone(out)
        })
    }

    fn grouping(&self, names: impl FnOnce() -> Result<Vec<String>>) -> Result<Option<Grouping>> {
        let Some(path) = &self.metadata else { return Ok(None) };
        let reading = Options { readings: self.read_as.clone(), ..Options::default() };
        let found = Properties::read_groups(path, &names()?, self.group.as_deref(), &reading)?;
        console::notes(found.notes);
        Ok(found.groupings.into_iter().next())
    }
}
