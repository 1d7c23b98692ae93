import _thread
import subprocess
import sys
import threading
import time
from pathlib import Path

import musicc
import numpy as np
import pandas as pd
import pytest

PANEL = {"panel_size": 3, "min_mb": 0.3, "max_mb": 0.5}
SPEC = {
    "engine": "counts",
    "panel.synthetic": {"genomes": 4, "min_mb": 0.3, "max_mb": 0.4},
    "community": {"samples": 12, "richness": 3, "cases": {"gained": 10, "lost": 0, "fold": 4}},
    "sequencing": {"reads": 100_000},
    "lab": {"seeds": 2},
}


def test_reads_become_the_tables_of_the_commands(command):
    musicc.run("synthesize", output="genomes", **PANEL)
    simulated = musicc.simulate("simulated", genomes="genomes", samples=2, reads=20_000, richness=3)
    mapped = musicc.map(simulated.reads, musicc.index("genomes", "a.idx"), "mapped", threads=1)
    command("index genomes -o b.idx")
    command(f"map --index b.idx {' '.join(map(str, simulated.reads))} -o again")
    for name in ("counts.tsv", "copy_number.tsv", "taxa.tsv"):
        assert Path("mapped", name).read_bytes() == Path("again", name).read_bytes()
    assert list(mapped.summary.index) == list(simulated.samples.index) == list(mapped.taxa.columns)
    assert musicc.score(mapped.copy_number, simulated.truth)["slope_mean"].item() == pytest.approx(
        1, abs=0.1
    )
    assert mapped.counts.equals(mapped.table("counts.tsv"))
    assert np.allclose(musicc.normalize(mapped.counts, "inter"), musicc.normalize(mapped, "inter"))


def test_functions_score_as_the_built_in_methods_that_they_copy():
    def in_main_thread(counts):
        assert threading.current_thread() is threading.main_thread()
        return counts.sum()

    def by_markers(abundance, markers):
        return abundance / abundance.loc[markers].median()

    own = {"sums": in_main_thread, "marked": musicc.Method(by_markers, "copy-number")}
    spec = {**SPEC, "lab": None, "reference": {"compare": False}}
    scores = musicc.experiment(
        spec, output="out", methods=["total", "inter"], own_methods=own
    ).scores
    for ours, built_in in [("sums", "total"), ("marked", "inter")]:
        for measure in ("slope_cov", "median_rel_error"):
            assert scores.loc[ours, measure] == pytest.approx(scores.loc[built_in, measure])


def test_a_test_is_called_again_once_it_is_edited():
    def power(p):
        def mine(normalized, design):
            means = normalized.T.groupby(design["group"]).mean().T + 1e-9
            change = np.log2(means["case"] / means["control"])
            return pd.DataFrame({"p": np.where(change > 0, p, 1), "log2_fold_change": change})

        run = musicc.experiment(SPEC, output="lab", methods=["inter"], own_tests={"mine": mine})
        return run.summary.set_index(["method", "measure"])["mean"]["inter+mine", "power"]

    assert power(1e-9) > 0.8
    assert power(0.9) == 0


def test_what_a_function_raises_reaches_the_caller():
    def run(function):
        musicc.experiment(SPEC, output="lab", methods=["total"], own_methods={"mine": function})

    with pytest.raises(KeyError, match="absent"):
        run(lambda counts: counts["absent"])
    with pytest.raises(TypeError, match="mine must return"):
        run(lambda counts: None)
    with pytest.raises(musicc.UsageError, match="'table'"):
        run(lambda table: table)
    run(lambda counts: counts.to_numpy().sum(axis=0))
    again = subprocess.run(
        ["musicc", "experiment", "lab/spec.toml", "-o", "x"], capture_output=True
    )
    assert again.returncode == 1 and b"function of a Python program" in again.stderr


def test_another_thread_runs_meanwhile_and_can_interrupt():
    def interrupt_once_reads_are_written():
        while not list(Path().glob("endless/reads/.musicc-partial-*")):
            time.sleep(0.01)
        _thread.interrupt_main()

    musicc.run("synthesize", output="genomes", **PANEL)
    threading.Thread(target=interrupt_once_reads_are_written, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        musicc.simulate("endless", genomes="genomes", samples=1, reads=500_000_000, richness=3)
    assert list(Path("endless/reads").iterdir()) == []


def test_the_command_starts_without_pandas():
    script = "import sys, musicc._command; sys.exit('pandas' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_example_draws_its_figure():
    example = Path(__file__).resolve().parents[2] / "examples" / "new_method.py"
    subprocess.run([sys.executable, example, "out"], check=True)
    assert "midmean" in Path("out/power.svg").read_text()


def test_the_manual_runs():
    page = (Path(__file__).resolve().parents[2] / "docs" / "python.md").read_text()
    blocks = [rest.partition("```")[0] for rest in page.split("```python\n")[1:]]
    printed = subprocess.check_output([sys.executable, "-c", "".join(blocks)], text=True)
    assert "log2_fold_change" in printed and "mine" in printed


def test_jobs_of_an_edited_function_do_not_merge_with_older_ones():
    def run(function, **stage):
        musicc.experiment(SPEC, output="lab", methods=["tmm"], own_methods={"a": function}, **stage)

    def by_quantile(share):
        return lambda counts: counts.quantile(share)

    run(by_quantile(0.8), job=1)
    run(by_quantile(0.8), job=2)
    run(by_quantile(0.8), merge=True)
    run(by_quantile(0.9), job=1)
    with pytest.raises(musicc.Error, match="job 2"):
        run(by_quantile(0.9), merge=True)
