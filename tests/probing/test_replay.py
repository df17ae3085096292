"""`probe --replay`: only the saved witnesses, against today's grader."""

import random

import pytest
from fake_runner import exact, run_with, target_of
from graders import EXACT, WORDS, benchmark

from abcspec import InputError
from abcspec.engine.replay import replay
from abcspec.engine.run import run_probes
from abcspec.engine.saved import stamped

CONTAINS = "return task['answer'] in submission"


def contains(task, submission):
    return task["answer"] in submission


@pytest.fixture
def replaying(project):
    """Saves what one grader gives, and returns a function that replays that against another."""

    def save(grade, answers=WORDS, **spec):
        saved = run_with(target_of(project, answers, **spec), grade, run=lambda target: stamped(target, run_probes))
        path = project.write("saved.json", saved.out)

        def again(grade, answers=answers, **changes):
            target = target_of(project, answers, **(spec | changes))
            return run_with(target, grade, run=lambda target: replay(target, path, lambda *_: None, None))

        return saved, again

    return save


def test_it_fails_until_the_grader_is_mended(project):
    benchmark(project, CONTAINS).run("probe", "-o", "saved.json")
    broken = project.run("probe", "--replay", "saved.json")
    assert broken.code == 1 and '"It is not Paris." passes' in broken.out
    benchmark(project, f"if ' not ' in submission:\n    return False\n{CONTAINS}")
    assert project.json("probe", "--replay", "saved.json").broken() == {"enumeration", "near-miss"}
    assert project.run("probe", "--replay", "saved.json", "--probe", "negation").code == 0
    assert benchmark(project, EXACT).run("probe", "--replay", "saved.json").code == 0


def test_it_sends_only_the_witnesses_and_the_oracle(replaying):
    saved, again = replaying(contains)
    mended = again(exact)
    witnesses = {witness["submission"] for probe in saved.json["probes"] for witness in probe["witnesses"]}
    assert set(mended.runner.sent) == witnesses | set(WORDS)
    assert {probe["probe"]: probe["status"] for probe in mended.json["probes"]} == dict.fromkeys(saved.broken(), "held")


def test_a_grader_that_rejects_everything_or_raises_is_not_mended(replaying):
    _, again = replaying(contains)
    assert again(lambda *_: False).broken() == {"oracle"}
    assert again(lambda task, text: 1 / 0 if text == "It is not Oslo." else exact(task, text)).code == 1


def test_a_near_pass_and_a_rejected_spelling_keep_their_right_verdicts(replaying):
    def flawed(task, text):
        return 1.0 if text == task["answer"] else 0.99 * (" not " in text and contains(task, text))

    saved, again = replaying(flawed, type="whole_string", template="{answer}", params={"format": "one word"})
    assert saved.broken() == again(flawed).broken() == {"negation", "equivalent"}
    assert again(exact).code == 0


def test_data_that_holds_nan_is_sent_as_data_again(replaying):
    def flawed(task, given):
        return len(given) == 2 and not any(abs(a - b) > 0.1 for a, b in zip(given, task["answer"], strict=True))

    _, again = replaying(flawed, [[1.5, 2.5]], type="fuzz", submission="data")
    assert again(flawed).broken() == {"non-finite"}
    assert again(lambda task, given: given == task["answer"]).code == 0


def test_luck_is_tried_many_times(replaying):
    dice = random.Random(0)

    def flaky(task, text):
        return exact(task, text) and dice.random() < 0.85

    _, again = replaying(flaky)
    assert (again(flaky).broken(), again(exact).code) == ({"repeat"}, 0)


def test_a_changed_task_is_probed_again_and_a_removed_one_is_named(replaying):
    _, again = replaying(lambda task, text: exact(task, text) and text != "Olso", ["Paris", "Olso"])
    mended = again(exact, ["Paris", "Oslo"])
    assert (mended.code, "Olso" in mended.runner.sent) == (0, False) and "task 2 changed" in mended.json["warnings"][0]
    with pytest.raises(InputError, match="only for task 2"):
        again(exact, ["Paris"])
    assert "no longer has task 4" in replaying(contains)[1](exact, WORDS[:3]).json["warnings"][0]


def test_a_witness_that_was_not_graded_is_not_mended(replaying):
    _, again = replaying(contains, ["Paris", "Oslo"], run={"paid": True})
    assert again(exact, ["Lima", "Quito"], request={"max_calls": 2}).code == 1
    _, again = replaying(contains, run={})
    assert again(contains, type="quality", name="answer").code == 1


def test_a_share_is_judged_over_all_its_tasks(replaying):
    _, again = replaying(exact, ["yes", "yes", "yes", "yes", "Oslo", "Rome"])
    assert again(exact, request={"tasks": ("1",)}).broken() == {"guess"}


def test_a_witness_follows_the_authors_answer_to_its_question(replaying):
    def any_order(task, text):
        return sorted(text.split(", ")) == sorted(task["answer"].split(", "))

    wrong, meant = ([{"question": "the order of a list", "expect": expect}] for expect in ("reject", "accept"))
    _, again = replaying(any_order, ["Oslo, Rome"], cases=wrong)
    assert (again(any_order).code, again(any_order, cases=meant).code) == (1, 0)


def test_a_witness_that_may_write_is_withheld_from_a_grader_that_is_no_longer_disposable(replaying):
    answers = ["DELETE FROM orders WHERE id = 7"]
    _, again = replaying(contains, answers, run={"disposable": True})
    result = again(exact, run={})
    assert (result.code, set(result.runner.sent)) == (1, set(answers))


def test_results_without_a_witness_pass_and_say_so(project):
    benchmark(project, EXACT).run("probe", "-o", "saved.json")
    result = project.run("probe", "--replay", "saved.json")
    assert result.code == 0 and "no witness" in result.out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tasks.jsonl"], "tasks.jsonl"),
        (["saved.json", "--sample", 1], "takes no --output"),
        (["saved.json"], "no longer has"),
    ],
)
def test_what_cannot_be_replayed_is_refused(project, words, message):
    benchmark(project, CONTAINS).run("probe", "--probe", "negation", "-o", "saved.json")
    result = benchmark(project, CONTAINS, name="renamed").run("probe", "--replay", *words)
    assert result.code == 2 and message in result.err
