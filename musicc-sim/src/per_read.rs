//! Each read's true origin, and the KOs that a mapper may give it.
//!
//! A read is *owed* the KOs of a gene that covers more than half of it, and *allowed* those of any
//! gene that it touches.

use std::{collections::BTreeMap, io, ops::Range};

use bio::data_structures::interval_tree::ArrayBackedIntervalTree;
use itertools::Itertools;
use musicc_core::{
    genome::{Gene, Strand},
    table::Columns,
};
use rayon::prelude::*;

use crate::{Chunk, Origin, Simulation};

/// Finds the genes under the reads of one simulation.
#[derive(Debug)]
pub struct GeneMap {
    /// By source and contig: each gene's index, under each of its parts.
    contigs: Vec<BTreeMap<usize, ArrayBackedIntervalTree<usize, usize>>>,
}

impl GeneMap {
    /// Indexes the genes of every genome that reads can come from.
    pub fn new(simulation: &Simulation) -> Self {
        let contigs = simulation.sources().collect_vec().into_par_iter().map(|genome| {
            let mut contigs = BTreeMap::<usize, ArrayBackedIntervalTree<_, _>>::new();
            for (index, gene) in genome.genes.iter().enumerate() {
                let tree = contigs.entry(gene.contig).or_default();
                gene.parts.iter().for_each(|part| tree.insert(part.clone(), index));
            }
            contigs.values_mut().for_each(ArrayBackedIntervalTree::index);
            contigs
        });
        Self { contigs: contigs.collect() }
    }

    /// The genes that a read touches, each with whether it covers more than half of the read, the
    /// one that covers most first.
    fn genes<'a>(&self, origin: &Origin<'a>) -> Vec<(&'a Gene, bool)> {
        let Some(tree) = self.contigs[origin.source].get(&origin.contig) else { return Vec::new() };
        let span = &origin.span;
        let overlap =
            |part: &Range<usize>| part.end.min(span.end).saturating_sub(part.start.max(span.start));
        let covered = |gene: &Gene| gene.parts.iter().map(overlap).sum::<usize>();
        let touched =
            tree.find(span.clone()).into_iter().map(|entry| *entry.data()).sorted().dedup();
        touched
            .map(|gene| &origin.genome.genes[gene])
            .sorted_by_key(|gene| std::cmp::Reverse(covered(gene)))
            .map(|gene| (gene, 2 * covered(gene) > span.len()))
            .collect()
    }

    /// A row for each read of the chunk, after a header line if `with_header`.
    pub(crate) fn rows(&self, chunk: &Chunk<'_>, with_header: bool) -> io::Result<Vec<u8>> {
        let origins = chunk.origins();
        let genes = origins.iter().map(|origin| self.genes(origin)).collect_vec();
        let covering = |read: usize| genes[read].iter().filter(|gene| gene.1).map(|gene| gene.0);
        let name = |read| {
            let mut name = Vec::with_capacity(16);
            chunk.append_name(read, &mut name);
            String::from_utf8(name).ok()
        };
        let columns = Columns::of(origins.iter().enumerate())
            .with("read", |(read, _)| name(read))
            .with("genome", |(_, origin)| &origin.genome.name)
            .with("contig", |(_, origin)| &origin.genome.contigs[origin.contig].name)
            .with("position", |(_, origin)| origin.span.start + 1)
            .with("strand", |(_, origin)| if origin.strand == Strand::Forward { "+" } else { "-" })
            .with("gene", |(read, _)| covering(read).next().map(|gene| &gene.id))
            .with("owed", |(read, _)| kos(covering(read)))
            .with("allowed", |(read, _)| kos(genes[read].iter().map(|gene| gene.0)));
        let mut text = Vec::new();
        if with_header { columns.write(&mut text) } else { columns.append(&mut text) }?;
        Ok(text)
    }
}

fn kos<'a>(genes: impl Iterator<Item = &'a Gene>) -> Option<String> {
    let list = genes.flat_map(|gene| &gene.kos).sorted().dedup().join(",");
    (!list.is_empty()).then_some(list)
}
