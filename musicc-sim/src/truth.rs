//! What is true of each sample.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use musicc_core::{
    Ko, Note, Table, Topic, Unit,
    genome::Genome,
    table::{Columns, name_some},
};
use ndarray::Array2;

use crate::{Sample, Simulation, Traits};

/// A genome that expects this many reads gets none once in 10¹⁷ samples.
const SURELY_READ: f64 = 40.0;

impl Simulation {
    /// The average copy number, Σ cell share × copies, of every KO of the panel in every sample.
    pub fn truth(&self) -> Table {
        let copies: Vec<_> = self.sources().map(Genome::copy_numbers).collect();
        let kos: BTreeSet<Ko> = copies.iter().flat_map(|copies| copies.keys().copied()).collect();
        let kos = Vec::from_iter(kos);
        let place = |(ko, &n): (&Ko, &u32)| (kos.partition_point(|other| other < ko), f64::from(n));
        let rows: Vec<Vec<_>> = copies.iter().map(|all| all.iter().map(place).collect()).collect();
        let mut values = Array2::zeros((kos.len(), self.communities().len()));
        for (community, mut column) in self.communities().iter().zip(values.columns_mut()) {
            for member in &community.members {
                for &(row, copies) in &rows[self.source_of(community, member.genome)] {
                    column[row] += member.cell_share * copies;
                }
            }
        }
        let features = kos.iter().map(Ko::to_string).collect();
        Table::new(features, self.sample_names(), values, Unit::CopyNumber)
            .expect("KOs and sample names are distinct")
    }

    /// Each sample's true average genome size in bases.
    pub fn genome_sizes(&self) -> Vec<f64> {
        (0..self.communities().len()).map(|sample| self.sample(sample).genome_size()).collect()
    }

    /// A note on the genomes that are in a sample and its truth, but give no read there.
    pub fn unread(&self) -> Option<Note> {
        let samples = (0..self.communities().len()).map(|sample| self.sample(sample));
        let doubtful = samples.filter(|sample| {
            sample.sources.iter().any(|s| s.read_share * (sample.reads() as f64) < SURELY_READ)
        });
        let names = name_some(doubtful.flat_map(|sample| {
            let (name, counts) = (sample.name(), sample.fragment_counts());
            let unread = sample
                .sources
                .into_iter()
                .zip(counts)
                .filter(|(source, reads)| *reads == 0 && source.cell_share > 0.0);
            unread.map(move |(source, _)| format!("{} in {name}", source.genome.name))
        }));
        let text =
            format!("some genomes are too rare to get any reads, but count in the truth: {names}");
        (!names.is_empty()).then(|| Note::new(Topic::Doubt, text))
    }

    /// Writes `community.tsv`: each genome's share of the cells, its expected share of the reads,
    /// the reads (or pairs) that it gives, and its length.
    pub fn write_community(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_community_with(out, |sample| sample.fragment_counts())
    }

    /// The same, with these `counts` of the reads that each genome gives.
    pub fn write_community_with(
        &self,
        out: &mut dyn Write,
        counts: fn(&Sample<'_>) -> Vec<u64>,
    ) -> io::Result<()> {
        let samples = (0..self.communities().len()).map(|sample| self.sample(sample));
        let rows = samples.flat_map(|sample| {
            let (name, counts) = (sample.name(), counts(&sample));
            sample.sources.into_iter().zip(counts).map(move |(source, reads)| (name, source, reads))
        });
        Columns::of(rows)
            .with("sample", |(name, ..)| name)
            .with("genome", |(_, source, _)| &source.genome.name)
            .with("cell_share", |(_, source, _)| source.cell_share)
            .with("read_share", |(_, source, _)| source.read_share)
            .with("reads", |(.., reads)| reads)
            .with("genome_size", |(_, source, _)| source.genome.length())
            .write(out)
    }

    /// Writes `planted.tsv`: each KO that differs in cases, and by what factor.
    pub fn write_changes(&self, out: &mut dyn Write) -> io::Result<()> {
        Columns::of(self.changes()).with("ko", |c| c.ko).with("fold", |c| c.fold).write(out)
    }

    /// Writes `samples.tsv`: each sample's group, true average genome size, reads and traits.
    pub fn write_samples(&self, out: &mut dyn Write) -> io::Result<()> {
        let (all, sizes) = (self.communities(), self.genome_sizes());
        let Traits { confounder, batch, subject } = &all[0].traits;
        let column = |name, is_there: bool| is_there.then_some((name, ()));
        Columns::of(all.iter().enumerate())
            .with("sample", |(_, own)| &own.name)
            .with("group", |(_, own)| if own.is_case { "case" } else { "control" })
            .with("richness", |(_, own)| own.members.len())
            .with("average_genome_size", |(at, _)| sizes[at])
            .with("reads", |(at, _)| self.depths[at])
            .with_each(column("confounder", confounder.is_some()), |(_, own), ()| {
                own.traits.confounder
            })
            .with_each(column("batch", batch.is_some()), |(_, own), ()| own.traits.batch.as_ref())
            .with_each(column("subject", subject.is_some()), |(_, own), ()| {
                own.traits.subject.as_ref()
            })
            .write(out)
    }
}
