import json
import shutil
import sys
from pathlib import Path

import pytest

GRADER = """
    import os
    from pathlib import Path
    from helpers.compare import found

    LIMITS = Path(__file__).parent / "data" / "limits.txt"

    def grade(task, submission):
        if os.path.exists(os.environ["CALLS"]):
            with open(os.environ["CALLS"], "a") as log:
                log.write(".")
        return found(task["answer"], submission)
"""
SPEC = """
    tasks: {from: tasks.jsonl}
    tools: [{name: python, version: 3.10}]
    graders: [{name: reply, type: substring, run: {python: "grade.py:grade", files: fixtures}}]
"""


@pytest.fixture
def sample(project, monkeypatch, tmp_path):
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    project.tasks([{"id": tree, "prompt": f"Tree {n}?", "answer": tree} for n, tree in enumerate(["oak", "larch"])])
    project.write("grade.py", GRADER)
    project.write("helpers/compare.py", "from .inner import found\n")
    project.write("helpers/inner.py", "def found(answer, text):\n    return answer in text\n")
    project.write("data/limits.txt", "10")
    project.write("fixtures/a.txt", "a")
    project.spec(SPEC)
    return project


def replace(project, name, old, new):
    path = project.folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_saved_results_give_the_same_audit_with_no_call_even_in_a_copy_of_the_folder(sample, tmp_path):
    (calls := tmp_path / "calls").touch()
    replace(sample, "benchmark.abc.yaml", "files: fixtures", f"writable: {calls}")
    fresh = sample.json("audit", "--jobs", 1, "--output", "audit.json")
    assert sample.run("probe", "--jobs", 1, "--output", "probe.json").code == 1
    assert calls.read_text()
    calls.write_text("")
    sample.folder = shutil.copytree(sample.folder, tmp_path / "elsewhere", copy_function=shutil.copy)
    replace(sample, "benchmark.abc.yaml", "tasks:", "# A comment.\ntasks:   ")
    sample.write("notes.py", "UNUSED = 1")
    for name in ("audit.json", "probe.json"):
        again = sample.json("audit", "--probe-results", name)
        assert (again.code, again.json["items"], again.json["probes"]) == (1, fresh.json["items"], fresh.json["probes"])
    assert not calls.read_text()


def test_each_change_makes_them_stale_and_is_named(sample):
    sample.run("probe", "--probe", "oracle", "--output", "saved.json")
    for name, old, new, named in [
        ("benchmark.abc.yaml", "3.10", "3.1", "the spec changed at `tools`"),
        ("benchmark.abc.yaml", "substring", "answer", "the spec changed at `graders.reply`"),
        ("tasks.jsonl", "Tree 1", "Tree 2", "task larch changed"),
        ("tasks.jsonl", '"id": "oak"', '"id": "elm"', "task oak was removed; task elm was added"),
        ("grade.py", '"."', '"!"', "grade.py of the grader reply changed"),
        ("helpers/inner.py", " in ", " == ", "helpers/inner.py of the grader reply changed"),
        ("data/limits.txt", "10", "20", "data/limits.txt of the grader reply changed"),
        ("fixtures/a.txt", "a", "b", "fixtures/a.txt of the grader reply changed"),
    ]:
        replace(sample, name, old, new)
        done = sample.run("audit", "--probe-results", "saved.json")
        assert (done.code, done.out) == (2, "")
        assert f"saved.json: these results are stale: {named}. Probe again" in done.err
        replace(sample, name, new, old)


def test_a_command_and_a_solution_file_count_too(project):
    project.tasks([{"id": "a"}])
    project.write("check.sh", "grep -q right submission.txt\n")
    project.write("solutions/a.txt", "right")
    grader = {"type": "unit_test", "submission": "file", "run": {"command": "sh check.sh"}}
    project.spec(tasks={"from": "tasks.jsonl"}, oracle={"file": "solutions/{id}.txt"}, graders=[grader])
    project.write("saved.json", project.json("probe").out)
    project.write("check.sh", "true\n")
    project.write("solutions/a.txt", "also right")
    assert "task a changed; check.sh of the grader" in project.run("audit", "--probe-results", "saved.json").err


def test_results_for_chosen_tasks_refute_an_item_and_never_prove_one(sample):
    sample.run("probe", "--task", "oak", "--output", "saved.json")
    done = sample.json("audit", "--probe-results", "saved.json")
    assert (done.item("O.b.1"), done.item("O.a.2")) == (("unmet", "probed"), ("unknown", None))
    assert "the saved results cover only --task oak" in done.json["warnings"]


def test_in_a_comparison_each_benchmark_takes_its_own_results(sample):
    sample.run("probe", "--probe", "negation", "--output", "saved.json")
    gaia, own = sample.json("audit", "gaia", ".", "--no-probe", "--probe-results", "saved.json").json["benchmarks"]
    assert (gaia["probes"], own["items"]["O.b.1"]["evidence"]) == ([], "probed")
    assert "holds results for `sample`" in sample.run("audit", "gaia", "bird", "--probe-results", "saved.json").err


def test_other_files_are_refused_with_their_cause(sample):
    saved = sample.json("probe", "--probe", "negation").json
    for text, cause in [
        (json.dumps(saved)[:-20], "invalid JSON"),
        ("[]", "holds no probe results"),
        (sample.json("lint").out, "holds no probe results"),
        (json.dumps(saved | {"version": 2}), "newer than the version 1"),
        (json.dumps(saved | {"probes": [saved["probes"][0] | {"broken": []}]}), "was edited or damaged"),
        (json.dumps(saved | {"fingerprint": saved["fingerprint"] | {"abcspec": "99.0"}}), "abcspec 99.0 made it"),
        (json.dumps(saved | {"graders": 3}), "was edited or damaged"),
    ]:
        sample.write("saved.json", text)
        done = sample.run("audit", "--probe-results", "saved.json")
        assert done.code == 2
        assert cause in done.err


@pytest.mark.parametrize("version", ["0.1.0", "7.0"])
def test_results_that_the_first_release_saved_still_open(project, program, version):
    """Never renew that folder: users hold files like it."""
    shutil.copytree(Path(__file__).with_name("saved-by-0.1.0"), project.folder, dirs_exist_ok=True)
    as_release = f"import abcspec; abcspec.__version__ = {version!r}; from abcspec.cli import main; main()"
    done = program(sys.executable, "-c", as_release, "audit", "--probe-results", "probes.json", "--format", "json")
    audit, saved = json.loads(done.stdout), json.loads((project.folder / "probes.json").read_text())
    assert audit["items"]["O.b.1"]["evidence"] == "probed"
    for then, now in zip(saved["probes"], audit["probes"], strict=True):
        assert (then["broken"], len(then["witnesses"])) == (now["broken"], len(now["witnesses"]))
    assert any("0.1.0 made the saved results" in warning for warning in audit["warnings"]) == (version != "0.1.0")


def test_a_log_that_the_grader_keeps_does_not_make_them_stale(sample):
    log = sample.write("logs/calls.txt", "")
    replace(sample, "benchmark.abc.yaml", "files: fixtures", "writable: logs")
    replace(sample, "grade.py", "LIMITS =", 'LOG = "logs/calls.txt"\nLIMITS =')
    sample.run("probe", "--probe", "negation", "--output", "saved.json", env={"CALLS": str(log)})
    assert log.read_text()
    assert sample.json("audit", "--probe-results", "saved.json").item("O.b.1") == ("unmet", "probed")
