"""Right submissions that a grader need not accept. What it fails is asked about, in as few questions as will do."""

from collections.abc import Iterable, Mapping

from abcspec.probes.session import Call, Session

_ANY_OTHER_WAY = "the right answer, written in any other way"
Variants = Mapping[str, str]
"""The kind of each submission, with the most surprising one to fail first."""


def tried(session: Session, variants: Variants) -> list[Call]:
    return [session.look(text, kind, expect="accept") for text, kind in variants.items()]


def passes(call: Call) -> bool:
    return bool(call.result.accepted)


def ask_about_failures(session: Session, calls: Iterable[Call], is_strict: bool) -> None:
    """A grader that `is_strict` takes no variant at all, which is one matter and not many."""
    for call in calls:
        if call.result.accepted is False:
            kind = _ANY_OTHER_WAY if is_strict else call.case.kind
            session.ask(call.case.submission, kind, expect="accept", may_earn_less=True)
