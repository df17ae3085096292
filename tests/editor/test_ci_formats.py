"""SARIF and GitHub annotations."""

import gzip
import json
import random
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from abcspec._util.resources import shipped_specs
from abcspec.api import NAMES
from abcspec.lint.fixes.draft import Draft
from abcspec.lint.registry import all_rules
from abcspec.render.lint.sarif import sarif

SCHEMA = Path(__file__).parents[3] / "shared/sarif/sarif-schema-2.1.0.json"
FAULTY = """
tasks: {from: tasks.jsonl}
tools: [{name: numpy}, {name: jq}]
graders:
  - type: substring
  - {type: unit_test, params: {test_files: ["my tests/é.py"]}, run: {command: [x], env: {KEY: hunter22}}}
waivers: [{rule: duplicate-task, reason: Sent with hunter22}]
"""


@pytest.fixture
def faulty(project):
    project.spec(FAULTY)
    project.tasks({"id": n, "prompt": "Which order?", "answer": "INV-70419"} for n in range(5))
    project.write("my tests/é.py", "import os\ndef test_it():\n    run()\n")
    return project


def run_of(project, *arguments):
    (run,) = project.run("lint", "--format", "sarif", *arguments).json["runs"]
    return run


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


@pytest.mark.real
@pytest.mark.skipif(not SCHEMA.is_file(), reason="needs the SARIF 2.1.0 schema in ../shared/sarif")
def test_sarif_is_valid_by_the_official_schema(faulty):
    faulty.write("broken.abc.yaml", "abcspec: 1\nname: [")
    result = faulty.run("lint", ".", "missing", *shipped_specs(), "--format", "sarif")
    jsonschema.validate(result.json, json.loads(SCHEMA.read_text()), format_checker=jsonschema.FormatChecker())
    (run,) = result.json["runs"]
    assert any(found["suppressions"] for found in run["results"])
    assert (result.code, len(run["invocations"][0]["toolExecutionNotifications"])) == (2, 2)


def test_sarif_has_each_finding_and_what_github_requires(faulty):
    run = run_of(faulty)
    assert sorted(r["ruleId"] for r in run["results"]) == sorted(f["rule"] for f in faulty.json("lint").findings())
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        (location,) = result["locations"]
        region = location["physicalLocation"]["region"]
        assert all(region[key] >= 1 for key in ("startLine", "startColumn", "endLine", "endColumn"))
        assert result["message"]["text"]
    (waived,) = [result for result in run["results"] if result["suppressions"]]
    assert (waived["ruleId"], waived["level"]) == ("duplicate-task", "note")


def test_paths_start_at_the_repository_and_pass_through_links(faulty):
    (faulty.folder.parent / ".git").mkdir()
    (faulty.folder / "link").symlink_to(".")
    (result,) = run_of(faulty, "link/benchmark.abc.yaml", "--select", "assertion-free-test")["results"]
    assert place(result) == ("benchmark/my%20tests/%C3%A9.py", 2)


def test_fingerprints_differ_and_outlive_edits(faulty):
    def fingerprints():
        return sorted(result["partialFingerprints"]["primaryLocationLineHash"] for result in run_of(faulty)["results"])

    before = fingerprints()
    faulty.spec("# Moved down\n" + FAULTY)
    faulty.tasks({"id": n, "prompt": "Which order?", "answer": "INV-70419"} for n in range(7))
    assert fingerprints() == before == sorted(set(before))


@pytest.fixture
def finding():
    return Draft(Path("a.abc.yaml"), "abcspec: 1\nname: a\ntools: [{name: jq}]", NAMES, list).findings[0]


def test_every_rule_is_described_within_githubs_limits(finding):
    (run,) = json.loads(sarif([replace(finding, rule=name) for name in all_rules()], [], False))["runs"]
    assert len(run["tool"]["driver"]["rules"]) == len(all_rules())
    for rule in run["tool"]["driver"]["rules"]:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert len(rule["name"]) <= 255
        assert rule["name"] != rule["id"]
        assert len(rule["properties"]["tags"]) <= 10
        assert rule["help"]["text"]


def test_users_text_becomes_no_placeholder_and_no_link(finding):
    (run,) = json.loads(sarif([replace(finding, masked_message="{0} {a} [b](c)")], [], False))["runs"]
    assert run["results"][0]["message"]["text"].startswith(r"{{0}} {{a}} \[b\](c).")


def test_past_25000_results_the_least_severe_give_way(finding):
    findings = [replace(finding, severity="note")] * 25_000 + [replace(finding, severity="error")]
    (run,) = json.loads(sarif(findings, [], False))["runs"]
    assert (len(run["results"]), run["results"][0]["level"]) == (25_000, "error")
    assert "1 finding" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_stays_under_10_mb_gzipped(finding):
    noise = random.Random(0).randbytes
    text = sarif([replace(finding, path=noise(4000).hex()) for _ in range(2600)], [], False)
    assert 8_000_000 < len(gzip.compress(text.encode())) <= 10_000_000


@pytest.mark.parametrize("output_format", ["sarif", "github"])
def test_answers_are_masked_unless_asked_for_and_secrets_always(faulty, output_format):
    faulty.write("bad/a.abc.yaml", "abcspec: 1\nname: a\ntasks: {from: t.jsonl}")
    faulty.write("bad/t.jsonl", '["INV-77777"]\n[1]\n')
    masked, plain = (faulty.run("lint", "--format", output_format, *more) for more in ([], ["--show-answers"]))
    assert "pass with the answer [masked]" in masked.out
    assert "INV-" not in masked.out + masked.err
    assert "INV-70419" in plain.out
    assert "INV-77777" in plain.out
    assert "hunter22" not in masked.out + plain.out


def test_annotations_point_at_the_fault(faulty):
    result = faulty.run("lint", "--format", "github", "--select", "T.1,assertion-free-test")
    assert result.code == 1
    assert "::warning file=my tests/é.py,line=2," in result.out
    assert (
        "::warning file=benchmark.abc.yaml,line=4,col=9,endLine=4,endColumn=10,title=abcspec (unpinned-tool)::"
        "benchmark.abc.yaml:4: numpy has no version%0AChecklist: T.1%0AHelp: give the exact version, commit or digest"
    ) in result.out.splitlines()


def test_users_text_does_not_become_a_workflow_command(project):
    project.write("a,b:c.abc.yaml", 'abcspec: 1\nname: a\ntools: [{name: "100%0A\\n::error::x"}]')
    project.write("bad.abc.yaml", 'abcspec: 1\nname: a\n"\\n::error::x ##[error]y": 1')
    result = project.run("lint", "--format", "github", "--select", "T.1")
    complaint, annotation, _ = result.out.splitlines()
    assert complaint.startswith("::error file=bad.abc.yaml,line=3,")
    assert annotation.startswith("::warning file=a%2Cb%3Ac.abc.yaml,")
    assert "100%250A" in annotation
    assert (result.err.count("\n"), "##[" in result.err) == (1, False)
