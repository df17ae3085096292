"""`abcspec probe` against a plain loop that makes the same grader calls, and against itself."""

import json
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from timing import ABCSPEC, Command, Cost, Row, Unavailable, in_turns, peer, timed

from abcspec._util.resources import shipped_specs

_FIRST_RELEASE = "b206862"
_SPEC = """abcspec: 1
name: sums
tasks: {from: tasks.jsonl}
graders: [{type: answer, run: {python: "grader.py:grade"}}]
"""
_GRADER = """import time

def grade(task, submission):
    end = time.process_time() + {seconds}
    while time.process_time() < end:
        pass
    return submission.strip() == task["answer"]
"""
_RECORDING = """
import json as _json, os as _os
_grade = grade

def grade(task, submission):
    log = _os.open({log!r}, _os.O_WRONLY | _os.O_APPEND | _os.O_CREAT)
    _os.write(log, (_json.dumps([task, submission]) + "\\n").encode())
    _os.close(log)
    return _grade(task, submission)
"""
_LOOP = """
import importlib, json, sys
grade = importlib.import_module(sys.argv[1]).grade
for line in open(sys.argv[2]):
    try:
        grade(*json.loads(line))
    except Exception:
        pass
"""


def webarena(folder: Path) -> Iterator[Row]:
    python, spec = peer("webarena"), shutil.copytree(shipped_specs()["webarena"].parent, folder / "spec")
    pairs = _against_a_loop(spec, "webarena_adapter", python, ["--root", python.parent.parent], rounds=5)
    yield Row("all text probes on WebArena", "a plain loop making the same calls", 1.0, pairs)


def slow_grader(folder: Path) -> Iterator[Row]:
    pairs = _against_a_loop(write_sums(folder, 16, 0.02), "grader", Path(sys.executable), ["--jobs", "2"], rounds=3)
    yield Row("probes of a 20 ms grader, on 2 cores", "the same plain loop", 0.6, pairs)


def quick_grader(folder: Path) -> Iterator[Row]:
    spec, first = write_sums(folder, 3000, 0), folder / "first"
    archive = subprocess.run(["git", "archive", _FIRST_RELEASE], cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        raise Unavailable(f"it needs a clone that has the commit {_FIRST_RELEASE}")
    first.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=first, check=True)

    def for_each_call(code: Path) -> Callable[[], Cost]:
        command: Command = [sys.executable, "-m", "abcspec", "probe", spec, "--no-cache"]
        done = subprocess.run([*command, "--format", "json"], cwd=code, capture_output=True, check=True)
        calls = json.loads(done.stdout)["graders"][0]["calls"]
        return lambda: Cost(timed(command, cwd=code).seconds / calls)

    pairs = in_turns(for_each_call(spec), for_each_call(first), 5)
    yield Row("each call to a grader that takes no time, on 3,000 tasks", "abcspec 0.1.0", 0.4, pairs)


def second_run(folder: Path) -> Iterator[Row]:
    spec = write_sums(folder, 1000, 0.002)
    first = timed([ABCSPEC, "probe", spec])
    tasks = spec / "tasks.jsonl"
    tasks.write_text(tasks.read_text().replace('"answer": "', '"answer": "7', 1))
    second = timed([ABCSPEC, "probe", "--reuse", spec])
    yield Row(
        "a second run, with `--reuse`, after 1 task of 1,000 changed (2 ms grader)",
        "the first run",
        0.1,
        [(second, first)],
    )


def many_tasks(folder: Path) -> Iterator[Row]:
    def lint_and_probe(name: str, tasks: int) -> Cost:
        spec = write_sums(folder / name, tasks, 0)  # In a new folder, for which the store holds nothing.
        lint, probe = (timed([ABCSPEC, command, spec]) for command in ("lint", "probe"))
        return Cost(lint.seconds + probe.seconds, max(lint.megabytes, probe.megabytes))

    # The large run is too long to repeat, and a shared machine's speed drifts meanwhile.
    before = [lint_and_probe(f"before-{n}", 10_000) for n in range(3)]
    large = lint_and_probe("large", 100_000)
    after = [lint_and_probe(f"after-{n}", 10_000) for n in range(3)]
    yield Row("100,000 text tasks, lint and probe", "10,000", 11, [(large, small) for small in before + after], 1000)


def write_sums(folder: Path, tasks: int, seconds: float) -> Path:
    """A benchmark whose grader spends that much CPU time on each call."""
    dice, spec = random.Random(0), folder / "spec"
    spec.mkdir(parents=True)
    pairs = [(dice.randrange(10**6), dice.randrange(10**6)) for _ in range(tasks)]
    records = ({"id": n, "prompt": f"What is {a} + {b}?", "answer": str(a + b)} for n, (a, b) in enumerate(pairs))
    (spec / "tasks.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (spec / "grader.py").write_text(_GRADER.format(seconds=seconds))
    (spec / "benchmark.abc.yaml").write_text(_SPEC)
    return spec


def _against_a_loop(spec: Path, module: str, python: Path, options: Command, rounds: int) -> list[tuple[Cost, Cost]]:
    script, log = spec / f"{module}.py", spec.parent / "calls.jsonl"
    probe: Command = [ABCSPEC, "probe", spec, "--no-cache", *options]
    plain = script.read_text()
    script.write_text(plain + _RECORDING.format(log=str(log)))
    timed([*probe, "--writable", log.parent])
    script.write_text(plain)
    loop = partial(timed, [python, "-c", _LOOP, module, log], cwd=spec)
    loop()  # Compiles the grader's modules, for both sides.
    return in_turns(partial(timed, probe), loop, rounds)
