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
use crate::taxonomy::Taxonomy;

/// The taxa of all samples. Only the files hold their zeros.
#[derive(Debug, Clone)]
pub struct Taxa {
    pub(crate) taxonomy: Arc<Taxonomy>,
    pub(crate) kos: Vec<Ko>,
    pub(crate) samples: Vec<String>,
    pub(crate) compositions: Vec<Composition>,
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
