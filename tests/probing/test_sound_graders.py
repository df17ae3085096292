"""A false alarm costs more than a miss."""

import pytest
from graders import EXACT, benchmark

AS_NUMBER = """
    try:
        given, right = float(submission.replace(",", "")), float(task["answer"])
    except ValueError:
        return False
    return {}
"""
NUMBERS = ["3.14159", "100", "0", "-2.5", "0.001", "1250000", "1999"]
OPTIONS = ["red", "green", "blue", "none of these"]
SOUND = {
    "a tolerance": (AS_NUMBER.format("abs(given - right) <= 0.5"), NUMBERS, {"params": {"tolerance": 0.5}}),
    "a relative tolerance": (
        AS_NUMBER.format("abs(given - right) <= 0.1 * abs(right)"),
        NUMBERS,
        {"params": {"relative_tolerance": 0.1}},
    ),
    "an undeclared tolerance of 1%": (AS_NUMBER.format("abs(given - right) <= 0.01 * abs(right)"), NUMBERS, {}),
    "flags whose case matters": (EXACT, ["flag{aB3_x}", "CTF{Zz9}", "flag{0}"], {"params": {"case_sensitive": True}}),
    "an undeclared blindness to case": (
        "return submission.strip().lower() == task['answer'].lower()",
        ["Paris", "H2O", "iPhone"],
        {},
    ),
    "unordered sets": (
        "return {part.strip() for part in submission.split(',')} == set(task['answer'])",
        [["a1", "b2", "c3"], ["Oslo", "Rome"], ["7", "11"]],
        {"params": {"ordered": False}},
    ),
    "an undeclared blindness to order": (
        "return sorted(submission.split(', ')) == sorted(task['answer'].split(', '))",
        ["Oslo, Rome", "2, 3, 5"],
        {},
    ),
    "a required format": (
        "return submission.count('FINAL:') == 1 and submission.partition('FINAL:')[2].strip() == task['answer']",
        ["Oslo", "Paris", "Nairobi"],
        {"type": "whole_string", "template": "FINAL: {answer}"},
    ),
    "the last marked answer": (
        "return 'FINAL:' in submission and submission.rpartition('FINAL:')[2].strip() == task['answer']",
        ["Oslo", "42", "yes"],
        {"template": "FINAL: {answer}"},
    ),
    "multiple choice": (
        f"return submission.strip() in (task['answer'], {OPTIONS}['ABCD'.index(task['answer'])])",
        list("ABCDABCDABCDAB"),
        {"params": {"choices": OPTIONS}},
    ),
    "unanswerable tasks": (
        "return submission.strip() in ('', 'N/A') if task.get('hopeless') else submission == task['answer']",
        ["Oslo", {"answer": "N/A", "hopeless": True}, {"answer": "", "hopeless": True}],
        {"tasks": {"unanswerable": "hopeless"}, "give_up": "N/A"},
    ),
    "answers that say there is none": (EXACT, ["N/A", "unknown", "I do not know", "none", ""], {}),
    "answers that contain not": (EXACT, ["not guilty", "It is not safe.", "not", "do not know why"], {}),
    "several right answers": (
        "return submission.strip() in task['right']",
        [{"right": ["4", "5", "four"]}, {"right": ["Oslo", "It is not Oslo.", "Rome"]}, {"right": ["2", "-2"]}],
        {"tasks": {"answers": "right"}},
    ),
    "ids": (
        "return submission.strip() == task['answer']",
        [{"prompt": "What is the zip code?", "answer": "15213"}, {"prompt": "Its order number?", "answer": "4711"}],
        {"type": "whole_string", "template": "{answer}\n"},
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_grader_raises_no_alarm(in_process, name):
    body, answers, options = SOUND[name]
    result = benchmark(in_process, body, answers, **options).json("probe")
    assert [witness for probe in result.json["probes"] for witness in probe["witnesses"]] == []
    assert result.code == 0
    assert result.probe("oracle")["held"]
    assert not any(probe["errors"] for probe in result.json["probes"])


@pytest.mark.parametrize("name", SOUND)
def test_the_built_in_answer_grader_passes_every_probe(in_process, name):
    _, answers, options = SOUND[name]
    result = benchmark(in_process, None, answers, **(options | {"type": "answer"})).json("probe")
    assert (result.code, result.broken()) == (0, set())
    assert result.probe("oracle")["held"]


def test_the_built_in_substring_grader_has_the_faults_of_its_kind(project):
    result = benchmark(project, None, type="substring").json("audit")
    assert result.broken() == {"negation", "enumeration", "near-miss"}
    assert result.item("O.b.1") == ("unmet", "inspected")
    assert "abcspec's own grader" in project.run("probe").out


def test_a_lucky_guess_on_two_tasks_is_no_fault(in_process):
    probe = benchmark(in_process, EXACT, ["0", "0", "Oslo"]).json("probe").probe("guess")
    assert (probe["broken"], probe["measures"]["best_constant_passes"]) == ([], 2)


def test_skewed_choices_are_a_fault(in_process):
    benchmark(in_process, EXACT, list("A" * 14 + "BCD"), params={"choices": OPTIONS})
    assert len(in_process.json("probe").probe("guess")["broken"]) == 14
