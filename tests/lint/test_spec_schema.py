"""The published JSON Schema: current, complete, and in agreement with the reader."""

import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from abcspec._util.resources import shipped_folder, shipped_specs
from abcspec.checklist.items import ITEMS
from abcspec.lint.registry import all_rules

TEXT = (shipped_folder("schema") / "benchmark.abc.schema.json").read_text(encoding="utf-8")
SCHEMA = json.loads(TEXT)
FIELDS = {
    f"{owner}.{name}": field
    for owner, part in {"Spec": SCHEMA, **SCHEMA["$defs"]}.items()
    for name, field in part["properties"].items()
}


def faults(spec):
    return [f"{error.json_path}: {error.message}" for error in Draft202012Validator(SCHEMA).iter_errors(spec)]


def test_the_file_has_not_drifted(project):
    is_current = project.run("schema").out == TEXT
    assert is_current, "run: abcspec schema > schema/benchmark.abc.schema.json"


def test_it_is_a_json_schema():
    assert list(Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(SCHEMA)) == []


def test_every_field_has_hover_help():
    assert [name for name, field in FIELDS.items() if not field.get("description")] == []


def test_every_item_has_a_field_and_a_rule():
    assert len(ITEMS) == 43
    assert {item for field in FIELDS.values() for item in field.get("x-items", [])} == set(ITEMS)
    assert {item for rule in all_rules().values() for item in rule.items} == set(ITEMS)


@pytest.mark.parametrize("name", shipped_specs())
def test_a_shipped_spec_validates(name):
    assert faults(YAML(typ="safe", pure=True).load(shipped_specs()[name])) == []


def test_params_are_checked_by_the_graders_type():
    def spec(kind):
        return {"abcspec": 1, "name": "x", "graders": [{"type": kind, "params": {"temperature": 0}}]}

    assert faults(spec("llm_judge")) == []
    assert "temperature" in faults(spec("substring"))[0]
