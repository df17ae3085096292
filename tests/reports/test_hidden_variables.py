"""Secrets are never written, wherever they come from. Plain settings stay, so that commands can be repeated."""

import html
import re
import shlex

import pytest
from report_samples import SHARED_FILES, outputs

SECRET = "sk-planted-5f3a"


@pytest.mark.parametrize("command", ["lint", "probe", "audit"])
@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_value_in_the_authors_own_words_is_hidden(project, command, output_format):
    project.tasks([{"prompt": "Six times seven?", "answer": "42"}])
    project.write("grade.py", "def grade(task, submission):\n    return task['answer'] in submission\n")
    run = {"python": "grade.py:grade", "env": {"KEY": SECRET}}
    project.spec(
        tasks={"from": "tasks.jsonl"},
        tools=[{"name": "numpy"}],
        process={"state_reset": f"reset with {SECRET}"},
        graders=[
            {"type": "substring", "description": f"signs in with {SECRET}", "run": run},
            {"type": "answer", "skip": f"{SECRET} has expired"},
        ],
        waivers=[
            {"rule": "unpinned-tool", "reason": f"tied to {SECRET}"},
            {"probe": "negation", "reason": f"tied to {SECRET}"},
        ],
    )
    result = project.run(command, "--format", output_format)
    assert "tied to ***" in result.out
    assert SECRET not in result.out + result.err


INHERITED = {
    "DEMO_API_KEY": 'demo"planted 60417',
    "HARMLESS": "Zk3Qp9Lw2XvB7nRt60417",
    "DATABASE_URL": "postgres://reader:open%2F60417@db.invalid/shop",
}
QUOTING_GRADER = """
    import json, os, urllib.parse

    def grade(task, submission):
        key, token, address = (os.environ[name] for name in ("DEMO_API_KEY", "HARMLESS", "DATABASE_URL"))
        assert task["id"] != 1, " " * 3970 + token  # Past the longest message that a worker sends.
        if task["id"] == 2:
            raise ValueError(key, json.dumps(key), urllib.parse.quote(key), token, urllib.parse.unquote(address))
        return task["answer"] in submission
"""


def test_an_inherited_secret_is_written_nowhere(project, tmp_path):
    project.tasks([{"id": n, "prompt": f"Question {n}?", "answer": f"oak{n}"} for n in range(3)])
    project.write("grade.py", QUOTING_GRADER)
    project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "substring", "run": {"python": "grade.py:grade"}}])
    env = INHERITED | {"ABCSPEC_CACHE_DIR": str(tmp_path / "store")}
    results = [
        project.run("probe", "--output", "saved.json", env=env),
        project.run("probe", "--format", "junit", "--show-answers", env=env),
        project.run("audit", *outputs(*SHARED_FILES, "r.json"), "--show-answers", env=env),
    ]
    assert "postgres://reader:***@db.invalid/shop" in (project.folder / "saved.json").read_text()
    written = [path.read_text(errors="replace") for path in tmp_path.rglob("*") if path.is_file()]
    for text in [*written, *(result.out + result.err for result in results)]:
        assert re.findall("planted|60417(?!\\w)|Zk3Qp9", text) == []


@pytest.mark.parametrize("env", [{"MODE": "main", "STEP": "${STEP}"}, {"DB_PASSWORD": "main"}])
def test_repeat_commands_run_whatever_the_variables_hold(project, env):
    project.tasks([{"id": "main-first", "prompt": "Which tree?", "answer": "oak"}])
    project.write("grade.py", "def grade(task, submission):\n    return task['answer'] in submission\n")
    grader = {"name": "main", "type": "substring", "run": {"python": "grade.py:grade", "env": env}}
    project.spec(description="The first of the main tasks.", tasks={"from": "tasks.jsonl"}, graders=[grader])
    outside = {"STEP": "first"}
    project.run("audit", *outputs("r.md", "r.html"), env=outside)
    reports = [(project.folder / name).read_text() for name in ("r.md", "r.html")]
    reports.append(project.run("probe", "--format", "junit", "--show-answers", env=outside).out)
    for report in reports:
        command = re.search(r"abcspec probe [^`<\n]*--probe negation[^`<\n]*", html.unescape(report))[0]
        assert project.json(*shlex.split(command)[1:], env=outside).probe("negation")["broken"] == ["main-first"]
    assert ("The first of the main tasks." in reports[0]) == ("MODE" in env)
