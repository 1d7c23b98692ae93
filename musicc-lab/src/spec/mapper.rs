//! The `[[external_mapper]]` tables of a spec.

use musicc_core::{
    Error, Result,
    method::external::{Command, Parameters},
};
use serde::{Deserialize, Serialize};

/// A mapper that another program is. Its results are scored as `METHOD@NAME`.
///
/// | Placeholder | Becomes |
/// |---|---|
/// | `{reads}` | a FASTQ file: a sample's reads or, in turn, each file of its mates |
/// | `{proteins}` | a FASTA file of the reference's proteins |
/// | `{hits}` | the file to write, in BLAST's tabular format |
/// | `{threads}` | the number of threads to use |
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExternalMapper {
    /// The name in results.
    pub name: String,
    /// The program and its arguments.
    pub command: Command,
    /// The built-in methods to apply to its counts.
    #[serde(default = "default_methods")]
    pub methods: Vec<String>,
    /// The seconds after which one call is stopped.
    #[serde(default = "Command::default_timeout")]
    pub timeout: u64,
    /// Its own placeholders.
    #[serde(default, skip_serializing_if = "Parameters::is_empty")]
    pub parameters: Parameters,
}

fn default_methods() -> Vec<String> {
    vec!["inter".to_owned()]
}

impl ExternalMapper {
    pub(super) fn check(&self) -> Result<()> {
        self.parameters.check(&self.command, &["reads", "proteins", "hits", "threads"])?;
        if self.command.uses("reads") && self.command.uses("hits") {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the external mapper {:?} needs {{reads}} and {{hits}} among its arguments",
            self.name
        )))
    }
}
