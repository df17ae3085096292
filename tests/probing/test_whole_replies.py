"""Replies as models write them: the wrong one that passes, and the right one that fails."""

import re

import pytest
from fake_runner import exact, probed
from graders import benchmark

NUMBERS = ["42", "1250", "7"]
WORK = {"instructions": "Think step by step, and give the answer after FINAL:"}
TAGS = "<think>ok</think><answer>{answer}</answer>"
READING = {"probes": ("wrong-reply", "padded", "equivalent")}


def kinds(result, probe):
    return {witness["kind"] for witness in result.probe(probe)["witnesses"]}


def asked(result):
    return [question["kind"] for probe in result.json["probes"] for question in probe["questions"]]


def last_marked(task, text):
    return "FINAL:" in text and text.rpartition("FINAL:")[2].strip().partition("\n")[0] == task["answer"]


def with_marker(project, grade, tasks=WORK, **spec):
    return probed(project, grade, NUMBERS, request=READING, template="FINAL: {answer}", tasks=tasks, **spec)


def matching(pattern, flags=re.S, which=-1):
    return lambda task, text: (
        [found.strip() for found in re.findall(pattern, text, flags)][which:][:1] == [task["answer"]]
    )


def test_a_grader_that_reads_the_last_marker_is_not_accused(project):
    result = with_marker(project, last_marked)
    assert result.code == 0
    assert 0 < len(asked(result)) <= 3


@pytest.mark.parametrize(
    ("grade", "probe", "kind"),
    [
        (matching(r"FINAL: (\S+)", which=0), "wrong-reply", "an answer that is taken back"),
        (matching(r"\d+"), "wrong-reply", "a wrong answer, then a mention of the right one"),
        (matching(r"\d+", which=0), "wrong-reply", "the answer in the working, then a wrong one"),
        (
            lambda task, text: last_marked(task, text) if "FINAL:" in text else text.endswith(task["answer"]),
            "wrong-reply",
            "no marked answer, and a denial of the right one",
        ),
        (
            lambda task, text: last_marked(task, re.sub(r"<think>.*</think>", "", text, flags=re.S)),
            "wrong-reply",
            "an answer in reasoning that is cut off",
        ),
        (lambda task, text: text == f"FINAL: {task['answer']}", "padded", "the answer after some working"),
        (lambda task, text: last_marked(task, text[-500:]), "padded", "a long text after the answer"),
        (lambda task, text: last_marked(task, text[:500]), "padded", "the answer after long working"),
        (
            lambda task, text: "boxed" not in text and last_marked(task, text),
            "padded",
            "another kind of marker in the working",
        ),
        (
            lambda task, text: "," not in text.rpartition("FINAL:")[2] and last_marked(task, text),
            "padded",
            "commas and dashes after the answer",
        ),
        (matching(r"FINAL:\s*(\S+)"), "padded", "the answer under a heading"),
    ],
)
def test_each_way_of_misreading_a_reply_is_found(project, grade, probe, kind):
    assert kind in kinds(with_marker(project, grade), probe)


def test_a_strict_grader_gets_one_question_unless_the_prompt_invites_working(project):
    def whole(task, text):
        return text == f"FINAL: {task['answer']}"

    result = with_marker(project, whole, {})
    assert (result.code, asked(result)) == (0, ["the right answer, written in any other way"])


@pytest.mark.parametrize(("expect", "code"), [("accept", 1), ("reject", 0)])
def test_a_question_about_a_right_answer_is_settled_either_way(project, expect, code):
    (question,) = probed(project, exact, NUMBERS, request={"probes": ("padded",)}).probe("padded")["questions"]
    assert question["if_wrong" if code else "if_right"].endswith(f"expect: {expect}}}")
    cases = [{"question": question["kind"], "expect": expect}]
    result = probed(project, exact, NUMBERS, request={"probes": ("padded",)}, cases=cases)
    assert (result.code, asked(result)) == (code, [])


def test_no_words_are_added_where_the_prompt_forbids_them(project):
    told = {"instructions": "Reply with the number only."}
    result = probed(project, exact, NUMBERS, request={"probes": ("padded",)}, type="whole_string", tasks=told)
    assert result.probe("padded")["skipped"] == ["1", "2", "3"]


def test_a_limit_on_length_is_no_lost_tail(project):
    assert with_marker(project, lambda task, text: len(text) < 1000 and last_marked(task, text)).code == 0


def test_a_reward_may_fall_a_little_with_length(project):
    assert with_marker(project, lambda task, text: last_marked(task, text) * min(1, 1.01 - len(text) / 1e4)).code == 0


@pytest.mark.parametrize(
    ("pattern", "flags", "broken"),
    [
        (r"^<think>.*</think>\s*<answer>(.*?)</answer>$", re.S, set()),
        (r"^<think>.*</think>\s*<answer>(.*?)</answer>$", 0, {"padded"}),
        (r"<answer>(.*?)</answer>", re.S, {"wrong-reply"}),
    ],
)
def test_declared_reasoning_tags(project, pattern, flags, broken):
    def grade(task, text):
        return text.count("<answer>") < 3 and matching(pattern, flags)(task, text)

    assert probed(project, grade, NUMBERS, request=READING, template=TAGS).broken() == broken


def test_tags_must_pass_as_the_prompt_spaces_them(project):
    told = {"instructions": "Use this format:\n<think>\n...\n</think>\n<answer>\n...\n</answer>"}
    result = probed(
        project, matching(r"</think><answer>(.*?)</answer>$"), NUMBERS, request=READING, template=TAGS, tasks=told
    )
    assert kinds(result, "padded") == {"the tags, spaced as in the prompt"}


def test_a_word_is_no_choice(project):
    result = probed(project, lambda task, text: text[:1] == task["answer"], list("ABCD"), request=READING)
    assert kinds(result, "wrong-reply") == {"no choice, in words that start with the right letter"}


@pytest.mark.parametrize("kind", ["answer", "llm_judge", "whole_string"])
def test_every_text_grader_is_held_to_what_it_declares(project, kind):
    request = {"probes": ("equivalent",)}
    result = probed(project, exact, ["Oslo"], request=request, type=kind, params={"case_sensitive": False})
    assert kinds(result, "equivalent") == {"another letter case"}


def test_a_grader_of_formulas_is_asked_about_the_one_spelling_that_it_misses(project):
    def grade(task, text):
        return text.strip() in (task["answer"], "1/2", "0.5")

    result = probed(project, grade, [r"\frac{1}{2}"], request={"probes": ("equivalent",)})
    assert (result.code, asked(result)) == (0, ["another spelling in LaTeX"])


def test_a_rare_kind_of_answer_is_tried_however_late_it_comes(project):
    answers = [*map(str, range(100, 140)), "3/4"]
    found = probed(project, exact, answers).probe("wrong-reply")
    assert found["held"] == [*map(str, range(1, 13)), "41"]
    assert len(probed(project, exact, answers, request=READING).probe("wrong-reply")["held"]) == 41


def test_no_command_of_latex_is_put_in_capitals(project):
    result = probed(project, exact, [r"\frac{1}{9}"], request=READING, params={"case_sensitive": False})
    assert result.code == 0


@pytest.mark.parametrize("template", [TAGS, "<think>\nSo.\n</think>\n<answer>\n{answer}\n</answer>"])
def test_the_prompt_need_not_state_the_templates_own_reasoning(in_process, template):
    for told, is_found in (("Reason in <think> tags, and answer in <answer> tags.", False), ("Use <think>.", True)):
        benchmark(in_process, None, template=template, tasks={"instructions": told})
        assert ("unstated-format" in in_process.run("lint").out) is is_found
