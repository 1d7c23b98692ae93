//! The marker rows of a table, and the samples in which enough markers were detected.

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis};

use crate::{
    Cause, Error, Ko, Note, Remedy, Result, Table, Topic,
    stats::summary::{known, median},
};

/// The markers that a table holds.
///
/// Markers without a row are ignored, as are missing cells; zeros count as values. A sample is
/// usable if two thirds of the whole marker set are above zero in it.
#[derive(Debug, Clone)]
pub struct Located {
    /// The table's rows that are markers, ordered by id.
    pub rows: Vec<usize>,
    /// Their values, indexed `[[marker, sample]]`.
    pub values: Array2<f64>,
    /// The markers above zero in each sample.
    pub detected: Vec<usize>,
    /// The size of the marker set, including markers without a row.
    pub total: usize,
}

impl Located {
    /// Finds the `chosen` markers, or else the published KOs or COGs, whichever the table has more
    /// of. Fails if no sample is usable.
    pub fn find(table: &Table, chosen: Option<&[String]>) -> Result<Self> {
        let located = Self::survey(table, chosen);
        if located.usable().next().is_some() {
            return Ok(located);
        }
        let (rows, total, needed) = (located.rows.len(), located.total, located.needed());
        let best = located.detected.iter().max().unwrap_or(&0);
        Err(Error::new(Cause::TooFewMarkers, format!(
            "too few marker genes: the table has {rows} of the {total} markers and its best sample \
             detects {best}, but a sample needs {needed}. Its ids are {}. Use the whole, unfiltered \
             KO or COG table, name your own markers, or choose a count method such as tmm",
            describe_ids(table.features())
        )).remedy(if rows == 0 { Remedy::KoMap } else { Remedy::Markers }))
    }

    /// Like [`find`](Self::find), but accepts a table with no usable sample.
    pub fn survey(table: &Table, chosen: Option<&[String]>) -> Self {
        let index = table.rows();
        let locate = |ids: &[String]| {
            let ids = ids.iter().sorted().dedup().collect_vec();
            (ids.iter().filter_map(|id| index.get(id.as_str()).copied()).collect_vec(), ids.len())
        };
        let (rows, total) = chosen.map(locate).unwrap_or_else(|| {
            let kos = locate(&super::universal().into_iter().map(String::from).collect_vec());
            let cogs = locate(&super::cogs());
            if cogs.0.len() * kos.1 > kos.0.len() * cogs.1 { cogs } else { kos }
        });
        let values = table.values().select(Axis(0), &rows);
        let detected =
            values.axis_iter(Axis(1)).map(|v| v.iter().filter(|&&v| v > 0.0).count()).collect();
        Self { rows, values, detected, total }
    }

    /// The markers that a sample must detect: 50 of 76, or 23 of 35.
    pub fn needed(&self) -> usize {
        (self.total * 2 / 3).max(1)
    }

    /// Whether a sample detects enough markers.
    pub fn is_usable(&self, sample: usize) -> bool {
        self.detected[sample] >= self.needed()
    }

    /// The samples that detect enough markers.
    pub fn usable(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.detected.len()).filter(|&sample| self.is_usable(sample))
    }

    /// Each sample's median marker value; NaN for a sample that is not usable.
    pub fn medians(&self) -> Vec<f64> {
        let mut medians = vec![f64::NAN; self.detected.len()];
        for sample in self.usable() {
            medians[sample] = median(&mut known(self.values.column(sample)));
        }
        medians
    }

    /// Each marker ÷ its sample's median marker, indexed `[[marker, sample]]`.
    pub fn scaled(&self) -> Array2<f64> {
        &self.values / &Array1::from(self.medians())
    }

    /// Names the samples that are not usable, if there are any.
    pub fn note(&self, samples: &[String]) -> Option<Note> {
        let unusable = (0..samples.len())
            .filter(|&sample| !self.is_usable(sample))
            .map(|sample| format!("{} ({})", samples[sample], self.detected[sample]))
            .join(", ");
        let (needed, total) = (self.needed(), self.total);
        let text = format!(
            "samples that detect fewer than {needed} of the {total} markers are NA: {unusable}"
        );
        (!unusable.is_empty()).then(|| Note::new(Topic::Missing, text))
    }
}

/// The commonest kind of id, with an example.
fn describe_ids(ids: &[String]) -> String {
    let kinds = ids.iter().map(|id| kind_of(id)).counts();
    let commonest = ids.iter().rev().max_by_key(|id| kinds[kind_of(id)]);
    commonest.map_or("missing".to_owned(), |id| format!("{}, such as {id:?}", kind_of(id)))
}

fn kind_of(id: &str) -> &'static str {
    let word = id.split(' ').next().unwrap_or(id).trim_end_matches(':').to_ascii_uppercase();
    let numbered = |prefix| {
        word.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_ec = (numbered("EC:") || numbered("")) && word.matches('.').count() == 3;
    match () {
        () if Ko::parse(&word).is_some() => "KOs",
        () if is_ec => "EC numbers",
        () if word.starts_with("UNIREF") => "UniRef clusters",
        () if ["COG", "NOG", "ENOG"].into_iter().any(numbered) => "COG or eggNOG groups",
        () if numbered("PF") => "Pfam families",
        () if numbered("GO:") => "GO terms",
        () if word.contains("PWY") || numbered("KO") || numbered("MAP") => "pathways",
        () => "neither KOs nor COGs",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kind_of_ids_is_named() {
        let describe = |ids: &[&str]| describe_ids(&ids.iter().map(|&id| id.into()).collect_vec());
        assert!(describe(&["EC:1.1.1.1", "2.7.7.-: name", "K00001"]).starts_with("EC numbers"));
        assert!(describe(&["UniRef90_A0A1"]).starts_with("UniRef"));
        assert!(describe(&["gene_1"]).starts_with("neither"));
    }
}
