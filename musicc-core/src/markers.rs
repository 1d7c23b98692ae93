//! Marker genes: the lists and gene features published with MUSiCC, and the checks that rest on them.
//!
//! The embedded data come from the PyPI package musicc 1.0.4 (Manor & Borenstein, BSD licence; see
//! `data/LICENSE-MUSiCC`) through `scripts/import_musicc_data.py`.

mod features;
mod files;
mod ko_lengths;
mod length_check;
mod located;

pub use features::Features;
pub use files::{GeneLengths, read_features, read_lengths, read_list};
pub use ko_lengths::{Length, builtin_length, is_prokaryotic, widespread};
pub use length_check::{LengthCheck, Slope, Verdict};
pub use located::Located;

use crate::Ko;

/// The 35 single-copy COGs of genome-size estimators, by number, each with its KO's number. The
/// list is that of the tool ags.sh.
#[rustfmt::skip]
const COG_MARKERS: [(u32, u32); 35] = [
    (12, 6942), (16, 1889), (48, 2950), (49, 2992), (52, 2967), (80, 2867), (81, 2863), (85, 3043),
    (87, 2906), (88, 2926), (90, 2886), (91, 2890), (92, 2982), (93, 2874), (94, 2931), (96, 2994),
    (97, 2933), (98, 2988), (99, 2952), (100, 2948), (102, 2871), (103, 2996), (124, 1892),
    (184, 2956), (185, 2965), (186, 2961), (197, 2878), (200, 2876), (201, 3076), (256, 2881),
    (495, 1869), (522, 2986), (525, 1873), (533, 1409), (541, 3106),
];

/// The 76 universal single-copy genes of Manor & Borenstein (2015).
pub fn universal() -> Vec<Ko> {
    Ko::find_all(include_str!("../data/markers.txt")).collect()
}

/// The paper's 72 semi-universal single-copy genes. No model is fitted to them, so they can test one.
pub fn semi() -> Vec<Ko> {
    Ko::find_all(include_str!("../data/semi-markers.txt")).collect()
}

/// The paper's 25 clusters of genes that occur together in genomes. Clusters overlap.
pub fn clusters() -> Vec<Vec<Ko>> {
    include_str!("../data/clusters.txt").lines().map(|line| Ko::find_all(line).collect()).collect()
}

/// The KOs of the 35 markers of Raes-style genome sizes, in the order of [`cogs`]. Newer releases
/// of KEGG call K01409 K25706.
pub fn raes() -> Vec<Ko> {
    COG_MARKERS.iter().filter_map(|&(_, ko)| Ko::new(ko)).collect()
}

/// The 35 markers of COG tables, spelled `COG0012`.
pub fn cogs() -> Vec<String> {
    COG_MARKERS.iter().map(|(cog, _)| format!("COG{cog:04}")).collect()
}

/// The published mean gene length, in bases, of a KO or of a marker COG.
pub fn mean_length(id: &str) -> Option<f64> {
    let features = Features::published();
    let Some(number) = id.strip_prefix("COG") else { return features.mean_length(id) };
    let &(_, ko) = COG_MARKERS.iter().find(|(cog, _)| number.parse() == Ok(*cog))?;
    features.mean_length(&Ko::new(ko)?.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_have_their_published_sizes() {
        assert_eq!((universal().len(), semi().len(), raes().len()), (76, 72, 35));
        assert_eq!(clusters().len(), 25);
        assert_eq!(clusters().iter().map(Vec::len).sum::<usize>(), 216);
        assert_eq!(Features::published().values().dim(), (3912, 35));
    }

    #[test]
    fn every_marker_has_a_length() {
        let ids = universal().into_iter().map(String::from).chain(cogs());
        assert!(ids.into_iter().all(|id| mean_length(&id).is_some_and(|bases| bases > 200.0)));
        assert_eq!(mean_length("K00001"), Some(1074.76378));
        assert_eq!(mean_length("COG0085"), mean_length("K03043"));
    }
}
