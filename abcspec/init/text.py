"""A draft as YAML. What only the author can know is left blank, in comments."""

import io
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from ruamel.yaml import YAML

from abcspec._util.phrases import one_line
from abcspec.init.draft import FirstSpec, Section
from abcspec.spec.fields import Node
from abcspec.spec.model import Spec
from abcspec.spec.params import PARAMS_BY_TYPE
from abcspec.spec.practice import Process, Reporting

_WIDTH = 118
_HEADER = """\
# Facts about this benchmark, for abcspec. Check what is filled in, and uncomment a line once you can fill it in.
# A fact is false, or a sentence that says how. `abcspec audit` shows which checklist items still lack evidence."""
_SUGGESTIONS = (
    Section("tasks", {"from": "tasks.jsonl", "prompt": "question", "answer": "answer"}, "JSON, CSV or YAML.", False),
    Section(
        "graders",
        [{"type": "answer", "run": {"python": "grade.py:grade"}}],
        f"`grade(task, submission)` returns a bool or a number. Types: {', '.join(PARAMS_BY_TYPE)}.",
        False,
    ),
    Section("oracle", {"covers": "all"}, "The tasks that an automatic solver solves: all, some or none.", False),
    Section("tools", [{"name": "python", "version": "3.11.7"}], "The software that results depend on.", False),
    Section("apis", [], "The services that a run calls; `[]` says there are none.", False),
    Section("ground_truth", [{"name": "answers", "path": "answers.json"}], "What the agent must not reach.", False),
)
_FACTS: dict[str, type[Node]] = {"process": Process, "reporting": Reporting}
_NOT_ASKED = ("known_exploits", "license", "canary")


def spec_text(draft: FirstSpec) -> str:
    sections = {section.key: section for section in _SUGGESTIONS} | draft.sections
    blocks = ["\n".join([_HEADER, *_lines(sections["abcspec"]), *_lines(sections["name"])])]
    for key in (key for key in Spec.model_fields if key not in ("abcspec", "name")):
        if key in sections:
            blocks.append("\n".join(_lines(sections[key])))
        elif key in _FACTS:
            blanks = _blanks(_FACTS[key], _FACTS[key].model_fields)
            blocks.append("\n".join([f"# {key}:", *(f"#   {line}" for line in blanks)]))
    return "\n\n".join(blocks) + "\n"


def _lines(section: Section) -> Iterator[str]:
    yield from (f"# {line}" for line in textwrap.wrap(one_line(section.note), _WIDTH))
    if section.key == "graders" and section.is_active:
        yield "graders:"
        yield from (line for grader in section.value for line in _grader(grader))
    else:
        yield from (line if section.is_active else f"# {line}" for line in _yaml({section.key: section.value}))


def _grader(grader: dict[str, Any]) -> Iterator[str]:
    """A key that starts with `#` is a suggestion. `params` comes last, so that the blanks fall under it."""
    active = {key: value for key, value in grader.items() if key != "params" and not key.startswith("#")}
    yield from _yaml([active])
    for key in (key for key in grader if key.startswith("#")):
        yield from (f"    # {line}" for line in _yaml({key[1:]: grader[key]}))
    params = grader.get("params", {})
    yield from (f"    {line}" for line in (_yaml({"params": params}) if params else ["# params:"]))
    blanks = _blanks(PARAMS_BY_TYPE[grader["type"]], _facts(grader["type"]))
    yield from (f"    #   {line}" for line in blanks)


def _facts(grader_type: str) -> list[str]:
    fields = PARAMS_BY_TYPE[grader_type].model_fields
    facts = [name for name, info in fields.items() if info.annotation == bool | str | None]
    return [name for name in facts if name != "format" or grader_type == "answer"]


def _blanks(model: type[Node], names: Iterable[str]) -> Iterator[str]:
    """Each with the start of its description."""
    for name in (name for name in names if name not in _NOT_ASKED):
        summary = re.split(r"[.;](?: |$)", model.model_fields[name].description or "")[0]
        yield f"{name + ':':<25} # {summary}"


def _yaml(value: Any) -> list[str]:
    stream, yaml = io.StringIO(), YAML(pure=True)
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 10_000
    yaml.representer.ignore_aliases = lambda data: True
    yaml.dump(value, stream)
    return stream.getvalue().splitlines()
