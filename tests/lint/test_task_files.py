"""Task files, as people and their programs save them."""

import gzip
import json

RECORDS = [
    {"id": "a", "prompt": 'Say "où", twice', "answer": "7"},
    {"id": "b", "prompt": "Which city?", "answer": "Lisbon"},
    {"id": "c", "prompt": "Is it Évora, or not?", "answer": "Évora"},
]
ARRAY = json.dumps(RECORDS, indent=1, ensure_ascii=False)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
HEADER = "id,prompt,answer\n"
ROWS = 'a,"Say ""où"", twice",7\nb,Which city?,Lisbon\nc,"Is it Évora, or not?",Évora\n'
TABLE = HEADER + ROWS
YAML = "".join(f"- id: {r['id']}\n  prompt: {r['prompt']}\n  answer: {r['answer']}\n" for r in RECORDS)
READABLE = {
    "plain.json": ARRAY,
    "bom.json": "\ufeff" + ARRAY,
    "lines.json": LINES,
    "by-id.json": json.dumps({r["id"]: {"prompt": r["prompt"], "answer": r["answer"]} for r in RECORDS}),
    "plain.jsonl": LINES,
    "windows.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "repeats.jsonl": LINES.replace('{"id": "a",', '{"id": "a", "id": "a",'),
    "array.jsonl": ARRAY,
    "packed.jsonl.gz": LINES,
    "plain.csv": TABLE,
    "packed.csv.gz": TABLE,
    "EXCEL.CSV": "\ufeffsep=;\r\n" + TABLE.replace(",", ";").replace("\n", "\r\n"),
    "mac.csv": TABLE.replace("\n", "\r"),
    "tabs.tsv": TABLE.replace(",", "\t"),
    "titled.csv": "Our tasks,,\n,,\nID, Prompt ,Answer,\n" + ROWS + ",,\n\n",
    "joined.csv": TABLE.replace("b,", HEADER + "b,"),
    "two-lines.csv": TABLE.replace(", or", ",\nor"),
    "plain.yaml": YAML,
    "marked.yml": "# Tasks\n---\n" + YAML + "...\n",
}
UNREADABLE = {
    "comma.json": ('[\n{"id": 1}, ]', 2, "remove the comma before `]`"),
    "comment.jsonl": (LINES + "// end\n", 4, "remove the comment"),
    "python.jsonl": ("{'id': 1}", 1, "straight double quotes"),
    "fence.json": (f"```json\n{ARRAY}\n```", 1, "remove the Markdown fence"),
    "cut.jsonl": (LINES[:-9], 3, "invalid JSON"),
    "scalar.jsonl": (LINES + "7\n", 4, "must be a JSON object"),
    "deep.json": ("[" * 100_000, 1, "nested too deeply"),
    "wrapped.json": (json.dumps({"data": RECORDS}), None, "`records: data`"),
    "unquoted.csv": (TABLE + "d,One, two?,3\n", 5, "quote text that contains `,`"),
    "open-quote.csv": (TABLE + 'd,"One,3\n', 5, "check the quotes"),
    "twice.csv": ("id,answer,answer\na,1,2\n", 1, "two columns are named `answer`"),
    "note.csv": (TABLE + "Exported on Monday\n", 5, "remove notes"),
    "total.csv": (TABLE + "Total,,7\n", 5, "a row of totals"),
    "units.csv": ("id,prompt,answer,time\n,,,(s)\na,How long?,7,20\n", 2, "remove rows that are not tasks"),
    "fence.yaml": (f"```yaml\n{YAML}```", 1, "remove the Markdown fence"),
    "space.yaml": (YAML.replace("id: a", "id:\xa0a"), 1, "no-break space"),
    "twice.yaml": (YAML + "  answer: 8\n", 10, "duplicate key `answer`"),
    "twice.json": (ARRAY.replace('"id": "b",', '"id": "b", "x": {"answer": "}"}, "answer": 1,'), 10, "key `answer`"),
    "twice.jsonl": (LINES + '{"answer": 1, "\\u0061nswer": true}', 4, "duplicate key `answer`"),
    "same-id.json": ('{"a": {"answer": 1},\n"a": {"answer": 2}}', 2, "duplicate key `a`"),
    "fence.csv": (f"```csv\n{TABLE}```", 6, "remove the Markdown fence"),
    "merge.csv": (TABLE + "<<<<<<< HEAD\n", 5, "resolve the merge conflict"),
    "merge.jsonl": (LINES + "<<<<<<< HEAD\n", 4, "resolve the merge conflict"),
    "pointer.csv": ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", None, "git lfs pull"),
    "sheet.xlsx": ("PK", None, "is not a task file"),
}


def save(project, name, text, **settings):
    data = text.encode()
    (project.folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    spec = {"abcspec": 1, "name": "x", "tasks": {"from": name, **settings}, "graders": [{"type": "substring"}]}
    project.write(f"{name}.abc.yaml", json.dumps(spec))


def test_every_form_gives_the_same_tasks(project):
    for name, text in READABLE.items():
        save(project, name, text)
    save(project, "wrapped.json", json.dumps({"data": {"test": RECORDS}}), records="data.test")
    result = project.json("lint", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert result.err == ""
    for name in [*READABLE, "wrapped.json"]:
        found = [(f["message"], f["tasks"]) for f in result.findings("trivial-answer") if f["path"][:-9] == name]
        assert found == [
            ("1 of 3 tasks have a one-character answer", ["a"]),
            ("1 of 3 tasks pass by repeating the prompt, which contains the answer", ["c"]),
        ], name


def test_what_cannot_be_read_is_refused_with_the_cause(project):
    for name, (text, _, _) in UNREADABLE.items():
        save(project, name, text)
    errors = {error["path"]: error for error in project.json("lint").json["errors"]}
    for name, (_, line, cause) in UNREADABLE.items():
        assert (errors[name]["line"], cause in errors[name]["message"]) == (line, True), errors[name]


def test_an_export_without_tasks_is_refused(project):
    for name, text in {"a.csv": HEADER, "b.csv": "", "c.json": "[]", "d.jsonl": "\n", "e.yaml": ""}.items():
        save(project, name, text)
    assert [error["message"] for error in project.json("lint").json["errors"]] == ["there is no task here"] * 5


def test_a_data_frames_empty_cell_is_no_answer_and_no_id(project):
    save(project, "frame.jsonl", LINES + '{"id": NaN, "prompt": NaN, "answer": NaN}')
    assert [finding["tasks"] for finding in project.json("lint").findings("missing-answer")] == [["4"]]


def test_a_selector_that_does_not_parse_is_explained(project):
    save(project, "a.csv", TABLE, prompt="prompt.", answer="Answer [final]")
    assert [error["message"].partition("; ")[0] for error in project.json("lint").json["errors"]] == [
        "tasks.prompt: is not a JMESPath expression: it ends too early",
        "tasks.answer: is not a JMESPath expression: it goes wrong at `final]`",
    ]


def test_globs_filters_and_selectors(project):
    project.write("data/1.csv", "Task ID,Final answer,split\n007,4,test\n008,5,train\n")
    project.tasks([{"Task ID": 9, "Final answer": 6, "split": "test"}], "data/2.jsonl")
    tasks = {"from": "data/*", "id": "Task ID", "answer": "Final answer", "where": "split == 'test'"}
    project.spec(tasks=tasks, graders=[{"type": "substring"}])
    assert [finding["tasks"] for finding in project.json("lint").findings("trivial-answer")] == [["007", "9"]]


def test_a_selector_that_fails_on_a_task_is_an_error_in_the_spec(project):
    for number, selector in enumerate(["parts[::0]", "abs(parts)", "nothing(parts)"]):
        save(project, f"{number}.json", '[{"parts": ["hidden"]}]', answer=selector)
    result = project.run("lint")
    assert result.err.count("fails on a task") == 3
    assert "hidden" not in result.err
