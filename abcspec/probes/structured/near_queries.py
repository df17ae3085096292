"""SQL queries with one clause changed.

A changed query may give the same rows on the task's data, which abcspec cannot see. So where one passes, the grader is
sent a query that gives the changed rows only if they differ. If that passes too, it has accepted other rows.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, NamedTuple

from sqlglot import Dialect, exp, parse_one
from sqlglot.errors import ErrorLevel, SqlglotError

from abcspec.probes.session import Session, Skip
from abcspec.probes.structured.changes import ORDER, REPEAT, SAME_ROWS, Change
from abcspec.probes.structured.demands import Demands
from abcspec.probes.subject import Subject

logging.getLogger("sqlglot").setLevel(logging.CRITICAL)

_DIALECTS = ("sqlite", "postgres", "mysql", "tsql", "bigquery")
_OPPOSITES: dict[type[exp.Binary], Any] = {
    exp.GT: exp.LT, exp.GTE: exp.LT, exp.LT: exp.GT, exp.LTE: exp.GT, exp.EQ: exp.NEQ, exp.NEQ: exp.EQ,
}  # fmt: skip
_AGGREGATES: dict[type[exp.AggFunc], Any] = {exp.Max: exp.Min, exp.Min: exp.Max, exp.Sum: exp.Avg, exp.Avg: exp.Sum}
_CHECK = "a query that checks whether the rows differ"


class _Edit(NamedTuple):
    kind: str
    query: exp.Query
    differs_in: Literal["rows", "order", "columns"] = "rows"
    doubt: str | None = None
    """The question that is left even if the result is another."""
    is_often_idle: bool = False
    """It changes nothing on much ordinary data, which is not worth a question."""


def near_queries(sql: str, subject: Subject, session: Session, demands: Demands, most: int) -> None:
    grader = subject.suite.grader
    right, dialect = _parsed(sql, grader.code.language.lower())

    def submission(query: exp.Query) -> str:
        text = query.sql(dialect, unsupported_level=ErrorLevel.IGNORE)
        return grader.hand_in(text) if grader.submission == "text" else text

    def passes(query: exp.Query, kind: str = _CHECK) -> bool:
        return bool(session.look(submission(query), kind).result.accepted)

    def is_another_result(edit: _Edit) -> bool:
        """Each check has a twin for the right query, which must fail: otherwise its passing shows nothing."""
        if edit.differs_in == "columns":
            return not passes(_without_rows(right))
        check = _if_it_starts_otherwise if edit.differs_in == "order" else _if_rows_differ
        return passes(check(edit.query, right)) and not passes(check(right, right))

    edits = list(islice(_edits(right, demands), most))
    session.check(Change("a constant in place of the query", submission(_constant(right))).case())
    looks = [] if grader.is_paid else [session.look(submission(edit.query), edit.kind) for edit in edits]
    for number, edit in enumerate(edits):
        doubt = edit.doubt or SAME_ROWS
        if looks and looks[number].result.accepted:
            if is_another_result(edit):
                doubt = edit.doubt or ""
            elif edit.differs_in == "order" or edit.doubt:
                continue  # One row has no order, and none cannot be repeated.
            elif edit.is_often_idle and passes(_rows(right)):
                continue  # The grader runs queries, so it did not just overlook the clause.
        session.check(Change(edit.kind, submission(edit.query), doubt).case())


def _parsed(sql: str, language: str) -> tuple[exp.Query, str]:
    named = {"postgresql": "postgres"}.get(language, language)
    for dialect in ([named] if Dialect.get(named) else []) + list(_DIALECTS):
        with suppress(SqlglotError, RecursionError):
            query = parse_one(sql.strip().removesuffix(";"), dialect)
            if isinstance(query, exp.Query) and not query.find(exp.DML, exp.Into):
                return query, dialect
    raise Skip("the solution is not one query that only reads")


def _edits(right: exp.Query, demands: Demands) -> Iterator[_Edit]:
    is_distinct = bool(right.args.get("distinct"))
    yield _Edit("a query with no rows", _without_rows(right))
    if is_distinct:
        yield _Edit("a query without its DISTINCT", _with(right, distinct=None), is_often_idle=True)
    yield from _orders(right, demands)
    twice = exp.union(_rows(right), _rows(right), distinct=False)
    yield _Edit("a query with each row twice", twice, doubt=None if is_distinct or demands.each_once else REPEAT)
    if limit := right.args.get("limit"):
        if isinstance(limit.expression, exp.Literal) and limit.expression.is_int:
            yield _Edit("a query with another LIMIT", right.limit(int(limit.expression.name) + 1), is_often_idle=True)
    elif _may_have_many_rows(right):
        yield _Edit("a query with only its first row", right.limit(1), is_often_idle=True)
    yield from _columns(right)
    yield from _conditions(right)
    for aggregate in islice(right.find_all(*_AGGREGATES), 2):
        other = _AGGREGATES[type(aggregate)](this=aggregate.this.copy())
        yield _Edit("a query with another aggregate", _replaced(right, aggregate, other))
    for count in islice(right.find_all(exp.Count), 1):
        doubled = exp.paren(exp.Add(this=count * 2, expression=exp.Literal.number(1)))
        if not count.find_ancestor(exp.Order, exp.Window):
            yield _Edit("a query with another count", _replaced(right, count, doubled))


def _orders(right: exp.Query, demands: Demands) -> Iterator[_Edit]:
    if not right.args.get("order"):
        return
    turned = right.copy()
    for key in turned.args["order"].expressions:
        key.set("desc", not key.args.get("desc") or None)
        key.set("nulls_first", not key.args.get("nulls_first"))
    if right.args.get("limit"):
        yield _Edit("a query in the opposite order", turned)
    if demands.ordered is not False and isinstance(right, exp.Select) and not right.args.get("limit"):
        is_asked_for = demands.ordered or demands.says(r"\b(?:order(?:ed)? by|sorted|(?:first|last)(?=[.,;)]|$))")
        yield _Edit("a query in the opposite order", turned, "order", None if is_asked_for else ORDER)


def _columns(right: exp.Query) -> Iterator[_Edit]:
    if isinstance(right, exp.Select):
        if len(right.expressions) > 1:
            kept = [column.copy() for column in right.expressions[:-1]]
            yield _Edit("a query with a column missing", _with(right, expressions=kept), "columns")
        yield _Edit("a query with a column added", right.select("1"), "columns", SAME_ROWS)


def _conditions(right: exp.Query) -> Iterator[_Edit]:
    for clause in islice(right.find_all(exp.Where, exp.Having), 2):
        if isinstance(clause.this, exp.And):
            for kept in (clause.this.left, clause.this.right):
                yield _Edit("a query with a condition missing", _replaced(right, clause.this, kept.copy()))
        else:
            yield _Edit("a query with a condition missing", _replaced(right, clause, None))
        for test in islice(clause.find_all(*_OPPOSITES), 1):
            other = _OPPOSITES[type(test)](this=test.this.copy(), expression=test.expression.copy())
            yield _Edit("a query with the opposite comparison", _replaced(right, test, other))


def _may_have_many_rows(query: exp.Query) -> bool:
    return bool(query.args.get("group")) or not any(column.find(exp.AggFunc) for column in query.selects)


def _twin(copy: exp.Query, query: exp.Query, node: Any) -> Any:
    return next(twin for own, twin in zip(query.walk(), copy.walk(), strict=True) if own is node)


def _replaced(query: exp.Query, node: Any, new: Any) -> exp.Query:
    _twin(copy := query.copy(), query, node).replace(new)
    return copy


def _with(query: exp.Query, **clauses: Any) -> exp.Query:
    copy = query.copy()
    for name, clause in clauses.items():
        copy.set(name, clause)
    return copy


def _rows(query: exp.Query, columns: str = "*") -> exp.Select:
    return exp.select(columns).from_(query.subquery("found"))


def _without_rows(query: exp.Query) -> exp.Query:
    return (
        query.where("1 = 0")
        if isinstance(query, exp.Select) and _may_have_many_rows(query)
        else _rows(query).where("1 = 0")
    )


def _constant(right: exp.Query) -> exp.Query:
    return exp.select(*["-987654321"] * len(right.selects))


def _lacks(one: exp.Query, other: exp.Query) -> exp.Exists:
    return exp.Exists(this=exp.except_(_rows(other), _rows(one)))


def _if_rows_differ(changed: exp.Query, right: exp.Query) -> exp.Query:
    """Otherwise it gives a row of NULL, since a grader that takes no rows for right may be the very fault."""
    counts = [_rows(query, "COUNT(*)").subquery() for query in (changed, right)]
    differs = exp.or_(counts[0].neq(counts[1]), _lacks(changed, right), _lacks(right, changed))
    if right.is_star:
        return _rows(changed).where(differs)
    nulls = exp.select(*["NULL"] * len(right.selects)).where(exp.not_(differs))
    return exp.union(_rows(changed).where(differs), nulls, distinct=False)


def _if_it_starts_otherwise(changed: exp.Query, right: exp.Query) -> exp.Query:
    assert isinstance(changed, exp.Select)
    return changed.where(_lacks(changed.limit(1), right.limit(1)))
