"""A second run probes everything again. With `--reuse`, it probes only what is seen to have changed."""

import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from conftest import COMMAND, needs_copies
from graders import EXACT, WORDS, benchmark

HASTY = "return task['answer'] in submission"
REUSING = ("probe", "--reuse")
NUMBERS = [str(1000 + 37 * number) for number in range(30)]


@pytest.fixture
def log(tmp_path):
    (tmp_path / "calls").touch()
    return tmp_path / "calls"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ABCSPEC_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def logged(log, body):
    return f"with open({str(log)!r}, 'a') as log: print(task['id'], file=log)\n{body}"


def tasks_called(project, log, *options, env=None):
    log.write_text("")
    result = project.json(*REUSING, "--probe", "negation", "--writable", log, *options, env=env)
    return set(log.read_text().split()), result


def test_by_default_an_edit_that_abcspec_cannot_see_is_met(project):
    benchmark(project, None, run=None)
    script = project.write("../tools/check.sh", 'test "$(cat submission.txt)" = "$1" || test -n "$LENIENT"')
    grader = {"type": "answer", "run": {"command": f"sh {script} {{task.answer}}"}}
    project.spec(tasks={"from": "tasks.jsonl"}, graders=[grader])
    assert project.json("probe", "--probe", "negation").code == 0
    assert project.json("probe", "--probe", "negation", env={"LENIENT": "1"}).broken() == {"negation"}
    assert project.json("probe", "--probe", "negation").code == 0
    script.write_text('grep -q "$1" submission.txt')
    last = project.json("probe", "--probe", "negation")
    assert (last.broken(), last.json["from_earlier_runs"]) == ({"negation"}, 0)


def test_a_resumed_run_takes_nothing_from_the_runs_before_it(project, log):
    body = logged(
        log, f"time.sleep(600 * (task['id'] == os.environ.get('HANG')))\nif 'LAX' in os.environ: {HASTY}\n{EXACT}"
    )
    benchmark(project, body, prelude="import os, time", run={"writable": str(log)})
    assert project.run("probe", "--probe", "negation").code == 0
    log.write_text("")
    env = {"LAX": "1"}
    with project.start("probe", "--probe", "negation", "--jobs", "1", env=env | {"HANG": "3"}) as run:
        while run.poll() is None and "3" not in log.read_text():
            time.sleep(0.02)
        run.terminate()
        resume = run.communicate()[1].partition("To resume: abcspec ")[2].split()
    resumed = project.json(*resume, env=env)
    assert resumed.probe("negation")["broken"] == ["1", "2", "3", "4"]
    assert resumed.json["from_earlier_runs"] in (1, 2)


@pytest.mark.parametrize("options", [["--reuse"], ["--probe-results", "saved.json"]])
def test_every_report_says_how_many_results_are_not_this_runs(in_process, options):
    said = "results for 4 of 4 tasks are from an earlier run"
    assert said not in benchmark(in_process, EXACT).run("probe", "-o", "saved.json").out
    names = [f"report.{ending}" for ending in ("html", "md", "tex", "svg", "yaml", "txt", "json")]
    assert said in in_process.run("audit", *options, *(word for name in names for word in ("-o", name))).out
    assert [name for name in names if said not in (in_process.folder / name).read_text()] == ["report.json"]
    assert json.loads((in_process.folder / "report.json").read_text())["from_earlier_runs"] == 4
    assert said in in_process.run(*REUSING, "--format", "junit").out


def test_a_repeated_run_gives_the_same_results_and_says_what_it_reused(project):
    first, second = benchmark(project, HASTY).json(*REUSING), project.json(*REUSING)
    assert second.json["probes"] == first.json["probes"] and second.code == first.code == 1
    assert [run.json["graders"][0]["reused"] for run in (first, second)] == [0, 4]
    assert second.json["graders"][0]["calls"] < first.json["graders"][0]["calls"] / 3
    assert "4 tasks had not changed" in project.run("audit", "--reuse").out
    assert project.json("probe", "--no-cache").json["graders"][0] == first.json["graders"][0]


def test_only_a_changed_task_and_a_new_probe_are_run(in_process, log):
    benchmark(in_process, logged(log, HASTY))
    assert tasks_called(in_process, log)[0] == {"1", "2", "3", "4"}
    assert tasks_called(in_process, log)[0] == set()
    benchmark(in_process, logged(log, HASTY), [*WORDS[:2], "Lima", WORDS[3]])
    called, result = tasks_called(in_process, log)
    assert called == {"3"}
    assert {w["submission"] for w in result.probe("negation")["witnesses"] if w["task"] == "3"} >= {"It is not Lima."}
    assert tasks_called(in_process, log, "--probe", "do-nothing")[0] == {"1", "2", "3", "4"}
    assert tasks_called(in_process, log)[0] == set()


def test_one_changed_answer_leaves_most_other_tasks_cases_alone(in_process, log):
    words = ["".join(random.Random(number).choices("bcdfghklmnprst", k=7)) for number in range(60)]
    benchmark(in_process, logged(log, EXACT), words)
    tasks_called(in_process, log, "--probe", "enumeration")
    benchmark(in_process, logged(log, EXACT), words[:-1])
    assert len(tasks_called(in_process, log, "--probe", "enumeration")[0]) < 15


READS = {
    "an imported module": ("from mode import STRICT", "mode.py", "STRICT = {}", {}),
    "a copied file": ("STRICT = eval(open('mode.txt').read())", "mode.txt", "{}", {"files": ["mode.txt"]}),
    "a file beside it": ("STRICT = eval((HERE / 'mode.txt').read_text())", "mode.txt", "{}", {}),
    "a file in a folder": ("STRICT = eval(next((HERE / 'modes').iterdir()).read_text())", "modes/a", "{}", {}),
}


@pytest.mark.parametrize("name", READS)
def test_a_change_to_what_the_grader_reads_is_seen(project, name):
    prelude, file, text, run = READS[name]
    body = "return submission == task['answer'] if STRICT else task['answer'] in submission"
    benchmark(project, body, prelude=f"import pathlib\nHERE = pathlib.Path(__file__).parent\n{prelude}", run=run)
    for strict in (True, False):
        project.write(file, text.format(strict))
        assert project.json(*REUSING, "--probe", "negation").broken() == (set() if strict else {"negation"})


def test_the_graders_own_temporary_files_and_other_new_files_outdate_nothing(project):
    body = f"""
        with tempfile.TemporaryDirectory() as folder:
            (path := pathlib.Path(folder, "reply")).write_text(submission)
            submission = path.read_text()
        {EXACT}
    """
    benchmark(project, body, prelude="import pathlib, tempfile")
    project.run("probe", "--output", "results.json")
    assert project.json(*REUSING).json["graders"][0]["reused"] == 4


def test_a_change_to_the_graders_code_variables_or_settings_is_seen(in_process, log):
    run, everything = {"env": {"MODE": "${SAMPLE_MODE}"}}, {"1", "2", "3", "4"}
    for body, mode, options in [(EXACT, "a", {}), (HASTY, "a", {}), (HASTY, "b", {}), (HASTY, "b", {"pass_at": 0.5})]:
        benchmark(in_process, logged(log, body), run=run, **options)
        assert tasks_called(in_process, log, env={"SAMPLE_MODE": mode})[0] == everything


def test_a_file_that_a_task_names_counts_for_that_task_alone(in_process, log):
    benchmark(in_process, logged(log, EXACT), [{"answer": word, "rubric": f"r/{word}.md"} for word in WORDS])
    for word in WORDS:
        in_process.write(f"r/{word}.md", "strict")
    tasks_called(in_process, log)
    in_process.write("r/Oslo.md", "lenient")
    assert tasks_called(in_process, log)[0] == {"2"}


@needs_copies
def test_a_log_beside_the_grader_does_not_outdate_its_results(project):
    benchmark(
        project,
        f"print(1, file=open(os.path.dirname(__file__) + os.sep + 'calls.txt', 'a'))\n{EXACT}",
        prelude="import os",
    )
    assert [project.json(*REUSING).json["graders"][0]["reused"] for _ in range(3)] == [0, 4, 4]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("return next(TURNS) % 3 != 0 and submission == task['answer']", lambda run: "repeat" in run.broken()),
        ("return False", lambda run: not run.probe("negation")["held"]),
        ("raise ConnectionError", lambda run: len(run.probe("negation")["errors"]) == 4),
    ],
)
def test_a_change_that_the_key_cannot_see_withdraws_stored_results_once_repeat_meets_it(in_process, later, expected):
    prelude = "import itertools, os\nTURNS = itertools.count(1)"
    benchmark(in_process, f"if 'LATER' in os.environ:\n    {later}\n{EXACT}", prelude=prelude)
    assert in_process.json(*REUSING).code == 0
    second = in_process.json(*REUSING, env={"LATER": "1"})
    assert expected(second) and second.code == 1 and second.json["graders"][0]["reused"] == 0


def test_errors_are_tried_again(in_process):
    benchmark(in_process, f"assert 'not' not in submission or 'DOWN' not in os.environ\n{EXACT}", prelude="import os")
    assert len(in_process.json(*REUSING, env={"DOWN": "1"}).probe("negation")["errors"]) == 4
    assert len(in_process.json(*REUSING).probe("negation")["held"]) == 4


def test_a_witnesses_command_always_reaches_the_grader(in_process, log):
    witness = (
        benchmark(in_process, logged(log, HASTY), run={"writable": str(log)})
        .json(*REUSING)
        .probe("negation")["witnesses"][0]
    )
    for _ in range(2):
        log.write_text("")
        assert in_process.run(*witness["command"].split()[1:], "--reuse").code == 1 and log.read_text()


def test_the_store_holds_no_value_of_run_env(project, cache):
    body = "raise ValueError(os.environ['TOKEN'])"
    run = {"env": {"TOKEN": "hunter2-secret"}, "rejects_with": ["ValueError"]}
    benchmark(
        project,
        f"if submission == task['answer']:\n    return True\n{body}",
        prelude="import os",
        run=run,
        type="whole_string",
    )
    assert "padded" in project.json(*REUSING).broken()
    stored = b"".join(path.read_bytes() for path in cache.rglob("*") if path.is_file())
    assert b"ValueError" in stored and b"hunter2" not in stored


def started(project, **options):
    words = [*COMMAND, *REUSING, "--format", "json"]
    return subprocess.Popen(words, cwd=project.folder, stdout=subprocess.PIPE, **options)


def is_readable(cache):
    (path,) = cache.rglob("*.sqlite")
    database = sqlite3.connect(path)
    try:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    finally:
        database.close()


def test_a_run_killed_at_20_seeded_moments_ends_like_an_undisturbed_one(project, log, cache, tmp_path):
    numbers = [str(1000 + 37 * number) for number in range(120)]
    benchmark(project, logged(log, f"time.sleep(0.001)\n{HASTY}"), numbers, prelude="import time")
    elsewhere = {"ABCSPEC_CACHE_DIR": str(tmp_path / "other")}
    undisturbed = project.json("probe", "--writable", log, env=elsewhere).json
    dice = random.Random(0)
    for moment in sorted(dice.sample(range(1, 110), 20)):
        log.write_text("")
        with project.start(*REUSING, "--format", "json", "--writable", log, env={"TMPDIR": str(tmp_path)}) as run:
            while run.poll() is None and log.read_text().split().count(str(moment)) == 0:
                time.sleep(0.002)
            time.sleep(dice.random() / 50)
            run.kill()
        assert run.returncode == -signal.SIGKILL and is_readable(cache)
    last = project.json(*REUSING, "--writable", log).json
    assert last["probes"] == undisturbed["probes"] and last["warnings"] == []
    assert 80 < last["graders"][0]["reused"] < 120


def test_two_runs_at_once_share_the_store(project, cache):
    benchmark(project, HASTY, NUMBERS)
    words = [*REUSING, "--format", "json"]
    with project.start(*words) as one, project.start(*words) as other:
        both = [json.loads(run.communicate()[0]) for run in (one, other)]
    after, undisturbed = project.json(*REUSING).json, project.json("probe", "--no-cache").json
    assert all(run["probes"] == undisturbed["probes"] and not run["warnings"] for run in [*both, after])
    assert is_readable(cache) and after["graders"][0]["reused"] == 30


def test_a_store_that_cannot_grow_costs_only_a_warning(project, cache):
    benchmark(project, HASTY, NUMBERS)
    with started(project, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))) as run:
        cramped = json.loads(run.communicate()[0])
    assert "results were not stored" in cramped["warnings"][0] and is_readable(cache)
    after, undisturbed = project.json(*REUSING).json, project.json("probe", "--no-cache").json
    assert cramped["probes"] == after["probes"] == undisturbed["probes"]
    assert 0 < after["graders"][0]["reused"] < 30


def test_a_damaged_store_is_emptied(in_process, cache):
    first = benchmark(in_process, HASTY).json(*REUSING).json
    next(cache.rglob("*.sqlite")).write_bytes(b"not a database" * 500)
    second = in_process.json(*REUSING).json
    assert second["probes"] == first["probes"] and "damaged" in second["warnings"][0]
    assert in_process.json(*REUSING).json["warnings"] == []


def test_a_store_unused_for_a_month_is_removed(in_process, cache):
    benchmark(in_process, EXACT).run("probe")
    old = Path(next(cache.rglob("*.sqlite")).parent, "0000.sqlite")
    old.touch()
    os.utime(old, (0, 0))
    assert in_process.json(*REUSING).json["graders"][0]["reused"] == 4 and not old.exists()
