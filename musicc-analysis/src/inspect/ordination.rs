//! The same samples ordinated before and after normalization (Figures 8A and 8B of the paper).

use itertools::Itertools;
use musicc_core::{Result, Table, Unit};
use ndarray::Array2;

use super::{Pcoa, Study};

/// Distances take time by the square of this, and more dots would not show more.
const MOST_SAMPLES: usize = 1_000;

/// Principal coordinates of the pooled samples.
#[derive(Debug, Clone)]
pub struct Ordination {
    /// The samples shown, numbered through the studies in order.
    pub samples: Vec<usize>,
    /// The usable samples, of which those shown are evenly spaced.
    pub usable: usize,
    /// The features or sets that were compared.
    pub features: usize,
    /// By relative abundance.
    pub before: Pcoa,
    /// By copy number, if every study has it.
    pub after: Option<Pcoa>,
}

impl Ordination {
    /// Ordinates by the features that have a value in all samples shown, after `summarize` has
    /// turned a table of them into the table to compare. `None` for fewer than three samples.
    pub fn new(
        studies: &[Study],
        summarize: impl Fn(Table) -> Result<Table>,
    ) -> Result<Option<Self>> {
        let places = |at: usize| (0..studies[at].samples.len()).map(move |s| (at, s));
        let all = (0..studies.len()).flat_map(places);
        let usable =
            all.enumerate().filter(|&(_, (at, s))| studies[at].markers.is_usable(s)).collect_vec();
        let count = usable.len().min(MOST_SAMPLES);
        let (samples, places): (Vec<_>, Vec<_>) =
            (0..count).map(|i| usable[i * usable.len() / count]).unzip();
        if count < 3 {
            return Ok(None);
        }
        let indexes = studies.iter().map(|study| study.relative.rows()).collect_vec();
        let common = |id: &String| {
            let rows = indexes.iter().map(|index| index.get(id.as_str()).copied());
            let rows: Vec<_> = rows.collect::<Option<_>>()?;
            let is_known =
                |&(at, s): &(usize, usize)| !studies[at].relative.values()[[rows[at], s]].is_nan();
            places.iter().all(is_known).then(|| (id.clone(), rows))
        };
        let (ids, rows): (Vec<_>, Vec<_>) =
            studies[0].relative.features().iter().filter_map(common).unzip();
        if ids.is_empty() {
            return Ok(None);
        }
        let ordinate = |tables: Vec<&Table>| -> Result<(Pcoa, usize)> {
            let values = tables.iter().map(|table| table.values()).collect_vec();
            let pooled = Array2::from_shape_fn((ids.len(), count), |(feature, sample)| {
                let (at, column) = places[sample];
                values[at][[rows[feature][at], column]]
            });
            let names = samples.iter().map(usize::to_string).collect();
            let table = summarize(Table::new(ids.clone(), names, pooled, Unit::Unknown)?)?;
            Ok((Pcoa::new(table.values().t()), table.features().len()))
        };
        let (before, features) = ordinate(studies.iter().map(|study| &study.relative).collect())?;
        let copy_numbers =
            studies.iter().map(|study| study.copy_numbers.as_ref().ok()).collect::<Option<_>>();
        let after = copy_numbers.map(ordinate).transpose()?.map(|(pcoa, _)| pcoa);
        Ok(Some(Self { samples, usable: usable.len(), features, before, after }))
    }

    /// The share of the variation that lies between `groups` (one per pooled sample), before and
    /// after normalization; NaN where there is no ordination.
    pub fn between(&self, groups: &[Option<usize>]) -> [f64; 2] {
        let shown = self.samples.iter().map(|&sample| groups[sample]).collect_vec();
        [Some(&self.before), self.after.as_ref()]
            .map(|pcoa| pcoa.map_or(f64::NAN, |p| p.between(&shown)))
    }
}
