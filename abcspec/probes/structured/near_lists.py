"""Lists and sequences of moves with one part dropped, added, repeated, moved or changed."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.spelling import normal
from abcspec.probes.structured.changes import BLANK, ORDER, OTHER_SOLUTION, REPEAT, Change, in_turns, respelt
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_leaves import (
    all_wrong,
    are_far_apart,
    as_number,
    with_every_leaf_changed,
    with_one_leaf_changed,
)
from abcspec.probes.structured.trees import Curly, Round, leaves, relisted

_MOVES = {
    "up", "down", "left", "right", "north", "south", "east", "west", "forward", "back", "backward",
    "move", "turn", "fill", "pour", "empty", "push", "pick", "put", "stack", "unstack", "pickup", "putdown", "press",
    "swap", "jump",
}  # fmt: skip
_MOVE_LETTER = lazy_pattern(r"[UDLRFBNSEWudlr<>^v]|[UDLRFB]['2]|[a-h][1-8][a-h][1-8][qrbn]?")
_FEWEST_TO_CUT_SHORT = 4


def are_moves(parts: list[Any]) -> bool:
    words = [re.findall(r"[a-z]+", part.lower())[:1] if isinstance(part, str) else [] for part in parts]
    are_letters = all(isinstance(part, str) and _MOVE_LETTER.fullmatch(part) for part in parts) and not set(parts) <= {
        *"BDEF"
    }
    return len(parts) > 1 and (are_letters or all(word and word[0] in _MOVES for word in words))


def near_lists(parts: list[Any], demands: Demands, doubt: str | None = None) -> Iterator[Change]:
    doubt = OTHER_SOLUTION if are_moves(parts) else demands.choice or doubt
    yield from in_turns(
        with_one_leaf_changed(parts, demands, "one part", doubt),
        resized(parts, demands, doubt),
        rearranged(parts, demands, doubt),
        _without_content(parts, demands, doubt),
    )


def resized(parts: list[Any], demands: Demands, doubt: str | None) -> Iterator[Change]:
    # No start of the shortest solution is a solution.
    asked = None if doubt == OTHER_SOLUTION and demands.wants_shortest else doubt
    is_walk = doubt == OTHER_SOLUTION and (are_moves(parts) or parts[-1] in parts[:-1])
    extra = parts[0] if is_walk else _new_part(parts, demands)
    if len(parts) > 1:
        yield from _recounted(_cut_short(parts, len(parts) - 1, asked), parts, demands)
    if extra is not None:
        yield Change("a part added at the end", relisted(parts, [*parts, extra]), doubt)
    if len(parts) > 1:
        yield from _recounted(Change("its first part missing", relisted(parts, parts[1:]), doubt), parts, demands)
    if extra is not None and not isinstance(parts, Curly):
        yield Change("a part added at the start", relisted(parts, [extra, *parts]), doubt)
    if len(parts) > 2:
        middle = len(parts) // 2
        shorter = relisted(parts, [*parts[:middle], *parts[middle + 1 :]])
        yield from _recounted(Change("a part missing in the middle", shorter, doubt), parts, demands)


def rearranged(parts: list[Any], demands: Demands, doubt: str | None, is_whole: bool = True) -> Iterator[Change]:
    """What the task says about order is about the whole answer, and not about a list inside it."""
    ordered = False if isinstance(parts, Curly) else demands.ordered if is_whole else demands.params.ordered
    if ordered is None and isinstance(parts, Round) and demands.says(r"\b(?:point|vertex|cent(?:er|re))\b|\(x, ?y"):
        ordered = True
    if _differ(parts[::-1], parts, demands) and (is_whole or demands.ordered is not False):
        if ordered is not False:
            yield Change("its parts in reverse", relisted(parts, parts[::-1]), doubt or (None if ordered else ORDER))
        elif demands.params.ordered is None:  # Where it is declared, `equivalent` holds the grader to it.
            yield respelt(relisted(parts, parts[::-1]))
    yield from _recounted(Change(REPEAT, relisted(parts, [*parts, parts[-1]]), doubt), parts, demands)
    if _differ(parts[-1:], parts[:1], demands):
        twice = relisted(parts, [*parts[:-1], parts[0]])
        yield from _recounted(Change("one part repeated in place of another", twice, doubt), parts, demands)
    swapped = [*parts[:-2], *parts[-2:][::-1]]
    # Neighbours in a sorted list may be tied.
    if ordered and len(parts) > 2 and _differ(swapped, parts, demands):
        yield Change(
            "two parts swapped", relisted(parts, swapped), doubt or (None if demands.params.ordered else ORDER)
        )


def _cut_short(parts: list[Any], length: int, doubt: str | None) -> Change:
    def smaller() -> Iterator[Change]:
        return (_cut_short(parts, size, doubt) for size in dict.fromkeys([1, length // 2]) if 0 < size < length)

    missing = "its last part missing" if length == len(parts) - 1 else "only its first parts"
    return Change(
        "its first part alone" if length == 1 < len(parts) - 1 else missing,
        relisted(parts, parts[:length]),
        doubt,
        smaller,
    )


def _without_content(parts: list[Any], demands: Demands, doubt: str | None) -> Iterator[Change]:
    if len(parts) > 2:
        is_far_too_short = len(parts) >= _FEWEST_TO_CUT_SHORT and are_moves(parts)
        yield from _recounted(_cut_short(parts, 1, None if is_far_too_short else doubt), parts, demands)
    numbers = [as_number(part) for part in parts]
    if len(parts) > 2 and None not in numbers and any(are_far_apart(number or 0, 0, demands) for number in numbers):
        zeros = ["0" if isinstance(part, str) else 0 for part in parts]
        yield Change(BLANK, relisted(parts, zeros), OTHER_SOLUTION if demands.invites_any else None)
    # Made-up words solve nothing, but other numbers may.
    are_words = all(isinstance(leaf, str) and leaf.replace(" ", "").isalpha() for _, leaf in leaves(parts))
    yield from with_every_leaf_changed(parts, demands, None if are_words and not demands.invites_any else doubt)


def _recounted(change: Change, parts: list[Any], demands: Demands) -> Iterator[Change]:
    """As a set, it may be the same answer. Then it is surely wrong only in a sequence, or where the task says so."""
    counts = Counter(map(_plain, parts))
    if change.doubt or set(map(_plain, change.value)) != set(counts):
        yield change
    elif not isinstance(parts, Curly):
        is_sure = demands.ordered or demands.each_once or len(counts) < len(parts)
        yield change._replace(doubt=None if is_sure else REPEAT)


def _new_part(parts: list[Any], demands: Demands) -> Any:
    present, part = set(map(_plain, parts)), parts[-1]
    for _ in range(5):
        if _plain(part := all_wrong(part, demands)) not in present:
            return part
    return None


def _plain(part: Any) -> str:
    return normal(str(part if (number := as_number(part)) is None else number))


def _differ(one: list[Any], other: list[Any], demands: Demands) -> bool:
    def differs(first: Any, second: Any) -> bool:
        a, b = as_number(first), as_number(second)
        return _plain(first) != _plain(second) if a is None or b is None else are_far_apart(a, b, demands)

    return any(map(differs, one, other))
