"""`lint --baseline`: only new findings fail."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from abcspec.api import NAMES
from abcspec.lint.baseline import Baseline
from abcspec.lint.fixes.draft import Draft
from abcspec.lint.rule import Site

BODY = "tasks: {from: tasks.jsonl}\ngraders: [{type: substring}]\ntools: [{name: numpy}]\n"
UNPINNED = "abcspec: 1\nname: a\ntools: [{name: jq}]"
BASELINE = ("--baseline", "known.json")


def failing(project, *arguments):
    return [f for f in project.json("lint", *arguments).findings() if f["severity"] != "note"]


@pytest.fixture
def adopted(project):
    project.spec(BODY)
    project.tasks([{"id": "a", "answer": 1}, {"id": "b", "answer": "ORD-58213"}])
    assert project.run("lint").code == 1
    assert project.run("lint", *BASELINE, "--update-baseline").code == 0
    return project


def test_known_findings_pass_wherever_their_lines_move(adopted):
    adopted.spec("# A comment\n\n" + "\n".join(reversed(BODY.splitlines())))
    adopted.tasks([{"id": "c", "answer": "ORD-11111"}, {"id": "a", "answer": 1}])
    result = adopted.run("lint", *BASELINE)
    assert result.code == 0
    assert result.out.endswith("; 2 in the baseline\n")
    assert adopted.json("lint", *BASELINE).json["in_baseline"] == 2


def test_only_what_is_new_fails(adopted):
    adopted.spec(BODY.replace("{name: numpy}", "{name: scipy}, {name: numpy}"))
    adopted.tasks([{"id": "a", "answer": 1}, {"id": "new", "answer": 2}])
    assert [(f["message"], f["tasks"]) for f in failing(adopted, *BASELINE)] == [
        ("1 of 2 tasks have a one-character answer", ["new"]),
        ("scipy has no version", []),
    ]


def test_a_finding_excuses_neither_its_copy_nor_another_spec(adopted):
    adopted.spec(BODY.replace("{name: numpy}", "{name: numpy}, {name: numpy}"))
    adopted.write("other.abc.yaml", "abcspec: 1\nname: other\ngraders: [{type: answer}]\ntools: [{name: numpy}]\n")
    paths = [f["path"] for f in failing(adopted, *BASELINE, "--select", "T.1")]
    assert paths == ["benchmark.abc.yaml", "other.abc.yaml"]


def test_findings_in_other_files_are_told_apart_by_file(project):
    project.spec("graders: [{type: unit_test, params: {test_files: ['tests/*.py']}}]")
    project.write("tests/old.py", "def test_it():\n    run()\n")
    project.run("lint", *BASELINE, "--update-baseline")
    project.write("tests/old.py", "import os\n\ndef test_it():\n    run()\n")
    project.write("tests/new.py", "def test_it():\n    run()\n")
    assert [f["path"] for f in failing(project, *BASELINE)] == ["tests/new.py"]


def test_it_holds_after_the_repository_moves_and_from_another_folder(adopted, tmp_path):
    adopted.folder.rename(tmp_path / "moved")
    adopted.folder = tmp_path
    assert adopted.run("lint", "moved", "--baseline", "moved/known.json").code == 0


def test_an_update_forgets_what_is_mended_and_keeps_other_specs(adopted):
    adopted.write("other.abc.yaml", "abcspec: 1\nname: other\ngraders: [{type: answer}]\ntools: [{name: jq}]\n")
    adopted.run("lint", *BASELINE, "--update-baseline")
    adopted.spec(BODY.replace("{name: numpy}", ""))
    adopted.run("lint", "benchmark.abc.yaml", *BASELINE, "--update-baseline")
    adopted.spec(BODY)
    assert [f["message"] for f in failing(adopted, *BASELINE)] == ["numpy has no version"]


def test_it_holds_no_answer(project):
    project.spec(BODY)
    project.tasks({"id": n, "answer": "ORD-58213"} for n in range(5))
    assert "ORD-58213" in project.run("lint").out
    project.run("lint", *BASELINE, "--update-baseline")
    assert "58213" not in (project.folder / "known.json").read_text()


def test_an_entry_whose_path_cannot_exist_is_forgotten(project):
    project.spec(BODY)
    project.tasks([{"id": 1, "answer": "ORD-58213"}])
    entry = {"benchmark": "a" * 5000, "rule": "unpinned-tool", "fingerprint": "0"}
    stored = project.write("known.json", json.dumps({"version": 1, "known": [entry]}))
    assert project.run("lint", *BASELINE, "--update-baseline").code == 0
    assert "aaaa" not in stored.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps({"version": 2, "known": {}}), "upgrade abcspec"),
        (json.dumps({"version": 1, "findings": []}), "is not a baseline"),
        ("<<<<<<< HEAD\n", "known.json:1"),
    ],
)
def test_another_file_is_refused_and_not_overwritten(project, text, cause):
    project.spec()
    path = project.write("known.json", text)
    result = project.run("lint", *BASELINE, "--update-baseline")
    assert (result.code, path.read_text()) == (2, text)
    assert cause in result.err


def test_a_missing_baseline_is_an_error(project):
    project.spec()
    assert "`--update-baseline` writes it" in project.run("lint", *BASELINE).err
    assert "needs `--baseline FILE`" in project.run("lint", "--update-baseline").err


def task_folder(project, name):
    project.write(f"tasks/{name}/task.toml", 'version = "1.0"\n')
    project.write(f"tasks/{name}/instruction.md", "Sort the file.\n")
    project.write(f"tasks/{name}/environment/Dockerfile", "FROM scratch\n")
    project.write(f"tasks/{name}/tests/test.sh", "echo 0 > /logs/verifier/reward.txt\n")


@pytest.mark.parametrize(("stored", "linted"), [("tasks", "."), (".", "tasks")])
def test_task_folders_match_from_above_and_below(project, stored, linted):
    for name in ("easy/same-id", "hard/same-id"):
        task_folder(project, name)
    assert project.run("lint", linted).code == 1
    project.run("lint", stored, *BASELINE, "--update-baseline")
    assert project.run("lint", linted, *BASELINE).code == 0


def test_a_finding_over_many_folders_moves_to_the_new_one(tmp_path):
    def in_tasks(*names):
        (found,) = [f for f in Draft(Path("a.abc.yaml"), UNPINNED, NAMES, list).findings if f.rule == "unpinned-tool"]
        sites = tuple(Site(name, f"{name}/Dockerfile", 3) for name in names)
        return [replace(found.at_site(sites[0]), tasks=names, sites=sites)]

    baseline = Baseline(tmp_path / "known.json", may_be_missing=True)
    baseline.update({tmp_path: in_tasks("b", "a")})
    (new,) = baseline.sift(tmp_path, in_tasks("a", "c", "d")).findings
    assert (new.path, new.tasks) == ("c/Dockerfile", ("c", "d"))
    assert [part.path for part in new.apart()] == ["c/Dockerfile", "d/Dockerfile"]
