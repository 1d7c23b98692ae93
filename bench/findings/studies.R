# Draws studies with known truth from real tables: random labels, and changes planted at random.

designs <- c(
  "3 + 3", "10 + 10", "60 + 8", "pairs", "batches", "covariates", "repeated", "shallow", "decades"
)

# Abundance tables state no depth. This is the depth at which they are turned into reads.
assumed_reads <- 5e6
# DESeq2 is too slow for hundreds of whole tables, so studies with planted changes are cut to this.
planted_study_features <- 1000
# Some peers fail on emptier samples.
least_reads <- 30

# The tables, each with the reads that one unit of its values stands for.
read_tables <- function(data, mapped) {
  known <- utils::read.delim(file.path(data, "gene-sets/ko_lengths.tsv"), row.names = 1)
  read <- function(path, is_counts) {
    values <- as.matrix(utils::read.delim(path, row.names = 1, quote = ""))
    values <- values[rowSums(values) > 0 & rownames(values) != "UNMAPPED", ]
    if (is_counts) {
      return(list(values = round(values), is_counts = TRUE, reads_per_unit = 1 + 0 * values))
    }
    bases <- known[rownames(values), "length"]
    bases[is.na(bases)] <- 1000
    reads_per_unit <- outer(bases, assumed_reads / colSums(values * bases))
    list(values = values, is_counts = FALSE, reads_per_unit = reads_per_unit)
  }
  list(
    qin = read(file.path(data, "counts/qin2012_eggnog.tsv.gz"), TRUE),
    emobon = read(file.path(data, "counts/emobon_marine_ko.tsv.gz"), TRUE),
    vogtmann = read(file.path(data, "studies/crc_vogtmann2016.tsv.gz"), FALSE),
    dhakan = read(file.path(data, "studies/india_dhakan2019.tsv.gz"), FALSE),
    simulated = read(mapped, TRUE)
  )
}

thin <- function(counts, share) {
  counts[] <- stats::rbinom(length(counts), counts, share)
  counts
}

# Lowers values to a share of themselves. Counts stay counts.
lower <- function(table, values, share) {
  if (table$is_counts) thin(values, share) else values * share
}

# Gives each feature its own normal effect of a variable, in log2 per unit.
add_effect <- function(table, values, variable, spread) {
  effect <- outer(stats::rnorm(nrow(values), sd = spread), variable)
  lower(table, values, 2^(effect - apply(effect, 1, max)))
}

draw_samples <- function(design) {
  groups <- function(controls, cases) {
    data.frame(group = rep(c("control", "case"), c(controls, cases)))
  }
  switch(design,
    "3 + 3" = groups(3, 3),
    "10 + 10" = groups(10, 10),
    "60 + 8" = groups(60, 8),
    pairs = cbind(groups(20, 20), block = paste0("p", 1:20)),
    batches = cbind(groups(20, 20), block = paste0("b", rep(c(1:4, 4:1), rep(4:1 * 2, 2)))),
    covariates = cbind(
      groups(20, 20),
      age = round(stats::rnorm(40, rep(c(45, 52), each = 20), 10)),
      sex = sample(rep(c("f", "m"), 20))
    ),
    repeated = cbind(groups(24, 24), block = paste0("s", rep(1:16, rep(c(2, 3, 3, 4), 4)))),
    shallow = groups(20, 20),
    decades = groups(30, 30)
  )
}

# Makes the samples of a subject alike: each is 70% of one real sample and 30% of another.
mix_subjects <- function(table, values, subjects, spare) {
  shared <- table$values[rownames(values), spare[as.integer(factor(subjects))]]
  ratio <- rep(0.7 / 0.3 * colSums(values) / colSums(shared), each = nrow(values))
  lower(table, shared, pmin(ratio, 1)) + lower(table, values, pmin(1 / ratio, 1))
}

# A study: its samples, its values as musicc gets them, its counts for the peers, and each feature's
# true log2 fold change. A tenth of the features change 1.5 to 6 times, half of them up.
draw_study <- function(table, design, seed, planted, markers) {
  set.seed(seed)
  samples <- draw_samples(design)
  size <- nrow(samples)
  rownames(samples) <- paste0("s", seq_len(size))
  rows <- seq_len(nrow(table$values))
  if (planted) {
    rows <- order(!rownames(table$values) %in% markers, stats::runif(length(rows)))
    rows <- sort(rows[seq_len(planted_study_features)])
  }
  columns <- sample(ncol(table$values))
  values <- table$values[rows, columns[seq_len(size)]]
  reads_per_unit <- table$reads_per_unit[rows, columns[seq_len(size)]]
  if (design %in% c("pairs", "repeated")) {
    values <- mix_subjects(table, values, samples$block, columns[-seq_len(size)])
  } else if (design == "batches") {
    for (batch in unique(samples$block)) {
      values <- add_effect(table, values, as.numeric(samples$block == batch), 0.4)
    }
  } else if (design == "covariates") {
    values <- add_effect(table, values, (samples$age - 50) / 10, 0.15)
    values <- add_effect(table, values, as.numeric(samples$sex == "f"), 0.3)
  }
  truth <- numeric(length(rows))
  changed <- sample(length(rows), planted * length(rows) / 10)
  truth[changed] <- stats::runif(length(changed), log2(1.5), log2(6)) * c(-1, 1)
  side <- ifelse(samples$group == "case", 1, -1)
  values <- lower(table, values, 2^pmin(outer(truth, side), 0))

  counts <- round(values * reads_per_unit)
  if (design %in% c("shallow", "decades")) {
    share <- if (design == "shallow") ifelse(side > 0, 1 / 20, 1) else 10^stats::runif(size, -4, 0)
    share <- rep(share, each = length(rows))
    counts <- thin(counts, share)
    values <- if (table$is_counts) counts else signif(counts / reads_per_unit / share, 6)
  }
  colnames(values) <- colnames(counts) <- rownames(samples)
  used <- colSums(counts) >= least_reads
  list(
    samples = samples[used, , drop = FALSE], values = values[, used], counts = counts[, used],
    truth = truth, is_nested = design == "repeated"
  )
}
