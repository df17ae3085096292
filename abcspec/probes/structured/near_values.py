"""Any nested value with one thing changed: a list, a grid, an object, or a call."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

from abcspec.probes.structured.changes import DETAIL, EMPTY, Change, in_turns
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_grids import is_grid, near_grids
from abcspec.probes.structured.near_leaves import chosen, is_prose, with_every_leaf_changed, with_one_leaf_changed
from abcspec.probes.structured.near_lists import near_lists, rearranged, resized
from abcspec.probes.structured.trees import is_incidental, leaves, places, put, relisted, without

UNKNOWN_NAME = "unexpected"
_MOST_INNER = 2


def near_values(value: list[Any] | dict[Any, Any], demands: Demands) -> Iterator[Change]:
    if not leaves(value):
        return
    yield Change(EMPTY, {} if isinstance(value, dict) else relisted(value, []))
    if isinstance(value, dict):
        values = with_one_leaf_changed(value, demands, "one value", demands.choice)
        yield from in_turns(values, _fields(value, demands), inner_changes(value, demands))
    elif is_grid(value, demands):
        yield from near_grids(value, demands)
    else:
        own = near_lists(value, demands)
        yield from in_turns(own, own, own, inner_changes(value, demands))


def inner_changes(value: Any, demands: Demands) -> Iterator[Change]:
    """Changes to the shape of the lists and objects inside it."""
    inner = [(path, part) for path, part in places(value) if path and isinstance(part, list | dict) and leaves(part)]
    inner.sort(key=lambda place: (len(place[0]), -len(place[1])))

    def changes(part: Any) -> Iterator[Change]:
        if isinstance(part, dict):
            return islice(_fields(part, demands), 1)
        if is_grid(part, demands):
            return near_grids(part, demands)
        return in_turns(resized(part, demands, demands.choice), rearranged(part, demands, demands.choice, False))

    def placed(path: tuple[Any, ...], part: Any) -> Iterator[Change]:
        return (change.within(partial(put, value, path)) for change in islice(changes(part), 4))

    return in_turns(*(placed(path, part) for path, part in inner[:_MOST_INNER]))


def _fields(value: dict[Any, Any], demands: Demands) -> Iterator[Change]:
    # An empty field, a zero or a no may be what a missing one stands for.
    needed = [((name,), entry) for name, entry in value.items() if entry and not is_incidental(name)]
    dropped = [
        Change("a field missing", without(value, name), demands.choice or (DETAIL if is_prose(entry) else None))
        for (name,), entry in chosen(needed, demands)[:3]
        if len(value) > 1
    ]
    yield from dropped[:1]
    yield from with_every_leaf_changed(value, demands, demands.choice)
    is_closed = demands.says(
        r"\b(?:exactly|only) (?:the|these) (?:\w+ )?(?:keys|fields)|\bno (?:other|extra|additional) (?:keys|fields)"
    )
    yield Change("an unknown field added", {**value, UNKNOWN_NAME: 1}, None if is_closed else demands.choice or DETAIL)
    if len(needed) > 1 and isinstance(one := needed[0][1], type(other := needed[-1][1])):
        numbers_or_words = not isinstance(one, list | dict) and str(one).lower()[:2] != str(other).lower()[:2]
        if numbers_or_words and not (demands.absolute or demands.relative or isinstance(one, float)):
            swapped = {**value, needed[0][0][0]: other, needed[-1][0][0]: one}
            yield Change("two values swapped", swapped, demands.choice or DETAIL)
    yield from dropped[1:]
