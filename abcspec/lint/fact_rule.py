"""A rule that only asks whether one fact is declared."""

from collections.abc import Iterator
from typing import NamedTuple

from abcspec.benchmark.model import Benchmark, Suite
from abcspec.lint.rule import WARNING, Outcome, Rule, declared
from abcspec.spec.fields import Node
from abcspec.spec.params import PARAMS_BY_TYPE


class FactRule(NamedTuple):
    name: str
    item: str
    fact: str
    """`SECTION.FIELD`, or `TYPE.FIELD` for a parameter of each grader that has those of that type."""
    holds: str
    lacks: str
    """Both are clauses, as for `claim`."""
    summary: str
    why: str
    fix: str
    example: str
    """A sentence that declares the fact."""

    def as_rule(self) -> Rule:
        return Rule(self.name, (self.item,), WARNING, self._check, self._page())

    def _check(self, benchmark: Benchmark) -> Iterator[Outcome]:
        owner, _, field = self.fact.partition(".")
        kind = PARAMS_BY_TYPE.get(owner)
        nodes: list[tuple[Suite | None, Node]] = (
            [*benchmark.suites_with(kind)] if kind else [(None, getattr(benchmark.spec, owner))]
        )
        for suite, node in nodes:
            yield declared(node, field, self.holds, self.lacks, suite)

    def _page(self) -> str:
        bad, good = map(self._declared_as, ("false", self.example))
        return f"{self.summary}\n\n{self.why}\n\nFix: {self.fix}\n\nBad:\n    {bad}\n\nGood:\n    {good}"

    def _declared_as(self, value: str) -> str:
        owner, _, field = self.fact.partition(".")
        entry = f"{{{field}: {value}}}"
        return f"graders: [{{type: {owner}, params: {entry}}}]" if owner in PARAMS_BY_TYPE else f"{owner}: {entry}"
