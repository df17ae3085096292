"""Writes the reference pages in this folder, and the JSON Schema, from the code: `python docs/reference/renew.py`."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from abcspec._util.phrases import series
from abcspec.checklist.items import ITEMS, SECTIONS
from abcspec.lint.registry import all_rules
from abcspec.probes.probe import EVERY_KIND, Probe
from abcspec.probes.registry import PROBES
from abcspec.spec.params import PARAMS_BY_TYPE
from abcspec.spec.schema import fields_by_item, json_schema, schema_text

Schema = dict[str, Any]

HERE = Path(__file__).resolve().parent
NOTICE = "<!-- Written from the code by `python docs/reference/renew.py`. Edit the code, not this page. -->"
# A dot marks a plug-in that happens to be installed.
OWN_RULES = [rule for name, rule in sorted(all_rules().items()) if "." not in name]
OWN_PROBES = [probe for name, probe in PROBES.items() if "." not in name]
_TYPES = {"string": "text", "integer": "whole number", "boolean": "true or false", "object": "mapping"}


def files() -> dict[Path, str]:
    pages = {"spec": _spec(), "rules": _rules(), "probes": _probes(), "checklist": _checklist()}
    written = {HERE / f"{name}.md": "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in pages.items()}
    return written | {HERE.parents[1] / "schema" / "benchmark.abc.schema.json": schema_text()}


def _spec() -> Iterator[str]:
    root = json_schema()
    yield "# Every field of a spec"
    yield "[Writing a spec](../spec.md) is the guide, and `abcspec schema` prints this page as a JSON Schema."
    yield "## Top level"
    yield from _part(root)
    params = {model.__name__: name for name, model in PARAMS_BY_TYPE.items()}
    for name in dict.fromkeys(_reached(root, root["$defs"])):
        if name not in params and name != "Params":
            yield f"## {name}"
            yield from _part(root["$defs"][name])
    shared = root["$defs"]["Params"]["properties"]
    yield "## Params"
    yield "Every grader takes these under `params`, and those of its type below."
    yield _fields(root["$defs"]["Params"], shared)
    for name, grader_type in params.items():
        part = root["$defs"][name]
        yield f"### `{grader_type}`"
        yield _prose(part["description"])
        yield _fields(part, [key for key, field in part["properties"].items() if field != shared.get(key)])


def _reached(schema: Schema, definitions: Schema) -> Iterator[str]:
    """The names of the parts, each after the one that first holds it."""
    for name in re.findall(r'"#/\$defs/(\w+)"', json.dumps({k: v for k, v in schema.items() if k != "$defs"})):
        yield name
        yield from _reached(definitions[name], definitions)


def _part(part: Schema) -> Iterator[str]:
    yield from filter(None, [_prose(part.get("description", ""))])
    yield _fields(part, part["properties"])


def _fields(part: Schema, keys: Iterable[str]) -> str:
    rows = []
    for key in keys:
        field = part["properties"][key]
        meaning = _prose(field["description"].partition(" Checklist: ")[0])
        if key in part.get("required", ()):
            meaning = f"**Required.** {meaning}"
        elif field.get("default") not in (None, "", [], {}) and "Default:" not in meaning:
            meaning += f" Default: `{json.dumps(field['default'])}`."
        value = "[Params](#params)" if key == "params" else " or ".join(dict.fromkeys(_values(field)))
        rows.append([f"`{key}`", value, meaning, _items(field.get("x-items", ()))])
    return _table(["Key", "Value", "Meaning", "Items"], rows)


def _values(field: Schema) -> Iterator[str]:
    if name := field.get("$ref", "").rpartition("/")[2]:
        yield f"[{name}](#{name.lower()})"
    elif "const" in field or "enum" in field:
        yield ", ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    elif options := field.get("anyOf") or field.get("oneOf"):
        yield from (value for option in options for value in _values(option))
    elif field.get("type") == ["boolean", "string", "number"]:
        yield "[fact](../spec.md#facts)"
    elif isinstance(kinds := field.get("type"), list):
        # A number is taken for text, as it is spelt.
        yield from (value for kind in kinds if kind != "number" for value in _values(field | {"type": kind}))
    elif kinds == "array":
        yield f"list of {' or '.join(_values(field['items']))}" if field.get("items") else "list"
    elif isinstance(entries := field.get("additionalProperties"), dict):
        yield f"mapping to {' or '.join(_values(entries))}"
    else:
        yield _TYPES.get(kinds or "") or kinds or "any"


def _rules() -> Iterator[str]:
    yield "# Every lint rule"
    yield "[Linting](../lint.md) is the guide, and `abcspec explain RULE` prints a rule's section."
    rows = [[_link(rule.name), rule.severity, _items(rule.items), _prose(rule.summary)] for rule in OWN_RULES]
    yield _table(["Rule", "Severity", "Items", "Reports that"], rows)
    for rule in OWN_RULES:
        yield f"## {rule.name}"
        yield f"Severity: {rule.severity}." + (f" Items: {_items(rule.items)}." if rule.items else "")
        yield from _manual_page(rule.page)


def _probes() -> Iterator[str]:
    yield "# Every probe"
    yield "[Probing a grader](../probes.md) is the guide, and `abcspec explain PROBE` prints a probe's section."
    rows = [[_link(probe.name), _kinds(probe), _items(_counts_against(probe))] for probe in OWN_PROBES]
    yield _table(["Probe", "Submissions", "Items"], rows)
    for probe in OWN_PROBES:
        yield f"## {probe.name}"
        yield f"Submissions: {_kinds(probe)}. Items: {_items(_counts_against(probe))}."
        yield from _manual_page(probe.page)


def _kinds(probe: Probe) -> str:
    return "any" if probe.submissions == EVERY_KIND else ", ".join(probe.submissions)


def _counts_against(probe: Probe) -> list[str]:
    return list(dict.fromkeys([*probe.items, *filter(None, [probe.otherwise])]))


def _checklist() -> Iterator[str]:
    yield "# Every checklist item"
    yield (
        "The items of the [Agentic Benchmark Checklist](https://arxiv.org/abs/2507.02825) (Zhu et al.), in our words, "
        "with the\n[fields](spec.md), rules and probes that bear on each. [The audit](../audit.md) says how they count."
    )
    fields = fields_by_item()
    for section, title in SECTIONS.items():
        yield f"## {title}"
        for item in (item for item in ITEMS.values() if item.section == section):
            yield f"### {item.id}"
            graders = series([f"`{name}`" for name in item.grader_types])
            yield f"{item.title}." + (f" For {graders} graders." if graders else "")
            ways = {
                "Declared by": [f"`{path}`" for path in fields[item.id]],
                "Inspected by": [_link(rule.name, "rules.md") for rule in OWN_RULES if item.id in rule.items],
                "Probed by": [_link(p.name, "probes.md") for p in OWN_PROBES if item.id in _counts_against(p)],
            }
            yield "\n".join(f"- {way} {', '.join(names)}" for way, names in ways.items() if names)


def _manual_page(page: str) -> Iterator[str]:
    for paragraph in page.split("\n\n"):
        label, _, example = paragraph.partition(":\n")
        if label in ("Bad", "Good"):
            # An example that starts with a file's name is of a task folder.
            language = "text" if example.lstrip().startswith("# ") else "yaml"
            yield f"{label}:\n\n```{language}\n{textwrap.dedent(example)}\n```"
        else:
            yield _prose(paragraph)


def _prose(text: str) -> str:
    """Outside backticks, nothing is markup."""
    return re.sub(r"(`[^`]*`)|([<*\[\]])", lambda match: match[1] or f"\\{match[2]}", text)


def _link(name: str, page: str = "") -> str:
    return f"[{name}]({page}#{name.lower().replace('.', '')})"


def _items(ids: Iterable[str]) -> str:
    return ", ".join(_link(item, "checklist.md") for item in ids)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


if __name__ == "__main__":
    for path, text in files().items():
        if not path.is_file() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"renewed {path.relative_to(HERE.parents[1])}")
