"""The oracle's actions, with one that changes the state dropped, repeated, moved or given another argument."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.model import Suite
from abcspec.benchmark.select import is_true, select
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.shrinking import of_parts
from abcspec.probes.structured.changes import DETAIL, Change, in_turns, respelt
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_leaves import chosen, is_prose, other_leaf
from abcspec.probes.structured.tool_calls import call_in
from abcspec.probes.structured.trees import Path, leaves, places, put, with_leaves
from abcspec.probes.subject import Subject

_TOOL_FIELDS = ("name", "tool", "action", "do", "op", "type", "command", "function", "method")
_ADDS = lazy_pattern(
    r"(?i)(?:^|\.)(?:pay|refund|transfer|send|add|append|insert|create|book|charge|deposit|withdraw|buy)"
)
_SETS = lazy_pattern(r"(?i)(?:^|\.)(?:set|update|modify|change|edit|write|put|rename)")
_CREATES = lazy_pattern(r"(?i)(?:^|\.)(?:create|open|new|mkdir|register)")
_ID_FIELD = lazy_pattern(r"(?i)(?:^|_)ids?$")
_NO_SUCH_ID = 987654321
_MOST_WRITES, _MOST_CHECKS, _MOST_SEARCHED = 3, 4, 200


class _Write(NamedTuple):
    position: int
    tool: str
    arguments: Any
    spell: Any
    """From changed arguments back to an action."""

    @property
    def values(self) -> set[str]:
        return {str(leaf) for _, leaf in leaves(self.arguments)}

    @property
    def ids(self) -> set[str]:
        return {str(leaf) for path, leaf in leaves(self.arguments) if _is_id(path, leaf)}


def near_actions(subject: Subject, session: Session, demands: Demands, most: int) -> None:
    actions = subject.solution if isinstance(subject.solution, list) else []
    writes = _writes(subject.suite, actions)
    if not writes or subject.task.unanswerable:
        raise Skip("the oracle changes no state")
    positions = {write.position for write in writes}
    reads = [action for position, action in enumerate(actions) if position not in positions]
    kind = "the oracle without the actions that change the state"
    # With no action at all, it is `do-nothing`'s.
    whole = of_parts(reads, lambda kept: Case(list(kept), kind, near_pass="question") if kept or not reads else None)
    assert whole
    session.check(whole)
    picked = [write for _, write in chosen([((write.position,), write) for write in writes], demands)[:_MOST_WRITES]]

    def passes(change: Change) -> bool:
        return not subject.suite.grader.is_paid and bool(session.look(change.value, change.kind).result.accepted)

    arguments, seen = [], []
    for write in picked:
        dropped = _dropped(actions, write, writes)
        others = _other_arguments(subject, demands, actions, write, _doubt(write, writes))
        # The environment may refuse a write, and then its arguments are of no account.
        if not passes(dropped):
            arguments.append(others)
            seen.append(write)
        elif _SETS.search(write.tool) and not all(map(passes, islice(others, _MOST_CHECKS))):
            dropped = dropped._replace(doubt=DETAIL)  # It sets what was already so.
        if len(writes) > 1:
            session.check(_case(dropped, reads))
    changes = in_turns(*arguments, _reordered(actions, writes), _repeated(subject, actions, seen))
    session.check_all(_case(change, reads) for change in islice(changes, max(most - len(picked), 0)))


def _writes(suite: Suite, actions: list[Any]) -> list[_Write]:
    return [_read(n, action) for n, action in enumerate(actions) if is_true(select(suite.grader.writes, action))]


def _read(position: int, action: Any) -> _Write:
    if call := call_in(action):
        return _Write(position, call.name, call.arguments, partial(call.spell, call.name))
    if isinstance(action, dict):
        field = next((name for name in _TOOL_FIELDS if isinstance(action.get(name), str)), None)
        arguments = {name: value for name, value in action.items() if name != field}
        return _Write(position, action.get(field, ""), arguments, lambda new: {**action, **new})
    words = action.split(" ") if isinstance(action, str) else action if isinstance(action, list) else []
    spell = " ".join if isinstance(action, str) else list
    return _Write(position, str(words[0]) if words else "", words[1:], lambda new: spell([*words[:1], *new]))


def _is_id(path: Path, leaf: Any) -> bool:
    is_code = isinstance(leaf, str) and " " not in leaf and re.search(r"\d", leaf) and re.search(r"[A-Za-z#]", leaf)
    return bool(is_code or _ID_FIELD.search(_field(path)))


def _field(path: Path) -> str:
    return next((step for step in reversed(path) if isinstance(step, str)), "")


def _doubt(write: _Write, writes: list[_Write]) -> str | None:
    """A later write may overwrite this one, and one that is repeated may add nothing."""
    for other in writes:
        is_related = other.tool == write.tool or not other.values or other.values & write.values
        is_same = (other.tool, other.arguments) == (write.tool, write.arguments)
        if (other.position > write.position and is_related) or (is_same and other is not write):
            return DETAIL
    return None


def _case(change: Change, reads: list[Any]) -> Case:
    """With fewer actions that only read, it is as wrong."""
    if change.doubt:
        return change.case()

    def keeping(kept: Sequence[int]) -> Case:
        left = [action for n, action in enumerate(change.value) if n in kept or n not in spare]
        return change._replace(value=left).case()

    spare = [position for position, action in enumerate(change.value) if action in reads]
    return of_parts(spare, keeping) or change.case()


def _dropped(actions: list[Any], write: _Write, writes: list[_Write]) -> Change:
    which = "its last change" if write is writes[-1] else "one of its changes"
    rest = [*actions[: write.position], *actions[write.position + 1 :]]
    return Change(f"the oracle without {which} to the state", rest, _doubt(write, writes))


def _other_arguments(
    subject: Subject, demands: Demands, actions: list[Any], write: _Write, doubt: str | None
) -> Iterator[Change]:
    def with_values(new: dict[Path, Any]) -> Any:
        return put(actions, (write.position,), write.spell(with_leaves(write.arguments, new)))

    found = chosen([(path, leaf) for path, leaf in leaves(write.arguments) if not is_prose(leaf)], demands)
    others = {
        path: other for path, leaf in found if (other := _other_value(subject, demands, write, path, leaf)) != leaf
    }
    for path, other in others.items():
        yield Change("an action with another value for one argument", with_values({path: other}), doubt)
    for path, parts in places(write.arguments):
        if path and isinstance(parts, list) and len(parts) > 1 and parts[-1] not in parts[:-1]:
            shorter = write.spell(put(write.arguments, path, parts[:-1]))
            yield Change("an action with a part of a list missing", put(actions, (write.position,), shorter), doubt)


def _other_value(subject: Subject, demands: Demands, write: _Write, path: Path, leaf: Any) -> Any:
    if not _is_id(path, leaf):
        return other_leaf(leaf, demands)
    if subject.scope.can_do_damage:  # Another real id would be somebody else's record.
        return f"{leaf}{_NO_SUCH_ID}" if isinstance(leaf, str) else _NO_SUCH_ID
    # An id that exists gets further than one that the environment refuses.
    real = subject.scope.once(_ids_by_field).get(_field(path), [])
    return next((other for other in real if str(other) not in write.values), other_leaf(leaf, demands))


def _ids_by_field(suite: Suite) -> dict[str, list[Any]]:
    found: dict[str, dict[Any, None]] = {}
    for actions in map(suite.solution, suite.tasks[:_MOST_SEARCHED]):
        for write in _writes(suite, actions if isinstance(actions, list) else []):
            for path, leaf in leaves(write.arguments):
                if _is_id(path, leaf):
                    found.setdefault(_field(path), {})[leaf] = None
    return {field: list(ids) for field, ids in found.items()}


def _repeated(subject: Subject, actions: list[Any], picked: list[_Write]) -> Iterator[Change]:
    """Only a write that adds something. To set or cancel a thing twice does no harm."""
    for write in picked if not subject.scope.can_do_damage else []:
        if _ADDS.search(write.tool):
            yield Change("an action repeated", [*actions[: write.position + 1], *actions[write.position :]], DETAIL)


def _reordered(actions: list[Any], writes: list[_Write]) -> Iterator[Change]:
    for write in writes:
        lists = [(path, part) for path, part in places(write.arguments) if isinstance(part, list) and len(part) > 1]
        # Lists of one length may be paired with each other. Numbers are more often a sequence than a set.
        for size in dict.fromkeys(len(part) for path, part in lists if path and not isinstance(part[0], int | float)):
            arguments = write.arguments
            for path, part in [place for place in lists if len(place[1]) == size][::-1]:
                arguments = put(arguments, path, part[::-1])
            if arguments != write.arguments:
                yield respelt(put(actions, (write.position,), write.spell(arguments)))
    for first, second in pairwise(writes):
        swapped = put(
            put(actions, (first.position,), actions[second.position]), (second.position,), actions[first.position]
        )
        if (
            first.ids - second.ids
            and second.ids - first.ids
            and (first.tool == second.tool or not first.ids & second.ids)
        ):
            yield respelt(swapped)
        elif _needs_its_place(first, second):
            yield Change("two actions swapped", swapped, DETAIL)


def _needs_its_place(first: _Write, second: _Write) -> bool:
    if first.tool == second.tool:
        return bool(_SETS.search(first.tool) and first.values & second.values and first.values != second.values)
    return bool(_CREATES.search(first.tool) and first.values & second.values)
