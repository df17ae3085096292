"""Tasks as training sets hold them: Parquet, saved folders, chat messages, worked solutions, generators."""

import datetime
import json
import sys

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcspec import InputError
from abcspec.api import load_target, read_spec
from abcspec.benchmark.load import load_benchmark
from abcspec.benchmark.records import read_entries
from abcspec.benchmark.spec_options import SpecOptions
from abcspec.benchmark.task_texts import final_answer, prompt_text
from abcspec.engine.request import Request
from abcspec.init.engine import draft_spec

ROWS = [{"question": f"Double {n}.", "answer": f"{n} + {n}\n#### {2 * n}"} for n in (11, 12, 13)]


def parquet(path, rows):
    path.parent.mkdir(exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    return path


def saved(folder, rows):
    """As `save_to_disk` lays it out, with the cache of a later `map` beside it."""
    folder.mkdir(parents=True)
    table = pyarrow.Table.from_pylist(rows)
    for name in ("data-00000-of-00001.arrow", "cache-1.arrow"):
        with pyarrow.ipc.new_stream(folder / name, table.schema) as stream:
            stream.write_table(table)
    (folder / "dataset_info.json").write_text("{}")
    (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": "data-00000-of-00001.arrow"}]}))


def tasks_of(project, **settings):
    return load_benchmark(*read_spec(project.spec(tasks=settings))).task_set.tasks


def test_parquet_values_become_json_data(tmp_path):
    row = {"when": datetime.date(2020, 1, 2), "image": {"bytes": b"\xff\x00"}, "turns": [{"n": 1, "text": None}]}
    (entry,) = read_entries(parquet(tmp_path / "T.PARQUET", [row]))
    assert entry.record == {"when": "2020-01-02", "image": {"bytes": "<2 bytes>"}, "turns": [{"n": 1, "text": None}]}


def test_a_saved_folder_gives_all_its_splits_or_one(project):
    saved(project.folder / "set/train", ROWS[:2])
    saved(project.folder / "set/test", ROWS[2:])
    project.write("set/dataset_dict.json", '{"splits": ["train", "test"]}')
    assert [task.record["split"] for task in tasks_of(project, **{"from": "set"})] == ["train", "train", "test"]
    assert [task.record for task in tasks_of(project, **{"from": "set/test"})] == ROWS[2:]
    assert draft_spec(project.folder, None).sections["tasks"].value["from"] == "set/test"


def test_init_takes_all_shards_and_the_end_of_a_worked_solution(project):
    for n in (0, 1):
        parquet(project.folder / f"data/test-0000{n}-of-00002.parquet", ROWS)
    settings = draft_spec(project.folder, None).sections["tasks"].value
    assert settings == {"from": "data/test-*.parquet", "prompt": "question", "answer": "answer", "worked_answer": True}
    assert [task.answers for task in tasks_of(project, **settings)] == [("22",), ("24",), ("26",)] * 2


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.parquet", "PAR1 cut short", "cannot be read as Parquet"),
        ("t.parquet", "version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        ("t.arrow", "no table", "cannot be read as Arrow"),
        ("set/dataset_dict.json", '{"splits": [".."]}', "no list of names"),
        ("set/dataset_dict.json", '{"splits": ["lost"]}', "state.json: cannot be read"),
    ],
)
def test_damage_is_named(project, name, text, cause):
    project.write(name, text)
    with pytest.raises(InputError, match=cause):
        tasks_of(project, **{"from": name.partition("/")[0]})


def test_without_pyarrow_the_extra_is_named(tmp_path, monkeypatch):
    path = parquet(tmp_path / "t.parquet", ROWS)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match="`parquet` extra"):
        read_entries(path)


def test_chat_messages_are_all_that_the_agent_is_told():
    parts = [{"type": "image"}, {"type": "text", "text": "How many?"}]
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": parts}]
    assert (prompt_text(chat), prompt_text([1])) == ("Be brief.\n\nHow many?", "[1]")


@given(
    st.text("ab \n#{}", max_size=20),
    st.sampled_from(["42", "-1,000", "\\frac{1}{2}", "\\{1, 2\\}", "\\left\\{ x \\right."]),
    st.sampled_from(["{}\n#### {}", "{} ####{}\n", "\\boxed{{0}} {} so $\\boxed{{{}}}$.", "{}\n#### \\boxed{{{}}}"]),
)
def test_the_final_answer_is_found_after_any_working(working, answer, form):
    if "boxed{{0}}" in form:
        working = working.replace("#", "")
    assert final_answer(form.format(working + ".", answer)) == answer


@pytest.mark.parametrize("text", ["42", "#### Step 1\nAdd them.", "\\boxed{never closed", ""])
def test_a_text_without_a_final_mark_is_all_answer(text):
    assert final_answer(text) == text


GENERATOR = """
import itertools, random

def tasks(seed, low=0):
    own = random.Random(seed)
    for _ in itertools.count():
        yield {"prompt": [own.random(), random.random(), *set("abcdefgh")], "answer": low}
"""


def test_generated_tasks_follow_their_seed_and_nothing_else(project, monkeypatch):
    project.write("make.py", GENERATOR)
    spec = project.spec(tasks={"python": "make.py:tasks", "size": 2, "arguments": {"low": 5}})

    def records(hash_seed, **options):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        target = load_target(spec, Request(given=SpecOptions(**options)))
        target.host.supervisor.close()
        return [task.record for task in target.benchmark.task_set.tasks]

    first, again, other = records("1"), records("2", seed=0), records("1", seed=7, size=3, arg=("low=6",))
    assert first == again
    assert [record["answer"] for record in first + other] == [5, 5, 6, 6, 6]
    assert all(a != b for a, b in zip(first[0]["prompt"][:2], other[0]["prompt"][:2], strict=True))
