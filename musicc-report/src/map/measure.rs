//! The numbers that describe a sample, and how to read them.

use musicc_map::tally::Summary;

use super::Source;
use crate::{Axis, fixed, percent, thousands};

/// The gap in distance that counts as twofold, since a distance of 0 has no ratio. It is about the
/// step from a genome of the reference to another species.
const TWOFOLD_DISTANCE: f64 = 0.05;

/// One such number.
pub struct Measure {
    /// Its name within a sentence.
    pub name: &'static str,
    /// What it is, in words that follow the name.
    pub meaning: &'static str,
    /// A sample's value, in the unit of the axis; NaN if unknown.
    pub value: fn(&Summary) -> f64,
    pub axis: fn() -> Axis,
    /// A value as text.
    pub show: fn(f64) -> String,
    /// A value on a scale where twofold is a wide gap.
    pub as_ratio: fn(f64) -> f64,
    /// On that scale, a smaller fold between groups does not matter.
    pub least_fold: f64,
    /// What a low and a high outlier are called, where they deserve a look.
    pub signs: [Option<&'static str>; 2],
    /// What follows if it differs between groups.
    pub harm: &'static str,
}

/// The measures that tables from this source can have.
pub fn of(source: Source) -> &'static [Measure] {
    match source {
        Source::Reads => &[DEPTH, MAPPING_RATE, DISTANCE, MICROBIAL_FRACTION, GENOME_SIZE],
        Source::Hits => &[DEPTH_OF_HITS, DISTANCE],
    }
}

const DEPTH: Measure = Measure {
    name: "depth",
    meaning: "is the number of reads; a pair counts once.",
    value: |sample| sample.fragments,
    axis: || Axis::log("Reads"),
    show: |reads| if reads.is_nan() { fixed(reads, 0) } else { thousands(reads.round() as u64) },
    as_ratio: |reads| reads,
    // Counting noise goes with the square root of depth, so this changes it by a tenth.
    least_fold: 1.2,
    signs: [Some("few reads"), None],
    harm: "Shallower samples miss more of the rare genes.",
};

const DEPTH_OF_HITS: Measure = Measure {
    meaning: "is the number of reads with a hit. Hits do not show how many reads had none, so \
              there is no mapping rate.",
    value: |sample| sample.assigned + sample.unlabelled,
    axis: || Axis::log("Reads with a hit"),
    ..DEPTH
};

const MAPPING_RATE: Measure = Measure {
    name: "mapping rate",
    meaning: "is the share of the reads that got a KO.",
    value: |sample| 100.0 * sample.assigned / sample.fragments,
    axis: || Axis::linear("Reads with a KO (%)").include(0.0),
    show: |points| percent(points / 100.0, 1),
    as_ratio: |points| points,
    // As in `inspect`, a shift of all genes by less than 5% is too small to matter.
    least_fold: 1.05,
    signs: [Some("low mapping rate"), Some("high mapping rate")],
    harm: "Counts per sequenced read are not comparable.",
};

const DISTANCE: Measure = Measure {
    name: "distance",
    meaning: "from the reference is the share of residues in which reads of the marker genes \
              differ from their hits. It is about 0 if the reference holds the sample's genomes.",
    value: |sample| sample.estimate.distance,
    axis: || Axis::linear("Distance from the reference").include(0.0).include(TWOFOLD_DISTANCE),
    show: |distance| fixed(distance, 3),
    as_ratio: |distance| libm::exp2(distance / TWOFOLD_DISTANCE),
    // A gap of 0.01.
    least_fold: 1.15,
    signs: [None, Some("far from the reference")],
    harm: "The reference fits one group better, so genes can seem rarer in the other.",
};

const MICROBIAL_FRACTION: Measure = Measure {
    name: "microbial fraction",
    meaning: "is the share of the DNA that comes from bacteria and archaea, and not from a host or \
              another source.",
    value: |sample| 100.0 * sample.estimate.microbial_fraction,
    axis: || Axis::linear("Microbial DNA (%)").include(0.0).include(100.0),
    show: |points| percent(points / 100.0, 0),
    signs: [Some("little microbial DNA"), None],
    harm: "Equal numbers of reads do not cover the microbes equally.",
    ..MAPPING_RATE
};

const GENOME_SIZE: Measure = Measure {
    name: "genome size",
    meaning: "is the average over the sample's cells.",
    value: |sample| sample.estimate.average_genome_size / 1e6,
    axis: || Axis::linear("Average genome size (Mb)"),
    show: |mb| fixed(mb, 2) + if mb.is_nan() { "" } else { " Mb" },
    signs: [Some("small genomes"), Some("large genomes")],
    harm: "That shifts every gene's relative abundance, so compare copy numbers.",
    ..MAPPING_RATE
};
