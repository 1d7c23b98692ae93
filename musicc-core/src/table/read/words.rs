//! The names by which columns are known, as [`plain`](crate::table::text::plain) spells them.

/// Columns of text that may stand between samples.
#[rustfmt::skip]
pub(super) const DESCRIPTIONS: [&str; 16] = [
    "description", "definition", "name", "annotation", "function", "product", "gene", "symbol", "ec",
    "pathway", "pathways", "keggdescription", "keggpathways", "taxonomy", "notes", "comment",
];
/// Columns of numbers that describe a row. None is short enough to be a sample's initials.
#[rustfmt::skip]
pub(super) const STATISTICS: [&str; 41] = [
    "mean", "average", "median", "variance", "stdev", "pvalue", "qvalue", "padj", "logfc",
    "log2foldchange", "basemean", "evalue", "score", "bitscore", "identity", "taxid", "taxonomyid",
    "ncbitaxid", "gcperc", "gcpercent", "gccontent", "lengthaa", "contiglen", "totalavgdepth",
    "prevalence", "ngenes", "numgenes", "entrez", "entrezid", "foldchange", "log2fc", "lfcse", "ttest",
    "pval", "qval", "adjpval", "fdr", "stat", "logcpm", "threshold", "thrshld",
];
/// Words that start or end the name of such a column, as in `Mean control` or `motif_count`.
pub(super) const SUMMARIES: [&str; 9] =
    ["mean", "average", "avg", "median", "stdev", "count", "score", "pvalue", "length"];
pub(super) const KOS: [&str; 9] =
    ["ko", "kos", "koid", "konumber", "kegg", "keggid", "keggko", "keggkos", "keggorthology"];
#[rustfmt::skip]
pub(super) const GENES: [&str; 20] = [
    "gene", "geneid", "genecallersid", "orf", "orfid", "cds", "cdsid", "locustag", "protein",
    "proteinid", "query", "unigene", "transcript", "transcriptid", "targetid", "seqid", "id",
    "contig", "contigid", "geneoid",
];
pub(super) const TAXA: [&str; 8] =
    ["taxa", "taxon", "species", "genus", "phylum", "organism", "sequence", "otu"];
/// Columns that divide a sample as taxa do, in a table that has a column of samples.
pub(super) const GENOMES: [&str; 3] = ["genome", "bin", "mag"];
pub(super) const STARTS: [&str; 6] =
    ["start", "begin", "startpos", "startposition", "chromstart", "genestart"];
pub(super) const ENDS: [&str; 6] = ["end", "stop", "endpos", "endposition", "chromend", "geneend"];
pub(super) const TOTALS: [&str; 4] = ["total", "sum", "grandtotal", "rowsums"];

/// Whether a column of this name holds places in a genome. Such columns come two or more together.
pub(super) fn names_places(name: &str) -> bool {
    STARTS.contains(&name)
        || ENDS.contains(&name)
        || ["chr", "strand", "strandedness"].contains(&name)
}

/// Whether R or pandas gives this name to the row numbers of a file that it reads again.
pub(super) fn names_row_numbers(name: &str) -> bool {
    ["", "x", "index", "unnamed"].contains(&name.trim_end_matches(char::is_numeric))
}

/// Whether a column of this name holds the names of samples.
pub(super) fn names_samples(name: &str) -> bool {
    #[rustfmt::skip]
    const STEMS: [&str; 15] = [
        "sample", "biosample", "run", "library", "metagenome", "station", "site", "subject", "file",
        "specimen", "patient", "participant", "individual", "animal", "mouse",
    ];
    let ends = ["id", "name", "accession", "label", "code", "s"];
    STEMS.contains(&ends.iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name))
}

/// Whether a column of this name holds pathways or other sets of features.
pub(super) fn names_sets(name: &str) -> bool {
    ["pathway", "module", "brite", "category", "level", "subsystem"]
        .iter()
        .any(|w| name.contains(w))
}
