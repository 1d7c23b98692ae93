import subprocess
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "fixtures").symlink_to(Path(__file__).resolve().parents[2] / "fixtures")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the installed command, which must succeed, and gives what it printed."""

    def run(line, program="musicc"):
        return subprocess.run([program, *line.split()], check=True, capture_output=True).stdout

    return run
