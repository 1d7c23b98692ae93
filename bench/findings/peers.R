# Each peer as its manual runs it. All give a q-value for each feature, NA where they test none.

# No peer but limma and LinDA models subjects within groups, so all get one sum for each subject.
pooled <- function(study) {
  if (study$is_nested) {
    subjects <- study$samples$block
    study$counts <- t(rowsum(t(study$counts), subjects, reorder = FALSE))
    study$samples <- data.frame(
      group = study$samples$group[!duplicated(subjects)], row.names = unique(subjects)
    )
  }
  study$samples$group <- factor(study$samples$group, c("control", "case"))
  study$formula <- stats::reformulate(rev(names(study$samples)))
  study
}

# Runs `test` on the features that edgeR's filter keeps, with TMM factors.
with_edger <- function(study, test) {
  design <- stats::model.matrix(study$formula, study$samples)
  counts <- edgeR::DGEList(study$counts)
  kept <- edgeR::filterByExpr(counts, group = study$samples$group)
  p <- rep(NA, length(kept))
  p[kept] <- test(edgeR::calcNormFactors(counts[kept, , keep.lib.sizes = FALSE]), design)
  stats::p.adjust(p, "BH")
}

tests <- list(
  "limma-voom" = function(study) {
    with_edger(study, function(counts, design) {
      limma::eBayes(limma::lmFit(limma::voom(counts, design), design))$p.value[, "groupcase"]
    })
  },
  "edgeR QL" = function(study) {
    with_edger(study, function(counts, design) {
      fit <- edgeR::glmQLFit(edgeR::estimateDisp(counts, design), design)
      edgeR::glmQLFTest(fit, "groupcase")$table$PValue
    })
  },
  DESeq2 = function(study) {
    data <- DESeq2::DESeqDataSetFromMatrix(study$counts, study$samples, study$formula)
    data <- DESeq2::DESeq(data, sfType = "poscounts", quiet = TRUE)
    DESeq2::results(data, alpha = 0.05)$padj
  },
  LinDA = function(study) {
    seen <- rowSums(study$counts) > 0
    formula <- paste(as.character(study$formula), collapse = "")
    fit <- MicrobiomeStat::linda(
      study$counts[seen, ], study$samples,
      formula = formula, feature.dat.type = "count", verbose = FALSE
    )
    fit$output$groupcase$padj[match(rownames(study$counts), rownames(fit$output$groupcase))]
  },
  # On shares of each sample, in pairs if there are pairs. It adjusts for nothing else.
  Wilcoxon = function(study) {
    shares <- prop.table(study$counts, 2)
    is_case <- study$samples$group == "case"
    paired <- !is.null(study$samples$block) && all(table(study$samples$block) == 2)
    test <- function(x) stats::wilcox.test(x[is_case], x[!is_case], paired = paired)$p.value
    stats::p.adjust(apply(shares, 1, test), "BH")
  }
)

lapply(tests, function(test) function(study) test(pooled(study)))
