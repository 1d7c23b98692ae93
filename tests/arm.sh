#!/usr/bin/env bash
# Checks that the ARM build, under emulation, writes the same bytes as the native one.
#
# tests/arm.sh builds both, and needs Rust's target aarch64-unknown-linux-gnu, and Debian's
# gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user. tests/arm.sh NATIVE ARM takes two binaries.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
target=aarch64-unknown-linux-gnu

if (($# == 0)); then
    build() { cargo build --manifest-path "$root/musicc-cli/Cargo.toml" --release --locked "$@"; }
    build
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc build --target "$target"
    set -- "$root/target/release/musicc" "$root/target/$target/release/musicc"
fi
native=$(realpath "$1")
arm=$(realpath "$2")
work=$(mktemp -d)

# Runs every command that computes, by the program in the arguments.
run_all() {
    local study=fixtures/study
    local groups=(--metadata "$study/samples.tsv" --group status --lengths "$study/lengths.tsv")
    local small=(--panel-size 9 --min-mb 0.25 --max-mb 0.4)
    "$@" synthesize "${small[@]}" -o genomes
    "$@" synthesize "${small[@]}" --divergence 0.3 -o relatives
    "$@" index relatives -o relatives.idx
    "$@" index relatives --max-size 2MB -o small.idx
    "$@" markers --genomes genomes -o markers
    "$@" simulate --genomes genomes --samples 3 --reads 20000 --gc-bias 1 --host-share 0.2 --per-read -o short
    "$@" simulate --genomes genomes --samples 1 --reads 3000 --paired --read-length 250 --indel-rate 0.001 -o long
    "$@" map --index relatives.idx short/reads/* --per-read reads.tsv -o mapped
    "$@" map --index small.idx long/reads/* --sensitive -o sensitive
    "$@" merge --index relatives.idx mapped -o merged
    "$@" count fixtures/count/diamond.m8 --proteins fixtures/references/expected.faa -o counted
    "$@" modules mapped --details details.tsv -o modules.tsv
    "$@" normalize fixtures/markers/kos.tsv -o musicc.tsv
    "$@" classic fixtures/markers/kos.tsv -n -c learn_model -perf -o classic.tsv
    "$@" inspect fixtures/markers/kos.tsv --metadata fixtures/markers/samples.tsv -o inspection
    "$@" pathways "$study/counts.tsv" --sets "$study/sets.gmt" -o pathways.tsv
    for test in moderated oglm wilcoxon; do
        "$@" diff "$study/counts.tsv" "${groups[@]}" --test $test -o $test.tsv --report $test.html
        "$@" diff "$study/counts.tsv" "${groups[@]}" --test $test --covariates age --block batch -o $test-adjusted.tsv
    done
    "$@" diff "$study/counts.tsv" "${groups[@]}" --method tmm,css,musicc -o comparison
    "$@" resample "$study/counts.tsv" --group-size 6 --iterations 5 -o resampled
    "$@" experiment "${small[@]}" --samples 6 --reads 10000 -o experiment
    "$@" score experiment/abundance.tsv --experiment experiment --unitless -o scores.tsv
    "$@" experiment "${small[@]}" --engine counts --profile-coverage 1 --samples 12 --depth-sigma 0.5 \
        --resemble "$study/counts.tsv" --set 'sequencing.gene_bias = {}' \
        --set 'community.cases = { gained = 10, abundance.raised = 1, confounder = {}, batches.count = 2 }' \
        --set 'lab = { seeds = 2, analyses = ["marker-bias", "specific-genes", "gene-correlation"] }' -o lab
}

in_folder() (
    mkdir "$work/$1"
    cd "$work/$1"
    cp -R "$root/fixtures" .
    run_all "${@:2}" >printed.txt 2>"../$1.log"
)

echo "Working in $work"
in_folder native "$native"
in_folder arm qemu-aarch64 -L /usr/aarch64-linux-gnu "$arm"
diff --recursive --brief "$work/native" "$work/arm"
echo "All $(find "$work/arm" -type f -not -path '*/fixtures/*' | wc -l) files are the same."
rm -r "$work"
