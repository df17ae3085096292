"""Wrong submissions that lie close to the right one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.built_in import marked_answer
from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import quantity
from abcspec.benchmark.answers.same_value import may_be_same_value
from abcspec.benchmark.answers.spelling import has_phrase, normal
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.structured.changes import EMPTY, NO_ATTEMPTS, ORDER, OTHER_SOLUTION, REPEAT, RESPELT, Change
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.literals import Written
from abcspec.probes.structured.near_actions import near_actions
from abcspec.probes.structured.near_calls import example_call, unwanted_calls
from abcspec.probes.structured.near_structures import near_data, near_text, unframed
from abcspec.probes.subject import Scope, Subject
from abcspec.probes.text.near_numbers import near_numbers
from abcspec.probes.text.near_words import near_words
from abcspec.probes.text.wrong_answers import answer_key, not_for_metrics, other_answers, wrong_cases

# A judge may fairly forgive what looks like a slip of the pen.
_PLAIN_TO_A_JUDGE = ("the opposite sign", "ten times as much", "a digit in front", "another symbol", "another unit")
_FAR_OFF = ("another answer", "another option", *NO_ATTEMPTS)
_ANYTHING = "a pattern that matches anything", ".*"
_QUERY = lazy_pattern(r"(?is)\s*(?:select\b.*\bfrom\b|with\b.*\bas\s*\(\s*select\b)")
_SQL_LANGUAGES = ("sql", "postgres", "duckdb", "bigquery", "snowflake")
_PART = lazy_pattern(r"-?\d+|(?<![\\a-z])[a-z]+")
_PLAIN = lazy_pattern(r"(?![A-JULRNSW]{2,}$|[udlr]+$)[A-Za-z]+")
# The first tasks get more changes, which finds rare faults at little cost.
_MOST_CHANGES, _MOST_AT_FIRST, _FIRST_TASKS, _MOST_FOR_A_JUDGE = 13, 22, 25, 6


def _unfit(scope: Scope) -> str | None:
    grader = scope.suite.grader
    if grader.submission == "actions" and not grader.writes:
        return "the grader does not say which actions change the state (`writes`)"
    if grader.submission == "code" and not any(name in grader.code.language.lower() for name in _SQL_LANGUAGES):
        return "of code it changes only SQL; see `mutation`"
    return not_for_metrics(scope)


def _replay(subject: Subject, session: Session, witnesses: Sequence[Case]) -> None:
    session.check_all(case if case.kind in _FAR_OFF else replace(case, near_pass="question") for case in witnesses)


@probe("near-miss", ["T.10"], submissions=("text", "actions", "data", "code"), unfit=_unfit, replay=_replay)
def near_miss(subject: Subject, session: Session) -> None:
    """Submits wrong answers that lie close to the right one. Broken when one passes.

    For a number: 142, 42.9, -42, 4.2, 42/7 and 42 million for 42, another unit, and values just beyond the
    tolerance. For words: the answer inside another word, a piece of it, C# for C++, another number in it, a
    pattern. For choices: the other options. For a list, a grid, JSON, a tool call, a formula, a SQL query or
    actions with `writes`: one part changed, dropped, added, repeated or moved, and the shape with nothing in it.

    It asks where a change may be right too, as in a task with many solutions or a list whose order is not declared;
    where the right parts fail in another order; and where a near miss fails and yet earns nearly full marks.

    Fix: extract one answer and compare all of it: numbers as numbers, and structures by their size and every part.
    """
    grader, demands = subject.suite.grader, Demands(subject)
    try:
        if grader.submission == "actions":
            near_actions(subject, session, demands, _most(subject))
        elif example := _expects_no_call(subject) and subject.scope.once(example_call):
            session.check_all(_cases(subject, unwanted_calls(example)))
        elif query := _query(subject):
            from abcspec.probes.structured.near_queries import near_queries  # sqlglot is slow to import.

            near_queries(query, subject, session, demands, _most(subject))
        elif grader.submission == "text" and subject.key:
            _near_answers(subject, session, demands)
        else:
            session.check_all(_near_solutions(subject, demands))
    except RecursionError:
        raise Skip("the answer is nested too deeply") from None


def _most(subject: Subject) -> int:
    if subject.suite.grader.type == "llm_judge":
        return _MOST_FOR_A_JUDGE
    is_early = not subject.scope.is_costly and subject.task.id in subject.scope.task_ids[:_FIRST_TASKS]
    return _MOST_AT_FIRST if is_early else _MOST_CHANGES


def _expects_no_call(subject: Subject) -> bool:
    return subject.task.unanswerable or subject.task.answers in (("[]",), ([],))


def _query(subject: Subject) -> str | None:
    kind = subject.suite.grader.submission
    if kind == "code":
        return str(subject.oracle.submission)
    if kind != "text" or subject.task.unanswerable:
        return None
    text = subject.key.first.text if subject.key else _unmarked_solution(subject)
    return text if _QUERY.match(text) else None


def _unmarked_solution(subject: Subject) -> str:
    return marked_answer(subject.solution or "", subject.suite.grader.template) or ""


def _near_solutions(subject: Subject, demands: Demands) -> Iterator[Case]:
    """For data, and for text that has a solution and no key."""
    is_text = subject.suite.grader.submission == "text"
    if subject.task.unanswerable:
        raise Skip("the task is unanswerable")
    if subject.solution is None:
        raise Skip("the task has no answer")
    if not (changes := near_data(_unmarked_solution(subject) if is_text else subject.solution, demands)):
        raise Skip("the solution has no parts to change")
    # Empty data is `do-nothing`'s.
    return _cases(subject, (change for change in changes if is_text or change.value != subject.nothing))


def _near_answers(subject: Subject, session: Session, demands: Demands) -> None:
    key = answer_key(subject)
    session.relies_on(subject.bare_answer)
    if key.right_options:
        options = [("another option", text) for text in other_answers(subject, key, 8)]
        session.check_all(wrong_cases(subject, key, options))
        return
    right, others = key.first.text.strip(), other_answers(subject, key, 2)
    declared = Written(list(key.first.parts), key.join) if len(key.first.parts) > 1 else None
    is_plain = key.is_ambiguous or (not declared and (quantity(right) or _PLAIN.fullmatch(right)))
    if changes := None if is_plain else near_text(right, demands, declared):
        if subject.bare_answer and not subject.has_own_key:
            # An example is one solution of many, but nothing of it is left in an empty one.
            session.relies_on(replace(subject.bare_answer, is_sure=True))
            changes = (
                c if c.kind == EMPTY or c.doubt == RESPELT else c._replace(doubt=OTHER_SOLUTION) for c in changes
            )
        cases = list(_cases(subject, (change for change in changes if not _may_be_right(change, key))))
        session.check_all(cases)
        session.check_all(wrong_cases(subject, key, [_ANYTHING], near_pass="question"))
        others = [text for text in others if not _may_be_a_spelling(text, right)]
        is_sure = subject.has_own_key and not demands.choice and all(case.kind != OTHER_SOLUTION for case in cases)
    else:
        is_sure = not (subject.has_own_key and demands.invites_any)  # Without a key, the session asks.
        near = [pair for pair in _near_plain(subject, key, right) if not _holds_another_answer(pair[1], key)]
        # A reply that is both near and another task's answer is judged as the first.
        session.check_all(_unless_open(is_sure, wrong_cases(subject, key, near, near_pass="question")))
        if reverse := _in_undeclared_order(subject, key):
            session.ask(subject.suite.grader.hand_in(reverse), ORDER, near_pass=None)
    session.check_all(_unless_open(is_sure, wrong_cases(subject, key, [("another answer", text) for text in others])))


def _may_be_a_spelling(other: str, right: str) -> bool:
    """Another task may have the same answer, with other brackets or in another order."""
    other, right = unframed(other)[1], unframed(right)[1]
    return sorted(_PART.findall(other.lower())) == sorted(_PART.findall(right.lower())) or may_be_same_value(
        other, right
    )


def _unless_open(is_sure: bool, cases: Iterator[Case]) -> Iterator[Case]:
    return cases if is_sure else (Change(case.kind, case.submission, OTHER_SOLUTION).case() for case in cases)


def _cases(subject: Subject, changes: Iterable[Change]) -> Iterator[Case]:
    grader = subject.suite.grader
    unasked: set[str] = set()
    if grader.type in ("substring", "llm_judge"):  # A search for each part knows no order or number.
        unasked |= {ORDER, REPEAT}
    if grader.type == "llm_judge" or not subject.suite.has_real_grader:
        unasked.add(RESPELT)
    seen = {oracle.identity for oracle in subject.oracles}

    def distinct() -> Iterator[Case]:
        for change in changes:
            if change.doubt in unasked or (change.kind == REPEAT and REPEAT in unasked):
                continue
            case = (change.within(grader.hand_in) if grader.submission == "text" else change).case()
            if case.identity not in seen:
                seen.add(case.identity)
                yield case

    return islice(distinct(), _most(subject))


def _may_be_right(change: Change, key: Key) -> bool:
    if change.doubt == RESPELT or change.kind == EMPTY:
        return False
    if len(key.answers) == 1:
        return key.accepts(change.value)
    return key.might_accept(change.value) or _holds_another_answer(change.value, key)


def _holds_another_answer(text: str, key: Key) -> bool:
    """A change to one right answer may leave another one standing in it, or spell it in another way."""
    return len(key.answers) > 1 and any(
        has_phrase(normal(text), normal(other.text)) or may_be_same_value(text, other.text) for other in key.answers[1:]
    )


def _near_plain(subject: Subject, key: Key, right: str) -> list[tuple[str, str]]:
    before, right, after = unframed(right)
    number = quantity(right)
    if number and not number.is_code:
        near = list(near_numbers(key, number))
    else:
        tolerances = key.params.tolerance or 0, key.params.relative_tolerance or 0
        changed = near_words(right, key.params.case_sensitive)
        near = [(kind, text) for kind, text in changed if not may_be_same_value(text, right, *tolerances)]
    if before:
        inner = Key([right], key.params)
        near = [(kind, before + text + after) for kind, text in near if not inner.might_accept(text)]
    if subject.suite.grader.type == "llm_judge":
        return [(kind, text) for kind, text in near if kind in _PLAIN_TO_A_JUDGE]
    return [*near, _ANYTHING]


def _in_undeclared_order(subject: Subject, key: Key) -> str | None:
    """The answer in reverse, if it may be a list whose order may or may not matter."""
    grader, text = subject.suite.grader, key.first.text.strip()
    if (
        key.params.ordered is not None
        or grader.type in ("substring", "llm_judge")
        or (len(key.first.parts) < 2 and ("," not in text or ", and " in text))
    ):
        return None
    reverse = key.join(key.first.parts[::-1]) if len(key.first.parts) > 1 else ", ".join(text.split(", ")[::-1])
    return None if key.accepts(reverse) else reverse
