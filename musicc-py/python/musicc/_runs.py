"""The commands that write files and folders."""

import json
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from . import _native
from ._folders import Experiment, Mapped, Simulated
from ._functions import Method, add_method, add_test
from ._job import LOGGER, Job, Option, PathLike, Table


class _Quiet(Job):
    """A job whose results the caller reads from its folder."""

    def print(self, text: str) -> None:
        LOGGER.info(text)


def run(command: str, *inputs: Table, **options: Option) -> None:
    """Runs any command, as in `run("resample", counts, output="benchmark")`.

    `run("diff", help=True)` prints a command's options.
    """
    with Job() as job:
        _native.run([command, *job.options(options), *job.tables(inputs, options)], job)


def simulate(
    output: PathLike,
    *,
    genomes: PathLike | None = None,
    samples: int | None = None,
    reads: int | None = None,
    seed: int = 1,
    **options: Option,
) -> Simulated:
    """Simulates reads with known truth, from a folder of `genomes` or from synthetic ones."""
    design: dict[str, Option] = {"genomes": genomes, "samples": samples, "reads": reads}
    with Job() as job:
        job.run("simulate", [], {**design, "seed": seed, **options, "output": output})
    return Simulated(Path(output))


def index(
    inputs: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    taxonomy: PathLike | None = None,
    max_size: int | str | None = None,
    **options: Option,
) -> Path:
    """Builds a protein index from genomes or proteins, and gives its path."""
    with Job() as job:
        given: dict[str, Option] = {"taxonomy": taxonomy, "max_size": max_size, "output": output}
        job.run("index", job.words("input", inputs), given | options)
    return Path(output)


def map(
    reads: PathLike | Iterable[PathLike],
    index: PathLike,
    output: PathLike,
    *,
    sensitive: bool = False,
    **options: Option,
) -> Mapped:
    """Maps FASTQ or FASTA files to KOs and copy numbers. With a `sheet`, give `[]` as the reads."""
    with Job() as job:
        given: dict[str, Option] = {"index": index, "sensitive": sensitive, "output": output}
        job.run("map", job.words("reads", reads), given | options)
    return Mapped(Path(output))


def experiment(
    spec: PathLike | Mapping[str, object] | None = None,
    *,
    output: PathLike,
    methods: Sequence[str] = (),
    own_methods: Mapping[str, Method | Callable[..., object]] | None = None,
    own_tests: Mapping[str, Callable[..., object]] | None = None,
    **options: Option,
) -> Experiment:
    """Simulates, maps, normalizes and scores. A second run in a folder computes only what is new.

    `spec` is a TOML file, or its content as nested dicts. `methods` are the built-in ones to score.

    Your own functions get what their parameters are named after: the frames `counts`, `abundance`,
    `copy_number`, `properties`, `totals` and `identities`, the `lengths`, the `markers` and a `seed`.
    A method returns each sample's divisor, or the normalized table. A test also takes the `design`,
    and may take each method's `normalized` table. It returns a frame with each feature's `p` and
    `log2_fold_change`. Whatever a function raises ends the experiment.
    """
    with _Quiet() as job:
        own = {
            "external": [add_method(job, *named) for named in (own_methods or {}).items()],
            "external_test": [add_test(job, *named) for named in (own_tests or {}).items()],
        }
        given = spec.items() if isinstance(spec, Mapping) else ()
        keys = [*given, *((key, entries) for key, entries in own.items() if entries)]
        changes = [_pair(key, value) for key, value in keys if value is not None]
        changes += job.words("set", options.pop("set", ()))
        file = [] if spec is None or isinstance(spec, Mapping) else [os.fspath(spec)]
        job.run(
            "experiment", file, {"methods": methods, "set": changes, **options, "output": output}
        )
    return Experiment(Path(output))


def _pair(key: str, value: object) -> str:
    return ".".join(json.dumps(part) for part in key.split(".")) + f" = {_toml(value)}"


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        pairs = (_pair(key, one) for key, one in value.items() if one is not None)
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Iterable):
        return "[" + ", ".join(_toml(one) for one in value) + "]"
    if isinstance(value, numbers.Real):
        return str(value)
    raise TypeError(f"a spec cannot hold a {type(value).__name__}")
