//! `musicc markers`.

use std::path::PathBuf;

use musicc_analysis::markers::{
    Class, Cooccurrence, Rules, families, write_clusters, write_families, write_features,
    write_pairs,
};
use musicc_core::{Error, Result, Watch, genome::read_genomes, io::checksum_file};
use musicc_map::recovery;
use rayon::prelude::*;
use serde_json::json;

use crate::{
    args::{OutputFolder, Usage},
    console,
};

const FILES: [&str; 6] = [
    "markers.tsv",
    "semi_markers.tsv",
    "families.tsv",
    "features.tsv",
    "pairs.tsv",
    "clusters.tsv",
];
/// With fewer genomes than this, one gene more or less in a single genome decides what is a marker.
const FEW_GENOMES: usize = 12;

/// Derive marker genes and gene features from genomes
///
/// Writes markers.tsv and features.tsv for `musicc normalize --markers --features`, and the
/// semi-markers, co-occurring pairs and clusters that can test a normalization.
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  musicc markers --genomes genomes/ -o own\n  musicc normalize kos.tsv --markers own/markers.tsv --features own/features.tsv"
)]
pub struct Args {
    /// Folder of annotated genomes
    #[arg(long, value_name = "DIR")]
    genomes: PathBuf,
    /// Least share of the genomes that hold a marker
    #[arg(long, value_name = "SHARE", default_value_t = Rules::default().marker_share)]
    marker_share: f64,
    /// Least share of the genomes that hold a semi-marker
    #[arg(long, value_name = "SHARE", default_value_t = Rules::default().semi_share)]
    semi_share: f64,
    /// Both have fewer copies than this, on average over the genomes that hold them
    #[arg(long, value_name = "COPIES", default_value_t = Rules::default().max_copies)]
    max_copies: f64,
    /// KOs co-occur if the Jaccard similarity of their genomes is above this
    #[arg(long, value_name = "SHARE", default_value_t = Rules::default().jaccard)]
    jaccard: f64,
    /// KOs in fewer genomes are in no pair or cluster
    #[arg(long, value_name = "N", default_value_t = Rules::default().min_genomes)]
    min_genomes: usize,
    /// Fewest KOs in a cluster
    #[arg(long, value_name = "N", default_value_t = Rules::default().min_cluster)]
    min_cluster: usize,
    /// Length of the reads with which recall and precision are measured
    #[arg(long, value_name = "BASES", default_value_t = 101, value_parser = clap::value_parser!(u16).range(60..=320))]
    read_length: u16,
    #[command(flatten)]
    out: OutputFolder,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let rules = Rules {
        marker_share: args.marker_share,
        semi_share: args.semi_share,
        max_copies: args.max_copies,
        jaccard: args.jaccard,
        min_genomes: args.min_genomes,
        min_cluster: args.min_cluster,
    };
    rules.check().map_err(|e| Usage(e.to_string()))?;
    let collection = read_genomes(&args.genomes)?;
    console::notes(&collection.notes);
    let genomes = &collection.members;
    if genomes.len() < 2 {
        let message = "holds one genome; markers come from comparing many";
        return Err(Error::in_file(&args.genomes, message).into());
    }
    let checksums: Vec<_> =
        collection.files.par_iter().map(|path| checksum_file(path)).collect::<Result<_>>()?;
    let parameters =
        json!({ "genomes": checksums, "rules": rules, "read_length": args.read_length });
    let out = args.out.open("markers", &parameters, &FILES, &collection.files)?;

    let families = families(genomes);
    let of_class = |class| families.iter().filter(move |family| family.class(&rules) == class);
    let cooccurrence = Cooccurrence::new(&families, &rules);
    let clusters = cooccurrence.clusters();
    let recovery = recovery::measure(genomes, args.read_length.into(), Watch(&console::watcher()))?;

    let [markers_file, semi_file, families_file, features_file, pairs_file, clusters_file] = FILES;
    out.write(markers_file, |w| write_families(w, of_class(Class::Marker)))?;
    out.write(semi_file, |w| write_families(w, of_class(Class::SemiMarker)))?;
    out.write(families_file, |w| write_families(w, &families))?;
    out.write(features_file, |w| write_features(w, &families, &recovery))?;
    out.write(pairs_file, |w| write_pairs(w, &cooccurrence))?;
    out.write(clusters_file, |w| write_clusters(w, &clusters))?;
    out.finish()?;
    console::say(format_args!(
        "{} markers, {} semi-markers and {} clusters among the {} KOs of {} genomes; the tables are in {}",
        of_class(Class::Marker).count(),
        of_class(Class::SemiMarker).count(),
        clusters.len(),
        families.len(),
        genomes.len(),
        args.out.output.display()
    ));
    if of_class(Class::Marker).next().is_none() {
        console::remarks([
            "no KO is a marker; if the genomes are incomplete, lower --marker-share",
        ]);
    } else if genomes.len() < FEW_GENOMES {
        console::remarks([
            "with so few genomes, these markers may not be single-copy in other organisms",
        ]);
    }
    Ok(())
}
