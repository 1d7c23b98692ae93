# An external method for musicc: edgeR's TMM, trimming 40% of the log ratios
# on each side instead of 30%.
#
#   musicc resample counts.tsv -o benchmark \
#     --external 'tmm40=Rscript edger_tmm.R {counts} {factors}'
paths <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.delim(paths[1], row.names = 1, check.names = FALSE))

# musicc wants the whole divisor, so the library size goes in.
divisors <- colSums(counts) * edgeR::calcNormFactors(counts, logratioTrim = 0.4)

result <- data.frame(sample = colnames(counts), factor = divisors)
write.table(result, paths[2], sep = "\t", row.names = FALSE, qmethod = "double")
