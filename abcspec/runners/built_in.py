"""Runs abcspec's own grader, for a spec that gives no `run`."""

from abcspec.benchmark.answers.built_in import grade
from abcspec.benchmark.model import Suite
from abcspec.benchmark.select import as_text
from abcspec.runners.job import Aborted, Job, Reply


class BuiltInRunner:
    def __init__(self, suite: Suite) -> None:
        self._suite, self._aborted = suite, False

    def grade(self, job: Job) -> list[Reply]:
        if self._aborted:
            raise Aborted
        key = self._suite.keys[job.task.id]
        return [Reply(grade(self._suite.grader, key, as_text(submission))) for submission in job.submissions]

    def reset(self) -> None:
        """It keeps no state."""

    def abort(self) -> None:
        self._aborted = True
