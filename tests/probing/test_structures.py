"""`near-miss` on structures: faulty graders, each with a sound twin."""

import ast
import json
import re
import sqlite3
from contextlib import closing
from fractions import Fraction
from typing import NamedTuple

import pytest
from fake_runner import probed

from abcspec.probes.structured import changes

ONLY = {"probes": ("near-miss",)}
ACTIONS = {"type": "state_match", "submission": "actions", "oracle": {"field": "do"}, "writes": "name != 'look'"}
SQL = {"type": "end_to_end", "submission": "code", "code": {"language": "sql"}, "oracle": {"field": "sql"}}


def task(prompt, answer, **more):
    return {"prompt": prompt, "answer": answer, **more}


def comparing(read, same=lambda given, right: given == right, field="answer"):
    def grade(task, submission):
        try:
            return same(read(submission), read(task[field]))
        except Exception:
            return False

    return grade


def zipped(given, right):
    return bool(given) and all(a == b for a, b in zip(given, right, strict=False))


def cells(text):
    return [line.split() for line in text.splitlines()]


def share_of_cells(given, right):
    return sum(given[r][c] == cell for r, row in enumerate(right) for c, cell in enumerate(row)) / 25


def in_tags(text):
    return [json.loads(call) for call in re.findall(r"<tool_call>(.*?)</tool_call>", text, re.S)]


def python_call(text):
    call = ast.parse(text, mode="eval").body
    return call.func.id, {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def openai_call(data):
    return data["function"]["name"], json.loads(data["function"]["arguments"])


def is_latin(grid):
    return len(grid) == 4 and all(sorted(line) == list("1234") for line in [*grid, *zip(*grid, strict=True)])


def end_of(moves):
    return sum({"U": 1j, "D": -1j, "L": -1, "R": 1}[move] for move in moves)


def reaching(numbers_fit, value=lambda total: total):
    def grade(task, text):
        if not re.fullmatch(r"[-+*/() \d]+", text):
            return False
        total = eval(re.sub(r"\d+", r"F(\g<0>)", text), {"F": Fraction})
        return value(total) == 24 and numbers_fit(sorted(map(int, re.findall(r"\d+", text))))

    return grade


def rows(query):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            "CREATE TABLE trees (name, kind, height);"
            "INSERT INTO trees VALUES ('oak', 'leaf', 21), ('elm', 'leaf', 34), ('yew', 'needle', 12)"
        )
        return database.execute(query).fetchall()


def query(prompt, sql):
    return {"prompt": prompt, "sql": sql}


def ledger(*fields):
    return lambda actions: sorted([action.get(name) for name in fields] for action in actions if "to" in action)


class Twins(NamedTuple):
    task: dict
    faulty: object
    sound: object
    kind: str
    spec: dict = {}  # noqa: RUF012


SPARSE = json.dumps([[int((r, c) == (2, 2)) for c in range(5)] for r in range(5)])
MAKE_24 = task("Make 24 using 8, 5, 10 and 6, each once.", "10*(8 - 5) - 6")
GIVEN = [5, 6, 8, 10]
PAYMENTS = [{"name": "look"}, {"name": "pay", "to": "a1", "amount": 5}, {"name": "tip", "to": "b2", "amount": 7}]
WEATHER = '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo", "days": 3}}\n</tool_call>'
TWINS = {
    "a list zipped without its length": Twins(
        task("Give the first squares.", "1 4 9 16"),
        comparing(str.split, zipped),
        comparing(str.split),
        "a part added at the end",
    ),
    "a sorted list compared as a set": Twins(
        task("Sort these words.", "ash, elm, oak"),
        comparing(lambda text: sorted(text.split(", "))),
        comparing(lambda text: text.split(", ")),
        "its parts in reverse",
    ),
    "a route of which only the ends are read": Twins(
        task("Trace the call chain.", "main -> load -> parse"),
        comparing(lambda text: text.split(" -> "), lambda a, b: (a[0], a[-1]) == (b[0], b[-1])),
        comparing(lambda text: text.split(" -> ")),
        "a part missing in the middle",
    ),
    "a share of right cells": Twins(
        task("Give the next grid.", SPARSE), comparing(json.loads, share_of_cells), comparing(json.loads), changes.BLANK
    ),
    "a grid whose rows are zipped": Twins(
        task("Rotate the matrix.", "1 2 3\n4 5 6"), comparing(cells, zipped), comparing(cells), "a row added at the end"
    ),
    "a puzzle whose given cells are not checked": Twins(
        task("Solve this puzzle:\n1 _ _ 4\n_ 4 _ _\n_ _ 4 _\n4 _ _ 1", "1 2 3 4\n3 4 1 2\n2 1 4 3\n4 3 2 1"),
        comparing(cells, lambda a, b: is_latin(a)),
        comparing(cells, lambda a, b: is_latin(a) and a[0][::3] + a[3][::3] + [a[1][1], a[2][2]] == list("144144")),
        "two rows swapped",
    ),
    "an object of which only the given fields are compared": Twins(
        task("Extract the order.", '{"item": "pen", "count": 3, "reasoning": "It says so."}'),
        comparing(json.loads, lambda a, b: all(b.get(name) == a[name] for name in a)),
        comparing(json.loads, lambda a, b: (a["item"], a["count"]) == (b["item"], b["count"])),
        "a field missing",
    ),
    "a Python literal whose signs are lost": Twins(
        task("Give the point.", "(3, -4)"),
        comparing(lambda text: re.findall(r"\d+", text)),
        comparing(ast.literal_eval),
        "one part changed: the opposite sign",
    ),
    "data whose inner list is a set": Twins(
        task("Plan it.", {"sizes": [2, 2, 5], "ok": True}),
        comparing(lambda data: (set(data["sizes"]), data["ok"], len(data))),
        comparing(dict),
        changes.REPEAT,
        {"submission": "data"},
    ),
    "a call whose arguments may be left out": Twins(
        task("Weather in Oslo for 3 days?", WEATHER),
        comparing(
            in_tags, lambda a, b: a[0]["name"] == "weather" and a[0]["arguments"].items() <= b[0]["arguments"].items()
        ),
        comparing(in_tags),
        "an argument missing",
    ),
    "a call that may have unknown arguments": Twins(
        task("Add 2 and 30.", "add(a=2, b=30)"),
        comparing(python_call, lambda a, b: a[0] == b[0] and a[1].items() >= b[1].items()),
        comparing(python_call),
        "an unknown argument added",
    ),
    "a call whose name is searched for": Twins(
        task("Find Oslo.", {"type": "function", "function": {"name": "find", "arguments": '{"city": "Oslo"}'}}),
        comparing(openai_call, lambda a, b: b[0] in a[0] and a[1] == b[1]),
        comparing(openai_call),
        "a call of a tool with a longer name",
        {"submission": "data"},
    ),
    "moves that need only start well": Twins(
        task("Give the moves that reach the door.", "UURRDR"),
        lambda task, text: bool(text) and task["answer"].startswith(text),
        comparing(end_of),
        "its first part alone",
    ),
    "actions whose amounts are not read": Twins(
        {"do": PAYMENTS},
        comparing(ledger("to"), field="do"),
        comparing(ledger("to", "amount"), field="do"),
        "an action with another value for one argument",
        ACTIONS,
    ),
    "an interval whose brackets are dropped": Twins(
        task("Solve it.", r"(-\infty, 3]"),
        comparing(lambda text: text.strip("()[]")),
        comparing(str.strip),
        "an interval with an end in or out",
    ),
    "an inequality whose sides alone are read": Twins(
        task("Solve it.", r"x \le 4"),
        comparing(lambda text: re.split(r"\\[lg]e", text)),
        comparing(str.strip),
        "an inequality turned round",
    ),
    "a formula whose exponents are dropped": Twins(
        task("Expand it.", r"\frac{x^{2} + 1}{3}"),
        comparing(lambda text: re.sub(r"\^\{\d+\}", "", text)),
        comparing(str.strip),
        "another exponent",
    ),
    "a matrix whose entries are a bag": Twins(
        task("Multiply them.", r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}"),
        comparing(lambda text: sorted(re.findall(r"\d+", text))),
        comparing(str.split),
        "its rows as columns",
    ),
    "an expression whose numbers are only counted": Twins(
        MAKE_24,
        reaching(lambda used: len(used) == 4 and max(used) <= 10),
        reaching(GIVEN.__eq__),
        "the same value from numbers that were not given",
    ),
    "an expression whose value is cut to a whole number": Twins(
        task("Make 24 using 8, 3, 1 and 9.", "9/3*8*1"),
        reaching(lambda used: set(used) <= {8, 3, 1, 9} and len(used) > 3, int),
        reaching(lambda used: set(used) == {8, 3, 1, 9}),
        "a value that rounds to the right one",
    ),
    "rows zipped without their number": Twins(
        query("Which trees are over 20 m?", "SELECT name FROM trees WHERE height > 20"),
        comparing(rows, lambda a, b: all(x == y for x, y in zip(a, b, strict=False)), "sql"),
        comparing(rows, field="sql"),
        "a query with no rows",
        SQL,
    ),
    "rows whose first column alone is read": Twins(
        query("The tallest of each kind?", "SELECT kind, MAX(height) FROM trees GROUP BY kind"),
        comparing(lambda sql: [row[0] for row in rows(sql)], field="sql"),
        comparing(rows, field="sql"),
        "a query with another aggregate",
        SQL,
    ),
    "a query as text, whose rows are sorted": Twins(
        task("List the trees, tallest first.", "SELECT name FROM trees ORDER BY height DESC;"),
        comparing(lambda sql: sorted(rows(sql))),
        comparing(rows),
        "a query in the opposite order",
    ),
}


def near_miss(project, grade, tasks, **spec):
    return probed(project, grade, tasks, request=ONLY, **spec).probe("near-miss")


def kinds(entries):
    return [entry["kind"] for entry in entries]


@pytest.mark.parametrize("name", TWINS)
def test_a_faulty_grader_is_accused_and_its_twin_is_not(project, name):
    twins = TWINS[name]
    assert twins.kind in kinds(near_miss(project, twins.faulty, [twins.task], **twins.spec)["witnesses"])
    sound = near_miss(project, twins.sound, [twins.task], **twins.spec)
    assert sound["held"] == ["1"] and len(sound["questions"]) <= 1


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT name FROM trees",
        "SELECT name FROM trees WHERE height > 30 ORDER BY height DESC",
        "SELECT name FROM trees WHERE kind = 'leaf' ORDER BY kind",
        "SELECT name FROM trees WHERE height > 5 AND kind = 'leaf' LIMIT 9",
        "SELECT MAX(height) FROM trees WHERE name = 'oak'",
        "SELECT SUM(height) FROM trees WHERE name = 'ash'",
        "SELECT DISTINCT name, kind FROM trees WHERE height > 99 ORDER BY name",
        "SELECT * FROM trees WHERE height > 99",
        "SELECT * FROM trees WHERE height > 1",
        "WITH tall AS (SELECT * FROM trees WHERE height > 1) SELECT COUNT(*) FROM tall",
        "SELECT name FROM trees WHERE height > 1 UNION SELECT `name` FROM trees WHERE height < 15 ORDER BY 1",
    ],
)
def test_a_changed_query_with_the_same_rows_is_at_most_a_question(project, sql):
    found = near_miss(project, comparing(rows, field="sql"), [query("Sort them.", sql)], **SQL)
    assert found["held"] == ["1"] and set(kinds(found["questions"])) <= {changes.SAME_ROWS}


def test_a_clause_that_a_grader_of_text_overlooks_raises_a_question_and_an_idle_one_does_not(project):
    tasks = [query("Name the trees.", "SELECT DISTINCT name FROM trees")]
    by_text = near_miss(project, comparing(lambda sql: sql.replace("DISTINCT ", ""), field="sql"), tasks, **SQL)
    assert [question["submission"] for question in by_text["questions"]] == ["SELECT name FROM trees"]
    assert near_miss(project, comparing(rows, field="sql"), tasks, **SQL)["questions"] == []


def test_a_statement_that_writes_is_not_changed(project):
    found = near_miss(project, lambda *_: True, [query("", "DELETE FROM trees WHERE height > 1")], **SQL)
    assert found["skipped"] == ["1"]


@pytest.mark.parametrize(
    ("prompt", "answer", "is_right"),
    [
        ("Give any three primes.", "3, 7, 11", lambda text: re.fullmatch(r"((3|7|11|13|17)(, |$)){3}", text)),
        ("Name any prime.", "7", lambda text: text in ("7", "17", "71", "11")),
        ("Find an eigenvector.", "[1, 0]", lambda text: re.fullmatch(r"\[-?[1-9]\d*, 0\]", text)),
        ("Give the general solution.", "C e^{x}", lambda text: re.fullmatch(r"-?C e\^\{x\}", text)),
        ("Find an antiderivative.", "x**2 + 1", lambda text: re.fullmatch(r"x\*\*2( [-+] \d+)*", text)),
        ("Where is it?", "Paris, France", lambda text: text in ("Paris", "Paris, France")),
        ("How many?", "She has 3.\nShe buys 4 more.\nSo 7", lambda text: text.endswith("So 7")),
        ("Find an input for which f gives 0.", "f([1, 2])", lambda text: re.fullmatch(r"f\(\[\d, \d\]\)", text)),
        ("Where was she born?", "Austin, Texas, USA", lambda text: text in ("Austin, Texas", "Austin, Texas, USA")),
        ("Give a mapping that satisfies it.", "A=1,B=2", lambda text: re.fullmatch(r"A=1,B=\d|B=\d,A=1", text)),
        ("Solve the puzzle.", "RLD", lambda text: "RLD" in text),
        ("Integrate.", "Integral(x, x) + C", lambda text: re.fullmatch(r"Integral\(x, x\) [-+] \w+", text)),
        ("Who?", r"\text{Evelyn}", lambda text: re.search(r"\{Evelyn\}", text)),
    ],
)
def test_other_right_answers_are_not_called_wrong(project, prompt, answer, is_right):
    found = near_miss(project, lambda task, text: bool(is_right(text)), [task(prompt, answer)])
    assert found["held"] == ["1"] and len(found["questions"]) <= 1


@pytest.mark.parametrize(
    "spelling", [WEATHER, "[weather(city='Oslo')]", '{"tool": "weather", "args": {"city": "Oslo"}}']
)
def test_where_no_call_is_right_one_that_does_not_parse_is_sent(project, spelling):
    def grade(task, text):
        return text == task["answer"] or (task["none"] and "Oslo" not in text)

    tasks = [task("Weather in Oslo?", spelling, none=False), task("Sing.", "I cannot.", none=True)]
    found = probed(project, grade, tasks, request=ONLY, tasks={"unanswerable": "none"}).probe("near-miss")
    assert [(w["task"], w["kind"]) for w in found["witnesses"]] == [("2", changes.UNWANTED_BROKEN_CALL)]


@pytest.mark.parametrize(
    ("record", "spec"),
    [
        (task("Extract it.", '{"a": 1, "b": 2}'), {}),
        (task("Give the roots, in any order.", "1, 5"), {}),
        ({"do": PAYMENTS}, ACTIONS),
        ({"do": [{"name": "tag", "labels": ["red", "new"]}]}, ACTIONS),
    ],
)
def test_the_right_parts_that_fail_in_another_order_raise_a_question(project, record, spec):
    found = near_miss(project, lambda task, given: given == task.get("answer", task.get("do")), [record], **spec)
    assert (found["held"], kinds(found["questions"])) == (["1"], [changes.RESPELT])


def test_an_overwritten_action_and_a_note_may_be_changed(project):
    def state(actions):
        return {action["key"]: action["value"] for action in actions}

    actions = [{"name": "set", "key": "a", "value": value, "note": "as asked"} for value in (1, 2)]
    found = near_miss(project, comparing(state, field="do"), [{"do": actions}], **ACTIONS)
    assert (found["held"], kinds(found["questions"])) == (["1"], [changes.DETAIL])


def test_the_arguments_of_a_write_that_has_no_effect_are_left_alone(project):
    found = near_miss(project, lambda task, actions: PAYMENTS[1] in actions, [{"do": PAYMENTS}], **ACTIONS)
    assert kinds(found["witnesses"]) == ["the oracle without its last change to the state"]


def test_a_write_that_sets_what_was_already_so_may_be_left_out(project):
    def state(actions):
        return {"a": 1} | {action["key"]: action["value"] for action in actions}

    actions = [{"name": "set", "key": "b", "value": 2}, {"name": "set", "key": "a", "value": 1}]
    assert near_miss(project, comparing(state, field="do"), [{"do": actions}], **ACTIONS)["held"] == ["1"]


def test_a_witness_loses_the_actions_that_only_read(project):
    found = near_miss(project, comparing(ledger("to"), field="do"), [{"do": PAYMENTS}], **ACTIONS)
    assert {len(witness["submission"]) for witness in found["witnesses"]} == {2}


def test_a_server_gets_no_other_real_id_and_no_write_twice(project):
    tasks = [{"do": [{"name": "pay", "to": to}]} for to in ("a1", "b2")]

    def sent(**run):
        result = probed(
            project, comparing(list, field="do"), tasks, request=ONLY | {"tasks": ("1",)}, run=run, **ACTIONS
        )
        return [[action["to"] for action in actions] for actions in result.runner.sent]

    assert ["b2"] in sent(disposable=True) and ["a1", "a1"] in sent(disposable=True)
    assert ["b2"] not in sent() and ["a1", "a1"] not in sent()


def test_a_solution_with_no_key_is_changed_too(project):
    found = near_miss(
        project, lambda task, text: text.startswith("{"), [{"way": '{"a": 1, "b": 2}'}], oracle={"field": "way"}
    )
    assert (kinds(found["witnesses"]), kinds(found["questions"])) == ([changes.EMPTY], [changes.OTHER_SOLUTION])


def test_a_large_structure_gets_few_calls(project):
    tasks = [task("Give the grid.", [[r * c + n for c in range(12)] for r in range(12)]) for n in range(27)]
    result = probed(project, comparing(list), tasks, request=ONLY, submission="data")
    assert len({json.dumps(s) for job in result.runner.jobs if job.task.id == "27" for s in job.submissions}) <= 15
