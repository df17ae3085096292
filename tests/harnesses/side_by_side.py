"""Runs a harness, and abcspec's adapter for it, on the same tasks and replies."""

import json
import os
import subprocess
from pathlib import Path

from conftest import peer

from abcspec.importers.harness_files.model import ADAPTERS

PROGRAMS = Path(__file__).parent / "programs"


def both(harness, folder, jobs, env=None):
    """`jobs` has each task's file and a reply for each sample. Gives the harness's results, then abcspec's."""
    stem, python = harness.replace("-", "_"), peer(harness) / "bin" / "python"
    (folder / "jobs.json").write_text(json.dumps(jobs))
    commands = (
        [python, PROGRAMS / f"through_{stem}.py", "jobs.json", "theirs.json"],
        [python, PROGRAMS / "through_abcspec.py", ADAPTERS / f"for_{stem}.py", "jobs.json", "ours.json"],
    )
    for command in commands:
        done = subprocess.run(command, cwd=folder, env=os.environ | (env or {}), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    return [json.loads((folder / name).read_text()) for name in ("theirs.json", "ours.json")]
