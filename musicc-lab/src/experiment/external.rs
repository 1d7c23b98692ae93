//! A user's own mapper, run as a command: reads and proteins in, tabular hits out.

use std::path::Path;

use musicc_core::{
    Error, Result,
    genome::{Protein, Proteome, write_proteins},
    io::write_atomic,
    method::external::Command,
};
use musicc_map::{
    alphabet::AMINO_ACIDS,
    index::Index,
    input::{self, Run},
    tabular::{Counter, Settings, Subjects},
    tally::Tally,
};
use musicc_sim::Sample;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::spec::Spec;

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
}

fn default_methods() -> Vec<String> {
    vec!["inter".to_owned()]
}

impl ExternalMapper {
    pub(crate) fn check(&self) -> Result<()> {
        self.command.check(&["reads", "proteins", "hits", "threads"])?;
        if self.command.uses("reads") && self.command.uses("hits") {
            return Ok(());
        }
        Err(Error::invalid(format!(
            "the external mapper {:?} needs {{reads}} and {{hits}} among its arguments",
            self.name
        )))
    }
}

/// An external mapper with one reference written out for it.
pub(super) struct Session<'a> {
    mapper: &'a ExternalMapper,
    spec: &'a Spec,
    subjects: Subjects<'a>,
    scratch: TempDir,
}

impl<'a> Session<'a> {
    pub fn new(mapper: &'a ExternalMapper, spec: &'a Spec, index: &'a Index) -> Result<Self> {
        let scratch =
            tempfile::tempdir().map_err(|e| Error::io(std::env::temp_dir(), "write", e))?;
        write_atomic(&scratch.path().join("proteins.faa"), |out| {
            write_proteins(out, &proteomes(index))
        })?;
        Ok(Self { mapper, spec, subjects: Subjects::of_index(index)?, scratch })
    }

    /// The sample's tally, or what went wrong.
    pub fn map(&self, sample: &Sample<'_>) -> Result<Tally, String> {
        // The scratch folder's random name would mean nothing, and differ between equal runs.
        let scratch = self.scratch.path().display().to_string();
        self.try_map(sample).map_err(|error| error.to_string().replace(&scratch, "…"))
    }

    fn try_map(&self, sample: &Sample<'_>) -> Result<Tally> {
        let [first, second] =
            ["hits_1.tsv", "hits_2.tsv"].map(|name| self.scratch.path().join(name));
        let run = Run { reads: first, mates: self.spec.sequencing.paired.then_some(second) };
        for (mate, hits) in [&run.reads].into_iter().chain(&run.mates).enumerate() {
            self.search(sample, mate, hits)?;
        }
        let counter = Counter { subjects: &self.subjects, settings: &Settings::default() };
        let files = input::Sample { name: sample.name().to_owned(), runs: vec![run] };
        Ok(counter.count(&files, None)?.tally)
    }

    fn search(&self, sample: &Sample<'_>, mate: usize, hits: &Path) -> Result<()> {
        let reads = self.scratch.path().join("reads.fastq");
        write_atomic(&reads, |out| {
            (0..sample.chunks())
                .try_for_each(|chunk| out.write_all(&sample.chunk(chunk).fastq(mate)))
        })?;
        // The last sample's hits must not pass for this one's.
        _ = std::fs::remove_file(hits);
        let values = [
            ("reads", reads.into()),
            ("proteins", self.scratch.path().join("proteins.faa").into()),
            ("hits", hits.into()),
            ("threads", rayon::current_num_threads().to_string().into()),
        ];
        let timeout = self.mapper.timeout;
        self.mapper.command.run(&values, self.spec.working_folder.as_deref(), timeout)
    }
}

fn proteomes(index: &Index) -> Vec<Proteome> {
    let empty =
        |genome| Proteome { name: index.genome_name(genome).to_owned(), proteins: Vec::new() };
    let mut proteomes: Vec<_> = (0..index.genome_count() as u32).map(empty).collect();
    let letter = |&code: &u8| AMINO_ACIDS.get(usize::from(code)).copied().unwrap_or(b'X');
    for protein in 0..index.protein_count() as u32 {
        let kos = index.kos_of(protein);
        proteomes[index.genome_of(protein) as usize].proteins.push(Protein {
            id: index.protein_name(protein).to_owned(),
            residues: index.residues(protein).iter().map(letter).collect(),
            kos: kos.iter().map(|&ko| index.kos()[ko as usize]).collect(),
        });
    }
    proteomes
}
