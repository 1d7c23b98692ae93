//! The options that `simulate` and `experiment` share. Each overrides one key of a spec.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use musicc_sim::{CommunityDesign, Distribution, PanelDesign, Sequencing, SyntheticDesign};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Overrides {
    #[command(flatten)]
    community: Communities,
    #[command(flatten)]
    reads: Reads,
    #[command(flatten)]
    synthetic: SyntheticPanel,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Communities")]
struct Communities {
    /// Folder of annotated genomes [default: a synthetic panel]
    #[arg(long, value_name = "DIR", conflicts_with = "SyntheticPanel")]
    genomes: Option<PathBuf>,
    /// Use the genomes that hold this share of the flagellar pathway; 0 keeps all [default: 0.6]
    #[arg(long, value_name = "SHARE")]
    flagellar_share: Option<f64>,
    /// Number of samples [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    samples: Option<usize>,
    /// Genomes in each sample [default: 10, or all of a smaller panel]
    #[arg(long, value_name = "N")]
    richness: Option<usize>,
    /// Law of cell abundances [default: log-uniform]
    #[arg(long, value_name = "LAW", value_parser = distribution())]
    distribution: Option<Distribution>,
    /// How far apart log-uniform abundances can be [default: 100]
    #[arg(long, value_name = "X", conflicts_with = "sigma")]
    fold: Option<f64>,
    /// Draw log-normal abundances with this standard deviation of ln [default: 1.5]
    #[arg(long, value_name = "SD")]
    sigma: Option<f64>,
    /// Genome-by-sample table of cell abundances, in place of random ones
    #[arg(long, value_name = "FILE", conflicts_with_all = ["samples", "richness", "distribution", "fold", "sigma"])]
    abundances: Option<PathBuf>,
    /// Taxon-by-sample table for the random communities to resemble
    #[arg(long, value_name = "FILE", conflicts_with_all = ["abundances", "richness", "distribution", "fold", "sigma"])]
    resemble: Option<PathBuf>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reads")]
struct Reads {
    /// Reads, or pairs, in each sample, such as 4000000 or 4M [default: 500000]
    #[arg(long, value_name = "N", value_parser = reads)]
    reads: Option<u64>,
    /// Let depth vary around --reads, with this standard deviation of ln [default: 0]
    #[arg(long, value_name = "SD")]
    depth_sigma: Option<f64>,
    /// Bases in each read [default: 101]
    #[arg(long, value_name = "N")]
    read_length: Option<usize>,
    /// Mean chance that a base is misread; 0 turns it off [default: 0.003]
    #[arg(long, value_name = "RATE")]
    error_rate: Option<f64>,
    /// Chance of a one-base insertion or deletion at each base [default: 0]
    #[arg(long, value_name = "RATE")]
    indel_rate: Option<f64>,
    /// Read both ends of each fragment
    #[arg(long)]
    paired: bool,
    /// Mean fragment length, both reads included; implies --paired [default: 350]
    #[arg(long, value_name = "N")]
    insert_size: Option<usize>,
    /// Standard deviation of the fragment length; implies --paired [default: 35]
    #[arg(long, value_name = "N")]
    insert_sd: Option<f64>,
    /// At 1, fragments of 30% or 70% GC are read half as often as those of 50% [default: 0]
    #[arg(long, value_name = "X")]
    gc_bias: Option<f64>,
    /// Share of reads from synthetic host DNA [default: 0]
    #[arg(long, value_name = "SHARE")]
    host_share: Option<f64>,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Synthetic panel")]
pub struct SyntheticPanel {
    /// Number of synthetic genomes [default: 21]
    #[arg(long, value_name = "N")]
    panel_size: Option<usize>,
    /// Length of the smallest, in megabases [default: 1.5]
    #[arg(long, value_name = "MB")]
    min_mb: Option<f64>,
    /// Length of the largest, in megabases [default: 8]
    #[arg(long, value_name = "MB")]
    max_mb: Option<f64>,
}

fn reads(text: &str) -> musicc_core::Result<u64> {
    match musicc_sim::parse_count(text)? {
        0 => Err(musicc_core::Error::invalid("give at least 1")),
        count => Ok(count),
    }
}

fn distribution() -> impl TypedValueParser<Value = Distribution> {
    PossibleValuesParser::new(["log-uniform", "log-normal"]).map(|name| {
        if name == "log-normal" { Distribution::LogNormal } else { Distribution::LogUniform }
    })
}

fn set<T>(key: &mut T, option: Option<T>) {
    if let Some(value) = option {
        *key = value;
    }
}

impl Overrides {
    /// Overrides the keys whose options were given.
    pub fn apply(
        &self,
        panel: &mut PanelDesign,
        community: &mut CommunityDesign,
        sequencing: &mut Sequencing,
    ) {
        let Self { community: drawn, reads, synthetic } = self;
        synthetic.apply(&mut panel.synthetic);

        set(&mut panel.genomes, drawn.genomes.clone().map(Some));
        set(&mut panel.flagellar_share, drawn.flagellar_share.map(Some));
        set(&mut community.samples, drawn.samples);
        set(&mut community.richness, drawn.richness.map(Some));
        let implied = drawn.sigma.and(Some(Distribution::LogNormal));
        let implied = implied.or(drawn.fold.and(Some(Distribution::LogUniform)));
        set(&mut community.distribution, drawn.distribution.or(implied));
        set(&mut community.fold, drawn.fold);
        set(&mut community.sigma, drawn.sigma);
        if drawn.abundances.is_some() || drawn.resemble.is_some() {
            (community.abundances, community.resemble) =
                (drawn.abundances.clone(), drawn.resemble.clone());
        }

        set(&mut sequencing.reads, reads.reads);
        set(&mut sequencing.depth_sigma, reads.depth_sigma.map(Some));
        set(&mut sequencing.read_length, reads.read_length);
        set(&mut sequencing.error_rate, reads.error_rate);
        set(&mut sequencing.indel_rate, reads.indel_rate);
        sequencing.paired |=
            reads.paired || reads.insert_size.is_some() || reads.insert_sd.is_some();
        set(&mut sequencing.insert_size, reads.insert_size);
        set(&mut sequencing.insert_sd, reads.insert_sd);
        set(&mut sequencing.gc_bias, reads.gc_bias);
        set(&mut sequencing.host_share, reads.host_share);
    }
}

impl SyntheticPanel {
    /// Overrides the keys whose options were given.
    pub fn apply(&self, design: &mut SyntheticDesign) {
        set(&mut design.genomes, self.panel_size);
        set(&mut design.min_mb, self.min_mb);
        set(&mut design.max_mb, self.max_mb);
    }
}
