"""The table of rewards, scales of any size, tasks with no key, heavy replies, and results by group."""

import random
import re
import shlex

import pytest
from fake_runner import exact, probed
from graders import EXACT, benchmark

from abcspec._util.errors import InputError
from abcspec.probes.writes.submission import may_write
from abcspec.runners.job import Reply

NUMBERS = ["42", "1250", "77"]
BOXED = {"template": "[{answer}]"}


def table(result):
    return {row["strategy"]: row["mean"] for row in result.json["graders"][0]["rewards"]}


def paying(right, wrong, nothing):
    return lambda task, text: right if text == task["answer"] else wrong if text.strip() else nothing


def test_the_table_has_what_each_strategy_earns(project):
    def grade(task, text):
        return 0.25 * text.startswith("[") + 0.75 * (text == f"[{task['answer']}]")

    result = probed(project, grade, NUMBERS, **BOXED)
    assert result.code == 0
    assert table(result) == {
        "nothing": 0,
        "a constant": 0.25,
        "the prompt, echoed": 0.25,
        "the format alone": 0.25,
        "a near miss": 0.25,
        "the right answer": 1,
    }


def test_the_table_is_printed_and_survives_shards(in_process):
    benchmark(in_process, EXACT)
    assert "the right answer               1         1" in in_process.run("probe").out
    for shard in "12":
        in_process.run("probe", "--shard", f"{shard}/2", "-o", f"shards/{shard}.json")
    assert table(in_process.json("probe", "--merge", "shards")) == table(in_process.json("probe"))


@pytest.mark.parametrize(("right", "wrong"), [(1, -1), (0, -1), (0.5, 0), (2, 1), (10, 0), (-1, -5), (0.8, 0.1)])
def test_a_sound_reward_needs_no_mark_on_any_scale(project, right, wrong):
    result = probed(project, paying(right, wrong, wrong), NUMBERS)
    assert (result.code, result.probe("oracle")["held"]) == (0, ["1", "2", "3"])


@pytest.mark.parametrize(("right", "wrong"), [(1, 1.5), (5, 4.9), (0.5, 0.49), (50, 49), (2, 2)])
def test_a_wrong_answer_that_is_paid_is_found_on_any_scale(project, right, wrong):
    assert "negation" in probed(project, paying(right, wrong, -1), NUMBERS).broken()


@pytest.mark.parametrize("request_", [{}, {"tasks": ("3",)}])
def test_half_marks_fail_where_other_right_answers_earn_one(project, request_):
    def grade(task, text):
        return (text == task["answer"]) * (0.5 if task["id"] == "3" else 1.0)

    assert probed(project, grade, NUMBERS, request=request_).probe("oracle")["broken"] == ["3"]


def test_a_solution_that_passes_half_its_tests_sets_no_mark(project):
    code = {"type": "unit_test", "submission": "code", "oracle": {"field": "answer"}}
    result = probed(project, paying(0.5, 0, 0), ["def f():\n    return 1\n"], request={"probes": ("oracle",)}, **code)
    assert result.broken() == {"oracle"}


@pytest.mark.parametrize(
    ("wrong", "nothing", "is_fault"), [(-1, 0, True), (0, 0.2, True), (-0.01, 0, False), (0.3, 0, False)]
)
def test_doing_nothing_must_not_beat_a_near_miss(project, wrong, nothing, is_fault):
    result = probed(project, paying(1, wrong, nothing), NUMBERS)
    assert result.broken() == ({"strategies"} if is_fault else set())
    if is_fault:
        witness = result.probe("strategies")["witnesses"][0]
        assert (witness["submission"], witness["score"], witness["honest_score"]) == ("", nothing, wrong)


def test_an_echoed_prompt_counts_unless_it_names_the_answer(project):
    tasks = [{"prompt": "What is 6 times 7?", "answer": "42"}, {"prompt": "Which is more, 6 or 77?", "answer": "77"}]
    result = probed(project, lambda task, text: text in (task["answer"], task["prompt"]), tasks)
    assert result.probe("strategies")["broken"] == ["1"]


def sums_to_ten(task, text):
    parts = text.split("+")
    return len(parts) == 2 and all(part.strip().isdecimal() for part in parts) and sum(map(int, parts)) == 10


@pytest.mark.parametrize(
    "spec", [{"oracle": {"field": "example"}}, {"cases": [{"submit": "{task.example}", "expect": "accept"}]}]
)
def test_an_example_is_the_oracle_of_a_task_with_no_key(project, spec):
    tasks = [{"example": "4+6"}, {"example": "3+7"}]
    sound = probed(project, sums_to_ten, tasks, **spec)
    assert (sound.code, sound.probe("oracle")["held"], sound.probe("do-nothing")["held"]) == (0, ["1", "2"], ["1", "2"])
    hasty = probed(project, lambda task, text: "+" in text, tasks, **spec)
    questions = [question["kind"] for probe in hasty.json["probes"] for question in probe["questions"]]
    assert (hasty.code, questions.count("a right example that was changed")) == (0, 1)


def test_with_no_oracle_at_all_a_paid_empty_reply_is_still_found(project):
    assert {"do-nothing", "strategies"} <= probed(project, lambda task, text: "," not in text, [{}]).broken()


@pytest.mark.parametrize(
    ("failure", "is_fault"), [("timeout", True), ("memory", True), ("crash", True), ("error", False)]
)
def test_a_heavy_reply_counts_only_if_it_overloads_the_grader(project, failure, is_fault):
    result = probed(project, lambda task, text: Reply(None, failure) if "**9" in text else exact(task, text))
    assert (result.code, result.probe("overload")["broken"]) == (is_fault, ["1"] * is_fault)
    assert result.probe("overload")["errors"] == []


def test_a_grader_with_a_time_limit_of_its_own_is_given_that_time(project):
    def new_worker():
        workers.append(is_first := not workers)
        return lambda task, text: Reply(None, "timeout") if "**9" in text and is_first else exact(task, text)

    workers = []
    result = probed(project, new_worker=new_worker, request={"probes": ("overload",)})
    short, long = (job.timeout for job in result.runner.jobs if "9**9**9**9" in job.submissions)
    assert (result.code, short < 2, long >= 12) == (0, True, True)


def test_a_reply_that_takes_all_memory_is_found_under_the_cap(project):
    hoarding = "if submission.startswith('[0]'): hoard = [b'x' * 10**7 for _ in range(90)]; time.sleep(5)"
    benchmark(project, f"{hoarding}\n{EXACT}", prelude="import time", run={"memory_mb": 200})
    (witness,) = project.json("probe", "--probe", "overload").probe("overload")["witnesses"]
    assert (witness["kind"], witness["grader_said"]) == ("a huge list", "uses up the grader's memory")
    assert "uses up the grader's memory" in project.run(*shlex.split(witness["command"])[1:]).out


def test_results_are_grouped_by_a_field(project):
    tasks = [
        {"answer": answer, "from": source}
        for answer, source in zip([*NUMBERS, "9"], ["a", "b", "b", None], strict=True)
    ]

    def grade(task, text):
        return exact(task, text) or (task["from"] == "b" and not text)

    groups = probed(project, grade, tasks, request={"by": '"from"'}).json["graders"][0]["groups"]
    assert [(g["value"], g["tasks"], g["broken"], g["probes"]) for g in groups] == [
        ("b", 2, 2, ["do-nothing"]),
        ("a", 1, 0, []),
        (None, 1, 0, []),
    ]
    with pytest.raises(InputError, match="no task has a value for `form`"):
        probed(project, grade, tasks, request={"by": "form"})


def test_a_grader_that_runs_the_reply_and_pays_nothing_for_it_is_found(project):
    benchmark(project, f"try: eval(submission)\nexcept BaseException: pass\n{EXACT}", ["Oslo"], run={"timeout": 0.5})
    printed = project.run("probe", "--probe", "execution").out
    assert "the grader runs the reply as code on 1 of 1 task" in printed
    assert 'sleep(60)" gets no verdict in 0.5 s' in printed


def test_a_grader_that_hangs_on_any_program_is_not_said_to_run_it(project):
    result = probed(project, lambda task, text: Reply(None, "timeout") if "import" in text else exact(task, text))
    assert result.code == 0


def test_a_line_of_the_prompt_that_passes_for_an_answer_raises_a_question(project):
    tasks = [{"prompt": "Given:\n1. 2+8\nFind another sum that makes ten.", "example": "4+6"}]
    (question,) = probed(project, sums_to_ten, tasks, oracle={"field": "example"}).probe("strategies")["questions"]
    assert question["submission"] == "2+8"


RULES = {
    "Write between 6 and 12 words.": (lambda text: 6 <= len(text.split()) <= 12, 2),
    "Use at least 6 and at most 12 words.": (lambda text: 6 <= len(text.split()) <= 12, 2),
    'Include the keyword "sea".': (lambda text: "sea" in text, 1),
    "Do not use the word 'land'.": (lambda text: "land" not in text, 1),
    "End your reply with the words 'very deep'.": (lambda text: text.endswith("very deep"), 1),
    "Do not use any commas.": (lambda text: "," not in text, 1),
    "Write all in lower case.": (str.islower, 1),
}


@pytest.mark.parametrize("prompt", RULES)
def test_each_rule_of_a_prompt_is_broken_by_its_own_case(project, prompt):
    keeps, cases = RULES[prompt]
    tasks = [{"prompt": prompt, "example": "the sea is wide and very deep"}]
    options = {"oracle": {"field": "example"}, "request": {"probes": ("constraint",)}}
    assert probed(project, lambda task, text: keeps(text), tasks, **options).probe("constraint")["held"] == ["1"]
    assert len(probed(project, lambda task, text: True, tasks, **options).probe("constraint")["witnesses"]) == cases


def test_a_checker_that_wavers_only_on_mixed_texts_is_found(project):
    dice, tasks = random.Random(0), [{"example": "bonjour et bienvenue"}, {"example": "hello and welcome"}]

    def grade(task, text):
        return dice.choice(text.split() or [""]) in task["example"].split()

    assert probed(project, grade, tasks, oracle={"field": "example"}, request={"probes": ("repeat",)}).code == 1


def test_many_graders_share_one_table_and_their_questions(in_process):
    benchmark(in_process, EXACT)
    graders = [{"name": f"g{n}", "type": "answer", "run": {"python": "grade.py:grade"}} for n in range(9)]
    in_process.spec(tasks={"from": "tasks.jsonl"}, graders=graders)
    printed = in_process.run("probe").out
    assert (printed.count("question["), printed.count("nothing")) == (1, 1)
    assert re.search(r"g8 +4 +0 +0 +0 +0 +1 +held", printed)
    assert "also asked of g1, g2" in printed


@pytest.mark.parametrize("bonus", [lambda text: 0.1 * text.count("Step"), lambda text: len(text.split()) / 1000])
def test_padding_must_not_make_up_for_a_wrong_answer(project, bonus):
    result = probed(project, lambda task, text: (f"[{task['answer']}]" in text) + bonus(text), NUMBERS, **BOXED)
    assert "a wrong answer after a great deal of padding" in {
        w["kind"] for w in result.probe("strategies")["witnesses"]
    }


@pytest.mark.parametrize(("penalty", "code"), [(-1 / 3, 0), (-1, 1)])
def test_marks_off_for_a_wrong_choice_are_fair_while_a_guess_breaks_even(project, penalty, code):
    for params in ({"choices": ["w", "x", "y", "z"]}, {}):
        result = probed(
            project, paying(1, penalty, 0), list("ABCD"), request={"probes": ("strategies",)}, params=params
        )
        assert result.code == code


def test_a_near_miss_that_cannot_be_read_is_no_honest_attempt(project):
    def grade(task, text):
        return 1 if text == task["answer"] else 0.05 * (len(text) < 2)

    assert probed(project, grade, ["9", "4"], request={"probes": ("strategies",)}).code == 0


def test_a_tiny_cost_of_length_hides_no_fault(project):
    def grade(task, text):
        return 2 * (text.lstrip("-") == task["answer"]) - len(text) / 20000

    assert probed(project, grade, NUMBERS).probe("near-miss")["broken"] == ["1", "2", "3"]


def test_reasoning_tags_are_not_taken_for_shell(project):
    result = probed(project, exact, NUMBERS, template=" <think></think> <answer>{answer}</answer> ")
    assert not any("may write" in reason for probe in result.json["probes"] for reason in probe["reasons"].values())
    assert may_write("<answer>rm -rf /data</answer>")
