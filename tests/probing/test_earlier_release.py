"""What the first release stored still opens. Never renew that folder: users hold files like it."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def earlier(project):
    shutil.copytree(Path(__file__).with_name("saved-by-0.1.0"), project.folder, dirs_exist_ok=True)
    return project


def test_its_shards_merge_into_what_a_run_finds_today(earlier):
    merged, today = earlier.json("probe", "--merge", "shards"), earlier.json("probe", "--probe", "oracle,negation")
    assert merged.json["probes"] == [probe | {"scores": None} for probe in today.json["probes"]]
    assert (merged.code, merged.probe("negation")["broken"]) == (1, ["1", "2"])


def test_its_results_serve_an_audit_and_a_replay(earlier):
    assert earlier.json("audit", "--probe-results", "results.json").item("O.b.1") == ("unmet", "probed")
    assert earlier.json("probe", "--replay", "results.json").probe("negation")["broken"] == ["1", "2"]
    earlier.write("grade.py", "def grade(task, submission): return task['answer'] == submission")
    mended = earlier.json("probe", "--replay", "results.json")
    assert (mended.code, mended.probe("negation")["held"]) == (0, ["1", "2"])


def test_its_baseline_still_covers_the_findings_of_its_spec(earlier):
    assert earlier.run("lint").code == 1
    known = earlier.json("lint", "--baseline", "baseline.json")
    assert known.code == 0 and known.json["in_baseline"] > 0
