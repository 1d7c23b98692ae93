# Runs one method on random studies of every design and table, and writes a row for each study.
#
#   Rscript trials.R METHOD DATA MAPPED_COUNTS FIRST_SEED NULL_RUNS PLANTED_RUNS OUTPUT
#
# METHOD is a peer's name, or the path of musicc.

here <- dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE)))
source(file.path(here, "studies.R"))
peers <- source(file.path(here, "peers.R"))$value

args <- commandArgs(TRUE)
method <- args[1]
tables <- read_tables(args[2], args[3])
runs <- as.integer(args[5:6])
# Studies that are cut keep the marker KOs and COGs.
markers <- c(
  readLines(file.path(here, "../../musicc-core/data/markers.txt")),
  sprintf("COG%04d", c(
    12, 16, 48, 49, 52, 80, 81, 85, 87, 88, 90:94, 96:100, 102, 103, 124, 184:186, 197, 200, 201,
    256, 495, 522, 525, 533, 541
  ))
)

run_musicc <- function(study) {
  files <- tempfile(c("table", "samples", "findings"), fileext = ".tsv")
  on.exit(unlink(files))
  write <- function(x, file) {
    data.table::fwrite(data.table::as.data.table(x, keep.rownames = "id"), file, sep = "\t")
  }
  write(study$values, files[1])
  write(study$samples, files[2])
  options <- c(
    if (!is.null(study$samples$block)) "--block block",
    if (!is.null(study$samples$age)) "--covariates age,sex"
  )
  said <- system2(
    method, c("diff", files[1], "--metadata", files[2], "--group group", options, "-o", files[3]),
    stdout = TRUE, stderr = TRUE
  )
  if (!is.null(attr(said, "status"))) stop(paste(said, collapse = "\n"))
  found <- data.table::fread(files[3], sep = "\t", quote = "", data.table = FALSE)
  found[match(rownames(study$values), found$feature), ]
}

run_peer <- function(study) {
  q <- suppressWarnings(suppressMessages(peers[[method]](study)))
  data.frame(q = q, low = NA, high = NA)
}

# A method that fails on a study finds nothing in it.
score <- function(study) {
  failure <- function(error) {
    message(conditionMessage(error))
    NULL
  }
  result <- tryCatch(
    if (method %in% names(peers)) run_peer(study) else run_musicc(study),
    error = failure
  )
  changed <- study$truth != 0
  found <- which(result$q < 0.05)
  covered <- result$low <= study$truth & study$truth <= result$high
  data.frame(
    failed = is.null(result), changed = sum(changed),
    true = sum(changed[found]), false = sum(!changed[found]),
    covered = mean(covered, na.rm = TRUE), covered_changed = mean(covered[changed], na.rm = TRUE)
  )
}

plan <- expand.grid(
  table = names(tables), design = designs, planted = c(FALSE, TRUE), run = seq_len(max(runs)),
  stringsAsFactors = FALSE
)
plan$seed <- as.integer(args[4]) + seq_len(nrow(plan))
plan <- plan[plan$run <= runs[plan$planted + 1], ]
# With a term for each pair, LinDA takes 7 GB and most of a minute.
plan <- plan[method != "LinDA" | plan$design != "pairs" | plan$run <= 2, ]
for (at in seq_len(nrow(plan))) {
  job <- plan[at, ]
  study <- draw_study(tables[[job$table]], job$design, job$seed, job$planted, markers)
  utils::write.table(
    cbind(job, score(study)), args[7],
    append = at > 1, col.names = at == 1, row.names = FALSE, sep = "\t", quote = FALSE
  )
}
