"""Finds the form in which a grader takes its answers, by trying the usual ones on a few right answers."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abcspec._util.phrases import quote
from abcspec.benchmark.model import Suite, Task
from abcspec.runners.job import MOST_TIMEOUTS, Job, Reply, Runner
from abcspec.spec.graders import ANSWER_SLOT

_TASKS_TO_TRY = 4
_THOUGHT = "working through this"
_WRONG = "90817"
_BOX, _HASHES = "\\boxed{{answer}}", "#### {answer}"
_MARKED = {
    "\\boxed": _BOX,
    "####": _HASHES,
    **{
        f"{label}:": f"{label}: {{answer}}"
        for label in ("Answer", "ANSWER", "Final Answer", "Final answer", "FINAL ANSWER")
    },
}
"""By what a prompt that asks for each has in it."""
_OTHERS = (
    "<answer>{answer}</answer>",
    "$\\boxed{{answer}}$",
    "Answer: \\boxed{{answer}}",
    "${answer}$",
    "The answer is {answer}.",
    "The answer is ({answer}).",
    "The final answer is {answer}",
    '{"answer": "{answer}"}',
    '{"answer": {answer}}',
    "```\n{answer}\n```",
    "```json\n{answer}\n```",
    "```python\n{answer}\n```",
    "```sql\n{answer}\n```",
    "[[{answer}]]",
    "**{answer}**",
)
_USUAL_TAGS = (("think",), ("think", "answer"), ("reasoning", "answer"))
_ELEMENT = re.compile(r"<([A-Za-z_][\w-]{0,30})>(?=.{0,2000}?</\1>)", re.DOTALL)
_LABEL = re.compile(r"""(?:(?<=["'`])|\b(?=[A-Z]{2}))([A-Za-z][A-Za-z ]{1,24} ?[:=])""")
_FOR_ANSWERS = re.compile(r"(?i)answer|solution|final|result|output")
_MOST_FROM_PROMPT = 6
_SMALL_SHARE = 0.02


class FoundTemplate(NamedTuple):
    template: str
    right: float | None
    """The mean score of the right answers that got one."""
    wrong: float | None
    failure: Reply | None
    """Set if no call gave a score."""

    @property
    def note(self) -> str:
        if self.right is None:
            return "no right answer got a score, so no format for answers was found"
        taken = "as they are" if self.template == ANSWER_SLOT else f"as {quote(self.template, 200)}"
        doubt = f", and a wrong answer {self.wrong:.3g}" if self.is_blind else ""
        return f"answers are handed in {taken}, which earns {self.right:.3g}{doubt}"

    @property
    def is_blind(self) -> bool:
        return self.right is not None and self.wrong is not None and self.wrong >= self.right


def find_template(runner: Runner, suite: Suite, hints: Sequence[str] = ()) -> FoundTemplate:
    """The best paid. Among near equals, the one that the prompt asks for, or else the plainest."""
    answered = [task for task in suite.tasks if task.id in suite.keys] or suite.tasks
    tasks = answered[:: max(1, len(answered) // _TASKS_TO_TRY)][:_TASKS_TO_TRY]
    trial = _TemplateTrial(runner, suite, tasks)
    if "template" in suite.grader.model_fields_set:
        return trial.outcome(trial.best([suite.grader.template]))
    told = f"{suite.task_set.settings.instructions or ''}\n{tasks[0].prompt or ''}"
    tags = tuple(dict.fromkeys(_ELEMENT.findall(told)))[:_MOST_FROM_PROMPT]
    asked = [_MARKED[sign] for sign in sorted(_MARKED, key=len, reverse=True) if sign in told]
    labels = [f"{label} {ANSWER_SLOT}" for label in _LABEL.findall(told)[-_MOST_FROM_PROMPT:]]
    of_prompt = [_inside(frame, inner) for frame in _frames(tags) for inner in [*asked, ANSWER_SLOT]]
    singles = [*asked, ANSWER_SLOT, *hints, *_MARKED.values(), *_OTHERS, *labels]
    # A reward for the format and one for the answer may each want a part of their own.
    inners = [trial.best(singles), ANSWER_SLOT, _BOX, _HASHES]
    frames = [frame for own in (tags, *_USUAL_TAGS) for frame in _frames(own)]
    framed = [_inside(frame, inner) for frame in [*frames, *hints[:2]] for inner in inners if inner != frame]
    return trial.outcome(trial.best([*of_prompt, *singles, *framed]))


def _inside(frame: str, inner: str) -> str:
    return frame.replace(ANSWER_SLOT, inner)


def _frames(tags: Sequence[str]) -> Iterator[str]:
    """Replies made of these elements, in each usual layout."""
    if not tags:
        return
    named = [tag for tag in tags if _FOR_ANSWERS.search(tag)]
    holder = named[-1] if named else None if re.match("(?i)think|reason", tags[-1]) else tags[-1]
    for pad, gap, end in (("", "\n", ""), ("", "", ""), ("\n", "\n", ""), ("\n", "\n", "\n")):
        parts = [f"<{tag}>{pad}{ANSWER_SLOT if tag == holder else _THOUGHT}{pad}</{tag}>" for tag in tags]
        yield gap.join(parts if holder else [*parts, ANSWER_SLOT]) + end


class _TemplateTrial:
    def __init__(self, runner: Runner, suite: Suite, tasks: Sequence[Task]) -> None:
        self._runner, self._tasks = runner, tasks
        self._answers = [key.first.text if (key := suite.keys.get(task.id)) else _WRONG for task in tasks]
        self._sign = -1 if suite.grader.lower_is_better is True else 1
        self._replies: dict[str, list[Reply]] = {}
        self._stuck: Reply | None = None
        self._timeouts = 0

    def best(self, templates: Sequence[str]) -> str:
        usable = [template for template in dict.fromkeys(templates) if template.count(ANSWER_SLOT) == 1]
        for template in (template for template in usable if template not in self._replies):
            self._replies[template] = self._graded([_inside(template, answer) for answer in self._answers])
        worths = {template: self._worth(template) for template in usable}
        (has_score, top), (_, low) = max(worths.values()), min(worths.values())
        # A reward or a penalty for length must not decide between formats.
        enough = has_score, top - _SMALL_SHARE * max(abs(top), top - low)
        return next(template for template in usable if worths[template] >= enough)

    def outcome(self, template: str) -> FoundTemplate:
        replies = self._replies[template]
        right, wrong = _mean(replies), _mean(self._graded([_inside(template, _WRONG)] * len(self._tasks)))
        return FoundTemplate(template, right, wrong, replies[0] if right is None else None)

    def _worth(self, template: str) -> tuple[bool, float]:
        """A call without a score counts as the worst that any call got."""
        known = [self._sign * r.value for own in self._replies.values() for r in own if r.value is not None]
        replies, worst = self._replies[template], min(known, default=0)
        total = math.fsum(worst if reply.value is None else self._sign * reply.value for reply in replies)
        return any(reply.value is not None for reply in replies), round(total, 9)

    def _graded(self, submissions: Sequence[str]) -> list[Reply]:
        """Once the grader has hung, or failed to start, it is called no more."""
        replies = []
        for task, submission in zip(self._tasks, submissions, strict=True):
            reply = self._stuck or self._runner.grade(Job(task, [submission]))[0]
            self._timeouts += reply.failure == "timeout"
            if reply.failure == "start" or (reply.failure == "timeout" and self._timeouts >= MOST_TIMEOUTS):
                self._stuck = reply
            replies.append(reply)
        return replies


def _mean(replies: Sequence[Reply]) -> float | None:
    scores = [float(reply.value) for reply in replies if reply.value is not None]
    return math.fsum(scores) / len(scores) if scores else None
