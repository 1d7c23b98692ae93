#!/usr/bin/env bash
# Checks the options in dry runs. Then runs the workflow on the local executor, kills a job, starts
# again, and compares the merged results with those of one process.
# Takes musicc and snakemake from the PATH.
set -euo pipefail

workflow=$(cd "$(dirname "$0")" && pwd)
MUSICC=$(command -v musicc)
export MUSICC
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A stand-in for musicc. Once, it kills the job whose arguments hold $VICTIM, as soon as that job has
# written a file that matches $MIDWAY.
mkdir bin
cat > bin/musicc <<'SCRIPT'
#!/usr/bin/env bash
if [[ -e killed || "$* " != *"$VICTIM "* ]]; then exec "$MUSICC" "$@"; fi
"$MUSICC" "$@" &
while kill -0 $! && ! compgen -G "$MIDWAY"; do sleep 0.01; done
kill -KILL $!
wait $!
echo $? > killed
exit 1
SCRIPT
chmod +x bin/musicc

fail() {
    cat snakemake.log ./*.jobs/logs/* >&2 || true
    echo "workflow test: $1" >&2
    exit 1
}

run() {
    PATH="$scratch/bin:$PATH" snakemake --snakefile "$workflow/Snakefile" --cores 2 \
        --rerun-incomplete --config threads=1 "$@" > snakemake.log 2>&1
}

run_with_a_kill() {
    rm -f killed
    if run "$@"; then fail "the workflow passed over a killed job"; fi
    [[ $(cat killed) == 137 ]] || fail "the job was not killed midway"
    run "$@" || fail "the restarted workflow failed"
}

cp "$workflow/../fixtures/experiment/tiny.toml" spec.toml

plan() {
    snakemake --snakefile "$workflow/Snakefile" --cores 1 --dry-run --printshellcmds "$@" \
        > snakemake.log 2>&1
}

for value in false False no 0 true True yes 1; do
    plan --config spec=spec.toml out=dry sensitive=$value || fail "sensitive=$value was refused"
    if grep -q -e --sensitive snakemake.log; then searches="true True yes 1"; else searches="false False no 0"; fi
    [[ " $searches " == *" $value "* ]] || fail "sensitive=$value gave the other search"
done
if plan --config spec=spec.toml out=dry sensitive=ture; then fail "sensitive=ture was taken"; fi
grep -q 'give true or false' snakemake.log || fail "sensitive=ture was not explained"
plan --profile "$workflow/profiles/slurm" --executor local --config spec=spec.toml out=dry ||
    fail "the Slurm profile was refused"
[[ $(grep -o 'runtime=[0-9]*' snakemake.log | sort -u) == runtime=60 ]] ||
    fail "the Slurm profile does not ask for 60 minutes"
echo "options: the search and the time limit are as given"

musicc experiment spec.toml -o whole > /dev/null
VICTIM="--job 2" MIDWAY="jobs/samples/*.tally.gz" run_with_a_kill spec=spec.toml out=jobs
diff -r whole jobs
echo "experiment: separate jobs give the bytes of one process"

printf '[lab]\nseeds = 1\n[lab.sweep]\nsequencing.reads = [2000, 20000]\n' | cat spec.toml - > sweep.toml
musicc experiment sweep.toml -o whole-sweep > /dev/null
run spec=sweep.toml out=sweep || fail "the sweep failed"
diff -r whole-sweep sweep
echo "sweep: separate jobs give the bytes of one process"

musicc synthesize --panel-size 4 --min-mb 0.25 --max-mb 0.5 -o genomes
musicc simulate --genomes genomes --samples 3 --reads 200000 --compress none -o simulated
musicc index genomes -o reference.idx
printf 'sample\treads\n' > sheet.tsv
printf '%s\tsimulated/reads/%s.fastq\n' "it's a/{b} \$c" S01 second S02 -third S03 >> sheet.tsv
musicc map --sheet sheet.tsv --index reference.idx -o mapped
VICTIM="--sample=second" MIDWAY="merged.jobs/mapped/2/manifest.json" \
    run_with_a_kill sheet=sheet.tsv index=reference.idx out=merged
for table in mapped/*.tsv; do cmp "$table" "merged/${table#mapped/}"; done
echo "map: separate jobs give the bytes of one process"
