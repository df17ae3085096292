"""Runs a `run.chat` judge."""

import re

from abcspec.benchmark.model import Suite, Task
from abcspec.benchmark.select import as_text
from abcspec.runners.host import Launch
from abcspec.runners.job import Job, Reply, timed_out
from abcspec.spec.params import JudgeParams
from abcspec.spec.run import Run

_SLOT = re.compile(r"\{(prompt|answer|submission)\}")


class ChatRunner:
    def __init__(self, launch: Launch, run: Run, suite: Suite) -> None:
        from abcspec.runners.judge.endpoint import ChatEndpoint  # Only a judge needs the HTTP client.

        assert run.chat and isinstance(suite.grader.params, JudgeParams)
        self._suite, self._params, self._timeout = suite, suite.grader.params, run.timeout
        self._endpoint = ChatEndpoint(run.chat, launch.env, run.timeout)

    def grade(self, job: Job) -> list[Reply]:
        if self._endpoint.fault:
            return job.completed([Reply(None, "start", self._endpoint.fault)])
        replies: list[Reply] = []
        while len(replies) < len(job.submissions) and not job.is_over(replies):
            replies.append(self._judge(job, as_text(job.submissions[len(replies)])))
        return job.completed(replies)

    def reset(self) -> None:
        """No request leaves anything here."""

    def abort(self) -> None:
        self._endpoint.abort()

    def _judge(self, job: Job, submission: str) -> Reply:
        from abcspec.runners.judge.completion import NoVerdict, text_of
        from abcspec.runners.judge.verdict import read_verdict

        try:
            text = text_of(self._endpoint.ask(self._request(job.task, submission), job.count))
            return Reply(read_verdict(text, self._params.accept_word, self._params.reject_word))
        except TimeoutError:
            return timed_out(self._timeout)
        except NoVerdict as error:
            return Reply(None, "error", error.message(self._endpoint.key))

    def _request(self, task: Task, submission: str) -> dict[str, object]:
        params, key = self._params, self._suite.keys.get(task.id)
        answer = " or ".join(answer.text for answer in key.answers) if key else ""
        values = {"prompt": task.prompt or "", "answer": answer, "submission": submission}
        # In one pass, so that a slot's name inside a value stays text.
        content = _SLOT.sub(lambda match: values[match[1]], params.prompt or "")
        body: dict[str, object] = {"model": params.model, "messages": [{"role": "user", "content": content}]}
        if params.temperature is not None:
            body["temperature"] = params.temperature
        return body
