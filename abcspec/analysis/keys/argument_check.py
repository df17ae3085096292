"""Checks many values, each against a schema of its own, in one run of the guarded JSON Schema checker."""

import json
import re
import warnings
from typing import Any

from abcspec.benchmark.schema_check import BadSchema, schema_faults

MOST_CHECKS = 50_000
_TYPES = {name: name for name in ("string", "integer", "number", "boolean", "array", "object", "null")}
_TYPES |= {"str": "string", "int": "integer", "float": "number", "double": "number", "bool": "boolean"}
_TYPES |= {"list": "array", "tuple": "array", "dict": "object"}
_PLAIN = {"type", "description", "title", "default"}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems")
_DEEPEST = 12
_LONGEST_PATTERN = 1_000
_MOST_RETRIES = 2
_as_json = json.JSONEncoder(default=str).encode
_BROKEN_RULE = re.compile(r" fails `(\w+): ")


class ArgumentCheck:
    def __init__(self) -> None:
        self.left_out: str | None = None
        """Why some values were not checked."""
        self._schemas: dict[str, int] = {}
        self._plain: dict[str, tuple[int, bool]] = {}
        self._checks: dict[tuple[int, str], int] = {}
        self._definitions: dict[str, Any] = {}
        self._definition_names: dict[tuple[str, str], str] = {}

    def schema_number(self, schema: Any, root: dict[str, Any]) -> tuple[int, bool]:
        """With whether the schema asks for no more than a type. `root` is what its `$ref`s point into."""
        if isinstance(schema, dict) and schema.keys() <= _PLAIN and isinstance(name := schema.get("type"), str):
            if name not in self._plain:
                self._plain[name] = self._number(self._usable(schema, root, 0))
            return self._plain[name]
        return self._number(self._usable(schema, root, 0))

    def _number(self, usable: dict[str, Any]) -> tuple[int, bool]:
        return self._schemas.setdefault(json.dumps(usable), len(self._schemas)), usable.keys() <= {"type"}

    def add(self, schema: tuple[int, bool], value: Any) -> int | None:
        """The check's index in what `run` returns. Equal checks are made once."""
        number, is_only_a_type = schema
        if is_only_a_type and value is not None:
            value = 0.5 if isinstance(value, float) and not value.is_integer() else _blank(value)
        check = number, _as_json(value)
        if check not in self._checks and len(self._checks) >= MOST_CHECKS:
            self.left_out = f"there are more than the limit of {MOST_CHECKS:,} different arguments"
            return None
        return self._checks.setdefault(check, len(self._checks))

    def run(self) -> list[str | None]:
        """For each check, the keyword that the value breaks, such as `enum`."""
        schemas, checks = list(map(json.loads, self._schemas)), list(self._checks)
        records = [_filed(number, json.loads(value)) for number, value in checks]
        for _ in range(_MOST_RETRIES + 1 if checks else 0):
            try:
                faults = schema_faults(_cabinet(schemas) | {"$defs": self._definitions}, records)
            except BadSchema as error:
                self.left_out = f"a tool's schema {error}"
                if error.record is None:
                    break
                schemas[checks[error.record][0]] = {}
            else:
                return [found[1] if fault and (found := _BROKEN_RULE.search(fault)) else None for fault in faults]
        return [None] * len(checks)

    def _usable(self, schema: Any, root: dict[str, Any], depth: int) -> dict[str, Any]:
        """As JSON Schema. Whatever is unknown or malformed is left out, so that it allows more and never less."""
        if not isinstance(schema, dict) or depth > _DEEPEST:
            return {}
        usable: dict[str, Any] = {}
        if types := _types(schema):
            usable["type"] = types
        if isinstance(values := schema.get("enum"), list) and values:
            # Tools often list the values of an array's items on the array.
            is_of_items = types == ["array"] and not any(isinstance(value, list) for value in values)
            usable |= {"items": {"enum": values}} if is_of_items else {"enum": values}
        elif "const" in schema:
            usable["enum"] = [schema["const"]]
        usable |= {name: schema[name] for name in _BOUNDS if type(schema.get(name)) in (int, float)}
        usable |= {name: schema[name] for name in _COUNTS if type(schema.get(name)) is int and schema[name] >= 0}
        if _is_pattern(schema.get("pattern")):
            usable["pattern"] = schema["pattern"]
        if "prefixItems" not in schema and (items := self._usable(schema.get("items"), root, depth + 1)):
            usable["items"] = items | usable.get("items", {})
        if isinstance(properties := schema.get("properties"), dict):
            usable["properties"] = {name: self._usable(entry, root, depth + 1) for name, entry in properties.items()}
            if schema.get("additionalProperties") is False and "patternProperties" not in schema:
                usable["additionalProperties"] = False
        if required := required_in(schema):
            usable["required"] = required
        # `oneOf` counts as `anyOf`, since branches that lost a keyword above may overlap.
        for keyword, name in (("oneOf", "anyOf"), ("anyOf", "anyOf"), ("allOf", "allOf")):
            if isinstance(branches := schema.get(keyword), list) and branches:
                usable[name] = [self._usable(branch, root, depth + 1) for branch in branches]
        if reference := self._reference(schema.get("$ref"), root, depth):
            usable["$ref"] = reference
        return {"anyOf": [usable, {"type": "null"}]} if schema.get("nullable") is True else usable

    def _reference(self, reference: Any, root: dict[str, Any], depth: int) -> str | None:
        """Only the tool's own definitions are followed."""
        found = re.fullmatch(r"#/(\$defs|definitions)/([^/]+)", reference) if isinstance(reference, str) else None
        if not found or not isinstance(definitions := root.get(found[1]), dict) or found[2] not in definitions:
            return None
        if (known := (json.dumps(definitions, default=str), found[2])) not in self._definition_names:
            name = self._definition_names[known] = str(len(self._definition_names))
            self._definitions[name] = self._usable(definitions[found[2]], root, depth + 1)
        return f"#/$defs/{self._definition_names[known]}"


def required_in(schema: dict[str, Any]) -> list[str]:
    names = schema.get("required")
    return list(dict.fromkeys(name for name in names if isinstance(name, str))) if isinstance(names, list) else []


def _types(schema: dict[str, Any]) -> list[str]:
    written = schema.get("type")
    names = [str(name) for name in (written if isinstance(written, list) else [written])]
    # Gemini writes STRING. Java's `String` and `Array` are left out: keys give such arguments as source code.
    types = [_TYPES.get(name.lower() if name.isupper() else name.removesuffix(", optional")) for name in names]
    return sorted({name for name in types if name}) if all(types) else []


def _is_pattern(pattern: Any) -> bool:
    if not isinstance(pattern, str) or len(pattern) > _LONGEST_PATTERN:
        return False
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, Warning, RecursionError, OverflowError):  # JavaScript's patterns have syntax that Python's lack.
        return False
    return True


def _blank(value: Any) -> Any:
    return next((kind() for kind in (bool, str, list, dict) if isinstance(value, kind)), 0)


def _cabinet(schemas: list[Any]) -> dict[str, Any]:
    """One schema for all, filed by the digits of their numbers: a flat one would be searched for every value."""
    cabinet: dict[str, Any] = {}
    for number, schema in enumerate(schemas):
        drawer = cabinet
        for digit in _digits(number):
            drawer = drawer.setdefault("properties", {}).setdefault(digit, {})
        drawer |= schema
    return cabinet


def _filed(number: int, value: Any) -> Any:
    for digit in reversed(_digits(number)):
        value = {digit: value}
    return value


def _digits(number: int) -> tuple[str, str]:
    return f"d{number // 256}", f"d{number % 256}"
