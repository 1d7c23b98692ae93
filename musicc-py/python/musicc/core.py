"""The interface of MUSiCC 1.0.4, for programs that were written for it."""

from collections.abc import Mapping
from typing import Any

from . import _native
from ._job import Job

__all__ = ["correct_and_normalize"]


def correct_and_normalize(args: Mapping[str, Any]) -> None:
    """Does what `run_musicc.py` does, through `musicc classic`.

    The keys are `input_file`, `output_file`, `output_format` (`tab`, `csv` or `biom`), `musicc_inter`
    (whether to divide by the markers), `musicc_intra` (`use_generic`, `learn_model` or `"None"`),
    `compute_scores` and `verbose`. `input_format` is not needed.
    """
    correction = args.get("musicc_intra")
    options = {
        "out": args.get("output_file"),
        "normalize": bool(args.get("musicc_inter")),
        "correct": None if correction == "None" else correction,
        "performance": bool(args.get("compute_scores")),
        "verbose": bool(args.get("verbose")),
    }
    with Job() as job:
        words = [f"--output_format={args.get('output_format', 'tab')}", *job.options(options)]
        _native.run(["classic", *words, "--", job.word("table", args["input_file"])], job)
