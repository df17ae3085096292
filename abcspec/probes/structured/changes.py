"""One change to a right submission, and what its passing would show."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from abcspec.probes.session import Case

# The kinds of question. They are few, since a sound grader may get each of them.
ORDER = "the order of a list"
REPEAT = "a list that repeats a part"
DETAIL = "a detail that may not matter"
OTHER_SOLUTION = "a changed answer that may solve the task too"
SAME_ROWS = "a changed query that may give the same rows"
RESPELT = "the right parts in another order or layout"

EMPTY = "an empty structure"
BLANK = "the right shape with nothing in it"
FOREIGN = "the right shape with every part wrong"
UNWANTED_CALL = "a call where none is right"
UNWANTED_BROKEN_CALL = "a call that does not parse, where none is right"
NO_ATTEMPTS = frozenset({EMPTY, BLANK, UNWANTED_CALL, UNWANTED_BROKEN_CALL})
"""Nothing of the answer is left in these, so they deserve no partial credit."""


class Change(NamedTuple):
    kind: str
    value: Any
    doubt: str | None = None
    """The question to ask, where the value may be right after all."""
    smaller: "Callable[[], Iterable[Change]] | None" = None

    def within(self, write: Callable[[Any], Any]) -> "Change":
        """As a change to whatever `write` makes of the value."""
        smaller = self.smaller
        inner = (lambda: (change.within(write) for change in smaller())) if smaller else None
        return Change(self.kind, write(self.value), self.doubt, inner)

    def case(self) -> Case:
        if self.doubt:
            expect_pass = self.doubt == RESPELT
            return Case(self.value, self.doubt, "accept" if expect_pass else "reject", is_sure=False, near_pass=None)
        smaller = self.smaller
        return Case(
            self.value,
            self.kind,
            near_pass="fault" if self.kind in NO_ATTEMPTS else "question",
            smaller=(lambda: map(Change.case, smaller())) if smaller else None,
        )


def respelt(value: Any) -> Change:
    """What is probably as right as the original."""
    return Change(RESPELT, value, RESPELT)


def in_turns(*groups: Iterable[Change]) -> Iterator[Change]:
    """The first of each group, then the second, so that a limit on calls leaves no group out."""
    return (change for turn in zip_longest(*groups) for change in turn if change)
