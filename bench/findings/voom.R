# limma-voom from a file of counts to a file of findings, as its user's guide has it.
#
#   Rscript voom.R COUNTS SAMPLES OUTPUT

args <- commandArgs(TRUE)
counts <- as.matrix(utils::read.delim(args[1], row.names = 1))
design <- stats::model.matrix(~group, utils::read.delim(args[2]))
counts <- edgeR::DGEList(counts)
counts <- counts[edgeR::filterByExpr(counts, design), , keep.lib.sizes = FALSE]
fit <- limma::eBayes(limma::lmFit(limma::voom(edgeR::calcNormFactors(counts), design), design))
utils::write.table(limma::topTable(fit, 2, Inf, confint = TRUE), args[3], sep = "\t")
