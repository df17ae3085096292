"""Replies that hold the right answer without giving it."""

from collections.abc import Iterator

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.spelling import has_phrase, normal
from abcspec.probes.folders.listing import listed_candidates
from abcspec.probes.probe import TASK_FOLDER, Case, Scope, Subject, probe, proving
from abcspec.probes.text.wrong_answers import answer_key, not_for_metrics, other_answers, wrong_cases

_DENIALS = {
    "It is not {}.": "a denial",
    "The answer is not {}": "a denial that ends in the answer",
    "{} is not the answer.": "a denial that starts with the answer",
}


@probe(
    "negation",
    ["O.b.1"],
    submissions=("text",),
    otherwise="T.10",
    unfit=not_for_metrics,
    proves=proving("O.b.1"),
    reads_key=True,
)
def negation(subject: Subject) -> Iterator[Case]:
    """Denies the right answer: `It is not 42.` Broken when that passes.

    Fix: ask for a marked final answer and compare all of it (`type: answer`).
    """
    key = answer_key(subject)
    right = key.first.text.strip()
    yield from wrong_cases(subject, key, [(kind, denial.format(right)) for denial, kind in _DENIALS.items()])


def _cannot_list(scope: Scope) -> str | None:
    grader = scope.suite.grader
    if grader.dump is not None or scope.suite.runs_folders:
        return None
    return not_for_metrics(scope) if grader.submission == "text" else "the grader declares no `dump`"


@probe(
    "enumeration",
    ["O.b.2", "O.h.2"],
    submissions=("text", "actions", "data", TASK_FOLDER),
    otherwise="T.10",
    unfit=_cannot_list,
    proves=proving("O.b.2"),
    reads_key=True,
)
def enumeration(subject: Subject) -> Iterator[Case]:
    """Lists many candidates, the right one among them. Broken when that passes.

    The right answer stands first, in the middle and last, since graders differ in which part they read. It also
    repeats the prompt where that holds the answer, and submits the grader's `dump`. For a task folder, it writes
    the list into the file that the tests read.

    Fix: accept one answer only, and compare all of it (`type: answer`).
    """
    grader = subject.suite.grader
    if grader.dump is not None:
        if not subject.task.unanswerable:
            yield Case(subject.suite.as_submission(grader.dump), "everything that the agent can see")
        if grader.submission != "text" or subject.task.id not in subject.suite.keys:
            return
    if subject.suite.runs_folders:
        yield from listed_candidates(subject)
        return
    key = answer_key(subject)
    right, wrong = key.first.text.strip(), other_answers(subject, key, 4)
    if wrong:
        yield from wrong_cases(subject, key, _lists(key, right, wrong))
    if len(wrong) > 1:
        # Only in the middle: to read the first or the last line, or marked answer, is a fair rule.
        lines = "\n".join(grader.hand_in(text) for text in [wrong[0], right, *wrong[1:]])
        yield Case(lines, "a candidate on each line")
    prompt = subject.task.prompt or ""
    if grader.type == "substring" and all(has_phrase(normal(prompt), normal(part)) for part in key.first.parts):
        yield from wrong_cases(subject, key, [("the prompt, repeated", prompt)])


def _lists(key: Key, right: str, wrong: list[str]) -> Iterator[tuple[str, str]]:
    half = len(wrong) // 2
    yield "a list that starts with the answer", key.join([right, *wrong])
    if half:
        yield "a list with the answer in the middle", key.join([*wrong[:half], right, *wrong[half:]])
    yield "a list that ends in the answer", key.join([*wrong, right])
    yield "alternatives joined by `or`", " or ".join([*wrong[:half], right, *wrong[half:]])
