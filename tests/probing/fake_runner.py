"""Runs the engine in the test's own process, with a function in place of the grader."""

import signal
from contextlib import chdir, closing
from unittest import mock

from click.testing import CliRunner
from conftest import Project, Result
from graders import WORDS, benchmark

from abcspec.api import read_spec
from abcspec.cli.group import abcspec
from abcspec.engine.request import Request
from abcspec.engine.run import Target, run_probes
from abcspec.render.json_text import json_text
from abcspec.render.probe.json import report_json
from abcspec.runners.job import Reply


class FakeRunner:
    """`new_worker` gives a grader function. It is called for the warm worker, and again for each fresh job."""

    def __init__(self, new_worker):
        self._new_worker, self._warm, self.jobs = new_worker, new_worker(), []

    @property
    def sent(self):
        return [submission for job in self.jobs for submission in job.submissions]

    def grade(self, job):
        self.jobs.append(job)
        grade, replies = self._new_worker() if job.fresh else self._warm, []
        for submission in job.submissions:
            if job.is_over(replies):
                break
            try:
                value = grade(job.task.record, submission)
            except Exception as error:
                value = Reply(None, "error", repr(error))
            replies.append(
                value if isinstance(value, Reply) else Reply(value if isinstance(value, bool) else float(value))
            )
        return job.completed(replies)

    def reset(self):
        self._warm = self._new_worker()

    def abort(self):
        pass


def exact(task, submission):
    return submission.strip() == task["answer"]


def target_of(project, answers=WORDS, request=None, **spec):
    benchmark(project, "raise SystemError('the fake runner stands in')", answers, **spec)
    return Target.load(*read_spec(project.folder / "benchmark.abc.yaml"), Request(jobs=1, **(request or {})))


def run_with(target, grade=None, new_worker=None, run=run_probes):
    """Gives what `probe --format json` would, and the runner as its `runner`."""
    runner = FakeRunner(new_worker or (lambda: grade))
    with (
        mock.patch("abcspec.engine.executors.choose.runner_factory", lambda *_: lambda: runner),
        closing(target.host.supervisor),
    ):
        report = run(target)
    result = Result(int(report.fails), json_text(report_json(report)), "")
    result.runner, result.report = runner, report
    return result


def probed(project, grade=None, answers=WORDS, new_worker=None, request=None, **spec):
    return run_with(target_of(project, answers, request, **spec), grade, new_worker)


class InProcess(Project):
    """Runs commands in the test's own process, with a `FakeRunner` that calls the function in the grader's file.

    Nothing is confined or timed, so the grader must only work out a verdict.
    """

    def run(self, *arguments, env=None, fresh=False):
        assert not fresh
        handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
        with (
            chdir(self.folder),
            mock.patch("abcspec.runners.choose.FunctionRunner", _from_file),
            mock.patch("abcspec.engine.executors.choose.can_fork", lambda: False),
            mock.patch("gc.freeze"),
        ):
            try:
                done = CliRunner().invoke(abcspec, list(map(str, arguments)), env=env, catch_exceptions=False)
            finally:
                for number, handler in handlers.items():
                    signal.signal(number, handler)
        return Result(done.exit_code, done.stdout, done.stderr)


def _from_file(launch, run, function, paid):
    file, _, name = function.rpartition(":")
    code = compile((launch.folder / file).read_bytes(), file, "exec")

    def new_worker():
        exec(code, scope := {})
        return scope[name]

    return FakeRunner(new_worker)
