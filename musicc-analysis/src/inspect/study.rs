//! What the markers say about one table and each of its samples.

use itertools::Itertools;
use musicc_core::{
    Note, Result, Table,
    markers::{LengthCheck, Located, Verdict},
    method::{Evidence, Input, Prepared, marker::Diagnosis, registry},
    stats::summary::{median, quantile},
};
use ndarray::Axis;

/// A normal distribution's interquartile range, in standard deviations.
const IQR_IN_SD: f64 = 1.349;
/// A sample stands out if it is this many times, and this many standard deviations, off the rest.
const OUTLYING_FOLD: f64 = 2.0;
const OUTLYING_SD: f64 = 3.0;

/// One inspected table.
#[derive(Debug, Clone)]
pub struct Study {
    /// Its name in the results.
    pub name: String,
    /// Each value ÷ its sample's sum, after any division by gene length.
    pub relative: Table,
    /// Whether there was such a division.
    pub is_divided: bool,
    /// The markers of `relative`.
    pub markers: Located,
    /// The gene-length check of `relative`.
    pub length_check: LengthCheck,
    /// The result of `musicc`, or why it refuses the table.
    pub copy_numbers: Result<Table>,
    /// The model of gene-specific bias, if the table has copy numbers and its markers features.
    pub diagnosis: Option<Diagnosis>,
    /// The samples, in the table's order.
    pub samples: Vec<Sample>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// One sample's measures.
#[derive(Debug, Clone)]
pub struct Sample {
    /// The median relative abundance of its markers; NaN if it detects too few.
    pub marker_abundance: f64,
    /// The upper ÷ the lower quartile of its detected markers.
    pub marker_spread: f64,
    /// The features above zero.
    pub features_detected: usize,
    /// Why it looks unusable, if it does.
    pub problems: Vec<&'static str>,
}

impl Study {
    /// Inspects a table. Fails if no sample has enough markers.
    pub fn new(name: String, table: Table, input: &Input, seed: u64) -> Result<Self> {
        let (settings, musicc) = (&input.settings, registry::find("musicc")?);
        settings.locate(&table)?;
        let (ready, shares) = (input.prepare(&table, musicc), registry::find("relative")?);
        let relative = match &ready {
            Ok(ready) => {
                let abundance = ready.basis(table.clone());
                shares.estimate(&Evidence { abundance: Some(&abundance), ..Evidence::default() })
            }
            Err(_) => input.normalize(table.clone(), shares, seed),
        }?
        .table;
        let is_divided = ready.as_ref().map_or(input.lengths.divides(), Prepared::divides);
        let (mut diagnosis, mut notes) = (None, Vec::new());
        let copy_numbers = match ready {
            Ok(ready) => {
                notes.clone_from(&ready.notes);
                match Diagnosis::new(&relative, settings, seed) {
                    Ok(found) => diagnosis = Some(found),
                    Err(reason) => notes.push(reason.into()),
                }
                Ok(ready.apply(ready.fit(&table, seed)?, table).table)
            }
            Err(refusal) => Err(refusal),
        };
        let markers = settings.locate(&relative)?;
        let lengths = input.in_file.as_ref().filter(|_| !input.lengths.divides());
        let length_check = lengths.unwrap_or(&input.lengths).check(&relative, &markers, settings);
        let samples = measure(&relative, &markers, &length_check);
        Ok(Self {
            name,
            relative,
            is_divided,
            markers,
            length_check,
            copy_numbers,
            diagnosis,
            samples,
            notes,
        })
    }

    /// The ids of the markers.
    pub fn marker_ids(&self) -> impl Iterator<Item = &String> {
        self.markers.rows.iter().map(|&row| &self.relative.features()[row])
    }
}

fn measure(relative: &Table, markers: &Located, check: &LengthCheck) -> Vec<Sample> {
    let abundance = markers.medians();
    let spread = markers.values.axis_iter(Axis(1)).map(|values| {
        let mut detected = values.iter().copied().filter(|&value| value > 0.0).collect_vec();
        quantile(&mut detected, 0.75) / quantile(&mut detected, 0.25)
    });
    let spread = spread.collect_vec();
    let detected =
        relative.values().fold_axis(Axis(0), 0.0, |count, &v| count + f64::from(v > 0.0)).to_vec();
    let [abundance_range, spread_range, detected_range] =
        [&abundance, &spread, &detected].map(|v| usual_range(v));
    let odd_slopes = if let Verdict::Mixed(odd) = &check.verdict { &odd[..] } else { &[] };
    let sample = |s: usize| {
        let signs = [
            (!markers.is_usable(s), "too few markers"),
            (odd_slopes.binary_search(&s).is_ok(), "corrected for gene length unlike the rest"),
            (abundance[s] < abundance_range.0, "markers unusually rare"),
            (abundance[s] > abundance_range.1, "markers unusually abundant"),
            (spread[s] > spread_range.1, "markers disagree"),
            (detected[s] < detected_range.0, "few features detected"),
        ];
        Sample {
            marker_abundance: abundance[s],
            marker_spread: spread[s],
            features_detected: detected[s] as usize,
            problems: signs.iter().filter(|(found, _)| *found).map(|(_, name)| *name).collect(),
        }
    };
    (0..abundance.len()).map(sample).collect()
}

/// The range outside which a positive value stands out from the others.
pub fn usual_range(values: &[f64]) -> (f64, f64) {
    let mut values = values.iter().copied().filter(|&value| value > 0.0).collect_vec();
    let quartile_fold = quantile(&mut values, 0.75) / quantile(&mut values, 0.25);
    let fold = libm::pow(quartile_fold, OUTLYING_SD / IQR_IN_SD).max(OUTLYING_FOLD);
    let centre = median(&mut values);
    (centre / fold, centre * fold)
}
