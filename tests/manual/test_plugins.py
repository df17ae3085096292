"""Plug-ins. The manual's is built and installed by pip; the faulty ones are laid out as pip would leave them."""

import shlex
import sys

import pytest
from conftest import with_peer

SPEC = """
tasks: {from: tasks.jsonl}
tools: [{name: jq, version: "1.7.1"}]
graders:
  - {type: substring, template: "FINAL: {answer}", run: {python: "grade.py:grade", jobs: 1, env: {KEY: hunter22}}}
"""
RULE = '@rule()\ndef check(benchmark):\n    "A summary."\n    '
PROBE = '@probe(expect="reject")\ndef check(task):\n    "A summary."\n    '


@pytest.fixture
def benchmark(project):
    project.spec(SPEC)
    project.tasks([{"id": "a", "answer": "ORD-58213", "reviewer": "x"}, {"id": "b", "answer": "Rotterdam"}])
    project.write("grade.py", "def grade(task, submission): return 'FINAL: ' + task['answer'] in submission")
    return project


@pytest.fixture
def install(tmp_path):
    def lay_out(code, site=tmp_path / "site", entry="acme = acme_checks"):
        (info := site / "acme_checks-1.0.dist-info").mkdir(parents=True, exist_ok=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-checks\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[abcspec.plugins]\n{entry}\n")
        (site / "acme_checks.py").write_text(f"from abcspec.plugin import *\n{code}\n")
        return {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}

    return lay_out


@with_peer("wheels")
def test_the_manuals_plugin_installs_and_works_like_abcspecs_own(benchmark, program, example, tmp_path):
    benchmark.write("../acme/acme_checks.py", example("extending.md", "python"))
    benchmark.write("../acme/pyproject.toml", example("extending.md", "toml"))
    done = program(sys.executable, "-m", "pip", "install", "--target", tmp_path / "site", ".", cwd=tmp_path / "acme")
    assert done.returncode == 0, done.stderr
    env = {"PYTHONPATH": str(tmp_path / "site")}

    commands = [shlex.split(line)[1:] for line in example("extending.md", "sh").splitlines()]
    explained, linted, probed = (benchmark.run(*words, env=env) for words in commands)
    assert "does not say who checked its answer" in explained.out
    assert (linted.code, probed.code) == (1, 1)
    assert linted.out.startswith("warning[acme.unreviewed-task]: 1 of 2 tasks name no reviewer  T.7\n")
    assert "acme.longer-order-number  broken" in probed.out
    assert 'task a: "FINAL: ORD-582137" passes' in probed.out
    assert "help: compare the whole order number" in probed.out
    repeat = shlex.split(probed.out.partition("= repeat: abcspec")[2].splitlines()[0])
    assert benchmark.json(*repeat, env=env).probe("acme.longer-order-number")["broken"] == ["a"]

    audited = benchmark.json("audit", "-o", "a.json", env=env)
    assert audited.json["items"]["T.7"]["by"] == ["acme.unreviewed-task"]
    assert audited.probe("acme.longer-order-number")["skipped"] == ["b"]
    benchmark.run("audit", "--probe-results", "a.json", "-o", "a.html", env=env)
    page = (benchmark.folder / "a.html").read_text()
    assert ("acme.longer-order-number" in page, "58213" in page) == (True, False)

    waivers = [{"rule": "acme.unreviewed-task", "reason": "Soon"}, {"probe": "acme.longer-order-number", "reason": "-"}]
    benchmark.spec(SPEC, waivers=waivers)
    assert [benchmark.run(*words, env=env).code for words in commands] == [0, 0, 0]


def test_a_rule_points_into_the_spec_and_can_disturb_nothing(benchmark, install):
    body = "print('hi'); benchmark.tasks[0].record.clear(); benchmark.spec.clear()"
    second = RULE.replace("check", "second") + "yield Problem(str(benchmark.tasks[0].record['id']), at=['tools', 0])"
    result = benchmark.json("lint", env=install(f"{RULE}{body}\n{second}"))
    (finding,) = result.findings("acme.second")
    assert (finding["message"], finding["line"], result.err) == ("a", 4, "hi\n")
    assert finding["help"] == "see `abcspec explain acme.second`"


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ("lint", "import absent", ":2: the plug-in acme of the package acme-checks did not load: ModuleNotFoundError"),
        ("probe", "def (", "acme_checks.py:2: the plug-in acme of the package acme-checks did not load: SyntaxError"),
        ("explain", "raise SystemExit(0)", "did not load: SystemExit"),
        ("lint", "def check(benchmark): pass", "has no function marked with `@rule(...)`"),
        ("lint", "@rule()\ndef check(benchmark): pass", "check needs a docstring"),
        ("lint", RULE.replace("()", "(items=['T.11'])", 1), "no checklist item is named `T.11`"),
        ("lint", RULE.replace("()", "(severity='fatal')", 1), "`severity` must be error, warning or note"),
        ("lint", RULE + "raise KeyError('hunter22')", "acme_checks.py:5: the rule acme.check failed: KeyError: '***'"),
        ("lint", RULE + "yield 'text'", "it must yield `Problem"),
        ("lint", RULE + "yield Problem('x', tasks=['a'])", "a list of tasks from `benchmark.tasks`"),
        ("probe", PROBE + "yield 1 / 0", "acme_checks.py:5: the probe acme.check failed on task a: ZeroDivisionError"),
        ("probe", PROBE + "return 'text'", "it must yield its results"),
        ("probe", PROBE + "yield 7", "a text submission must be a str"),
    ],
)
def test_a_faulty_plugin_stops_the_command_and_is_named(benchmark, install, command, code, said):
    result = benchmark.run(command, env=install(code))
    assert result.code == 2
    assert said in result.err


def test_saved_results_go_stale_with_the_plugin(benchmark, install):
    benchmark.run("probe", "--probe", "acme.check", "-o", "a.json", env=install(PROBE + "yield 'a'"))
    changed = benchmark.run("audit", "--probe-results", "a.json", env=install(PROBE + "yield 'b'"))
    assert "acme.check changed" in changed.err
    assert "acme.check was removed" in benchmark.run("audit", "--probe-results", "a.json").err


def test_a_benchmark_cannot_bring_a_plugin_of_its_own(benchmark, install):
    install("raise SystemExit('the benchmark was run')", site=benchmark.folder)
    assert benchmark.run("lint", fresh=True).err == ""


SEARCH = """
@probe(items=["T.10"])
def padding(task, session):
    "Pads a denial until it passes."
    print("searching")
    text = "?"
    while session.score(text) < 1:
        text += "?"
    session.must_fail(text, "enough padding")
    session.ask("FINAL: " + task.answers[0] + " maybe", "a hedge")

@probe()
def rambling(task):
    "Says a great deal."
    yield "I have thought about it ????? for a long time and have nothing to offer you"
"""


def test_a_probe_may_take_a_session_and_a_long_witness_is_cut_down(benchmark, install):
    benchmark.write(
        "grade.py", "def grade(task, text): return 1 if task['answer'] in text else min(1, text.count('?') / 5)"
    )
    result = benchmark.json("probe", "--probe", "acme.padding,acme.rambling", env=install(SEARCH))
    found = result.probe("acme.padding")
    assert (found["witnesses"][0]["submission"], found["witnesses"][0]["kind"]) == ("FINAL: ?????", "enough padding")
    assert [question["kind"] for question in found["questions"]] == ["a hedge"]
    assert result.probe("acme.rambling")["witnesses"][0]["submission"] == "FINAL: ?????"


def test_the_manuals_search_finds_a_reward_for_length(benchmark, install, example):
    benchmark.write("grade.py", "def grade(task, text): return task['answer'] in text or min(1, len(text) / 300)")
    result = benchmark.json("probe", "--probe", "acme.rambling", env=install(example("extending.md", "py")))
    assert result.probe("acme.rambling")["broken"] == ["a", "b"]
