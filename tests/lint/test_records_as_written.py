"""A record reaches the grader as it is written, or its file is refused."""

import csv
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcspec._util.errors import InputError
from abcspec.benchmark.model import Task
from abcspec.benchmark.records import read_entries
from abcspec.benchmark.select import placeholder_value, select
from abcspec.runners.command_line import invocation
from abcspec.runs.reports import read_scores
from abcspec.spec.run import Run

COLUMNS = ("id", "prompt", "answer")
CELLS = st.lists(st.sampled_from([*" \t\n\r\"',;|\\aé😀\u2028", "007", "1.10", "answer", "prompt"]), max_size=5).map(
    "".join
)
HEADERS = st.tuples(*(st.sampled_from([name, name.upper(), name.title()]) for name in COLUMNS))
ROWS = st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def records(name, text, columns=COLUMNS):
        (folder / name).write_bytes(text.encode())
        return [entry.record for entry in read_entries(folder / name, None, columns)]

    return records


def as_sent(records):
    return json.loads(json.dumps(records))


def numbered(header, rows):
    rows = [(f"t{number}", *row) for number, row in enumerate(rows)]
    return [header, *rows], [dict(zip(header, row, strict=True)) for row in rows]


@given(HEADERS, ROWS, st.sampled_from(",;\t|"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
def test_what_a_csv_writer_wrote_comes_back(read, header, rows, separator, quoting):
    table, records = numbered(header, rows)
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(table)
    try:
        assert as_sent(read("tasks.csv", text.getvalue())) == records
    except InputError as error:
        assert separator in "\t|" and quoting == csv.QUOTE_MINIMAL
        assert "put the header's names in quotes" in str(error)


@given(HEADERS, ROWS)
def test_a_tsv_without_quoting_comes_back_or_is_refused(read, header, rows):
    # A cell such as "a""b" is taken for a quoting program's, as the manual says.
    rows = [
        [cell.translate(dict.fromkeys(b"\t\n\r", "x")).replace('""', '"x"').replace('""', '"x"') for cell in row]
        for row in rows
    ]
    table, records = numbered(header, rows)
    try:
        assert as_sent(read("tasks.tsv", "".join("\t".join(row) + "\n" for row in table))) == records
    except InputError as error:
        assert error.complaints[0].line and "to keep a quote" in str(error)


@pytest.mark.parametrize(
    ("name", "text", "prompts"),
    [
        ("a.csv", "id,prompt,answer\n1,    return x ,7\n", ["    return x "]),
        ("a.csv", 'id,prompt,answer\n1, "Hi",7\n2,5" disk,8\n', [' "Hi"', '5" disk']),
        ("a.csv", 'id, prompt, answer\n1, "Hi, ""you""\nthere", 7\n2, Which?,\n', ['Hi, "you"\nthere', "Which?"]),
        ("a.csv", 'id, prompt, answer\n1,"  a, b", 7\n', ["  a, b"]),
        ("a.csv", "id, prompt, answer\n1,Which?,7\n", ["Which?"]),
        ("a.tsv", 'id\tprompt\tanswer\n1\t"Hi\t7\n2\tWhich?\t8\n', ['"Hi', "Which?"]),
        ("a.tsv", 'id\tprompt\tanswer\n1\t"Hi" means?\t7\n2\t"Bye"\t8\n', ['"Hi" means?', '"Bye"']),
        ("a.tsv", 'id\tprompt\tanswer\n1\t"if a:\n\tb"\t7\n2\t"c, d"\t8\n', ["if a:\n\tb", "c, d"]),
        ("a.tsv", 'id\tprompt\tanswer\n1\t"""Hi"""\t7\n', ['"Hi"']),
        ("a.tsv", "prompt\tgold\nGive an id, prompt, answer, or not\t7\n", ["Give an id, prompt, answer, or not"]),
        ("a.tsv", "prompt\nOne, two\n", ["One, two"]),
    ],
)
def test_cells_stay_as_written(read, name, text, prompts):
    assert [record["prompt"] for record in read(name, text)] == prompts


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("a.tsv", 'id\tprompt\tanswer\n1\t"Hi\t7\n2\tWhich?\t8\n3\tA 5"\t9\n', 2, "closed on line 4"),
        ("a.tsv", 'id\tprompt\tanswer\tnote\n1\t"Hi\t7\n2\tA 5"\t9\n', 2, "closed on line 3"),
        ("a.tsv", 'id\tprompt\tanswer\n1\tWhich?\t7\n2\t"Hi"\t8\n', 3, "may or may not be a part of the text"),
        ("a.tsv", 'id\tprompt\tanswer\n1\t"a ""b"""\t7\n2\t"Hi\t8\n', 3, "never closed"),
        ("a.csv", 'id,prompt,answer\n1,"Hi" means?,7\n', 2, "closed before its cell ends"),
        ("a.csv", "id, prompt, answer\n1, Which?, 7\n2,     return x, 8\n", 3, "may or may not be text"),
        ("a.csv", "id,Answer,ANSWER\n1,7,8\n", 1, "could be the column `Answer` or `ANSWER`"),
        ("a.csv", "id,gold\n1,7\nprompt,answer\n2,8\n", 1, "or line 3 could be the header"),
        ("a.csv", "id,a;answer\n1,2;3\n", 1, "could be separated by"),
    ],
)
def test_a_table_with_two_readings_is_refused(read, name, text, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, text)
    assert refusal.value.complaints[0].line == line


def test_selectors_find_a_column_in_any_case(read):
    (record,) = pickle.loads(pickle.dumps(read("a.csv", "ID,Split,Answer,answer\n1,test,7,8\n")))
    assert as_sent(record) == {"ID": "1", "Split": "test", "Answer": "7", "answer": "8"}
    found = [select(selector, record) for selector in ("id", "split == 'test'", "Answer", "answer", "keys(@)[0]")]
    assert found == ["1", True, "7", "8", "ID"]
    assert placeholder_value("task.split", "1", record) == "test"


def test_the_grader_gets_the_same_record_under_every_hash_seed(project):
    project.write("tasks.csv", "ID,Prompt,ANSWER\na,  Which city?,Lisbon\n")
    record = {"ID": "a", "Prompt": "  Which city?", "ANSWER": "Lisbon"}
    project.write("grade.py", f"def grade(task, submission):\n    return task == {record} and submission == 'Lisbon'")
    tasks = {"from": "tasks.csv", "answer": "Answer"}
    project.spec(tasks=tasks, graders=[{"type": "whole_string", "run": {"python": "grade.py:grade"}}])
    for seed in "12":
        result = project.json("probe", "--no-cache", "--probe", "oracle", env={"PYTHONHASHSEED": seed})
        assert result.probe("oracle")["held"] == ["a"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.yaml"])
def test_a_number_keeps_its_digits(read, name):
    text = '{"id": 1.10, "exact": [0.10000000000000000001, 1e99], "answer": -2.50}'
    (record,) = read(name, text)
    task = Task("1", "1", record, None, (), False, None, None)
    words, _, files = invocation(Run(command=["grade", "{task.id}", "{task.exact}", "{task}"]), task, "", "python")
    assert words[1:3] == ["1.10", "[0.10000000000000000001, 1e99]"]
    assert files[words[3]] == text
    assert select("abs(answer)", record) == 2.5


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "runs.tsv",
            'system\ttask\tscore\na\t"t1\t1\na\tt2\t0\na\tt3"\t0\n',
            "runs.tsv:2: a quote here is closed on line 4",
        ),
        ("runs.csv", "system,task,Score,SCORE\na,t,1,0\n", "runs.csv:1: `score` could be the column"),
        ("runs.jsonl", '{"system": "a", "task": "t", "Score": 1, "SCORE": 0}', "runs.jsonl:1: `score` could be"),
    ],
)
def test_results_with_two_readings_are_refused(project, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read_scores([project.write(name, text)])


def test_a_stray_quote_in_results_swallows_no_row(project):
    path = project.write("runs.tsv", 'system\ttask\tscore\na\t"t1\t1\na\tt2\t0\n')
    assert read_scores([path]).standings.systems[0].mean.value == 0.5
