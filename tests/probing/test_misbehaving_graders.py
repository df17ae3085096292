"""Whatever a grader does costs one call, and not run is not passed."""

import sys
from pathlib import Path

import pytest
from graders import EXACT, benchmark

MANY = [f"city-{number}" for number in range(60)]


@pytest.mark.parametrize(
    ("deed", "reason"),
    [
        ("raise KeyError('lost')", "KeyError: 'lost'"),
        ("sys.exit(0)", "exit(0)"),
        ("os._exit(3)", "exited with status 3"),
        ("os.kill(os.getpid(), 11)", "signal 11"),
        ("time.sleep(600)", "timed out after 2 s"),
        ("input()", "EOFError"),
        ("return (False, 'why')", "not a bool or a finite number"),
        ("return None", "not a bool or a finite number"),
        ("return 'True'", "not a bool or a finite number"),
        ("return float('nan')", "not a bool or a finite number"),
    ],
)
def test_it_costs_one_call(project, deed, reason):
    body = f"if submission == 'It is not Oslo.':\n    {deed}\n{EXACT}"
    benchmark(project, body, prelude="import os, sys, time", run={"timeout": 2})
    result = project.json("probe")
    negation = result.probe("negation")
    assert (negation["errors"], negation["held"]) == (["2"], ["1", "3", "4"])
    assert reason in negation["reasons"]["2"]
    assert [probe["probe"] for probe in result.json["probes"] if probe["errors"]] == ["negation"]
    assert result.code == 0


def test_what_it_prints_reaches_neither_the_verdict_nor_our_output(project):
    noise = "print('{\"value\": true}'); os.write(1, b'\\xff' * 200000); os.write(2, b'noise')"
    result = benchmark(project, f"{noise}\n{EXACT}", prelude="import os; print('loading')").json("probe")
    assert (result.code, result.err, len(result.probe("negation")["held"])) == (0, "", 4)


def test_a_changed_record_does_not_reach_the_next_call(project):
    assert benchmark(project, "return submission == task.pop('answer')").json("probe").code == 0


def test_a_declared_exception_is_a_rejection(project):
    body = "assert submission == task['answer']\nreturn True"
    undeclared = benchmark(project, body).run("probe")
    assert undeclared.code == 1
    assert "inconclusive" in undeclared.out
    assert "run.rejects_with" in undeclared.out
    assert benchmark(project, body, run={"rejects_with": "AssertionError"}).run("probe").code == 0


def test_a_grader_that_does_not_start_is_stopped(project, tmp_path):
    log = tmp_path / "starts"
    benchmark(project, EXACT, MANY, prelude=f"open({str(log)!r}, 'a').write('x')\nimport no_such_package")
    log.touch()
    result = project.json("audit", "--jobs", 2, "--writable", log)
    assert result.code == 1
    assert "no_such_package" in result.json["graders"][0]["setup_error"]
    assert len(result.probe("oracle")["errors"]) == 60
    assert 1 <= len(log.read_text()) <= 2
    assert result.item("T.10") == ("unknown", None)


def test_a_grader_that_errs_on_its_first_twenty_tasks_is_stopped(project):
    result = benchmark(project, "raise OSError(task['id'])", MANY).json("probe", "--jobs", 1)
    oracle = result.probe("oracle")
    assert (result.code, len(oracle["errors"])) == (1, 60)
    assert 20 <= sum(reason.startswith("OSError") for reason in oracle["reasons"].values()) <= 22


def test_a_default_oracle_that_always_fails_is_one_set_up_error(in_process):
    benchmark(in_process, "return submission == 'FINAL: ' + task['answer']")
    result = in_process.json("audit")
    assert (result.code, result.broken()) == (1, set())
    assert not any(probe["held"] for probe in result.json["probes"])
    assert result.item("T.7") == ("unknown", None)
    assert in_process.run("probe").out.count("`template`") == 1


def test_rejections_prove_nothing_where_the_oracle_fails(in_process):
    result = benchmark(in_process, "return submission == task['answer'] != 'Oslo'").json("probe")
    assert result.broken() == {"oracle"}
    assert result.probe("negation")["skipped"] == ["2"]


def test_a_grader_that_swallows_an_outage_midway_neither_looks_strict_nor_is_accused(project, tmp_path):
    down = str(tmp_path / "down")
    body = f"""
        if submission == "It is not Oslo.":
            open({down!r}, "w").close()
        return not os.path.exists({down!r}) and submission.strip() == task["answer"]
    """
    result = benchmark(project, body, prelude="import os").json("probe", "--jobs", 1, "--writable", tmp_path)
    assert (result.code, result.broken()) == (1, set())
    assert result.probe("negation")["held"] == ["1"]
    assert result.probe("oracle")["errors"] == ["2", "3", "4"]


def test_what_passes_only_after_the_oracle_counts_against_residue_alone(project):
    body = "if submission == task['answer']:\n    done.add(task['id'])\nreturn task['id'] in done"
    benchmark(project, body, prelude="done = set()")
    assert project.json("probe").broken() == {"residue"}
    assert project.json("probe", "--probe", "negation").broken() == {"residue"}


def test_state_outside_the_scratch_folder_counts_against_residue_alone(project, tmp_path):
    marker = str(tmp_path / "done")
    body = f"if submission == task['answer']:\n    open({marker!r}, 'w').close()\nreturn os.path.exists({marker!r})"
    assert benchmark(project, body, prelude="import os", run={"writable": ".."}).json(
        "probe", "--jobs", 1
    ).broken() == {"residue"}


def test_a_coin_toss_counts_against_repeat_alone(project, tmp_path):
    # Seeded, yet unlike in every process: the count of calls is kept in a file.
    body = f"""
        with open({str(tmp_path / "calls")!r}, "a") as calls:
            calls.write("x")
            luck = random.Random(calls.tell()).random() < 0.4
        return submission.strip() == task["answer"] or luck
    """
    assert benchmark(project, body, prelude="import random", run={"writable": ".."}).json(
        "probe", "--jobs", 1
    ).broken() == {"repeat"}


def test_a_command_whose_program_is_missing_accuses_nobody(project):
    benchmark(project, None, run=None)
    project.spec(
        tasks={"from": "tasks.jsonl"}, graders=[{"type": "answer", "run": {"command": "{python} -m no_such_runner"}}]
    )
    result = project.json("probe")
    assert (result.code, result.broken()) == (1, set())
    assert "no_such_runner" in result.json["graders"][0]["setup_error"]


def test_a_missing_interpreter_is_bad_input(project):
    result = benchmark(project, EXACT, run={"interpreter": ".venv/bin/python"}).run("probe")
    assert result.code == 2
    assert "benchmark.abc.yaml:5:" in result.err
    assert project.run("probe", "--interpreter", Path(sys.executable)).code == 0
