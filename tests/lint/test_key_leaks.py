"""Labels left in input files, and answers that rightly stand in them."""

import json
import os
import random

import pytest
from key_kit import accused, key_findings

from abcspec.analysis.keys import input_files

BIRDS = ["heron", "robin", "swift", "eagle", "crane"]
COPIED = [{"name": "agent", "copies": [{"source": "inputs", "target": "/data"}]}]
ALL = [("answer-in-inputs", "1", "2", "3", "4", "5")]


def each_with_a_file(project, name, content, prompt="Which bird sings in /data/{name}?", environments=COPIED):
    records = []
    for number, bird in enumerate(BIRDS, 1):
        own = name.replace("N", str(number)).replace("BIRD", bird)
        project.write(f"inputs/{own}", content.replace("BIRD", bird))
        records.append({"prompt": prompt.format(name=own), "answer": bird})
    return key_findings(project, records, environments=environments)


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("songN.json", '{"pitch": [3, 9], "label": "BIRD"}', 1),
        ("songN.json", '{"pitch": [3, 9],\n"meta":\n{"groundTruth": "BIRD"}}', 3),
        ("songN.json", '{"pitch": [3, 9], "labels": ["BIRD"]}', 1),
        ("songN.jsonl", '{"pitch": 3}\n{"pitch": 9, "gold_label": "BIRD"}', 2),
        ("songN.csv", "time;pitch;Label\n1;3;BIRD\n2;9;BIRD\n", 2),
        ("songN.txt", "3 9 4\n# Answer: BIRD\n", 2),
        ("songN.txt", "3 9 4\nThe correct answer is BIRD.\n", 2),
        ("songN.json", '{"pitch": [3, 9, 4, 4, 7, 1, 2, 8], "bird": "BIRD"}', 1),
        ("song N.md", "3 9 4\n\n**Solution:** BIRD.\n", 3),
    ],
)
def test_a_label_in_a_tasks_own_file(project, name, content, line):
    found = each_with_a_file(project, name, content, 'Which bird sings in "/data/{name}"?')
    assert accused(found) == ALL
    assert (os.path.basename(found[0].path), found[0].line) == (name.replace("N", "1"), line)


@pytest.mark.parametrize(
    ("name", "content", "prompt"),
    [
        ("noteN.txt", "At dawn a BIRD flew over the lake.\nThen it rained.", "Which bird does {name} tell of?"),
        ("countN.csv", "label,seen\nBIRD,9\nwren,2\n", "Which bird was seen most in {name}?"),
        ("cardN.json", '{"bird": "BIRD", "ring": 7}', "Which bird has ring 7 in {name}?"),
        ("cardN.json", '{"species": "BIRD", "ring": 7}', "Who wears ring 7, by {name}?"),
        ("jarN.json", '{"label": "BIRD"}', "What is the label of the jar in {name}?"),
        ("formN.json", '{"answer": "BIRD"}', "What is in the answer field of {name}?"),
        ("shotsN.json", '[{"x": 1, "label": "BIRD"}, {"x": 2, "label": "wren"}]', "Classify x=1.1, given {name}."),
        ("faqN.txt", "Question: the mascot?\nAnswer: BIRD", "According to {name}, what is the mascot?"),
        ("buildN.json", '{"target": "BIRD"}', "What is the target of the build in {name}?"),
        ("BIRD.txt", "It is grey.", "Which of /data/{name} and /data/wren.txt tells of a grey bird?"),
    ],
)
def test_an_answer_may_stand_in_what_is_to_be_read(project, name, content, prompt):
    project.write("inputs/wren.txt", "It is brown.")
    assert accused(each_with_a_file(project, name, content, prompt)) == []


def test_any_field_is_a_label_where_the_task_is_to_predict_it(project):
    content = '{"wing": 31, "species": "BIRD"}'
    assert accused(each_with_a_file(project, "N.json", content, "Predict the species of {name}.")) == ALL


@pytest.mark.parametrize("name", ["BIRD_N.wav", "BIRD/N.wav", "N-BIRD.json"])
def test_a_name_that_holds_the_answer_is_not_the_findings_place(project, name):
    (found,) = each_with_a_file(project, name, '{"label": "BIRD"}')
    assert accused([found]) == ALL
    assert {os.path.basename(site.file) for site in found.sites} == {"tasks.jsonl"}


def test_files_that_only_the_record_names(project):
    for number, bird in enumerate(BIRDS):
        project.write(f"songs/{number}.json", json.dumps({"label": bird}))
    for field, expected in (("audio", ALL), ("solution_file", [])):
        records = [{field: f"songs/{number}.json", "answer": bird} for number, bird in enumerate(BIRDS)]
        assert accused(key_findings(project, records)) == expected


def test_a_label_beside_the_named_file_or_in_the_named_folder(project):
    for number, bird in enumerate(BIRDS, 1):
        project.write(f"inputs/song{number}.label", bird)
        project.write(f"inputs/case{number}/answer.txt", f"{bird}\n")
    assert accused(each_with_a_file(project, "songN.wav", "RIFF")) == ALL
    assert accused(each_with_a_file(project, "caseN/a.wav", "RIFF", "Which bird is in /data/{name}?")) == ALL


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("test.csv", lambda rows: "id,wing,label\n" + "".join(f"{i},{len(i)},{bird}\n" for i, bird in rows)),
        ("test.jsonl", lambda rows: "\n".join(json.dumps({"sample_id": i, "answer": bird}) for i, bird in rows)),
        ("labels.json", lambda rows: json.dumps(dict(rows))),
        ("all.json", lambda rows: json.dumps({i: {"wing": 3, "label": bird} for i, bird in rows})),
        ("all.json", lambda rows: json.dumps({"version": 1, "labels": dict(rows)})),
    ],
)
def test_a_file_for_all_tasks(project, name, write):
    rng = random.Random(1)
    rows = [(f"s{number}", rng.choice(BIRDS)) for number in range(30)]
    records = [{"id": i, "prompt": f"Which bird is sample {i}?", "answer": bird} for i, bird in rows]
    project.write(f"inputs/{name}", write(rows))
    assert accused(key_findings(project, records, environments=COPIED)) == [("answer-in-inputs", *dict(rows))]
    assert key_findings(project, records) == []  # The agent is not given it.
    project.write(f"inputs/{name}", write([(i, rng.choice(BIRDS)) for i, _ in rows]))  # As training data is.
    assert key_findings(project, records, environments=COPIED) == []


def test_a_table_to_look_things_up_in(project):
    project.write("inputs/rings.csv", "id,bird\n" + "".join(f"r{n},{bird}\n" for n, bird in enumerate(BIRDS)))
    records = [{"id": f"r{n}", "prompt": f"Who wears r{n}? See rings.csv.", "answer": b} for n, b in enumerate(BIRDS)]
    assert key_findings(project, records, environments=COPIED) == []


def test_class_numbers_give_the_labels_away(project):
    numbers = random.Random(2).choices(range(5), k=25)
    for task, number in enumerate(numbers):
        project.write(f"inputs/{task}.json", json.dumps({"label": number}))
    records = [{"prompt": f"What is {task}.json?", "answer": BIRDS[number]} for task, number in enumerate(numbers)]
    assert [(f.severity, len(f.tasks)) for f in key_findings(project, records, environments=COPIED)] == [
        ("warning", 25)
    ]


def test_nothing_outside_the_folder_is_read(project):
    outside = project.folder.parent / "outside"
    outside.mkdir()
    (outside / "song.json").write_text('{"answer": "heron"}')
    (project.folder / "inputs").mkdir()
    (project.folder / "inputs" / "link.json").symlink_to(outside / "song.json")
    (project.folder / "linked").symlink_to(outside)
    os.mkfifo(project.folder / "inputs" / "pipe.json")
    names = ["../outside/song.json", outside / "song.json", "inputs/link.json", "linked/song.json", "inputs/pipe.json"]
    records = [{"prompt": f"Who sings in {name}?", "answer": "heron"} for name in names]
    copies = [{"source": source, "target": "/data"} for source in ("inputs", "../outside", "linked", "../out*")]
    assert key_findings(project, records) == key_findings(project, records, environments=[{"copies": copies}]) == []


def test_a_file_past_the_limit_is_a_note(project, monkeypatch):
    monkeypatch.setattr(input_files, "LARGEST_FILE", 1024)
    (found,) = each_with_a_file(project, "N.txt", "Answer: BIRD\n" + "x" * 2000)
    assert (found.severity, "larger than the limit of 1 KiB" in found.message) == ("note", True)


def test_formats_for_sharing_hold_no_answer(project):
    tools = [{"name": "ring", "parameters": {"properties": {"bird": {"enum": ["wren"]}}}}]
    for number, bird in enumerate(BIRDS):
        project.write(f"inputs/{bird}{number}.json", json.dumps({"label": bird}))
    records = [{"prompt": f"Who is in {bird}{n}.json?", "answer": bird} for n, bird in enumerate(BIRDS)]
    records += [{"tools": tools, "answer": "ring(bird='heron')"}, {"prompt": "Answer yes or no.", "answer": "robin"}]
    found = key_findings(project, records, environments=COPIED)
    assert {f.rule for f in found} == {"answer-in-inputs", "invalid-call", "forbidden-answer"}
    for form in ("sarif", "github"):
        shared = project.run("lint", "--format", form).out
        assert "invalid-call" in shared
        assert [bird for bird in BIRDS if bird in shared] == []
