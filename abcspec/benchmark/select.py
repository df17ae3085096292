"""Picking values out of task records."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from abcspec.spec.document import WrittenFloat
from abcspec.spec.fields import FromTask, as_written
from abcspec.spec.tasks import PLACEHOLDER

Record = dict[str, Any]
_ONE_FIELD = re.compile(r'([A-Za-z_][A-Za-z0-9_]*)|"([^"\\]*)"')
_FIELD_IS_TEXT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*) *== *'([^'\\]*)'")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")


def field_name(selector: str) -> str | None:
    """The field that a selector names, if it does no more than that."""
    match = _ONE_FIELD.fullmatch(selector)
    return match[1] or match[2] if match else None


@cache
def _compiled(selector: str) -> Callable[[Any], Any]:
    if (name := field_name(selector)) is not None:
        return lambda value: value.get(name) if isinstance(value, dict) else None
    if match := _FIELD_IS_TEXT.fullmatch(selector):  # Each of many graders may test every record in this way.
        key, text = match.groups()
        return lambda value: isinstance(value, dict) and value.get(key) == text
    from abcspec.benchmark.queries import query

    return query(selector)


def select(selector: str | None, value: Any) -> Any:
    return None if selector is None else _compiled(selector)(value)


def is_true(value: Any) -> bool:
    """JMESPath's truth, except that the ways in which tables write "no" are false."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "false", "no", "0")
    return bool(value)


def per_task(setting: Any, record: Record) -> Any:
    return select(setting.field, record) if isinstance(setting, FromTask) else setting


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def written_json(value: Any, ensure_ascii: bool = True) -> str:
    """As `json.dumps`, but a number keeps its digits: 1.10 is not written 1.1, nor 1e999 Infinity."""
    if isinstance(value, WrittenFloat) and _JSON_NUMBER.fullmatch(value.text):
        return value.text
    if isinstance(value, list):
        return f"[{', '.join(written_json(entry, ensure_ascii) for entry in value)}]"
    if isinstance(value, dict):
        pairs = (f"{written_json(str(k), ensure_ascii)}: {written_json(v, ensure_ascii)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    return json.dumps(value, ensure_ascii=ensure_ascii)


def placeholder_value(name: str, task_id: str, record: Record) -> str | None:
    selector = name.removeprefix("task.")
    value = task_id if name == "id" else record[selector] if selector in record else select(selector, record)
    if isinstance(value, list | dict):
        return written_json(value, ensure_ascii=False)
    return None if value is None else as_text(as_written(value))


def fill(pattern: str, task_id: str, record: Record) -> str:
    return PLACEHOLDER.sub(lambda match: placeholder_value(match[1], task_id, record) or "", pattern)
