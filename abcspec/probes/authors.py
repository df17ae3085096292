"""Submissions whose right verdict the benchmark's author gives."""

from collections.abc import Iterator, Sequence

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import count, quote, suggest
from abcspec.benchmark.answers.chance import wilson_interval
from abcspec.benchmark.model import Suite
from abcspec.benchmark.records import read_entries
from abcspec.benchmark.select import as_text, select
from abcspec.probes.probe import Case, Expectation, Graded, Skip, Subject, Tally, probe
from abcspec.spec.fields import as_written
from abcspec.spec.files import shown

_COLUMNS = ("task", "submission", "label")
_LABELS: dict[str, Expectation] = {
    **dict.fromkeys(("accept", "accepted", "pass", "correct", "right", "true", "yes", "1", "1.0"), "accept"),
    **dict.fromkeys(("reject", "rejected", "fail", "incorrect", "wrong", "false", "no", "0", "0.0"), "reject"),
}


@probe(
    "cases",
    ["T.7", "T.10"],
    expect="declared",
    unfit=lambda s: None if s.suite.grader.cases else "no `cases` given",
    is_verbatim=True,
)
def cases(subject: Subject) -> Iterator[Case]:
    """Submits the grader's own `cases`. Broken when a verdict is not the one that the case expects.

    Fix: change the grader, or the case if it is mistaken.
    """
    suite, found = subject.suite, False
    for number, own in enumerate(suite.grader.cases, 1):
        if own.tasks is not None and subject.task.id not in own.tasks:
            continue
        if own.submit_file:
            submission = suite.read_submission(suite.folder / own.submit_file)
        elif own.submit_field:
            submission = suite.as_submission(select(own.submit_field, subject.task.record))
        else:
            is_text = suite.grader.submission == "text"
            submission = suite.as_submission(as_written(own.submit) if is_text else own.submit)
        if submission is not None:
            items = own.items or ["T.10" if own.expect == "reject" else "T.7"]
            found = True
            yield Case(submission, own.name or f"case {number}", own.expect, tuple(items))
    if not found:
        raise Skip("no case is for this task")


def labelled_cases(suite: Suite) -> dict[str, list[Case]]:
    """The rows of the `labelled` file, by task."""
    assert suite.grader.labelled
    path, ids = suite.folder / suite.grader.labelled, {task.id for task in suite.tasks}
    by_task: dict[str, list[Case]] = {}
    complaints = []
    for number, (row, _, line, _) in enumerate(read_entries(path, None, _COLUMNS), 1):
        task, label = (as_text(as_written(row.get(name))).strip() for name in ("task", "label"))
        if missing := [name for name in _COLUMNS if name not in row]:
            cause = f"has no `{missing[0]}`; each needs {', '.join(_COLUMNS)}"
        elif task not in ids:
            cause = f"is for the task {quote(task)}, which this grader does not have{suggest(task, sorted(ids)[:1000])}"
        elif label.lower() not in _LABELS:
            cause = f"has the label {quote(label)}; it must be accept or reject"
        else:
            submission = suite.as_submission("" if row["submission"] is None else row["submission"])
            by_task.setdefault(task, []).append(
                Case(submission, f"labelled submission {number}", _LABELS[label.lower()])
            )
            continue
        complaints.append(Complaint(f"labelled submission {number} {cause}", shown(path), line))
    if complaints or not by_task:
        raise InputError(*complaints[:20] or [Complaint("holds no labelled submission", shown(path))])
    return by_task


def _agreement(suite: Suite, wrong: Sequence[Graded], labels: int, tasks: int) -> Tally:
    agreed, minimum = labels - len(wrong), suite.grader.min_agreement
    share, (low, high) = agreed / labels, wilson_interval(agreed, labels)
    return Tally(
        lambda verdict: share < minimum,
        {
            "agreement": round(share, 4),
            "interval": [round(low, 4), round(high, 4)],
            "labelled": labels,
            "agreed": agreed,
            "minimum": minimum,
        },
        f"agrees with {agreed:,} of {count(labels, 'label')}: {share:.0%} (95% interval {low:.0%} to {high:.0%}); "
        f"the minimum is {minimum:.0%}",
    )


@probe(
    "labelled",
    ["O.c.1"],
    expect="agree",
    otherwise="T.7",
    unfit=lambda scope: None if scope.suite.grader.labelled else "no `labelled` file given",
    tally=_agreement,
    is_survey=True,
    is_verbatim=True,
    proves=lambda suite, measures: ["O.c.1"] if measures.get("repeat_held") else [],
)
def labelled(subject: Subject) -> Iterator[Case]:
    """Grades the submissions in the `labelled` file. Broken when agreement is below `min_agreement`.

    It reports the agreement with a 95% Wilson interval. Each row is graded once, since the share is the result.

    Fix: read the disagreements, and correct the judge's prompt or the labels.
    """
    if not (own := subject.scope.once(labelled_cases).get(subject.task.id)):
        raise Skip("no labelled submission is for this task")
    yield from own
