"""The cap on the memory of a grader on this machine."""

import pytest

from abcspec.api import read_spec
from abcspec.engine.request import Request
from abcspec.engine.run import Target
from abcspec.runners.choose import runner_factory
from abcspec.runners.job import Job

GRADER = """
import mmap, sys, time

def grade(task, submission):
    if submission == "fill":
        held = b"x" * 100 * 2**20
        time.sleep(60)
    if submission == "reserve":
        held = mmap.mmap(-1, 2**30)
        time.sleep(0.25)
    if submission == "refused":
        bytearray(2**60)
    return True

if __name__ == "__main__":
    grade({}, open(sys.argv[1]).read())
else:
    MODEL = b"x" * 80 * 2**20
"""
FUNCTION, COMMAND = {"python": "grade.py:grade"}, {"command": "{python} grade.py {submission}; exit $?"}


def replies(project, run, submissions, fresh=False):
    project.write("grade.py", GRADER)
    graders = [{"type": "answer", "run": run | {"memory_mb": 50}}]
    target = Target.load(*read_spec(project.spec(tasks={"inline": [{"answer": "4"}]}, graders=graders)), Request())
    (suite,) = target.benchmark.suites
    runner = runner_factory(target.host, suite)()
    try:
        return [runner.grade(Job(suite.tasks[0], [submission], fresh))[0] for submission in submissions]
    finally:
        runner.reset()


@pytest.mark.parametrize(("run", "fresh"), [(FUNCTION, False), (FUNCTION, True), (COMMAND, False)])
def test_only_memory_that_a_call_uses_counts(project, run, fresh):
    filled, reserved = replies(project, run, ["fill", "reserve"], fresh)
    assert (filled.failure, reserved.value) == ("memory", True)
    assert "more than 50 MiB" in filled.detail


@pytest.mark.parametrize("run", [FUNCTION, COMMAND])
def test_the_default_cap_holds_only_for_a_job_with_a_time_limit_of_its_own(project, run):
    project.write("grade.py", GRADER.replace("sleep(60)", "sleep(0.4)"))
    spec = project.spec(tasks={"inline": [{"answer": "4"}]}, graders=[{"type": "answer", "run": run}])
    target = Target.load(*read_spec(spec), Request())
    (suite,) = target.benchmark.suites
    vars(suite.grader.run)["memory_mb"] = 50  # In place of the default, which no test should fill.
    runner = runner_factory(target.host, suite)()
    try:
        failures = [runner.grade(Job(suite.tasks[0], ["fill"], timeout=limit))[0].failure for limit in (None, 20)]
    finally:
        runner.reset()
    assert failures == [None, "memory"]


def test_memory_that_the_system_refuses_is_the_same_failure(project):
    assert [reply.failure for reply in replies(project, FUNCTION, ["refused"])] == ["memory"]
