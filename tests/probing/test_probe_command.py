"""The options, exit codes and output of `abcspec probe`."""

import os
import pty
import shlex
import subprocess
import sys

import pytest
from conftest import COMMAND
from graders import EXACT, benchmark

CONTAINS = "return task['answer'] in submission"


def test_the_json_keeps_its_contract(project):
    result = benchmark(project, CONTAINS, [42, "Oslo"], type="substring", name="reply").json("probe")
    assert result.json["version"] == 1
    for probe in result.json["probes"]:
        assert sorted(probe["held"] + probe["broken"] + probe["errors"] + probe["skipped"]) == ["1", "2"]
        assert set(probe["errors"] + probe["skipped"]) <= set(probe["reasons"])
    negation = result.probe("negation")
    assert (negation["grader"], negation["items"], negation["expect"]) == ("reply", ["O.b.1"], "reject")
    assert (negation["errors"], negation["broken"]) == (["1"], ["2"])
    witness = negation["witnesses"][0]
    assert (witness["task"], witness["submission"], witness["score"]) == ("2", "It is not Oslo.", 1.0)


def test_options_narrow_the_run(project):
    benchmark(project, CONTAINS)
    result = project.json("probe", "--probe", "negation", "--probe", "oracle", "--task", 3, "--task", 1)
    assert [(p["probe"], p["held"], p["broken"]) for p in result.json["probes"]] == [
        ("oracle", ["1", "3"], []),
        ("negation", [], ["1", "3"]),
    ]
    assert (result.code, project.run("probe", "--exit-zero").code) == (1, 0)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--probe", "negaton"], "did you mean `negation`"),
        (["--task", "99"], "no task `99`"),
        (["--grader", "anser"], "did you mean `answer`"),
        (["--case", "00000000"], "no case 00000000"),
        (["--jobs", "0"], "--jobs"),
    ],
)
def test_a_name_that_matches_nothing_is_refused(project, words, message):
    result = benchmark(project, EXACT).run("probe", *words)
    assert result.code == 2
    assert message in result.err


def test_a_spec_without_graders_has_nothing_to_probe(project):
    project.spec()
    assert project.run("probe").code == 2


def test_a_waiver_clears_the_exit_code_and_stays_visible(project):
    def waived(**scope):
        waivers = [{"probe": "negation", "reason": "Replies are one word", **scope}]
        return benchmark(project, CONTAINS, top={"waivers": waivers}).run("probe", "--probe", "negation")

    assert waived(tasks=[1, 2]).code == 1
    result = waived()
    assert result.code == 0
    assert "waived[negation]" in result.out
    assert "Replies are one word" in result.out


def test_scores_pass_at_the_mark(project):
    body = "return 80 if submission == task['answer'] else 50"
    assert benchmark(project, body, pass_at=80).json("probe").code == 0
    assert "do-nothing" in benchmark(project, body, pass_at=50).json("probe").broken()


def test_a_command_reads_the_submission_from_its_file(project):
    project.tasks([{"id": "a b; touch hacked", "answer": "it's $HOME"}])
    run = {"command": 'test "$(cat {submission})" = {task.answer} && echo {id}'}
    project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "answer", "run": run}])
    result = project.json("probe")
    assert (result.code, result.probe("negation")["held"]) == (0, ["a b; touch hacked"])


def test_terminal_escapes_in_tasks_stay_text(project):
    benchmark(project, CONTAINS, [{"id": "\x1b[2J", "answer": "\x1b]0;title\x07"}])
    out = project.run("audit").out
    assert "\\x1b[2J" in out
    assert "\x1b" not in out


def test_a_terminal_gets_a_progress_bar(project):
    benchmark(project, EXACT)
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    run = subprocess.Popen([*COMMAND, "probe"], cwd=project.folder, stdout=subprocess.PIPE, stderr=theirs, env=env)
    os.close(theirs)
    drawn = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            drawn += terminal.read(4096)
    assert b"probing" not in run.communicate()[0]
    assert b"4/4" in drawn


def run_pytest(project):
    words = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "checks"]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(words, cwd=project.folder, env=env, capture_output=True, text=True)


def test_the_emitted_tests_fail_until_the_grader_is_mended(project):
    benchmark(project, CONTAINS, name='it\'s "mine"')
    assert project.run("probe", "--emit-pytest", "checks/test_probes.py").code == 0
    failing = run_pytest(project)
    assert "3 failed" in failing.stdout
    assert "--probe negation" in failing.stdout
    assert "Oslo" not in failing.stdout
    benchmark(project, EXACT, name='it\'s "mine"')
    assert run_pytest(project).returncode == 0


def test_the_emitted_tests_do_not_print_what_a_failing_grader_says(project):
    benchmark(project, "assert submission == task['answer'], f'expected {task[\"answer\"]}'\nreturn True")
    project.run("probe", "--probe", "negation", "--emit-pytest", "checks/test_probes.py")
    shown = run_pytest(project).stdout
    assert "1 failed" in shown and "AssertionError" in shown and "Oslo" not in shown


def test_a_waiver_for_some_tasks_is_in_every_format(in_process):
    benchmark(
        in_process, CONTAINS, type="substring", top={"waivers": [{"probe": "negation", "tasks": [2], "reason": "Rare"}]}
    )
    assert "Waived on task 2: Rare" in in_process.run("probe", "--probe", "negation", "--format", "junit").out
    for name in ("latex", "assessment"):
        assert "broken on 4 of 4 tasks, and waived on 1 of those" in in_process.run("audit", "--format", name).out


def test_a_mapping_gives_the_score_and_what_the_grader_said(project):
    body = "return {'score': float(task['answer'] in submission), 'format': 0.5, 'why': 'found it'}"
    witness = benchmark(project, body).json("probe", "--probe", "negation").probe("negation")["witnesses"][0]
    assert (witness["score"], witness["grader_said"]) == (1, '{"format": 0.5, "why": "found it"}')
    assert "no `score`" in benchmark(project, "return {'reward': 1}").json("probe").probe("oracle")["reasons"]["1"]


def test_a_denial_that_nearly_passes_leaves_its_item_unmet(in_process):
    body = "return 1.0 if submission == task['answer'] else 0.99 * (' not ' in submission)"
    assert benchmark(in_process, body, type="substring").json("audit").item("O.b.1") == ("unmet", "probed")


def test_verbose_shows_each_call_and_no_secret(project):
    body = f"if not submission:\n    raise ValueError(os.environ['API_KEY'])\n{CONTAINS}"
    benchmark(project, body, prelude="import os")
    result = project.json("probe", "--verbose", env={"API_KEY": "sk-very-secret-1234"})
    assert len(result.err.splitlines()) == result.json["graders"][0]["calls"]
    assert 'answer, task 2, negation: "It is not Oslo." passes (a denial)' in result.err
    assert "no verdict (an empty reply; ValueError: ***)" in result.err and "very-secret" not in result.err


def test_a_question_is_in_every_format_with_lines_that_settle_it(project):
    project.tasks([{"answer": "Trondheim, Bologna"}])
    project.write(
        "grade.py", "def grade(task, text): return sorted(text.split(', ')) == sorted(task['answer'].split(', '))"
    )
    spec = 'tasks: {from: tasks.jsonl}\ngraders:\n  - type: answer\n    run: {python: "grade.py:grade"}\n'
    project.spec(spec)
    (question,) = project.json("probe").probe("near-miss")["questions"]
    assert (question["submission"], question["score"]) == ("Bologna, Trondheim", 1)
    assert project.json(*shlex.split(question["command"])[1:]).probe("near-miss")["questions"] == [question]
    assert question["if_wrong"] in project.run("probe").out and question["if_right"] in project.run("audit").out
    for words in (
        ["probe", "--format", "junit"],
        *(["audit", "--format", name] for name in ("markdown", "html", "latex")),
    ):
        out = project.run(*words).out
        assert "the order of a list" in out and "expect: reject" in out and "expect: accept" in out
        assert "Bologna" not in out
    for line, code in (("if_wrong", 1), ("if_right", 0)):
        project.spec(f"{spec}    cases:\n      {question[line]}")
        result = project.json("probe")
        assert (result.code, result.probe("near-miss")["questions"]) == (code, [])


def test_forked_processes_find_what_one_thread_does(project):
    benchmark(project, CONTAINS, [str(1000 + 37 * number) for number in range(60)])
    forked, alone = (
        project.json("probe", "--probe", "negation,guess,tolerance", "--jobs", jobs).json for jobs in (3, 1)
    )
    assert forked["probes"] == alone["probes"] and len(alone["probes"][1]["broken"]) == 60


def test_each_grader_gets_its_own_workers_in_forked_processes(project):
    benchmark(project, CONTAINS, [str(1000 + 37 * number) for number in range(30)])
    project.write("strict.py", f"def grade(task, submission): {EXACT}")
    runs = {"lax": "grade.py:grade", "strict": "strict.py:grade", "strict too": "strict.py:grade"}
    graders = [{"name": name, "type": "answer", "run": {"python": function}} for name, function in runs.items()]
    project.spec(tasks={"from": "tasks.jsonl"}, graders=graders)
    result = project.json("probe", "--probe", "negation", "--jobs", 2)
    assert [len(result.probe("negation", name)["broken"]) for name in runs] == [30, 0, 0]
