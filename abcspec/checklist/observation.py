"""What rules and probes hand to the scorecard."""

from dataclasses import dataclass
from typing import Literal

from abcspec.spec.document import Pointer

Evidence = Literal["declared", "inspected", "probed"]


@dataclass(frozen=True)
class Observation:
    """What one rule or probe learnt about one item."""

    item: str
    holds: bool | None
    """None where it could not tell; the reason then says what is missing."""
    evidence: Evidence | None
    reason: str
    by: str
    grader: str | None = None
    """Set where it speaks for that grader alone."""
    at: Pointer | None = None
    waived: bool = False
    masked_reason: str | None = None
    """The reason without answers, where it quotes any."""
