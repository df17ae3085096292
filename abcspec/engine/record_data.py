"""Records as JSON data, for the store and for shards."""

import json
from typing import Any

from abcspec.engine.records import Outcome, TaskRecord, outcome
from abcspec.probes.probe import Case, Graded


def outcome_data(found: Outcome) -> list[Any]:
    # A submission is given as text, since it may hold NaN.
    wrong = [
        [json.dumps(g.case.submission), g.case.kind, g.case.expect, g.case.items, g.accepted, g.score, g.said]
        for g in found.wrong
    ]
    return [found.status, found.reason, found.verdicts, *wrong]


def outcome_from(task: str, data: list[Any]) -> Outcome:
    status, reason, verdicts, *wrong = data
    graded = tuple(
        Graded(task, Case(json.loads(submission), kind, expect, None if items is None else tuple(items)), *verdict)
        for submission, kind, expect, items, *verdict in wrong
    )
    return Outcome(status, reason, graded, verdicts) if graded else outcome(status, reason, verdicts)


def record_data(record: TaskRecord) -> str:
    """On one line, however the document around it is indented."""
    outcomes = {name: outcome_data(found) for name, found in record.outcomes.items()}
    return json.dumps([record.task, record.oracle, record.called, outcomes])


def record_from(line: str) -> TaskRecord:
    task, oracle, called, outcomes = json.loads(line)
    found = {name: outcome_from(task, data) for name, data in outcomes.items()}
    return TaskRecord(task, found, oracle, called=tuple(called))
