"""The commands that the package installs."""

import signal
import sys

from . import _native


def main(*first: str) -> int:
    """`musicc`."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["musicc", *first, *sys.argv[1:]])


def classic() -> int:
    """`run_musicc.py`."""
    return main("classic")
