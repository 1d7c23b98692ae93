# The peers on a study of studies.R. All give a q-value for each feature, NA where they test none.

tests <- new.env()
sys.source(file.path(here, "../../examples/peers.R"), tests)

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
  study
}

q_of <- function(name) {
  function(counts, samples) {
    found <- tests$peers[[name]](counts, samples)
    found$q[match(rownames(counts), rownames(found))]
  }
}

# On shares of each sample, in pairs if there are pairs. It adjusts for nothing else.
wilcoxon <- function(counts, samples) {
  is_case <- samples$group == "case"
  paired <- !is.null(samples$block) && all(table(samples$block) == 2)
  test <- function(x) stats::wilcox.test(x[is_case], x[!is_case], paired = paired)$p.value
  stats::p.adjust(apply(prop.table(counts, 2), 1, test), "BH")
}

lapply(
  list(
    "limma-voom" = q_of("voom"), "edgeR QL" = q_of("edger"), DESeq2 = q_of("deseq2"),
    LinDA = q_of("linda"), Wilcoxon = wilcoxon
  ),
  function(test) function(study) with(pooled(study), test(counts, samples))
)
