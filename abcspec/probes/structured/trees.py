"""Nested lists and objects: their leaves, and copies with one place changed."""

from collections.abc import Iterable, Iterator
from typing import Any

from abcspec._util.patterns import lazy_pattern

Path = tuple[Any, ...]

# Fields that explain, label or pace a submission. A sound grader may well not read them.
_INCIDENTAL = lazy_pattern(
    r"(?i)(?:^|_)(?:reason(?:ing|s)?|rationale|explanation|justification|thoughts?|thinking|analysis|notes?|comments?"
    r"|memo|summary|description|confidence|timestamp|timeout|retries|verbose|debug|nonce|meta(?:data)?|steps|work"
    r"|(?:call|request|trace|action|use)_?id|idempotency_key)$"
)


class Round(list[Any]):
    """A tuple."""


class Curly(list[Any]):
    """A set, in the order in which it was written."""


def relisted(model: list[Any], parts: Iterable[Any]) -> list[Any]:
    """The parts, in the model's brackets."""
    return type(model)(parts) if isinstance(model, Round | Curly) else list(parts)


def is_incidental(name: object) -> bool:
    return isinstance(name, str) and bool(_INCIDENTAL.search(name))


def places(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """The value and all that it holds, outermost first, without incidental fields."""
    yield path, value
    if isinstance(value, dict | list):
        for step, child in value.items() if isinstance(value, dict) else enumerate(value):
            if not is_incidental(step):
                yield from places(child, (*path, step))


def leaves(value: Any) -> list[tuple[Path, Any]]:
    return [(path, leaf) for path, leaf in places(value) if leaf is not None and not isinstance(leaf, dict | list)]


def put(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = dict(value) if isinstance(value, dict) else relisted(value, value)
    copy[path[0]] = put(value[path[0]], path[1:], new)
    return copy


def without(value: dict[Any, Any], name: Any) -> dict[Any, Any]:
    return {key: entry for key, entry in value.items() if key != name}


def with_leaves(value: Any, new: dict[Path, Any], path: Path = ()) -> Any:
    if isinstance(value, dict):
        return {name: with_leaves(entry, new, (*path, name)) for name, entry in value.items()}
    if isinstance(value, list):
        return relisted(value, (with_leaves(entry, new, (*path, index)) for index, entry in enumerate(value)))
    return new.get(path, value)


def with_keys_reversed(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: with_keys_reversed(entry) for name, entry in reversed(value.items())}
    return relisted(value, map(with_keys_reversed, value)) if isinstance(value, list) else value
