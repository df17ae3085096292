"""The keys and values that may stand at a place in a spec, read from its JSON Schema."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

from abcspec.lint.fixes.outline import OutlineNode
from abcspec.spec.document import Pointer
from abcspec.spec.load import Names
from abcspec.spec.params import PARAMS_BY_TYPE, Params
from abcspec.spec.schema import json_schema

Schema = dict[str, Any]

_NAMED: dict[tuple[str, ...], str] = {
    ("waivers", "rule"): "rule",
    ("waivers", "probe"): "probe",
    ("waivers", "grader"): "graders",
    ("graders", "cases", "items"): "checklist item",
    ("ground_truth", "stored_in"): "environments",
    ("environments", "reads"): "environments",
}
_schema = cache(json_schema)


class Vocabulary:
    def __init__(self, root: OutlineNode, names: Names) -> None:
        self._root, self._names = root, names

    def keys(self, pointer: Pointer) -> dict[str, Schema]:
        return {key: field for form in self._forms(pointer) for key, field in form.get("properties", {}).items()}

    def values(self, pointer: Pointer) -> list[str]:
        """As YAML writes them. Nothing, where any text will do."""
        kind = self.kind_of_name(pointer)
        if kind and kind in self._names:
            return list(self._names[kind]())
        if kind:
            entries = section.children if (section := self._root.get(kind)) else []
            return [entry.text_at("name") or entry.text_at("type") or "agent" for entry in entries]
        values: list[Any] = []
        for form in self._forms(pointer):
            values += [form["const"]] if "const" in form else form.get("enum", [])
            values += [True, False] if "boolean" in form.get("type", "") and "env" not in pointer else []
        return [value if isinstance(value, str) else json.dumps(value) for value in values]

    def kind_of_name(self, pointer: Pointer) -> str | None:
        """What the value names, such as a `rule`, or the section that defines it."""
        return _NAMED.get(tuple(step for step in pointer if isinstance(step, str)))

    def _forms(self, pointer: Pointer) -> list[Schema]:
        if not pointer:
            return [_schema()]
        if pointer[0] == "graders" and pointer[2:] == ("params",):
            params = PARAMS_BY_TYPE.get(self._root.text_at(*pointer[:2], "type"))
            return [_schema()["$defs"][params.__name__] if params else _common_params()]
        step = pointer[-1]
        forms: list[Schema] = []
        for form in self._forms(pointer[:-1]):
            if isinstance(step, int):
                child = form.get("items")
            else:
                child = form.get("properties", {}).get(step, form.get("additionalProperties"))
            forms += _alternatives(child) if isinstance(child, dict) else []
        return forms


def _common_params() -> Schema:
    fields = _schema()["$defs"][next(iter(PARAMS_BY_TYPE.values())).__name__]["properties"]
    return {"properties": {key: fields[key] for key in Params.keys()}}  # noqa: SIM118


def _alternatives(schema: Schema) -> Iterator[Schema]:
    if "$ref" in schema:
        schema = _schema()["$defs"][schema["$ref"].rpartition("/")[2]]
    yield schema
    for option in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from _alternatives(option)
