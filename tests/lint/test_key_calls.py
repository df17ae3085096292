"""Keys whose calls break the schemas of the task's own tools."""

import json

import pytest
from key_kit import key_findings

SCHEMA = {
    "type": "object",
    "properties": {
        "city": {"type": "string"},
        "days": {"type": "integer", "maximum": 14},
        "unit": {"$ref": "#/$defs/unit"},
    },
    "required": ["city"],
    "$defs": {"unit": {"enum": ["C", "F"]}},
}
CALLS = {
    "sound": ("forecast", {"city": "Oslo", "days": 3, "unit": "C"}),
    "sound too": ("forecast", {"city": "Oslo", "days": None}),
    "does not offer": ("weather", {"city": "Oslo"}),
    "does not take": ("forecast", {"city": "Oslo", "hours": 3}),
    "required": ("forecast", {"days": 3}),
    "wrong type": ("forecast", {"city": "Oslo", "days": "3"}),
    "not among": ("forecast", {"city": "Oslo", "unit": "K"}),
    "refuses": ("forecast", {"city": "Oslo", "days": 30}),
}
OPENAI = {"tools": [{"type": "function", "function": {"name": "forecast", "parameters": SCHEMA}}]}
TOOLS = [
    {"tools": [{"name": "forecast", "input_schema": SCHEMA}]},
    {"request": {"tools": json.dumps([{"name": "forecast", "inputSchema": SCHEMA}])}},
    {"function": [{"name": "forecast", "parameters": SCHEMA | {"type": "dict"}}]},
]
KEYS = [
    lambda name, arguments: json.dumps({"name": name, "arguments": arguments}),
    lambda name, arguments: {"tool_calls": [{"function": {"name": name, "arguments": json.dumps(arguments)}}]},
    lambda name, arguments: [{"name": name, "kwargs": arguments}, {"name": "respond", "kwargs": {"content": "Done"}}],
    lambda name, arguments: [{name: {field: [value] for field, value in arguments.items()}}],
    lambda name, arguments: f"[{name}({', '.join(f'{field}={value!r}' for field, value in arguments.items())})]",
    lambda name, arguments: f"<tool_call>{json.dumps({'name': name, 'input': arguments})}</tool_call>",
]


@pytest.mark.parametrize(("tools", "key"), list(zip([*TOOLS, OPENAI, OPENAI, OPENAI], KEYS, strict=True)))
def test_each_fault_in_each_shape(project, tools, key):
    found = key_findings(project, [tools | {"id": name, "answer": key(*call)} for name, call in CALLS.items()])
    assert sorted(task for f in found for task in f.tasks if task in f.message) == sorted(list(CALLS)[2:])
    assert len(found) == 6


def with_tool(properties, answer, prompt=None):
    return {
        "prompt": prompt,
        "tools": [{"name": "geo.map", "parameters": {"properties": properties}}],
        "answer": answer,
    }


def test_what_only_looks_like_a_fault(project):
    places = {"places": {"type": "array", "items": {"type": "string"}}}
    records = [
        with_tool(places, "geo_map(places=('Oslo',))"),
        with_tool(places, "geo.map(['Oslo'])"),
        with_tool(places, "geo.map(places=visited)"),
        with_tool(places, "geo.map(places='$1')"),
        with_tool(places, "geo.map(places='myCities')", "Draw myCities."),
        with_tool(places, {"geo.map": {"places": ["Oslo", "Rome"]}}),
        with_tool({"zoom": {"type": "integer"}}, "geo.map(zoom='Zoom.WHOLE_WORLD')"),
        with_tool({"zoom": {"type": "float"}}, "geo.map(zoom=2)"),
        with_tool({"zoom": {"type": "HashMap", "required": True, "pattern": "(?<x"}}, "geo.map(zoom='z')"),
        with_tool({"zoom": {"$ref": "https://example.invalid/zoom.json"}}, "geo.map(zoom=2)"),
    ]
    assert key_findings(project, records) == []
    plain = ["sqrt(2)", {"name": "Ada"}, {"Oslo": {"days": 3}}, "Oslo (Norway)", "(" * 500]
    assert key_findings(project, [with_tool(places, answer) for answer in plain]) == []


def test_one_sound_alternative_is_enough(project):
    properties = {"zoom": {"type": "integer"}, "at": {"type": "dict", "properties": {"x": {"type": "float"}}}}
    keys = [{"zoom": ["two", 2], "at": [{"x": [1.5, ""]}], "old": ["", 1]}, {"zoom": ["two", 2.5]}]
    (found,) = key_findings(project, [with_tool(properties, [{"geo.map": key}]) for key in keys])
    assert found.tasks == ("2",)


def test_the_oracles_actions_are_checked(project):
    record = OPENAI | {"steps": [{"name": "forecast", "arguments": '{"city": "Oslo"'}]}
    grader = {"type": "state_match", "submission": "actions", "oracle": {"field": "steps"}}
    assert ["do not parse" in f.message for f in key_findings(project, [record], grader)] == [True]


def test_a_slow_pattern_leaves_the_other_tools_checked(project):
    slow = with_tool({"name": {"pattern": "^(a+)+$"}}, f"geo.map(name='{'a' * 60}!')")
    wrong, note = key_findings(project, [slow, with_tool({"zoom": {"type": "integer"}}, "geo.map(zoom=True)")])
    assert (wrong.tasks, note.severity, "backtracks" in note.message) == (("2",), "note", True)
