//! Finished samples on disk: a tally, and a receipt that is written last and names the run.

use std::{fs, path::PathBuf};

use flate2::{Compression, write::GzEncoder};
use musicc_core::{
    Error, Result,
    io::{OutDir, checksum_file},
    table::name_some,
};
use musicc_map::tally::{Profile, Tables, Tally};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ExternalMapper, Plan, Reference};

pub(super) const FOLDER: &str = "samples";
const TALLY: &str = "tally.gz";
const RECEIPT: &str = "json";

/// What a mapper made of one sample.
pub(super) struct Mapped {
    pub tally: Tally,
    pub aligned_genome_size: Option<f64>,
}

/// What it made of them all.
pub(super) struct Merged {
    pub tables: Tables,
    /// Average genome sizes by alignment in DNA; NaN where there is none.
    pub aligned_genome_sizes: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    /// The fingerprint of the run, which covers the release and so this format.
    run: String,
    /// The checksum of the tally, or why an external mapper gave none.
    tally: Result<String, String>,
    aligned_genome_size: Option<f64>,
}

/// The samples of one mapper in one setting.
pub(super) struct Store<'a> {
    reference: &'a Reference<'a>,
    out: &'a OutDir,
    run: String,
    /// The setting and the mapper, as they stand in file names.
    label: String,
}

impl<'a> Store<'a> {
    pub fn new(
        plan: &Plan,
        reference: &'a Reference<'a>,
        external: Option<&ExternalMapper>,
        out: &'a OutDir,
    ) -> Result<Self> {
        let mapper = external.map(|mapper| format!("@{}", mapper.name)).unwrap_or_default();
        let label = format!("{}{mapper}", reference.setting.name());
        Ok(Self { reference, out, run: plan.fingerprint()?, label })
    }

    /// Whether this very run has mapped the sample. A failure counts as not mapped, to be tried again.
    pub fn is_mapped(&self, index: usize) -> bool {
        self.receipt(index).is_some_and(|receipt| receipt.tally.is_ok())
    }

    pub fn save(&self, index: usize, result: Result<Mapped, String>) -> Result<()> {
        let (tally, aligned_genome_size) = match result {
            Ok(Mapped { tally, aligned_genome_size }) => {
                self.out.write(&self.name(index, TALLY), |w| {
                    let mut gzip = GzEncoder::new(w, Compression::fast());
                    tally.write(&mut gzip).and_then(|()| gzip.try_finish())
                })?;
                (Ok(checksum_file(&self.path(index, TALLY))?), aligned_genome_size)
            }
            Err(reason) => (Err(reason), None),
        };
        let receipt = Receipt { run: self.run.clone(), tally, aligned_genome_size };
        self.out.write(&self.name(index, RECEIPT), |w| {
            serde_json::to_writer_pretty(&mut *w, &receipt)?;
            writeln!(w)
        })
    }

    /// All samples side by side, or why the mapper failed. It is an error if one was never tried.
    pub fn merge(&self) -> Result<Result<Merged, String>> {
        let names = self.reference.simulation.sample_names();
        let receipts: Vec<_> = (0..names.len()).into_par_iter().map(|i| self.receipt(i)).collect();
        let missing =
            name_some((1..).zip(&receipts).filter(|(_, r)| r.is_none()).map(|(job, _)| job));
        if !missing.is_empty() {
            return Err(Error::in_file(
                self.out.path(),
                format!("these jobs are not finished: {missing}; run them, or leave out --merge"),
            ));
        }
        let receipts: Vec<_> = receipts.into_iter().flatten().collect();
        let catalog = &self.reference.catalog;
        let profile = |(index, receipt): (usize, &Receipt)| -> Result<Result<Profile, String>> {
            self.out.claim(&self.name(index, RECEIPT))?;
            if let Err(reason) = &receipt.tally {
                return Ok(Err(format!("on sample {}, {reason}", names[index])));
            }
            let tally = Tally::read(&self.out.claim(&self.name(index, TALLY))?, catalog)?;
            Ok(Ok(Profile::new(&names[index], &tally, catalog)))
        };
        let profiles: Vec<_> =
            receipts.par_iter().enumerate().map(profile).collect::<Result<_>>()?;
        let sizes = receipts.iter().map(|receipt| receipt.aligned_genome_size.unwrap_or(f64::NAN));
        Ok(match profiles.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(profiles) => Ok(Merged {
                tables: Tables::new(catalog, &profiles)?,
                aligned_genome_sizes: sizes.collect(),
            }),
            Err(reason) => Err(reason),
        })
    }

    /// The sample's receipt, if this run wrote it and its tally is intact.
    fn receipt(&self, index: usize) -> Option<Receipt> {
        let receipt: Receipt =
            serde_json::from_slice(&fs::read(self.path(index, RECEIPT)).ok()?).ok()?;
        let intact =
            |sum: &String| checksum_file(&self.path(index, TALLY)).is_ok_and(|s| s == *sum);
        (receipt.run == self.run && receipt.tally.iter().all(intact)).then_some(receipt)
    }

    /// Files are named by job number, since a sample's name may be any text.
    fn name(&self, index: usize, extension: &str) -> String {
        format!("{FOLDER}/{}.{}.{extension}", index + 1, self.label)
    }

    fn path(&self, index: usize, extension: &str) -> PathBuf {
        self.out.path().join(self.name(index, extension))
    }
}
