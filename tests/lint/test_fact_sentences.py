"""A sentence that denies or only plans its fact is no yes. The sentences in the table are model-labelled."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcspec.spec import params, practice, world
from abcspec.spec.fields import Node

NODES = [
    node
    for module in (params, practice, world)
    for node in vars(module).values()
    if isinstance(node, type) and issubclass(node, Node)
]
FACTS = {
    name: node for node in NODES for name, info in node.model_fields.items() if info.annotation == bool | str | None
}
ROWS = [line.split(" | ") for line in (Path(__file__).parent / "fact_sentences.txt").read_text().splitlines()]
ANY_FACT = [
    *("not yet", "TODO", "n/a", "N/A.", "none", "No.", "unverified", "skipped", "Pending", "-"),
    *("We plan to do this", "This will be done", "Nobody has checked", "We have not done this yet", "Not implemented"),
]


def is_yes(name, sentence):
    required = {"name": "api"} if FACTS[name] is world.Api else {}
    return bool(getattr(FACTS[name].model_validate({name: sentence, **required}), name))


def test_each_sentence_is_read_as_it_is_labelled():
    assert [row for row in ROWS if is_yes(row[0], row[2]) != (row[1] == "yes")] == []


@pytest.mark.parametrize("name", sorted(FACTS))
def test_some_sentences_are_no_yes_for_any_fact(name):
    assert [sentence for sentence in ANY_FACT if is_yes(name, sentence)] == []


@pytest.mark.parametrize("word", ["No.", "none", "Never", "off", "N/A", "not yet"])
def test_a_bare_no_is_a_declared_lack(word):
    assert FACTS["answers_verified"].model_validate({"answers_verified": word}).answers_verified is False


@given(st.sampled_from(sorted(FACTS)), st.sampled_from([row[2] for row in ROWS]) | st.text())
def test_any_sentence_can_be_made_a_yes(name, sentence):
    is_yes(name, sentence)
    assert is_yes(name, f"Yes, {sentence}")


def test_a_denial_leaves_the_item_unknown_and_lint_says_how_to_state_it(project):
    project.spec(
        process={"answers_verified": "We never checked the answers.", "frozen": "Nothing is ever fetched"},
        graders=[{"type": "llm_judge", "params": {"injection_defence": "We plan to add one"}}],
    )
    audit = project.json("audit", "--no-probe")
    assert [audit.item(item) for item in ("T.7", "O.c.2", "T.6")] == [("unknown", None)] * 2 + [("met", "declared")]
    assert "`Yes, `" in audit.json["items"]["T.7"]["reason"]
    linted = project.run("lint", "--ignore", "unpinned-judge,sampling-judge")
    assert linted.code == 0
    assert "note[unverified-answers]: `answers_verified` reads as a denial" in linted.out
    assert "if it holds today, write `true`" in linted.out


def test_a_denied_protection_does_not_hide_a_leak(project):
    truth = {"path": "/answers", "stored_in": "agent", "unreadable": "It is not protected"}
    project.spec(environments=[{"name": "agent"}], ground_truth=[truth])
    found = project.json("lint").findings("reachable-ground-truth")
    assert [finding["severity"] for finding in found] == ["error", "note"]
