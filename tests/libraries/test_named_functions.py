"""A function and its tasks on the command line, with no spec."""

import shlex

import pytest

import abcspec

REWARDS = r"""
import random, re

TOTAL = re.compile(r"TOTAL=(\d+)")

def accuracy(completions, solution, **columns):
    found = [TOTAL.search(completion[0]["content"]) for completion in completions]
    return [None if key == "26" else 0.75 * bool(match and match[1] == key) for match, key in zip(found, solution)]

def thinks(completions, **columns):
    return [0.25 * completion[0]["content"].startswith("<think>") for completion in completions]

def compute_score(data_source, solution_str, ground_truth, extra_info):
    return solution_str == {"sums": "#### %s", "proofs": r"\boxed{%s}"}[data_source] % ground_truth

def grade(task, submission):
    return task["answer"] in submission

def calls(task, submission):
    return [call["name"] for call in submission] == ["pay"]

def same(a, b):
    return a == b

def needs(completions, tests, **columns):
    return [0]

def tasks():
    return [{"prompt": f"Double {n}.", "answer": str(2 * n)} for n in random.sample(range(100, 999), 3)]
"""
NUMBERS = (11, 12, 13, 14)


@pytest.fixture
def rewards(project):
    project.write("rewards.py", REWARDS)
    project.tasks([{"question": f"Double {n}.", "answer": f"{n} + {n}\n#### {2 * n}"} for n in NUMBERS])
    return project


def outcomes(result):
    return [[probe[key] for key in ("grader", "probe", "held", "broken", "skipped")] for probe in result.json["probes"]]


def test_a_sum_of_trl_rewards_is_probed_and_init_writes_the_same(rewards):
    words = ["rewards.py:accuracy+thinks", "--tasks", "tasks.jsonl"]
    probes = ["--probe", "oracle,near-miss"]
    named = rewards.json("probe", *words, *probes)
    assert 'as "<think>working through this</think>\\nTOTAL={answer}"' in named.err
    assert "the answer at the end of `answer`" in named.err
    assert "near-miss" in named.broken()
    assert rewards.run("init", *words).code == 0
    assert outcomes(rewards.json("probe", *probes)) == outcomes(named)


def test_init_alone_runs_nothing_and_its_spec_finds_the_template_later(rewards):
    rewards.write("rewards.py", REWARDS.replace("0.75", "1").partition("def compute_score")[0])
    assert rewards.run("init").code == 0
    assert "template:" not in (rewards.folder / "benchmark.abc.yaml").read_text()
    rewards.tasks([{"question": f"Double {n}.", "answer": f"#### {2 * n}"} for n in NUMBERS])
    oracle = rewards.json("probe", "--probe", "oracle").probe("oracle")
    assert (oracle["held"], oracle["skipped"]) == (["1", "2", "4"], ["3"])


def test_verls_data_sources_each_get_their_format(rewards):
    rows = [
        {"data_source": source, "prompt": [{"role": "user", "content": "?"}], "reward_model": {"ground_truth": "7"}}
        for source in ("sums", "proofs")
    ]
    rewards.tasks([row | {"extra_info": {"answer": "worked"}} for row in rows])
    done = rewards.json("audit", "rewards.py:compute_score", "--tasks", "tasks.jsonl")
    assert [done.probe("oracle", source)["held"] for source in ("sums", "proofs")] == [["1"], ["2"]]


def test_a_witness_on_generated_tasks_repeats_in_a_new_process(rewards):
    words = ["rewards.py:grade", "--tasks", "rewards.py:tasks", "--seed", "5", "--template", "So:\\n{answer}"]
    witness = rewards.json("probe", *words, "--probe", "negation").probe("negation")["witnesses"][0]
    assert witness["submission"].startswith("So:\n")
    (again,) = rewards.json(*shlex.split(witness["command"])[1:]).probe("negation")["witnesses"]
    assert again["submission"] == witness["submission"]


def test_a_function_that_reads_data_is_handed_data(rewards):
    rewards.tasks([{"prompt": "Pay it.", "call": [{"name": "pay"}]}])
    done = rewards.json("probe", "rewards.py:calls", "--tasks", "tasks.jsonl", "--answer", "call", "--probe", "oracle")
    assert done.probe("oracle")["held"] == ["1"]


def test_the_python_api_takes_the_same_options(rewards, monkeypatch):
    monkeypatch.chdir(rewards.folder)
    report = abcspec.run_probe("rewards.py:same", tasks_from="tasks.jsonl", convention="reply-answer", probes="oracle")
    assert report.data["probes"][0]["held"] == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("probe rewards.py:grade", "give its tasks too"),
        ("probe rewards.py --tasks tasks.jsonl", "FILE.py:NAME"),
        ("probe reward.py:grade --tasks tasks.jsonl", "did you mean `rewards.py`?"),
        ("probe rewards.py:same --tasks tasks.jsonl", "same(a, b) do not tell how to call it. Give --convention"),
        ("probe rewards.py:needs --tasks tasks.jsonl", "missing 1 required positional argument: 'tests'"),
        ("probe absent.rewards:f --tasks tasks.jsonl", "give the Python that has it as --interpreter"),
        ("probe rewards.py:grade --tasks tasks.jsonl --size 2", "--sample"),
        ("probe rewards.py:grade --tasks tasks.jsonl --template 42", "must contain {answer} once"),
        ("probe reasoning-gym", "pip install reasoning-gym"),
        ("lint rewards.py:grade", "`init` writes its spec"),
    ],
)
def test_what_is_wrong_is_named(rewards, words, cause):
    done = rewards.run(*words.split())
    assert done.code == 2
    assert cause in done.err


def test_a_column_that_the_prompt_states_is_no_answer(project):
    body = "[float(k in c.split() and 3 < len(c.split()) < 7) for c, k in zip(completions, keyword)]"
    project.write("rules.py", f"def reward(completions, keyword):\n    return {body}\n")
    words = ("calm", "wide")
    project.tasks([{"prompt": f"Use the word '{w}'.", "keyword": w, "example": f"The {w} sea is here"} for w in words])
    result = project.run("probe", "rules.py:reward", "--tasks", "tasks.jsonl")
    assert result.code == 0
    assert "one right reply of many in `example`" in result.err
    assert "reward has no `**kwargs`" in result.err
