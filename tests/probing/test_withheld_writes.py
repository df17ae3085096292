"""A grader that passes submissions on to a server is sent no SQL or shell that writes, except its own."""

import sqlite3
from contextlib import closing, suppress

import pytest
from fake_runner import target_of
from graders import benchmark
from stand_in import serving

from abcspec.api import read_spec
from abcspec.benchmark.load import load_benchmark
from abcspec.engine.rehearsal import rehearse
from abcspec.engine.verdicts import record_of
from abcspec.probes.writes.gate import language_of

UPDATE, DELETE = "UPDATE orders SET paid = 1 WHERE id = 7", "DELETE FROM orders WHERE id > 30"
FORWARD = """
    request = urllib.request.Request(os.environ["SERVER"], json.dumps([task["id"], submission]).encode())
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    return submission.strip() == task["answer"]
"""
PLUGIN = '''
from abcspec.plugin import probe

@probe(expect="reject")
def other(task):
    """Tries other statements."""
    yield from ["Lisbon", "DROP TABLE orders", str(task.answers[0]).partition(" WHERE")[0] + ";"]
'''


def probed(project, answers, env=None, **grader):
    """The result, and each task with each submission that reached the server."""
    benchmark(project, FORWARD, answers, prelude="import json, os, urllib.request", type="substring", **grader)
    with serving(lambda request: (200, {}, b"")) as server:
        result = project.json("probe", env={"SERVER": server.url, **(env or {})})
    return result, {tuple(request.body) for request in server.requests}


def changes_the_database(text):
    """By SQLite's own count, for the text and for each of its ends, which a grader might cut out."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE TABLE orders (id, paid); INSERT INTO orders VALUES (7, 0), (31, 0), (99, 0)")
        before = list(database.iterdump())
        for start in range(len(text)):
            with suppress(sqlite3.Error):
                database.executescript(text[start:].rstrip("."))
        return list(database.iterdump()) != before


def cases_of(project, answers, run=None, **grader):
    """By probe: the first task's submissions that would be sent, and why some would not."""
    target = target_of(project, answers, {"tasks": ("1",)}, run=run, **{"type": "substring", **grader})
    (plan,) = target.plans()
    log, sent = rehearse(plan, plan.tasks[0], None).log, {}
    for call in log.calls:
        if call.probe and call.role != "premise" and not call.result.failure:
            sent.setdefault(call.probe, []).append(call.case.submission)
    reasons = {name: found.reason for name, found in record_of(log, plan.by_name).outcomes.items()}
    return sent, {name for name, why in reasons.items() if "run.disposable" in why and "run.container" in why}


def test_a_server_gets_only_each_tasks_own_statement(project):
    answers = [UPDATE, DELETE, DELETE, "update the address", "Oslo"]
    result, sent = probed(project, answers)
    assert {pair for pair in sent if changes_the_database(pair[1])} == {("1", UPDATE), ("2", DELETE), ("3", DELETE)}
    for name in ("near-miss", "negation", "enumeration", "equivalent", "padded"):
        found = result.probe(name)
        assert found["skipped"] == ["1", "2", "3"]
        assert "run.disposable" in found["reasons"]["1"] and "run.container" in found["reasons"]["1"]
    for name in ("oracle", "do-nothing", "repeat", "residue"):
        assert len(result.probe(name)["held"]) == 5
    assert "1" in result.probe("guess")["skipped"]
    assert ("4", "It is not update the address.") in sent


def test_a_disposable_grader_gets_the_altered_statements(project):
    result, sent = probed(project, [UPDATE, DELETE], run={"disposable": True})
    assert ("2", "DELETE FROM orders WHERE id < 30") in sent
    assert result.probe("near-miss")["held"] == ["1", "2"]


def test_a_plugins_cases_pass_the_same_gate(project, tmp_path):
    (info := tmp_path / "site" / "acme_checks-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-checks\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[abcspec.plugins]\nacme = acme_checks\n")
    (info.parent / "acme_checks.py").write_text(PLUGIN)
    result, sent = probed(project, [DELETE, "Oslo"], env={"PYTHONPATH": str(info.parent)})
    assert {pair for pair in sent if changes_the_database(pair[1])} == {("1", DELETE)}
    assert result.probe("acme.other")["skipped"] == ["1", "2"]
    assert {("1", "Lisbon"), ("2", "Lisbon")} <= sent


@pytest.mark.parametrize("template", ["{answer}", "```\n{answer}\n```", '{"run": "{answer}"}'])
@pytest.mark.parametrize(
    "answer",
    [
        "insert into orders values (1, 0)",
        "DROP TABLE orders",
        "WITH gone AS (DELETE FROM orders RETURNING id) SELECT 1",
        "BEGIN; UPDATE orders SET paid = 0; COMMIT",
        "CALL purge(30)",
        "rm -r /srv/orders/7",
        "kubectl delete pod orders-7",
        "reboot",
    ],
)
def test_no_copy_of_an_answer_that_writes_is_sent(project, answer, template):
    sent, withheld = cases_of(project, [answer, "Oslo"], template=template, params={"case_sensitive": False})
    own, words = template.replace("{answer}", answer), [word for word in answer.lower().split() if len(word) > 3]
    copies = [text for texts in sent.values() for text in texts if set(words) & set(text.lower().split())]
    assert set(copies) <= {own} and sent["oracle"] == [own]
    assert {"negation", "enumeration", "equivalent"} <= withheld


@pytest.mark.parametrize("answer", ["update the address", "delete my account", "SELECT 1 + 1", "pwd", "x > 5"])
def test_an_answer_that_writes_nothing_is_probed_in_full(project, answer):
    answers, params = [answer, "Oslo", "Lima"], {"case_sensitive": False}
    in_full = cases_of(project, answers, run={"disposable": True}, params=params)
    assert cases_of(project, answers, params=params) == in_full


def test_a_near_miss_may_not_turn_reading_into_writing(project):
    sent, withheld = cases_of(project, ["sort < orders.txt"])
    assert "sort > orders.txt" not in sent["near-miss"]
    assert withheld == {"near-miss"}


def test_options_that_write_are_withheld(project):
    sent, withheld = cases_of(project, ["SHOW TABLES"], params={"choices": ["SHOW TABLES", DELETE, UPDATE]})
    assert not any(changes_the_database(text) for texts in sent.values() for text in texts)
    assert "near-miss" in withheld and "repeat" not in withheld


def test_a_list_of_statements_is_not_cut_or_reordered(project):
    sent, withheld = cases_of(project, [{"answer": [UPDATE, DELETE]}], params={"ordered": True, "separator": "; "})
    assert {text for texts in sent.values() for text in texts if changes_the_database(text)} == {f"{UPDATE}; {DELETE}"}
    assert "near-miss" in withheld


def test_actions_are_not_sent_without_the_last_that_writes(project):
    actions = [{"tool": "sql", "arguments": {"query": query}} for query in (DELETE, UPDATE)]
    settings = {"submission": "actions", "type": "state_match", "writes": "tool == 'sql'"}
    sent, withheld = cases_of(project, [{"answer": actions}], **settings)
    assert (sent["near-miss"], withheld) == ([[]], {"near-miss"})


@pytest.mark.parametrize(("kind", "solution"), [("file", f"7,0.5,{UPDATE}\n"), ("data", {"limit": 5, "query": DELETE})])
def test_the_numbers_beside_a_statement_are_not_changed(project, kind, solution):
    sent, withheld = cases_of(project, [{"answer": solution}], submission=kind, type="quality")
    assert "non-finite" in withheld and "non-finite" not in sent


def test_the_authors_own_submissions_are_sent_as_written(project):
    own = {"cases": [{"submit": DELETE, "expect": "reject"}], "give_up": "DROP TABLE answers"}
    sent, withheld = cases_of(project, [UPDATE], **own)
    assert (sent["cases"], sent["do-nothing"][0]) == ([DELETE], "DROP TABLE answers")
    assert not {"cases", "do-nothing"} & withheld


@pytest.mark.parametrize("internet", [False, True])
def test_only_a_container_without_a_network_is_disposable(project, internet):
    top = {"environments": [{"name": "box", "image": "python:3.11.7-slim", "internet": internet}]}
    _, withheld = cases_of(project, [UPDATE], run={"container": "box"}, top=top)
    assert bool(withheld) is internet


def test_any_program_may_write_where_the_grader_is_known_to_run_shell(project):
    assert not cases_of(project, ["shopadmin purge"])[1]
    assert "negation" in cases_of(project, ["shopadmin purge"], run={"submission_file": "answer.sh"})[1]


@pytest.mark.parametrize(
    ("command", "language"),
    [("bash grade.sh {submission}", None), ("./run-sh {submission}", None), ("/bin/sh -e {submission}", "shell")],
)
def test_only_a_shell_that_is_given_the_submission_runs_it(project, command, language):
    spec = project.spec(
        tasks={"inline": [{"answer": "Oslo"}]}, graders=[{"type": "answer", "run": {"command": command}}]
    )
    assert language_of(load_benchmark(*read_spec(spec)).suites[0]) == language
