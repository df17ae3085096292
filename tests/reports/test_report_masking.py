"""A report must not leak the key."""

import shutil

import pytest
from conftest import REPOSITORY
from report_samples import SHARED_FILES, outputs

ANSWERS = ["Zanzibar-7741", "Quillwort-2208", "Marzipan-9135", "Zanzibar-7741", "Zanzibar-7741", "Fjordland-5560"]
KEYS = {"JUDGE_KEY": 'sk-from"env-88120', "API_KEY": "sk-of-api-30417"}
GRADER = """
    import os

    def grade(task, submission):
        if task["id"] == 5:
            raise ValueError(f"wanted {task['answer'][::-1]}, with {os.environ['A']} {os.environ['B']}")
        return task["answer"] in submission
"""


@pytest.fixture
def planted(project):
    project.tasks([{"id": n, "prompt": f"Question {n}?", "answer": answer} for n, answer in enumerate(ANSWERS)])
    project.write("grade.py", GRADER)
    project.write("wrong.py", "import sys\nprint('expected Marzipan-9135'.upper())\nsys.exit(1)\n")
    project.spec("""
        description: Such as quillwort-2208. Ask with sk-written-55391.
        tasks: {from: tasks.jsonl}
        apis: [{name: judge, key_env: API_KEY, availability: We use sk-of-api-30417}]
        graders:
          - type: substring
            cases: [{name: not Marzipan-9135, tasks: 2, submit: Marzipan-9135 sk-written-55391, expect: reject}]
            run: {python: "grade.py:grade", env: {A: sk-written-55391, B: "${JUDGE_KEY}"}}
          - {type: unit_test, oracle: {field: answer}, run: {command: "{python} wrong.py"}, tasks: {where: id == `2`}}
        process: {known_exploits: [Saying Zanzibar-7741 passes half of the tasks]}
        waivers: [{probe: enumeration, reason: Nobody would guess Fjordland-5560}]
    """)
    return project


def reports(project, *options):
    done = project.run("audit", *outputs(*SHARED_FILES), *options, env=KEYS)
    assert done.code == 1, done.err
    return {name: (project.folder / name).read_text() for name in SHARED_FILES} | {"terminal": done.out + done.err}


def test_no_shared_format_holds_an_answer_or_a_key_unless_answers_are_asked_for(planted):
    probed = planted.json("probe", "--output", "saved.json", env=KEYS)
    hashes = {
        w["command"].split()[-1] for p in probed.json["probes"] for w in p["witnesses"] if "--case" in w["command"]
    }
    assert hashes
    assert "MARZIPAN" in probed.out
    assert "dnaldrojF" in probed.out
    masked = reports(planted, "--probe-results", "saved.json")
    words = ["zanzibar", "quillwort", "marzipan", "fjordland", "dnaldrojf", "7741", "2208", "9135", *hashes]
    for name, text in masked.items():
        assert [word for word in words if word in text.lower()] == [], name
    assert "It is not [masked]." in masked["r.md"]
    assert "ValueError: [masked]" in masked["r.html"]

    shown = reports(planted, "--probe-results", "saved.json", "--show-answers")
    for name in ("r.html", "r.md"):
        assert "It is not Zanzibar-7741." in shown[name]
        assert "--case" in shown[name]
    for name, text in [*masked.items(), *shown.items()]:
        assert [digits for digits in ("55391", "88120", "30417") if digits in text] == [], name


def test_task_folders_are_named_and_what_their_tests_expect_is_masked(project):
    task = shutil.copytree(REPOSITORY / "tests/folders/tasks/plain", project.folder / "leaky")
    with (task / "environment/Dockerfile").open("a") as dockerfile:
        dockerfile.write("RUN echo 4821 > /app/note-4821.txt\n")
    project.spec(description="Totals such as 4821.", tasks={"from": "."})
    project.run("audit", *outputs(*SHARED_FILES), env={"DOCKER_HOST": f"unix://{project.folder}/no-engine.sock"})
    texts = {name: (project.folder / name).read_text() for name in SHARED_FILES}
    assert [name for name, text in texts.items() if "4821" in text or "no-engine" in text] == []
    for name in ("r.html", "r.md", "r.tex", "r.yaml"):
        assert "task leaky: the agent can read the expected answers" in texts[name]
    assert "no Docker engine answers" in texts["r.html"]


def test_the_command_of_a_masked_witness_still_repeats_the_fault(project):
    report = project.run("audit", "refund-desk", "--format", "markdown").out
    assert "42.5" not in report
    command = next(line for line in report.splitlines() if "--probe negation" in line).split("`")[1]
    assert project.json(*command.split()[1:]).probe("negation")["broken"] == ["1"]


def test_an_answer_that_is_an_everyday_word_does_not_garble_the_findings(project):
    project.tasks([{"prompt": "Who?", "answer": "exact"}])
    project.spec(tasks={"from": "tasks.jsonl"}, tools=[{"name": "numpy", "version": ">=1"}])
    assert "numpy has no exact version" in project.run("audit", "--format", "markdown").out


def with_sentences(project, answer):
    project.tasks([{"prompt": "Where?", "answer": answer}])
    project.spec(
        tasks={"from": "tasks.jsonl"},
        tools=[{"name": "numpy"}],
        environments=[{"name": "agent", "internet": True}],
        ground_truth=[{"name": f"the list with {answer}", "public_url": f"https://x.invalid/{answer}"}],
        process={"known_exploits": [f"Saying {answer.upper()} passes"]},
        waivers=[{"rule": "unpinned-tool", "reason": f"Only {answer} needs it"}],
    )


@pytest.mark.parametrize("output_format", ["sarif", "github"])
def test_the_formats_for_ci_mask_the_authors_sentences(project, output_format):
    with_sentences(project, "Zanzibar-7741")
    masked = project.run("lint", "--format", output_format).out
    assert "zanzibar" not in masked.lower()
    assert "Saying [masked] passes" in masked
    assert "Only [masked] needs it" in masked
    assert "Only Zanzibar-7741 needs it" in project.run("lint", "--format", output_format, "--show-answers").out
    # Not even a fingerprint depends on the answer.
    with_sentences(project, "Marzipan-9135")
    assert project.run("lint", "--format", output_format).out == masked


def test_a_baseline_holds_no_sentence_and_serves_every_format(project):
    with_sentences(project, "Zanzibar-7741")
    project.run("lint", "--baseline", "known.json", "--update-baseline")
    assert "zanzibar" not in (project.folder / "known.json").read_text().lower()
    assert project.run("lint", "--baseline", "known.json", "--format", "sarif").code == 0


def test_sarif_masks_what_a_task_folders_tests_expect(project):
    task = shutil.copytree(REPOSITORY / "tests/folders/tasks/plain", project.folder / "leaky")
    with (task / "environment/Dockerfile").open("a") as dockerfile:
        dockerfile.write("RUN echo 4821 > /app/note-4821.txt\n")
    report = project.run("lint", "--format", "sarif").out
    assert ("note-[masked].txt" in report, "note-4821" in report) == (True, False)


def test_no_sentence_of_the_spec_carries_an_answer_into_a_shared_format(project):
    said = "Zanzibar-7741 is one"
    project.tasks([{"id": n, "prompt": f"Question {n}?", "answer": answer} for n, answer in enumerate(ANSWERS)])
    project.write("grade.py", "def grade(task, submission):\n    return task['answer'] in submission\n")
    run = {"python": "grade.py:grade"}
    project.spec(
        description=said,
        tasks={"from": "tasks.jsonl"},
        tools=[{"name": said}],
        apis=[{"name": said, "availability": said, "live": True}],
        environments=[{"name": "agent", "internet": True, "live_sites": said, "downloads": [{"url": said}]}],
        ground_truth=[{"name": said, "public_url": said, "unreadable": f"Not protected: {said}"}],
        graders=[
            {"type": "substring", "description": said, "params": {"hard_to_guess": said}, "run": run},
            {"type": "answer", "skip": said},
            {"type": "whole_string", "run": run | {"env": {"KEY": "${NOT_SET_ANYWHERE}"}}},
        ],
        process={"frozen": said, "answers_verified": f"Never checked: {said}", "known_exploits": said},
        sources={"process": {"paper": said}},
        waivers=[{"probe": probe, "reason": said} for probe in ("oracle", "negation")],
    )
    texts = reports(project)
    del texts["terminal"]  # Text is not made for sharing.
    texts |= {name: project.run("lint", "--format", name, "--notes").out for name in ("sarif", "github")}
    texts["junit"] = project.run("probe", "--format", "junit").out
    assert [name for name, text in texts.items() if "zanzibar" in text.lower()] == []
    assert all("[masked] is one" in texts[name] for name in ("r.html", "sarif", "github", "junit"))
