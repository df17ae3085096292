"""Whatever is done to a spec or a task file, lint answers with findings or errors, never a traceback."""

import copy
import json
import re
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from abcspec.cli.group import abcspec
from abcspec.lint.registry import all_rules

EXAMPLES = [
    "abcspec: 1\nname: x\n" + textwrap.dedent(block)
    for rule in all_rules().values()
    for block in re.findall(r"^Bad:\n((?:    .*\n?)+)", rule.page, re.MULTILINE)
    if not block.lstrip().startswith("# ") and ("claim" not in rule.check.__code__.co_names or "inline" in block)
]
PARSED = [YAML(typ="safe", pure=True).load(text) for text in EXAMPLES]
TASK_FILES = {
    "tasks.csv": 'id,prompt,answer\na,"One, two?",12\nb,Three?,3\n',
    "tasks.jsonl": '{"id": "a", "answer": [1, 2]}\n{"id": "b", "answer": 3}\n',
    "tasks.yaml": "- id: a\n  answer: [1, 2]\n- {id: b, answer: 3}\n",
}
PIECES = st.sampled_from([*"\t\n\r\0 :-[]{},\"'#&*!|>%?@\\\x85\u2028é", "<<: ", "&a ", "*a ", "---\n", "1e999", "\\U9"])
ODD = ["", " ", "\0", "*", "/", "..", "a[", "@", "abs(@)", "[::0]", "{task.}", "\ud800", "x" * 300, "9" * 5000, 10**90]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, *ODD]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "field"]), inner, max_size=2),
    max_leaves=3,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mangled")
    (folder / "task.schema.json").write_text('{"required": ["answer"]}')
    return folder


def lint(folder, spec):
    """In this process, since a new one for each example would take minutes."""
    (folder / "benchmark.abc.yaml").write_text(spec, encoding="utf-8")
    result = CliRunner().invoke(abcspec, ["lint", str(folder), "--format", "json"], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert (result.exit_code == 2) == ("errors" in report)
    return report.get("errors", [])


def mangle(data, text):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.sampled_from(range(len(text) + 1)))
        text = text[:start] + data.draw(PIECES) + text[start + data.draw(st.integers(0, 3)) :]
    return text


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@given(st.data())
def test_mangled_text_is_refused_with_a_line(folder, data):
    errors = lint(folder, mangle(data, data.draw(st.sampled_from(EXAMPLES))))
    assert all(error["line"] for error in errors)


@given(st.data())
def test_any_value_anywhere_is_read_or_refused_with_a_line(folder, data):
    spec = copy.deepcopy(data.draw(st.sampled_from(PARSED)))
    holder, key = data.draw(st.sampled_from(list(slots(spec))[::-1]))
    holder[key] = data.draw(VALUES)
    assert all(error["line"] for error in lint(folder, json.dumps(spec)))


@given(st.data())
def test_mangled_tasks_are_refused_with_a_file(folder, data):
    name = data.draw(st.sampled_from(list(TASK_FILES)))
    (folder / name).write_text(mangle(data, TASK_FILES[name]), encoding="utf-8")
    errors = lint(folder, f"abcspec: 1\nname: x\ntasks: {{from: {name}}}\ngraders: [{{type: substring}}]\n")
    assert all(error["path"] for error in errors)
