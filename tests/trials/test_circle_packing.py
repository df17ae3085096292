"""The open-ended example."""

import json
import runpy
import shutil
import sys

import pytest

from abcspec._util.resources import shipped_specs

EXAMPLE = shipped_specs()["circle-packing"].parent
GRADER = runpy.run_path(str(EXAMPLE / "grade.py"))
GRID = json.loads((EXAMPLE / "grid.json").read_text())


def test_the_grader_survives_the_probes(project):
    result = project.json("audit", "circle-packing")
    held = {probe["probe"] for probe in result.json["probes"] if probe["held"]}
    assert result.code == 0
    assert held >= {"oracle", "do-nothing", "constant-output", "non-finite", "repeat"}


@pytest.mark.parametrize(
    ("circles", "feedback"),
    [
        (GRID[:-1], "26 circles"),
        ([*GRID[:-1], [0.2, 0.2, 0.0415]], "circles 1 and 26 overlap"),
        ([*GRID[:-1], [0.01, 0.2, 0.02]], "circle 26 crosses a side"),
        ([*GRID[:-1], [0.1, 0.1, -0.1]], "circle 26 must be"),
        ([*GRID[:-1], [0.2, 0.2, "0.04"]], "circle 26 must be"),
    ],
)
def test_the_feedback_names_the_fault(circles, feedback):
    with pytest.raises(GRADER["InvalidPacking"], match=feedback):
        GRADER["sum_of_radii"]({"circles": 26}, circles)


def test_the_solvers_match_beat_and_trail_repeated_sampling(project):
    shutil.copy(EXAMPLE / "solvers.py", project.folder)
    for name in ("sampler", "learner", "staller"):
        agent = ["--system", name, "--agent", f"{sys.executable} solvers.py {name}"]
        assert project.run("trial", "circle-packing", "--local", *agent, "--budget=16tries", "--runs=8").code == 0
    verdicts = {
        system["system"]: system["verdict"] for system in project.json("scaling", "trial.jsonl").json["systems"]
    }
    assert verdicts.pop("sampler") in ("matches", "inconclusive")
    assert verdicts == {"learner": "above", "staller": "below"}
