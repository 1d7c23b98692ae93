import logging
import pickle
from pathlib import Path

import musicc
import numpy as np
import pandas as pd
import pytest
from musicc.core import correct_and_normalize
from pandas.testing import assert_frame_equal

COUNTS, LENGTHS, SAMPLES = (
    f"fixtures/study/{name}.tsv" for name in ("counts", "lengths", "samples")
)


def by_pandas(path):
    # Before 3.1, pandas reads the last digit right only on request.
    is_old = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
    exact = {"float_precision": "round_trip"} if is_old else {}
    return pd.read_csv(path, sep="\t", index_col=0, **exact)


def assert_same(ours, theirs):
    assert_frame_equal(ours, theirs, check_exact=True, check_dtype=False, check_names=False)


def test_a_table_reads_as_pandas_reads_it_in_any_layout():
    counts = by_pandas(COUNTS)
    counts.T.to_csv("turned.csv.gz", sep=";")
    for path in (COUNTS, Path("turned.csv.gz")):
        assert_same(musicc.read_table(path), counts)


@pytest.mark.parametrize("method", ["musicc", "inter", "tmm", "rarefy"])
def test_normalize_gives_the_numbers_of_the_command(command, method):
    lengths = by_pandas(LENGTHS).iloc[:, 0]
    command(f"normalize {COUNTS} --method {method} --lengths {LENGTHS} --seed 3 -o out.tsv")
    counts = by_pandas(COUNTS)
    for table in (COUNTS, counts, counts.reset_index(), counts.astype("Int64")):
        assert_same(musicc.normalize(table, method, lengths=lengths, seed=3), by_pandas("out.tsv"))
    assert_same(counts, by_pandas(COUNTS))


def test_log_ratios_keep_their_signs(command):
    command(f"normalize {COUNTS} --method clr -o out.tsv")
    assert_same(musicc.normalize(by_pandas(COUNTS), "clr"), by_pandas("out.tsv"))


def test_the_lengths_in_a_file_stay_with_its_frame(command):
    pd.concat([by_pandas(LENGTHS), by_pandas(COUNTS)], axis=1).to_csv("both.tsv", sep="\t")
    command("normalize both.tsv --method inter -o out.tsv")
    some = ["K02406", *musicc.read_table("both.tsv").index[::-1].drop("K02406")]
    frame = musicc.read_table("both.tsv").loc[some].iloc[:, :5]
    assert_same(musicc.normalize(frame, "inter"), by_pandas("out.tsv").loc[some].iloc[:, :5])
    by_pandas("both.tsv").iloc[:, [0, 6]].to_csv("sixth.tsv", sep="\t")
    joined = pd.concat([frame, musicc.read_table("sixth.tsv")], axis=1)
    assert_same(musicc.normalize(joined, "inter"), by_pandas("out.tsv").loc[some].iloc[:, :6])


def test_labels_come_back_as_they_were():
    columns = pd.Index([3, "=A1", "a\tb", 'say "x"', "007"], name="run")
    frame = pd.DataFrame(np.arange(1.0, 16).reshape(3, 5), ["#g", "-x y", "é"], columns)
    assert_frame_equal(musicc.normalize(frame, "relative"), frame / frame.sum())
    logs = np.log(frame)
    assert_frame_equal(musicc.normalize(frame, "clr"), logs - logs.mean())
    plain = pd.DataFrame(frame.to_numpy())
    assert_frame_equal(musicc.normalize(plain, "relative"), plain / plain.sum())


def test_diff_gives_the_findings_of_the_command(command):
    options = f"--lengths {LENGTHS} --group status --covariates age,sex --min-prevalence 0.5"
    command(f"diff {COUNTS} --metadata {SAMPLES} {options} -o out.tsv")
    metadata = by_pandas(SAMPLES)
    for given in (SAMPLES, metadata, metadata.reset_index()):
        found = musicc.diff(
            by_pandas(COUNTS),
            given,
            "status",
            covariates=["age", "sex"],
            lengths=LENGTHS,
            min_prevalence=0.5,
        )
        assert_same(found.select_dtypes("number"), by_pandas("out.tsv").select_dtypes("number"))


def test_modules_and_scores_are_those_of_the_commands(command):
    first, second, third = by_pandas(COUNTS).index[100:103]
    Path("own.tsv").write_text(f"M1\t{first} {second}\nM2\t({first},{third})\n")
    command(f"modules {COUNTS} --lengths {LENGTHS} --definitions own.tsv -o modules.tsv")
    found = musicc.modules(by_pandas(COUNTS), definitions="own.tsv", lengths=LENGTHS)
    assert_same(found, by_pandas("modules.tsv"))
    assert (found > 0).any(axis="columns").all()
    for method in ("inter", "musicc"):
        command(f"normalize {COUNTS} --lengths {LENGTHS} --method {method} -o {method}.tsv")
    command("score musicc.tsv --truth inter.tsv -o scores.tsv")
    scores = musicc.score({"musicc": by_pandas("musicc.tsv")}, by_pandas("inter.tsv"))
    assert_same(scores, by_pandas("scores.tsv"))


def test_faults_are_exceptions_that_speak_of_keywords(caplog):
    with pytest.raises(FileNotFoundError, match="absent.tsv"):
        musicc.read_table("absent.tsv")
    Path("bad.tsv").write_text("ko\ta\tb\nK00001\t1\t2\nK00002\t3\t4\nK00003\t5\t1x\n")
    with pytest.raises(musicc.InputError, match="1x") as fault:
        musicc.read_table("bad.tsv")
    assert (fault.value.file, fault.value.line) == (Path("bad.tsv"), 4)
    with pytest.raises(ValueError, match="`method`"):
        musicc.normalize(pd.DataFrame({"a": [1, 2]}, ["x", "y"]))
    with pytest.raises(musicc.UsageError, match="`lenghts`.*`lengths`"):
        musicc.normalize(COUNTS, lenghts="none")
    with caplog.at_level(logging.WARNING, "musicc"):
        musicc.modules(by_pandas(COUNTS), lengths=LENGTHS)
    assert "`method` chooses it" in caplog.text


def test_the_interfaces_of_the_original_give_its_results(command, capsys):
    table = "fixtures/markers/kos.tsv"
    command(f"{table} -n -c use_generic -of tab -o script.tab", program="run_musicc.py")
    correct_and_normalize(
        {
            "input_file": table,
            "output_file": "function.tab",
            "input_format": "tab",
            "output_format": "tab",
            "musicc_inter": True,
            "musicc_intra": "use_generic",
            "compute_scores": True,
            "verbose": False,
        }
    )
    assert Path("function.tab").read_bytes() == Path("script.tab").read_bytes()
    original = by_pandas("fixtures/markers/generic.tsv")
    assert np.allclose(by_pandas("function.tab").loc[original.index], original, equal_nan=True)
    assert "Median R^2 across samples for all USCG:" in capsys.readouterr().out


@pytest.fixture
def quants(command):
    """Three samples with lengths of their own, and the command's result for them."""
    counts, lengths = by_pandas(COUNTS), by_pandas(LENGTHS).iloc[:, 0]
    for at, sample in enumerate(counts.columns[:3]):
        own = lengths * np.random.default_rng(at).uniform(0.9, 1.1, len(lengths))
        Path(sample).mkdir()
        quant = pd.DataFrame({"EffectiveLength": own, "NumReads": counts[sample]})
        quant.to_csv(f"{sample}/quant.sf", sep="\t")
    files = [f"{sample}/quant.sf" for sample in counts.columns[:3]]
    command(f"normalize {' '.join(files)} --method inter -o out.tsv")
    return files, by_pandas("out.tsv")


def test_frames_of_different_files_keep_their_lengths_when_joined(quants):
    files, expected = quants
    first, second, third = (
        musicc.read_table(file).set_axis([Path(file).parent.name], axis=1) for file in files
    )
    rest = musicc.read_table(files[1:])
    for joined in (
        pd.concat([first, second, third], axis=1),
        pd.concat([one.iloc[:, 0] for one in (first, second, third)], axis=1),
        pd.concat([first.T, rest.T]),
        first.join([second, third]),
        first.join(rest).join(pd.DataFrame({"about": "text"}, first.index)),
        first.merge(rest, left_index=True, right_index=True),
        pickle.loads(pickle.dumps(first)).join(rest),
        first.add(rest, fill_value=0),
        first.combine_first(rest),
        first.assign(**dict(rest.items())),
    ):
        assert_same(musicc.normalize(joined, "inter"), expected)
    nested = musicc.normalize(pd.concat({"a": first, "b": rest}, axis=1), "inter")
    assert_same(nested.droplevel(0, axis="columns"), expected)
    first["other"] = second.iloc[:, 0].to_numpy()
    with pytest.raises(musicc.InputError, match="'other' is no longer.*pd.concat"):
        musicc.normalize(first, "inter")
    assert musicc.normalize([first], "tmm", lengths="none").shape == first.shape


def test_joined_files_may_have_different_features(quants, command):
    files, whole = quants
    quant = by_pandas(files[0])
    quant.iloc[:100].to_csv("top.sf", sep="\t")
    quant.iloc[100:].to_csv("bottom.sf", sep="\t")
    stacked = pd.concat([musicc.read_table("top.sf"), musicc.read_table("bottom.sf")])
    stacked.iloc[100:] *= 2
    quant.assign(NumReads=stacked.iloc[:, 0]).to_csv("edited.sf", sep="\t")
    assert_same(musicc.normalize(stacked, "inter"), musicc.normalize("edited.sf", "inter"))

    quant.drop(["K02406", "K00133"]).to_csv(files[0], sep="\t")
    command(f"normalize {' '.join(files)} --method inter -o out.tsv")
    joined = pd.concat(map(musicc.read_table, files), axis=1, keys=whole.columns).fillna(0)
    found = musicc.normalize(joined.droplevel(1, axis=1), "inter")
    assert_same(found.sort_index(), by_pandas("out.tsv").sort_index())
    assert found.loc["K02406"].iloc[0] == 0


def test_samples_with_lengths_are_read_whatever_their_type(quants):
    files, expected = quants
    frame = musicc.read_table(files)
    name = frame.columns[1]
    for same in (frame.astype({name: object}), frame.T.astype(object), frame.T.assign(group="a")):
        assert_same(musicc.normalize(same, "inter"), expected)
    with pytest.raises(musicc.UsageError, match=f'"{name}" occurs twice'):
        musicc.normalize(frame.iloc[:, [0, 1, 1]], "inter")
    frame = frame.astype(object)
    frame.loc["K02406", name] = "1x"
    with pytest.raises(musicc.InputError, match=f"K02406.*{name}.*1x"):
        musicc.normalize(frame, "inter")


def test_each_samples_lengths_follow_it_when_the_frame_changes(quants):
    files, expected = quants
    frame = musicc.read_table(files)
    for same in (frame, frame.T, frame.reset_index(), frame.T.reset_index(), [frame]):
        assert_same(musicc.normalize(same, "inter"), expected)
    renamed = frame.iloc[:, ::-1].add_suffix(" (x)")
    assert_same(musicc.normalize(renamed, "inter"), expected.iloc[:, ::-1].add_suffix(" (x)"))
    with pytest.raises(musicc.InputError, match="no longer"):
        musicc.normalize(2 * renamed, "inter")
    assert musicc.normalize(2 * renamed, "tmm", lengths="none").shape == frame.shape
    swap = dict(zip(frame.columns[:2], frame.columns[1::-1], strict=True))
    swapped = frame.drop("K02406").rename(columns=swap)
    assert_same(musicc.normalize(swapped, "inter"), expected.drop("K02406").rename(columns=swap))


def test_lengths_follow_their_samples_through_a_long_frame(quants):
    files, expected = quants
    frame = musicc.read_table(files).rename_axis("ko")

    def melted(wide):
        return wide.reset_index().melt("ko", var_name="sample", value_name="count")

    pivoted = melted(frame).pivot(index="ko", columns="sample", values="count")
    for same in (melted(frame), pivoted, frame.stack().unstack()):
        assert_same(musicc.normalize(same, "inter").loc[expected.index], expected)
    assert_same(musicc.normalize(melted(frame.iloc[:, :2]), "inter"), expected.iloc[:, :2])
    swap = dict(zip(frame.columns[:2], frame.columns[1::-1], strict=True))
    found = musicc.normalize(melted(frame.rename(columns=swap)), "inter")
    assert_same(found, expected.rename(columns=swap))
    with pytest.raises(musicc.InputError, match="no longer"):
        musicc.normalize(melted(frame.add_suffix("x")), "inter")


def test_lengths_that_are_lost_or_at_odds_are_refused(quants):
    first, second = (musicc.read_table(file).set_axis(["s"], axis=1) for file in quants[0][:2])
    with pytest.raises(musicc.InputError, match="'s' is no longer"):
        musicc.normalize(first + second, "inter")
    first.attrs.clear()
    with pytest.raises(musicc.InputError, match="the table is no longer"):
        musicc.normalize(first, "tmm")
    assert musicc.normalize(first, "total", lengths="none").shape == first.shape


def test_a_pseudocount_has_the_length_that_another_file_gives():
    Path("a.tsv").write_text("id\tlength\ta\nK00001\t100\t9\n")
    Path("b.tsv").write_text("id\tlength\tb\nK00001\t100\t4\nK00002\t10\t4\n")
    joined = pd.concat(map(musicc.read_table, ["a.tsv", "b.tsv"]), axis=1).fillna(0) + 1
    assert musicc.normalize(joined, "relative")["a"].tolist() == pytest.approx([0.5, 0.5])


def test_numbered_genes_are_not_taken_for_numbered_samples():
    counts = by_pandas(COUNTS)
    counts.index = pd.Index(range(1, len(counts) + 1), name="gene")
    counts.columns = range(101, 101 + counts.shape[1])
    counts.assign(length=300 + counts.index).to_csv("numbered.tsv", sep="\t")
    frame, expected = (
        musicc.read_table("numbered.tsv"),
        musicc.normalize("numbered.tsv", "relative"),
    )
    assert expected.shape == counts.shape
    for same in (frame, frame.T):
        assert_same(musicc.normalize(same, "relative"), expected)


def test_numbered_samples_match_their_column_and_not_the_rows_numbers():
    counts, metadata = by_pandas(COUNTS), by_pandas(SAMPLES)
    expected = musicc.diff(counts, metadata, "status", lengths=LENGTHS)["p"]
    numbers = {name: at for at, name in enumerate(counts.columns)}
    metadata = metadata.rename(index=numbers).rename_axis("sample")
    mixed = metadata.reset_index().sample(frac=1, random_state=1).reset_index(drop=True)
    for given in (metadata.rename_axis(None), mixed, mixed.sort_values("age")):
        found = musicc.diff(counts.rename(columns=numbers), given, "status", lengths=LENGTHS)
        assert np.allclose(found["p"][expected.index], expected, equal_nan=True)


def test_categories_are_levels_in_their_order():
    metadata = by_pandas(SAMPLES).assign(site=[1, 2, 3] * 8)

    def effects(case=None, **columns):
        given = metadata.assign(**columns)
        found = musicc.diff(
            COUNTS, given, "status", case=case, covariates="site,age", lengths=LENGTHS
        )
        return found["log2_fold_change"].sort_index()

    levels = effects(site=metadata["site"].astype("category"))
    assert np.allclose(levels, effects(site="s" + metadata["site"].astype(str)), equal_nan=True)
    turned = pd.Categorical(metadata["status"], sorted(set(metadata["status"]))[::-1], ordered=True)
    assert np.allclose(effects(status=turned), -effects(), equal_nan=True)
    assert np.allclose(effects(turned.categories[0], status=turned), effects(), equal_nan=True)
