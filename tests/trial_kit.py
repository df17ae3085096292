"""A benchmark whose score is the number that is handed in, and helpers to run trials on it."""

import json
import time
from contextlib import contextmanager

GRADER = """
    import os, time

    def grade(task, submission):
        if submission == "crash":
            os._exit(3)
        if submission == "slow":
            time.sleep(60)
        assert submission != "bad", f"not that one, by {os.environ.get('TOKEN')}"
        return float(submission)
"""
# Hands in the next number, and notes each answer that it got.
COUNTER = """
    n=$ABCSPEC_SUBMISSIONS
    while n=$((n + 1)); answer=$(echo $n | submit -); do
      echo "$answer" >>answers
      case $answer in *'"spent": '${LAST:-8},*) exit ;; esac
      sleep ${PAUSE:-0}
    done
"""


def benchmark(project, tasks=("a",), run=None, sections=None, **grader):
    project.write("grade.py", GRADER)
    project.write("counter.sh", COUNTER)
    run = {"python": "grade.py:grade", "rejects_with": "AssertionError", **(run or {})}
    project.spec(
        tasks={"inline": [{"id": id_, "prompt": f"Name a large number, {id_}."} for id_ in tasks]},
        graders=[{"type": "quality", "run": run, **grader}],
        **(sections or {}),
    )


def trial(project, agent, budget, *options, place=("--local",), env=None):
    return project.json("trial", *place, "--runs", 1, "--agent", agent, "--budget", budget, *options, env=env)


def only_run(result):
    assert result.code in (0, 1), result.err
    (run,) = result.json["runs"]
    return run


def events(project, kind=None):
    lines = (project.folder / "trial.jsonl").read_text().splitlines(keepends=True)
    whole = (json.loads(line) for line in lines if line.endswith("\n"))
    return [event for event in whole if kind in (None, event["event"])]


def scores(project):
    return [(event["budget"], event["score"]) for event in events(project, "submission")]


def work(project, run, name):
    return (project.folder / run["folder"] / "work" / name).read_text()


def answers(project, run):
    return [json.loads(line) for line in work(project, run, "answers").splitlines()]


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def started(project, arguments, submissions):
    """A trial in the background, once its log has this many submissions."""
    log = project.folder / "trial.jsonl"
    with project.start("trial", *arguments) as process:
        wait_for(lambda: process.poll() is not None or (log.exists() and len(scores(project)) >= submissions))
        assert process.poll() is None
        yield process
