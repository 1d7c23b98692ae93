# The benchmark of Pereira et al. (2018) in vectorized R: scenario HU, groups of
# 10 + 10, a fold change of 3, and nine methods. All genes are tested at once,
# by the closed form of the GLM.
#
#   Rscript resample.R COUNTS ITERATIONS RESULTS
suppressPackageStartupMessages({
  library(matrixStats)
  library(metagenomeSeq)
})
arguments <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.delim(arguments[1], row.names = 1))
common <- rowMeans(counts == 0) <= 0.75 & rowMeans(counts) >= 3
counts <- unname(counts[common, ])
second <- rep(c(FALSE, TRUE), each = 10)
set.seed(1)

scaled <- function(factors) function(y) list(y = y, size = factors(y))
replaced <- function(change) function(y) list(y = change(y), size = rep(1, 20))
by_edger <- function(...) {
  scaled(function(y) colSums(y) * edgeR::calcNormFactors(y, ...))
}
css <- function(y) {
  experiment <- metagenomeSeq::newMRexperiment(y)
  share <- suppressMessages(metagenomeSeq::cumNormStatFast(experiment))
  metagenomeSeq::calcNormFactors(experiment, p = share)[, 1]
}
rcss <- function(y) colSums(y * (y >= rep(colMedians(y), each = nrow(y))))
quantiles <- function(y) {
  sorted <- apply(y, 2, sort)
  low <- matrixStats::rowOrderStats(sorted, which = 10)
  high <- matrixStats::rowOrderStats(sorted, which = 11)
  reference <- sort(ifelse(runif(nrow(y)) < 0.5, low, high))
  ranks <- matrixStats::colRanks(y, ties.method = "random", preserveShape = TRUE)
  matrix(reference[ranks], nrow(y))
}
# One hypergeometric draw a cell, which is far faster than sampling reads.
rarefy <- function(y) {
  left <- colSums(y)
  wanted <- rep(min(left), ncol(y))
  for (gene in seq_len(nrow(y))) {
    left <- left - y[gene, ]
    y[gene, ] <- rhyper(ncol(y), y[gene, ], left, wanted)
    wanted <- wanted - y[gene, ]
  }
  y
}
methods <- list(
  tmm = by_edger(method = "TMM"),
  rle = scaled(DESeq2::estimateSizeFactorsForMatrix),
  css = scaled(css),
  rcss = scaled(rcss),
  quantile = replaced(quantiles),
  uq = by_edger(method = "upperquartile"),
  median = by_edger(method = "upperquartile", p = 0.5),
  total = scaled(colSums),
  rarefy = replaced(rarefy)
)

oglm <- function(y, size) {
  pooled <- rowSums(y) / sum(size)
  explained <- pearson <- 0
  for (group in list(!second, second)) {
    total <- rowSums(y[, group])
    rate <- total / sum(size[group])
    squares <- drop(y[, group]^2 %*% (1 / size[group]))
    gain <- 2 * total * log(rate / pooled)
    explained <- explained + ifelse(total > 0, gain, 0)
    pearson <- pearson + ifelse(total > 0, squares / rate - total, 0)
  }
  pf(explained / (pearson / 18), 1, 18, lower.tail = FALSE)
}

measures <- function(p, changed) {
  ranked <- changed[order(p)]
  tpr <- cumsum(ranked) / sum(changed)
  fpr <- cumsum(!ranked) / sum(!changed)
  found <- which(p.adjust(p, "BH") < 0.05)
  c(
    tpr = max(0, tpr[fpr <= 0.01]),
    fpr = min(fpr[tpr >= 0.5]),
    true_fdr = sum(!changed[found]) / max(1, length(found))
  )
}

draws <- replicate(as.integer(arguments[2]), simplify = "array", {
  y <- counts[, sample(ncol(counts), 20)]
  changed <- seq_len(nrow(y)) %in% sample(nrow(y), round(0.2 * nrow(y)))
  y[changed, second] <- rbinom(10 * sum(changed), y[changed, second], 1 / 3)
  sapply(methods, function(method) measures(do.call(oglm, method(y)), changed))
})
results <- data.frame(method = names(methods), apply(draws, 2:1, median))
write.table(results, arguments[3], sep = "\t", quote = FALSE, row.names = FALSE)
