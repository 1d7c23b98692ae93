//! The keys of a spec, as the axes of a figure name them.

/// The title of the axis along which `key` is swept.
pub(super) fn title(key: &str) -> &str {
    match key {
        "panel.genomes" => "Panel",
        "panel.flagellar_share" => "Least share of flagellar KOs",
        "panel.size_factor" => "Genome size factor",
        "panel.synthetic.genomes" => "Genomes in the panel",
        "panel.synthetic.min_mb" => "Smallest genome (Mb)",
        "panel.synthetic.max_mb" => "Largest genome (Mb)",
        "panel.synthetic.divergence_spread" => "Spread of divergence",
        "community.samples" => "Samples",
        "community.richness" => "Genomes per sample",
        "community.min_richness" => "Fewest genomes per sample",
        "community.distribution" => "Law of abundances",
        "community.fold" => "Range of abundances (fold)",
        "community.sigma" => "SD of ln abundance",
        "community.abundances" => "Table of abundances",
        "community.cases.gained" => "KOs gained in cases",
        "community.cases.lost" => "KOs lost in cases",
        "community.cases.fold" => "Planted fold change",
        "community.cases.size_factor" => "Genome size factor of cases",
        "sequencing.reads" => "Reads per sample",
        "sequencing.read_length" => "Read length (bases)",
        "sequencing.error_rate" => "Substitutions per base",
        "sequencing.indel_rate" => "Indels per base",
        "sequencing.paired" => "Paired reads",
        "sequencing.insert_size" => "Insert size (bases)",
        "sequencing.insert_sd" => "SD of insert size (bases)",
        "sequencing.gc_bias" => "GC bias",
        "sequencing.host_share" => "Share of host reads",
        "reference.path" => "Reference",
        "reference.held_out" => "Genomes held out",
        "reference.divergence" => "Divergence from the reference",
        "mapper.sensitive" => "Sensitive search",
        other => other,
    }
}
