"""Options listed twice, and keys that name no option, wherever the options stand."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from key_kit import accused, key_findings

from abcspec.analysis.keys.option_lists import in_text

TREES = ["oak", "ash", "elm", "yew"]


def lines(form, labels="ABCD", between="\n", after=""):
    def write(question, options):
        return {"prompt": f"{question}{between}{between.join(map(form.format, labels, options))}{after}"}

    return write


def field(name, shape=list):
    return lambda question, options: {"prompt": question, name: shape(options)}


def columns(*names):
    return lambda question, options: {"prompt": question} | dict(zip(names, options, strict=True))


LAYOUTS = [
    lines("{}. {}"),
    lines("({}) {}", after="\nAnswer:"),
    lines("{}) {}", "abcd", "\r\n"),
    lines("{}: {}", after="\n\nReply with one letter."),
    lines("- **{}.** {}"),
    lines("[{}] {}"),
    lines("{}．{}"),
    lines("({}) {}", between=" "),
    lines("{}. {}", between=", "),
    lambda question, o: {"prompt": f"{question}\nA. {o[0]}  B. {o[1]}\nC. {o[2]}  D. {o[3]}"},
    lambda question, o: lines("{}. {}")(f"Q: Two?\nA. 1\nB. 1\nC. 2\nA: C\n\nQ: {question}", o),
    field("options"),
    field("Choices", json.dumps),
    field("choices", repr),
    field("options", lambda o: dict(zip("ABCD", o, strict=True))),
    field("options", lambda o: [f"({label}){text}" for label, text in zip("ABCD", o, strict=True)]),
    field("choices", lambda o: {"text": o, "label": list("ABCD")}),
    field("item", lambda o: {"choices": [{"label": a, "text": b} for a, b in zip("ABCD", o, strict=True)]}),
    columns("A", "B", "C", "D"),
    columns("opa", "opb", "opc", "opd"),
    columns("Option 1", "Option 2", "Option 3", "Option 4"),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_options_are_read_in_every_layout(project, layout):
    rows = [(TREES, "B"), (["yew", "ash", "elm", "yew"], "D"), (["oak", "oak", "elm", "yew"], "C"), (TREES, "E")]
    found = key_findings(project, [layout(f"Tree {n}?", o) | {"answer": key} for n, (o, key) in enumerate(rows)])
    assert [(f.rule, f.severity, f.tasks, f.line) for f in found] == [
        ("repeated-option", "error", ("2",), 2),
        ("answer-not-a-choice", "error", ("4",), 4),
        ("repeated-option", "note", ("3",), 3),
    ]


@pytest.mark.parametrize(
    ("question", "options", "severity"),
    [
        ("Which is cobalt?", ["Co", "CO", "Cu", "C"], None),
        ("Which genotype?", ["Aa", "AA", "aa", "aA"], None),
        ("Which language?", ["C", "C#", "C++", "Go"], None),
        ("Which root?", ["5", "-5", "5!", "5%"], None),
        ("Which power?", ["x²", "x2", "2x", "x"], None),
        ("Which is punctuated well?", ["Go home.", "Go home", "Go, home", "go home."], None),
        ("What does it print?", ["a b", "a  b", "ab", " a b"], None),
        ("Which picture?", ["<image>"] * 4, None),
        ("Which?", ["yes", "no", "", ""], None),
        ("Which city?", ["Paris", "paris", "Rome", "Oslo"], "note"),
        ("What is half?", ["0.5", "1/2", "2", "5"], "note"),
        ("Which organ?", ["the liver", " the  liver.", "a lung", "a rib"], "error"),
        ("Which drink?", ["café", "cafe\u0301", "tea", "milk"], "error"),
    ],
)
def test_what_makes_two_options_the_same(project, question, options, severity):
    found = key_findings(project, [{"prompt": question, "options": options, "answer": "A"}])
    assert [f.severity for f in found] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("keys", "severity"),
    [([0, 1, 3], "error"), ([1, 2, 4], "error"), (["oak", "ash", "yew"], "warning"), (["A", "B", "AD"], "note")],
)
def test_a_key_is_read_as_the_other_keys_are(project, keys, severity):
    options = [TREES, TREES, ["yew", "ash", "elm", "yew"]]
    found = key_findings(project, [{"options": o, "answer": key} for o, key in zip(options, keys, strict=True)])
    assert [(f.severity, f.tasks) for f in found] == [(severity, ("3",))]


def test_an_index_among_numbers_is_not_taken_for_an_options_text(project):
    rows = [(["7", "8", "9"], 0), (["6", "5", "4"], 1), (["2", "2", "3"], 2), (["4", "6", "8"], 3)]
    found = key_findings(project, [{"choices": options, "answer": key} for options, key in rows[:3] * 2 + rows[3:]])
    assert accused(found) == [("answer-not-a-choice", "7")]


def test_options_for_all_tasks_stand_in_the_instructions(project):
    records = [{"prompt": f"Tree {n}?", "answer": key} for n, key in enumerate("ABAD")]
    found = key_findings(project, records, instructions="Option A: evergreen\nOption B: bare in winter")
    assert accused(found) == [("answer-not-a-choice", "4")]


def test_declared_letters_leave_the_texts_to_the_prompt(project):
    records = [lines("{}. {}")("Which?", ["yew", "ash", "elm", "yew"]) | {"answer": key} for key in "A"]
    records += [lines("{}. {}")("And now?", TREES) | {"answer": "E"}]
    found = key_findings(project, records, {"params": {"choices": list("ABCD")}})
    assert sorted(accused(found)) == [("answer-not-a-choice", "2"), ("repeated-option", "1")]


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Follow the steps.\n1. turn left\n2. turn left\n3. walk\nHow many turns?", 2),
        ("A: Hello\nB: Hi\nA: Bye\nB: Bye\nWho spoke first?", "A"),
        ("(a) Find x. (b) Find y. Give their sum.", "12"),
        ("A. All cats purr.\nB. Tom is a cat.\nDoes Tom purr? T or F", "T"),
        ("It covers (A) rates, (B) trade and (C) war.\n" + "More terms follow. " * 40, "D"),
        ("Name the grade after (A), (B) and (C).", "D"),
    ],
)
def test_other_lists_are_no_options(project, prompt, answer):
    assert key_findings(project, [{"prompt": prompt, "answer": answer}]) == []


def test_a_question_with_its_options_shuffled_must_keep_its_answer(project):
    rows = [(TREES, "D"), (TREES[::-1], "A"), (["fir", "box"], "A"), (["box", "fir"], "A")]
    records = [lines("{}. {}")("Which is evergreen?", options) | {"answer": key} for options, key in rows]
    assert accused(key_findings(project, records)) == [("conflicting-tasks", "3", "4")]
    assert key_findings(project, [record | {"image": f"{n}.png"} for n, record in enumerate(records)]) == []


def test_a_record_in_a_json_list_or_a_table_has_its_line(project):
    records = [{"note": "a } b", "options": options, "answer": "A"} for options in (TREES, ["yew", "yew"])]
    text = project.write("tasks.json", json.dumps({"data": records}, indent=1)).read_text()
    (found,) = key_findings(project, **{"from": "tasks.json", "records": "data"})
    assert found.path.endswith("tasks.json")
    assert found.line == text[: text.rindex("{")].count("\n") + 1
    project.write("tasks.csv", "prompt;A;B;C;Answer\nOne?;oak;ash;;B\nTwo?;yew;elm;yew;C\n")
    assert [f.line for f in key_findings(project, **{"from": "tasks.csv"})] == [3]


@given(
    st.lists(st.from_regex(r"[a-z]{4,9}( [a-z]{2,9}){0,3}", fullmatch=True), min_size=2, max_size=4), st.integers(0, 8)
)
def test_options_come_back_from_a_prompt_as_they_went_in(options, layout):
    assert in_text(LAYOUTS[layout]("Which one?", options)["prompt"]).texts == tuple(options)
