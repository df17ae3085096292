"""Cases that can be cut down, part by part. The session does the cutting, once a case has fooled the grader."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from abcspec.probes.session import Case

T = TypeVar("T")


def of_parts(parts: Sequence[T], build: Callable[[Sequence[T]], Case | None]) -> Case | None:
    """The case of all the parts. `build` gives None for parts that would no longer be surely wrong."""

    def smaller() -> Iterator[Case]:
        size = len(parts)
        while size:
            for start in range(0, len(parts), size):
                if case := of_parts([*parts[:start], *parts[start + size :]], build):
                    yield case
            size //= 2

    if whole := build(parts):
        whole.smaller = smaller
    return whole
