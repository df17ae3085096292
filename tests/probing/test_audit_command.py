"""The scorecard: what each kind of evidence can and cannot decide."""

import pytest
from graders import EXACT, benchmark

from abcspec.checklist.items import ITEMS
from abcspec.lint.registry import all_rules
from abcspec.probes.registry import PROBES

CONTAINS = "return task['answer'] in submission"


def test_a_bare_spec_has_no_evidence_and_scores_nothing(project):
    project.spec()
    result = project.json("audit")
    assert list(result.json["items"]) == list(ITEMS)
    assert {item["status"] for item in result.json["items"].values()} == {"unknown", "not_applicable"}
    assert all(item["reason"] and item["evidence"] is None for item in result.json["items"].values())
    assert result.json["scores"] == {"outcome": 0, "task": 0, "reporting": 0, "overall": 0}


def test_a_probe_overrules_a_declaration(project):
    benchmark(project, CONTAINS, type="substring", params={"rejects_negation": True})
    assert project.json("audit", "--no-probe").item("O.b.1") == ("met", "declared")
    result = project.json("audit")
    assert result.item("O.b.1") == ("unmet", "probed")
    assert result.json["items"]["O.b.1"]["overrules_declaration"]


def test_a_clean_probe_meets_an_item_but_never_overrides_a_declared_no(in_process):
    assert benchmark(in_process, EXACT, type="substring").json("audit").item("O.b.1") == ("met", "probed")
    benchmark(in_process, EXACT, type="substring", params={"rejects_negation": False})
    assert in_process.json("audit").item("O.b.1") == ("unmet", "declared")


def test_grading_the_key_against_itself_proves_nothing(in_process):
    result = benchmark(in_process, EXACT).json("audit")
    assert len(result.probe("oracle")["held"]) == 4
    assert [result.item(item) for item in ("T.7", "T.8", "T.9", "T.10")] == [("unknown", None)] * 4


def test_a_waiver_never_makes_an_item_met(in_process):
    waivers = [{"probe": name, "reason": "Known"} for name in ("negation", "enumeration", "near-miss")]
    result = benchmark(in_process, CONTAINS, type="substring", top={"waivers": waivers}).json("audit")
    assert (result.code, result.item("O.b.1")) == (0, ("unmet", "probed"))
    assert result.json["items"]["O.b.1"]["waived"]


def test_no_probe_calls_no_grader(project, tmp_path):
    marker = tmp_path / "loaded"
    result = benchmark(project, EXACT, prelude=f"open({str(marker)!r}, 'w')").json("audit", "--no-probe")
    assert (result.code, result.json["probes"], marker.exists()) == (0, [], False)


def test_scores_are_shares_of_the_items_that_apply(project):
    benchmark(project, None, params={"format": "A city"}, top={"apis": [], "reporting": {"open_harness": True}})
    scores = project.json("audit").json["scores"]
    assert scores == {"outcome": 50.0, "task": 20.0, "reporting": 7.7, "overall": 25.9}


def test_fail_under_replaces_the_other_causes(in_process):
    overall = benchmark(in_process, CONTAINS, top={"apis": []}).json("audit").json["scores"]["overall"]
    assert in_process.run("audit").code == 1
    assert [in_process.run("audit", "--fail-under", mark).code for mark in (overall, overall + 0.1)] == [0, 1]


def test_several_benchmarks_give_a_list(project):
    result = project.json("audit", "refund-desk", "refund-desk-repaired", "--no-probe")
    assert [one["name"] for one in result.json["benchmarks"]] == ["refund-desk", "refund-desk-repaired"]


def test_without_the_benchmarks_own_code_it_says_what_to_get(project):
    audited, probed = project.run("audit", "humaneval"), project.run("probe", "humaneval")
    assert "T.10" in audited.out
    assert "human-eval==1.0.3" in audited.out
    assert probed.code == 2
    assert "human-eval==1.0.3" in probed.err


@pytest.mark.parametrize(
    ("name", "shows"),
    [("negation", "It is not 42"), ("unpinned-tool", "Good:"), ("t.5", "reachable-ground-truth"), ("O.b", "O.b.3")],
)
def test_explain_takes_a_probe_a_rule_or_an_item(project, name, shows):
    assert shows in project.run("explain", name).out


def test_explain_lists_everything_and_knows_the_nearest_name(project):
    listed = {line.split()[0] for line in project.run("explain").out.splitlines() if line.startswith("  ")}
    assert listed >= {*ITEMS, *all_rules(), *PROBES}
    assert all(project.run("explain", section).code == 0 for section in "OTR")
    result = project.run("explain", "negaton")
    assert result.code == 2
    assert "`negation`" in result.err
