//! What moves the markers' relative abundance, though their copy number is constant.
//!
//! Figures 2 and S3 and Tables 1 and 2 of Manor & Borenstein (2015): the median relative abundance
//! of the 76 markers against each sample's average genome size, mappability and richness, by
//! Pearson's correlation, plain and controlling for the other two.

use musicc_core::{
    Result,
    markers::Located,
    stats::correlation::{partial, pearson},
};
use serde::{Deserialize, Serialize};

use super::{Measure, Measurement, of_method};
use crate::{
    experiment::Evaluation,
    spec::{Setting, Spec},
};

/// The method whose values are analysed.
pub const METHOD: &str = "relative";

/// One sample.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct SampleProperties {
    /// The markers' median relative abundance.
    pub markers: f64,
    /// The true average genome size in megabases.
    pub genome_mb: f64,
    /// Against synthetic relatives, the cells' true mean protein identity to them. Against any other
    /// reference, the share of the community's reads that hit it.
    pub mappability: f64,
    /// The number of genomes.
    pub richness: f64,
}

/// The properties of the samples in which enough markers are detected.
pub(in crate::lab) fn properties(
    spec: &Spec,
    evaluation: &Evaluation,
) -> Result<Vec<SampleProperties>> {
    let Evaluation { samples, tables, .. } = evaluation;
    let divergences = spec.panel.synthetic.divergences(spec.reference.divergence, 0, spec.seed)?;
    let (medians, sizes) =
        (Located::survey(&tables.abundance, None).medians(), &samples.genome_sizes);
    let samples = samples.communities.iter().enumerate().map(|(sample, community)| {
        let summary = &tables.summaries[sample];
        let mappability = if evaluation.setting == Setting::Relatives {
            let members = community.members.iter();
            members.map(|member| member.cell_share * (1.0 - divergences[member.genome])).sum()
        } else {
            (summary.assigned + summary.unlabelled)
                / (summary.fragments * (1.0 - spec.sequencing.host_share))
        };
        SampleProperties {
            markers: medians[sample] / tables.abundance.values().column(sample).iter().sum::<f64>(),
            genome_mb: sizes[sample] / 1e6,
            mappability,
            richness: community.members.len() as f64,
        }
    });
    Ok(samples.filter(|sample| sample.markers.is_finite()).collect())
}

pub(in crate::lab) fn measure(samples: &[SampleProperties]) -> Vec<Measurement> {
    let column =
        |property: fn(&SampleProperties) -> f64| samples.iter().map(property).collect::<Vec<_>>();
    let (markers, size) = (&column(|sample| sample.markers), &column(|sample| sample.genome_mb));
    let (mappability, richness) =
        (&column(|sample| sample.mappability), &column(|sample| sample.richness));
    let plain = |x, y| pearson(x, y).statistic;
    let given = |x, others: [&Vec<f64>; 2]| partial(markers, x, &others).statistic;
    let values = [
        (Measure::MarkersSizeR, plain(markers, size)),
        (Measure::MarkersMappabilityR, plain(markers, mappability)),
        (Measure::MarkersRichnessR, plain(markers, richness)),
        (Measure::MarkersSizePartialR, given(size, [mappability, richness])),
        (Measure::MarkersMappabilityPartialR, given(mappability, [size, richness])),
        (Measure::MarkersRichnessPartialR, given(richness, [size, mappability])),
        (Measure::SizeMappabilityR, plain(size, mappability)),
        (Measure::SizeRichnessR, plain(size, richness)),
        (Measure::MappabilityRichnessR, plain(mappability, richness)),
    ];
    of_method(METHOD, values).into()
}
