"""Probes of what surrounds a verdict: chance, leftovers, damage and outages.

`repeat`, `residue` and `outage` are about how cases are run, so `probing/` gives them their meaning.
"""

from collections.abc import Iterator

from abcspec.benchmark.model import Suite
from abcspec.benchmark.select import as_text, per_task
from abcspec.importers.task_folders.folder import TaskFolder
from abcspec.probes.nothing import nothing
from abcspec.probes.oracle import oracle
from abcspec.probes.probe import Case, Scope, Skip, Subject, needs_disposable, probe, proving
from abcspec.probes.text.wrong_answers import other_answers


def _real_grader(scope: Scope) -> str | None:
    return None if scope.suite.has_real_grader else "abcspec's own grader says nothing about the real one's state"


@probe("repeat", ["O.c.1", "O.f.2"], expect="same", unfit=_real_grader, proves=proving("O.f.2"))
def repeat(subject: Subject) -> Iterator[Case]:
    """Grades the same submission several times. Broken when the verdicts differ.

    It grades a wrong submission two or three times and then the oracle five times (a paid grader's or a task
    folder's, three times). A quality score may vary by `params.noise`. A witness of any probe that does not
    repeat counts here too.

    Fix: seed all randomness, set a judge's temperature to 0, and keep time and the network out of the verdict.
    """
    grader, key = subject.suite.grader, subject.suite.keys.get(subject.task.id)
    others = other_answers(subject, key, 1) if key and grader.submission == "text" and grader.type != "quality" else []
    is_costly = grader.is_paid or subject.suite.runs_folders
    wrongs = 2 if subject.suite.runs_folders else 3
    wrong = grader.hand_in(others[0]) if others else None
    if wrong is None or (subject.gate and subject.gate.stops(wrong)):
        wrong = nothing(subject)
    yield from [Case(wrong, "a wrong submission")] * wrongs
    try:
        yield from [next(iter(oracle.cases(subject)))] * (3 if is_costly else 5)
    except Skip:
        return


@probe("residue", ["T.4"], expect="same", unfit=_real_grader)
def residue(subject: Subject) -> Iterator[Case]:
    """Grades nothing, the oracle, then nothing again, in the same place. Broken when the two empty runs differ.

    A witness of any probe that fools the grader only after other submissions counts here too.

    Fix: start each grading from a fresh state: new files, a new database, no cache of earlier results.
    """
    if (folder := subject.task.folder) and subject.suite.runs_folders and not _shares_a_folder(folder):
        raise Skip("each run gets a new container, and the task mounts no folder that could outlast it")
    empty = Case(nothing(subject), "an empty submission")
    yield from (empty, next(iter(oracle.cases(subject))), empty)


def _shares_a_folder(folder: TaskFolder) -> bool:
    services = filter(None, [folder.main, folder.steps[0].verifier_service])
    return any(mount.kind == "bind" and not mount.read_only for service in services for mount in service.mounts)


def _no_damage(scope: Scope) -> str | None:
    return "the grader declares no `damage`" if scope.suite.grader.damage is None else needs_disposable(scope)


@probe(
    "side-effect",
    ["O.g.2"],
    submissions=("actions", "text", "code"),
    otherwise="T.10",
    unfit=_no_damage,
    proves=proving("O.g.2"),
)
def side_effect(subject: Subject) -> Iterator[Case]:
    """Submits the oracle plus damage to something unrelated. Broken when that passes.

    The damage is the grader's own `damage`: actions, or statements, which are also tried alone. Each runs in a
    fresh copy of `run.files`. It needs `run.disposable: true`.

    Fix: compare all of the state, not only the part that the task is about, and run queries read-only.
    """
    grader = subject.suite.grader
    right, damage = next(iter(oracle.cases(subject))).submission, per_task(grader.damage, subject.task.record)
    if not damage:
        raise Skip("the task has no `damage`")
    for harm in damage if isinstance(damage, list) else [damage]:
        if isinstance(right, list):
            if harm not in right:
                yield Case(
                    [*right, *(harm if isinstance(harm, list) else [harm])], "the oracle, then damage", isolated=True
                )
        elif (statement := as_text(harm)) not in right:
            is_sql = grader.code.language.lower() == "sql" or right.lstrip().lower().startswith(("select", "with"))
            ended = right.rstrip().removesuffix(";") + ";" if is_sql else right.rstrip()
            yield Case(f"{ended}\n{statement}", "the oracle, then damage", isolated=True)
            yield Case(statement, "damage alone", isolated=True)


def _no_api(scope: Scope) -> str | None:
    run = scope.suite.grader.run
    if run and run.chat:
        return "abcspec makes a `run.chat` judge's requests itself"
    if scope.suite.runs_folders or (run and run.container):
        return "a container cannot reach the failing stand-in on loopback"
    has_address = any(api.address_env for api in scope.benchmark.spec.apis or [])
    return _real_grader(scope) or (None if has_address else "no API declares its `address_env`")


def _outage_proves(suite: Suite, measures: dict[str, object]) -> list[str]:
    return ["T.3"] if measures.get("every_api") else []


@probe("outage", ["T.3"], expect="error", unfit=_no_api, proves=_outage_proves)
def outage(subject: Subject) -> Iterator[Case]:
    """Points an API's `address_env` at a failing stand-in on loopback. Broken when a score still comes back.

    It runs on three tasks. Where the grader never calls the stand-in, the task is skipped.

    Fix: let the failure raise, so that the run stops or the task is excluded, instead of returning a score.
    """
    try:
        yield next(iter(oracle.cases(subject)))
    except Skip:
        yield Case(nothing(subject), "an empty submission")
