"""An agent learns its score and nothing of the key; the author still sees what went wrong."""

import json
import shutil
from pathlib import Path

import pytest
from trial_kit import answers, benchmark, events, only_run, scores, trial

KEY = "Zanzibar-7741"
GRADER = """
    import os

    def grade(task, submission):
        if submission == "dies":
            print(task["answer"], flush=True)
            os._exit(3)
        if submission == "raises":
            raise ValueError(f"wanted {task['answer']}")
        assert submission != "wrong", f"wanted {task['answer']}"
        return task["answer"]
"""
RUNS = {
    "python": {"python": "grade.py:grade", "rejects_with": "AssertionError"},
    "command": {"command": "echo wanted {task.answer}; exit 1"},
}
# One submission a turn, and a copy of all that the turn was given.
AGENT = """
    set -- raises wrong dies returns; shift $ABCSPEC_SUBMISSIONS
    echo $1 | submit - >>answers 2>&1; submit --status >>seen
    { cat; env; cat "${ABCSPEC_PROMPT_FILE%/*}/variables"; } >>seen
"""


def played(project, run, *options):
    project.write("grade.py", GRADER)
    tasks = {"inline": [{"id": "a", "prompt": "Where?", "answer": KEY}]}
    project.spec(tasks=tasks, graders=[{"type": "whole_string", "run": RUNS[run]}])
    return trial(project, AGENT, "4tries", *options)


@pytest.mark.parametrize("run", RUNS)
def test_by_default_nothing_that_the_grader_said_reaches_the_agent(project, run):
    result = played(project, run)
    folder = project.folder / only_run(result)["folder"]
    assert [answer["feedback"] for answer in answers(project, only_run(result))] == [""] * 4
    assert "Your latest scores" in (folder / "work/seen").read_text()
    assert [path.name for path in folder.rglob("*") if path.is_file() and KEY in path.read_text()] == []
    assert sum(KEY in event["feedback"] for event in events(project, "submission")) >= 3


def test_the_author_is_told_of_the_graders_errors(project):
    notes = played(project, "python", "--no-feedback").json["notes"]
    assert f"the grader failed on 3 submissions, first with: ValueError: wanted {KEY}" in notes


def test_an_inherited_key_is_in_no_record_of_the_trial(project):
    benchmark(project)
    key = "tq81-planted-4417"
    result = trial(project, "echo bad | submit -; echo with $TOKEN; exit 1", "1try", "--feedback", env={"TOKEN": key})
    output = (project.folder / only_run(result)["folder"] / "output.txt").read_text()
    assert "not that one, by ***" in output
    assert "with ***" in output
    assert key not in output + (project.folder / "trial.jsonl").read_text() + result.out + result.err


def test_a_contained_agents_code_is_not_run_on_this_machine(project):
    benchmark(project, submission="code")
    result = trial(project, "echo 1 | submit -", "1try", place=("--image", "busybox"))
    assert (result.code, "`run.container`, or set `run.disposable`" in result.err) == (2, True)
    assert not (project.folder / "trial.jsonl").exists()


def test_a_log_of_the_first_release_is_continued(project):
    benchmark(project)
    shutil.copy(Path(__file__).parent / "saved-by-0.1.0.jsonl", project.folder / "trial.jsonl")
    run = only_run(trial(project, "echo bad | submit -; echo 7 | submit - >>answers", "4tries"))
    assert scores(project) == [(1, None), (2, 7), (3, None), (4, 7)]
    assert json.loads((project.folder / run["folder"] / "work/answers").read_text())["submissions"] == 4
