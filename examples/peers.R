# External tests for musicc: limma-voom, edgeR, DESeq2 and LinDA, as their manuals run them.
#
#   musicc resample counts.tsv -o benchmark \
#     --external-test 'edger=Rscript peers.R edger {counts} {design} {results}'
#
# Each takes whole counts and a data frame of samples, and adjusts for all its columns but `group`.
# It gives p, log2_fold_change and q for the features that it tests.

formula_of <- function(samples) stats::reformulate(c(setdiff(names(samples), "group"), "group"))

answers <- function(table, columns) {
  stats::setNames(as.data.frame(table)[columns], c("p", "log2_fold_change", "q"))
}

# The features that edgeR's filter keeps, with TMM factors.
filtered <- function(counts, samples) {
  counts <- edgeR::DGEList(counts)
  kept <- edgeR::filterByExpr(counts, group = samples$group)
  edgeR::calcNormFactors(counts[kept, , keep.lib.sizes = FALSE])
}

peers <- list(
  voom = function(counts, samples) {
    design <- stats::model.matrix(formula_of(samples), samples)
    fit <- limma::eBayes(limma::lmFit(limma::voom(filtered(counts, samples), design), design))
    answers(limma::topTable(fit, "groupcase", Inf), c("P.Value", "logFC", "adj.P.Val"))
  },
  edger = function(counts, samples) {
    design <- stats::model.matrix(formula_of(samples), samples)
    fit <- edgeR::glmQLFit(edgeR::estimateDisp(filtered(counts, samples), design), design)
    answers(edgeR::topTags(edgeR::glmQLFTest(fit, "groupcase"), Inf), c("PValue", "logFC", "FDR"))
  },
  deseq2 = function(counts, samples) {
    data <- DESeq2::DESeqDataSetFromMatrix(counts, samples, formula_of(samples))
    data <- DESeq2::DESeq(data, sfType = "poscounts", quiet = TRUE)
    answers(DESeq2::results(data, alpha = 0.05), c("pvalue", "log2FoldChange", "padj"))
  },
  linda = function(counts, samples) {
    fit <- MicrobiomeStat::linda(
      counts[rowSums(counts) > 0, ], samples,
      formula = paste(as.character(formula_of(samples)), collapse = ""),
      feature.dat.type = "count", verbose = FALSE
    )
    answers(fit$output$groupcase, c("pvalue", "log2FoldChange", "padj"))
  }
)

if (sys.nframe() == 0) {
  args <- commandArgs(trailingOnly = TRUE)
  read <- function(path, ...) read.delim(path, row.names = 1, check.names = FALSE, ...)
  # A read that ties between genes is split, so counts can have fractions.
  counts <- round(as.matrix(read(args[2])))
  samples <- read(args[3], stringsAsFactors = TRUE, colClasses = c(sample = "character"))
  samples$group <- factor(samples$group, c("control", "case"))
  found <- peers[[match.arg(args[1], names(peers))]](counts, samples)
  write.table(found, args[4], sep = "\t", col.names = NA, qmethod = "double")
}
