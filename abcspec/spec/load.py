"""From a file to a checked `Spec`, or to every reason why it is not one."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import quote, suggest
from abcspec.spec.document import Document, Pointer
from abcspec.spec.fields import UNION_TAGS, Context, as_written
from abcspec.spec.model import FORMAT_VERSION, Spec
from abcspec.spec.params import PARAMS_BY_TYPE
from abcspec.spec.sources import unknown_claims

Names = Mapping[str, Callable[[], Collection[str]]]
"""The rules, probes and checklist items that a spec may name, fetched only if it does."""

_WANTED = {
    "string": "text",
    "float": "a number",
    "finite": "a finite number",
    "int": "a whole number",
    "bool": "true or false",
    "list": "a list",
    "dict": "a mapping of keys to values",
    "model": "a mapping of keys to values",
}


class _Hints:
    """Nearest names, within a budget: thousands of typos among thousands of names would take minutes."""

    def __init__(self) -> None:
        self._characters_left = 200_000

    def __call__(self, name: str, known: Collection[str]) -> str:
        if self._characters_left > 0:
            self._characters_left -= sum(map(len, known)) * (1 + len(name) // 20)
        return suggest(name, known) if self._characters_left > 0 else ""


def load_spec(path: Path, names: Names) -> tuple[Spec, Document]:
    return checked_spec(Document(path), names)


def checked_spec(document: Document, names: Names) -> tuple[Spec, Document]:
    data = document.value
    if not isinstance(data, dict):
        message = f"a spec is a mapping that starts with `abcspec: {FORMAT_VERSION}` and a `name`"
        raise InputError(*document.complaints, document.complaint(message, ()))
    _refuse_newer_format(document)
    hints = _Hints()
    complaints = [*document.complaints, *_repeated_names(document), *unknown_claims(document, hints)]
    own_names: Names = {
        "environment": cache(lambda: dict.fromkeys(_names(data, "environments") or ["agent"])),
        "grader": cache(lambda: dict.fromkeys(_names(data, "graders"))),
    }
    try:
        spec = Spec.model_validate(data, context=Context(document.path.parent, {**names, **own_names}, hints))
    except ValidationError as error:
        complaints += _explain_all(error.errors(include_url=False), document, hints)
    if complaints:
        raise InputError(*sorted(complaints, key=lambda complaint: (complaint.line, complaint.column)))
    spec.place(())
    return spec, document


def dotted(pointer: Pointer) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in pointer).lstrip(".")


def _refuse_newer_format(document: Document) -> None:
    # Alone, since the other errors would only be fields that this release does not know.
    version = document.value.get("abcspec")
    if isinstance(version, bool):
        raise InputError(document.complaint(f"abcspec: must be {FORMAT_VERSION}", ("abcspec",)))
    if isinstance(version, str) and version.isdecimal() and len(version) < 10:
        version = document.value["abcspec"] = int(version)
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        message = (
            f"this spec has format version {version}, newer than the version {FORMAT_VERSION} "
            "that this abcspec reads; upgrade abcspec"
        )
        raise InputError(document.complaint(message, ("abcspec",)))


def _names(data: dict[str, Any], section: str) -> list[str]:
    entries = data[section] if isinstance(data.get(section), list) else []
    return [
        str(as_written(entry.get("name") or entry.get("type") or "agent")) if isinstance(entry, dict) else ""
        for entry in entries
    ]


def _repeated_names(document: Document) -> Iterator[Complaint]:
    for section in ("graders", "environments"):
        seen = set()
        for index, name in enumerate(_names(document.value, section)):
            if name and name in seen:
                message = f"two {section} are named `{name}`; give each its own `name`"
                yield document.complaint(message, (section, index, "name"))
            seen.add(name)


def _explain_all(errors: list[ErrorDetails], document: Document, hints: _Hints) -> Iterator[Complaint]:
    # A misspelt required key is one mistake, not an unknown key and a missing one.
    nearest = {e["loc"]: hints(str(e["loc"][-1]), e["input"]) for e in errors if e["type"] == "extra_forbidden"}
    misspelt = {(location[:-1], hint) for location, hint in nearest.items()}
    for error in errors:
        pointer = tuple(part for part in error["loc"] if part not in (*UNION_TAGS, "[key]"))
        if error["type"] == "extra_forbidden":
            yield document.complaint(_unknown_key(pointer, error["input"], nearest[error["loc"]]), pointer, key=True)
        elif "env" in pointer[:-1] and not str(pointer[-1]).isidentifier():
            # In `{KEY=value}` the key holds the value, which is never shown.
            yield document.complaint(f"{dotted(pointer[:-1])}: write each variable as `NAME: value`", pointer, key=True)
        elif error["type"] != "missing":
            yield document.complaint(f"{dotted(pointer)}: {_cause(error, pointer, hints)}", pointer)
        elif (error["loc"][:-1], f"; did you mean `{pointer[-1]}`?") not in misspelt:
            yield document.complaint(f"{dotted(pointer[:-1]) or 'the spec'} needs `{pointer[-1]}`", pointer)


def _unknown_key(pointer: Pointer, known: list[str], hint: str) -> str:
    key = str(pointer[-1])
    message = f"unknown key `{key}`" + (f" in {dotted(pointer[:-1])}" if pointer[:-1] else "")
    owners = [name for name, params in PARAMS_BY_TYPE.items() if key in params.model_fields]
    if owners and "params" in known:
        return f"{message}; it belongs under `params`"
    if owners and pointer[-2:-1] == ("params",):
        return f"{message}; it is a parameter of {' and '.join(owners)} graders"
    return message + hint


def _cause(error: ErrorDetails, pointer: Pointer, hints: _Hints) -> str:
    kind, value = error["type"], error["input"]
    if kind == "literal_error":
        options = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return f"{quote(value)} is not allowed here{hints(str(value), options)}"
    if kind == "string_pattern_mismatch":
        return "must be the name of an environment variable"
    if kind == "string_too_short":
        return "must not be empty"
    if wanted := _WANTED.get(kind.partition("_")[0]):
        found = "a mapping" if isinstance(value, dict) else "a list" if isinstance(value, list) else quote(value)
        if "env" in pointer:  # Those values are never shown.
            return f"must be {wanted}"
        return f"must be {wanted}, not {found}" + ("; if it is text, quote it" if wanted == "text" else "")
    return error["msg"].replace("Input should", "must")
