# Untested: this profile has never been run on a Slurm cluster. See docs/cluster.md.
executor: slurm
jobs: 100
retries: 2
rerun-incomplete: true
latency-wait: 60
default-resources:
  mem_mb: 4000
  runtime: 1h # Some releases of Snakemake take a bare number for seconds.
  # slurm_account: YOUR_ACCOUNT
  # slurm_partition: YOUR_PARTITION
