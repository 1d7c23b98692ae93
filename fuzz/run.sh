#!/usr/bin/env bash
# Fuzzes the readers with libFuzzer on stable Rust: fuzz/run.sh [SECONDS_EACH [TARGET...]]
# Needs a C++ compiler. Corpora and any failing inputs are kept in target/fuzz/.
set -euo pipefail

# Cargo calls this script back around rustc, for the workspace's crates only.
if [[ ${FUZZ_INSTRUMENT:-} ]]; then
    exec "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares}
fi

cd "$(dirname "$0")/.."
declare -A seeds=(
    [table]='tables/*.biom tables/*.xlsx counts/*.factors.tsv markers/samples.tsv'
    [sheets]='study/samples.tsv study/sets.gmt study/lengths.tsv'
    [gff]='references/bakta/*.gff3'
    [genbank]='references/genbank/*'
    [proteins]='references/expected.faa'
    [labels]='references/labels/* references/prodigal/*.annotations references/ncbi/*.tsv'
    [reads]='references/ncbi/*.fna'
    [hits]='count/*.m8 count/*.tsv count/*.txt'
    [spec]='experiment/*.toml ../specs/*.toml'
    [index]=''
    [tally]=''
)
seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]})) || targets=("${!seeds[@]}")

FUZZ_INSTRUMENT=1 RUSTC_WORKSPACE_WRAPPER=$PWD/fuzz/run.sh cargo build --locked --features fuzz --example fuzz
for target in "${targets[@]}"; do
    corpus=target/fuzz/$target
    mkdir -p "$corpus"
    # shellcheck disable=SC2086 # the seeds are patterns
    [[ -z ${seeds[$target]} ]] || (cd fixtures && cp ${seeds[$target]} "../$corpus")
    FUZZ_TARGET=$target RAYON_NUM_THREADS=1 target/debug/examples/fuzz "$corpus" \
        -max_total_time="$seconds" -timeout=20 -artifact_prefix="$corpus-" -print_final_stats=1 -verbosity=0 ||
        failed=1
done
exit "${failed:-0}"
