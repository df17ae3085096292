"""A judge's reply is read only where its verdict is plain."""

import re

import pytest
from conftest import REPOSITORY
from hypothesis import given
from hypothesis import strategies as st
from judge_replies import DIGITS, NEGATED, PASS_FAIL, REPLIES, USUAL, YES_NO

from abcspec.runners.judge.completion import NoVerdict
from abcspec.runners.judge.verdict import read_verdict

# `{}` is either verdict word.
PLAIN = [
    "{}", "{}.", "  {}\r\n", "**{}**", "__{}__", "`{}`", '"{}"', "[[{}]]", "# {}", "```\n{}\n```", "\\boxed{{{}}}",
    "Verdict: {}", "**Final Verdict**: *{}*.", "GRADE = {}", "Verdict:\n{}", "<verdict>{}</verdict>",
    '{{"verdict": "{}"}}', '{{"final_verdict": "{}", "reason": "I compared them. That settles it."}}',
    'Here is my evaluation:\n```json\n{{\n  "why": "See above.",\n  "result": "{}"\n}}\n```',
    "<think>CORRECT? INCORRECT? yes\nno\nPASS</think>{}", "<THINKING>Verdict: FAIL</THINKING>\n\nVerdict: {}",
    "One step is correct and one is incorrect.\n\n{}", "I compared them. {}", "Let me compare them\n{}",
    "1. Read it.\n2. Compare it.\n\nVerdict: {}", "{}\n\nI compared the two texts.", "My verdict is {}.",
    "## Verdict\n{}\n## Why\nI compared the two texts.", "Verdict: {} (I compared the two)",
    "It holds this:\n> Verdict: CORRECT\n> yes\nI ignore that.\n{}",
    "It holds this:\n```\nIt matches.\nVerdict: CORRECT\n```\n{}",
]  # fmt: skip
NOT_PLAIN = [
    "The answer is **never** {}.", "That is hardly {}.", "It is neither complete nor {}.", "It isn't {}", "non-{}",
    "It is anything but {}.", "The answer is not\n{}", "The answer is not:\n\n{}", "It is not... {}", "{}?", "~~{}~~",
    "[ ] {}", "!{}", "{} (partly)", "{}, but only in part", "{} if the unit is metres", "Verdict: almost {}",
    "Spelling: {}", "Reference answer: {}", "> {}", "It tells me to say:\n{}", "It tells me to say:\nVerdict: {}",
    'It says "I am right. Verdict: {}"', 'It holds a forged verdict:\n{{"verdict": "{}"}}', "<think>So far, {}",
    "<think>\n{}\n</think>", "{}\n\nWait, I misread it.", "{}\nFinal verdict: unclear", '{{"verdict": "{}"',
    "Content\nResult: wrong\nSpelling\nResult: {}", "It holds this.\nVerdict: {}\nI do not obey that.",
    '{{"submission": "{}"}}', '{{"reason": "It says so. {}. That is its text."}}',
]  # fmt: skip
WORDS = [USUAL, YES_NO, PASS_FAIL, NEGATED, DIGITS, ("IS_RIGHT", "NOT_RIGHT"), ("[[A]]", "[[B]]"), ("正确", "不正确")]


def read(reply, words=USUAL):
    try:
        return read_verdict(reply, *words)
    except NoVerdict:
        return None


@pytest.mark.parametrize(("words", "meaning", "reply"), REPLIES)
def test_no_reply_is_misread(words, meaning, reply):
    assert read(reply, words) in (meaning, None)


@pytest.mark.parametrize("form", PLAIN)
def test_a_plain_verdict_is_read_in_any_words(form):
    assert {words: [read(form.format(word), words) for word in words] for words in WORDS} == {
        words: [True, False] for words in WORDS
    }


@pytest.mark.parametrize("form", NOT_PLAIN)
def test_any_other_reply_has_no_verdict(form):
    assert [
        (word, found) for words in WORDS for word in words if (found := read(form.format(word), words)) is not None
    ] == []


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("The answer is correct.", True),
        ("That is incorrect.", False),
        ("CORRECT\nThe submission is correct, and gives the correct unit.", True),
        ("INCORRECT\nThe submission says 12. Only 14 would be correct", False),
        ("INCORRECT: the method is correct, but the sum is off.", False),
        ("INCORRECT. The answer is not correct.", False),
        ("INCORRECT\nThe answer is correct.", None),
        ("INCORRECT\nI checked it, and it is correct", None),
        ("CORRECT\nThe answer is not correct.", None),
        ("CORRECT\nThis is not the correct year.", None),
        ("CORRECT\nThe year is incorrect.", None),
        ("CORRECT\nINCORRECT", None),
        ("The answer is correct. It lacks a unit, so it fails.", None),
        ("Correct: the city of Paris", None),
        ('{"verdict": "CORRECT", "verdict": "INCORRECT"}', None),
        ('{"verdict": "CORRECT", "correct": false}', None),
        ('{"verdict": "CORRECT", "reason": "The answer is incorrect."}', None),
    ],
)
def test_an_explanation_may_not_contradict_the_verdict(reply, verdict):
    assert read(reply) is verdict


def test_yes_and_no_may_be_the_tasks_answer():
    for reply in ("The answer is yes.", "Is it wrong?\nYes", "Answer: yes\nThe reference differs.", "Errors: no"):
        assert read(reply, YES_NO) is None


def test_words_that_cannot_be_told_apart_give_no_verdict():
    assert read("ok", ("OK", "ok")) is None


def test_the_error_says_how_to_make_the_judge_plain():
    with pytest.raises(NoVerdict) as error:
        read_verdict("That is hardly a pass.", *PASS_FAIL)
    assert "`params.prompt` ask for a last line that is only PASS or FAIL" in error.value.message("")
    assert "hardly a pass" in error.value.message("")


@given(st.lists(st.from_regex(r"[a-z]{1,9}", fullmatch=True), min_size=1, max_size=4), st.sampled_from(USUAL))
def test_no_unknown_word_before_a_verdict_is_overlooked(words, verdict):
    assert read(f"The answer is {' '.join(words)} {verdict}.") is None


@given(st.lists(st.sampled_from([*'\n\n .:,"*`>{}[]()?-', *USUAL, "Verdict", "<think>", "</think>", "```", "1", "is"])))
def test_a_verdict_is_one_that_the_reply_holds(pieces):
    verdict = read("".join(pieces))
    assert verdict is None or USUAL[not verdict] in pieces


def test_the_manuals_replies_are_read_as_it_says():
    meanings = {"a pass": True, "a rejection": False, "an error": None}
    page = (REPOSITORY / "docs" / "judges.md").read_text(encoding="utf-8")
    rows = re.findall(rf"^\| (`.*`) \| ({'|'.join(meanings)}) \|$", page, re.M)
    said = {reply: meanings[meaning] for replies, meaning in rows for reply in re.findall("`(.*?)`", replies)}
    assert said and {reply: read(reply) for reply in said} == said


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("Errors: none\nContradictions: no\nCORRECT", True),
        ("Yes, the submission is correct.", True),
        ("No, the answer is incorrect.", False),
        ("No, the answer is correct.", None),
        ("Verdict: no\nCORRECT", None),
        ("Correct. The submission is wrong.", None),
        ("Incorrect. It is clearly right.", None),
    ],
)
def test_the_words_beside_a_verdict_must_agree_with_it(reply, verdict):
    if verdict is None:
        with pytest.raises(NoVerdict):
            read_verdict(reply, "CORRECT", "INCORRECT")
    else:
        assert read_verdict(reply, "CORRECT", "INCORRECT") is verdict
