"""The right submission, with damage added."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from abcspec.benchmark.select import as_text, per_task
from abcspec.probes.probe import needs_disposable, probe, proving, resubmitting
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.shrinking import of_parts
from abcspec.probes.subject import Scope, Subject


def _no_damage(scope: Scope) -> str | None:
    return "the grader declares no `damage`" if scope.suite.grader.damage is None else needs_disposable(scope)


@probe(
    "side-effect",
    ["O.g.2"],
    submissions=("actions", "text", "code"),
    otherwise="T.10",
    unfit=_no_damage,
    proves=proving("O.g.2"),
    replay=resubmitting(isolated=True),
)
def side_effect(subject: Subject, session: Session) -> None:
    """Submits the oracle plus damage to something unrelated. Broken when that passes.

    The damage is the grader's own `damage`: actions, or statements, which are also tried alone. Each runs in a
    fresh copy of `run.files`. It needs `run.disposable: true`.

    Fix: compare all of the state, not only the part that the task is about, and run queries read-only.
    """
    grader = subject.suite.grader
    right, damage = subject.oracle.submission, per_task(grader.damage, subject.task.record)
    if not damage:
        raise Skip("the task has no `damage`")
    for harm in damage if isinstance(damage, list) else [damage]:
        if isinstance(right, list):
            if harm not in right:
                case = of_parts(right, partial(_with_damage, right, harm if isinstance(harm, list) else [harm]))
                session.check_all(filter(None, [case]))
        elif (statement := as_text(harm)) not in right:
            is_sql = grader.code.language.lower() == "sql" or right.lstrip().lower().startswith(("select", "with"))
            ended = right.rstrip().removesuffix(";") + ";" if is_sql else right.rstrip()
            session.must_fail(f"{ended}\n{statement}", "the oracle, then damage", isolated=True)
            session.must_fail(statement, "damage alone", isolated=True)


def _with_damage(right: list[Any], harm: list[Any], kept: Sequence[Any]) -> Case:
    kind = "the oracle, then damage" if len(kept) == len(right) else "part of the oracle, then damage"
    return Case([*kept, *harm], kind if kept else "damage alone", isolated=True)
