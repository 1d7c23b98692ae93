//! `taxa.tsv`, `lineages.tsv` and `by_taxon.tsv.gz`.

use std::{
    io::{self, Write},
    sync::Arc,
};

use itertools::Itertools;
use musicc_core::{
    Ko, Result,
    io::{AtomicFile, OutDir},
    table::{Columns, Records},
};

use super::Composition;
use crate::taxonomy::{Rank, Taxonomy};

/// The taxa of all samples. Only the files hold their zeros.
#[derive(Debug, Clone)]
pub struct Taxa {
    pub(crate) taxonomy: Arc<Taxonomy>,
    pub(crate) kos: Vec<Ko>,
    pub(crate) samples: Vec<String>,
    pub(crate) compositions: Vec<Composition>,
}

/// The samples' cells, divided among a few taxa. Shares run over the samples, and are NaN for one
/// without cells.
#[derive(Debug, Clone)]
pub struct Leading<'a> {
    /// The names and shares of the taxa, the most abundant first.
    pub taxa: Vec<(&'a str, Vec<f64>)>,
    /// The shares of all other taxa.
    pub others: Vec<f64>,
    /// The shares that have no taxon at the rank or above.
    pub unclassified: Vec<f64>,
}

impl Taxa {
    /// The files that [`write`](Self::write) makes.
    pub const FILES: [&str; 3] = ["taxa.tsv", "lineages.tsv", "by_taxon.tsv.gz"];

    /// Writes all of [`FILES`](Self::FILES).
    pub fn write(&self, out: &OutDir) -> Result<()> {
        let ([cells, lineages, strata], taxonomy) = (Self::FILES, &self.taxonomy);
        let (mut is_found, unclassified) =
            (vec![false; taxonomy.taxon_count()], taxonomy.unclassified());
        for Composition { cells, strata } in &self.compositions {
            let carriers = strata.iter().flat_map(|strata| strata.iter()).map(|part| part.taxon);
            cells
                .iter()
                .map(|cell| cell.0)
                .chain(carriers)
                .for_each(|t| is_found[t as usize] = true);
        }
        let taxa = (0..unclassified).filter(|&t| is_found[t as usize]).chain([unclassified]);
        let taxa = taxa.collect_vec();
        let names = || Columns::of(taxa.iter().copied()).with("taxon", |t| taxonomy.name(t));
        let share = |taxon, sample: &Composition| {
            let found = sample.cells.binary_search_by_key(&taxon, |&(taxon, _)| taxon);
            (!sample.cells.is_empty()).then(|| found.map_or(0.0, |at| sample.cells[at].1))
        };
        let samples = self.samples.iter().zip(&self.compositions);
        out.write(cells, |w| names().with_each(samples, share).write(w))?;
        out.write(lineages, |w| names().with("lineage", |t| taxonomy.lineage(t)).write(w))?;
        AtomicFile::create_text(&out.claim(strata)?)?.fill(|w| self.write_strata(w))
    }

    /// The `most` taxa with the largest mean shares, once those below `rank` are summed up to it.
    pub fn leading(&self, rank: Rank, most: usize) -> Leading<'_> {
        use Rank::{Class, Family, Genus, Order, Phylum, Species};
        let (taxonomy, unclassified) = (&self.taxonomy, self.taxonomy.unclassified() as usize);
        let mut raised = (0..taxonomy.taxon_count()).collect_vec();
        for lower in
            [Phylum, Class, Order, Family, Genus, Species].into_iter().filter(|&r| r > rank)
        {
            for genome in 0..taxonomy.genome_count() as u32 {
                let [from, to] = [lower, rank].map(|at| taxonomy.taxon_of(genome, at) as usize);
                raised[from] = to;
            }
        }
        let mut sums = vec![0.0_f64; raised.len()];
        for &(taxon, share) in self.compositions.iter().flat_map(|sample| sample.cells.iter()) {
            sums[raised[taxon as usize]] += share;
        }
        let found = (0..unclassified).filter(|&taxon| sums[taxon] > 0.0);
        let first = found.sorted_by(|&a, &b| sums[b].total_cmp(&sums[a])).take(most).collect_vec();
        let start = |sample: &Composition| if sample.cells.is_empty() { f64::NAN } else { 0.0 };
        let zeros = self.compositions.iter().map(start).collect_vec();
        let taxa =
            first.iter().map(|&taxon| (taxonomy.name(taxon as u32), zeros.clone())).collect();
        let mut leading = Leading { taxa, others: zeros.clone(), unclassified: zeros };
        for (at, sample) in self.compositions.iter().enumerate() {
            for &(taxon, share) in sample.cells.iter() {
                let taxon = raised[taxon as usize];
                let shares = match first.iter().position(|&other| other == taxon) {
                    Some(place) => &mut leading.taxa[place].1,
                    None if taxon == unclassified => &mut leading.unclassified,
                    None => &mut leading.others,
                };
                shares[at] += share;
            }
        }
        leading
    }

    /// Writes a row for each KO and taxon that any sample has.
    fn write_strata(&self, out: &mut dyn Write) -> io::Result<()> {
        let header = ["ko"].into_iter().chain(self.samples.iter().map(String::as_str));
        let mut records = Records::new(out, header)?;
        // What is left of each sample's strata.
        let mut rests = self.compositions.iter().map(|one| one.strata.as_deref()).collect_vec();
        let mut id = String::new();
        for (ko, name) in (0..).zip(&self.kos) {
            let (name, of_ko) = (name.to_string(), |next: &&super::Stratum| next.ko == ko);
            while let Some(taxon) = (rests.iter().flatten())
                .filter_map(|rest| rest.first().filter(of_ko).map(|next| next.taxon))
                .min()
            {
                id.clear();
                id.extend([&name, "|", self.taxonomy.name(taxon)]);
                records.text(&id);
                for rest in &mut rests {
                    records.number(match rest {
                        Some([next, later @ ..]) if (next.ko, next.taxon) == (ko, taxon) => {
                            let value = next.value;
                            *rest = Some(later);
                            value
                        }
                        Some(_) => 0.0,
                        None => f64::NAN,
                    });
                }
                records.end()?;
            }
        }
        Ok(())
    }
}
