//! A user's own mapper, run as a command: reads and proteins in, tabular hits out.

use std::path::Path;

use musicc_core::{Result, genome::write_proteins, io::Scratch};
use musicc_map::{
    index::Index,
    input::{self, Run},
    tabular::{Counter, Settings, Subjects},
    tally::Tally,
};
use musicc_sim::Sample;

use crate::spec::{ExternalMapper, Spec};

/// An external mapper with one reference written out for it.
pub(super) struct Session<'a> {
    mapper: &'a ExternalMapper,
    spec: &'a Spec,
    subjects: Subjects<'a>,
    scratch: Scratch,
}

impl<'a> Session<'a> {
    pub fn new(mapper: &'a ExternalMapper, spec: &'a Spec, index: &'a Index) -> Result<Self> {
        let scratch = Scratch::new()?;
        scratch.write("proteins.faa", |out| write_proteins(out, &index.proteomes()))?;
        Ok(Self { mapper, spec, subjects: Subjects::of_index(index)?, scratch })
    }

    /// The sample's tally, or what went wrong.
    pub fn map(&self, sample: &Sample<'_>) -> Result<Tally, String> {
        // The scratch folder's random name would mean nothing, and differ between equal runs.
        let scratch = self.scratch.path("").display().to_string();
        self.try_map(sample).map_err(|error| error.to_string().replace(&scratch, "…/"))
    }

    fn try_map(&self, sample: &Sample<'_>) -> Result<Tally> {
        let [first, second] = ["hits_1.tsv", "hits_2.tsv"].map(|name| self.scratch.path(name));
        let run = Run { reads: first, mates: self.spec.sequencing.paired.then_some(second) };
        for (mate, hits) in [&run.reads].into_iter().chain(&run.mates).enumerate() {
            self.search(sample, mate, hits)?;
        }
        let counter = Counter { subjects: &self.subjects, settings: &Settings::default() };
        let files = input::Sample { name: sample.name().to_owned(), runs: vec![run] };
        Ok(counter.count(&files, None)?.tally)
    }

    fn search(&self, sample: &Sample<'_>, mate: usize, hits: &Path) -> Result<()> {
        let reads = self.scratch.write("reads.fastq", |out| {
            (0..sample.chunks())
                .try_for_each(|chunk| out.write_all(&sample.chunk(chunk).fastq(mate)))
        })?;
        // The last sample's hits must not pass for this one's.
        _ = std::fs::remove_file(hits);
        let values = [
            ("reads", reads.into()),
            ("proteins", self.scratch.path("proteins.faa").into()),
            ("hits", hits.into()),
            ("threads", rayon::current_num_threads().to_string().into()),
        ];
        let values = Vec::from_iter(self.mapper.parameters.values().chain(values));
        let timeout = self.mapper.timeout;
        self.mapper.command.run(&values, self.spec.working_folder.as_deref(), timeout)
    }
}
