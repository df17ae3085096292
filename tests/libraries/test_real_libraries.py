"""abcspec gives the scores that reasoning-gym, TRL, verl and verifiers give."""

import json
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from conftest import peer, with_peer

from abcspec.api import load_target
from abcspec.benchmark.spec_options import SpecOptions
from abcspec.engine.request import Request
from abcspec.runners.choose import runner_factory
from abcspec.runners.job import Job

PROGRAMS = Path(__file__).parent / "programs"


def python(name):
    return str(peer(name) / "bin/python")


@pytest.fixture
def scores(project, monkeypatch):
    """For each grader: its template, and what each task pays for the replies that are made from it."""
    monkeypatch.chdir(project.folder)
    shutil.copytree(PROGRAMS, project.folder, dirs_exist_ok=True)

    def of(named, peer_name, replies, **options):
        target = load_target(Path(named), Request(interpreter=python(peer_name), given=SpecOptions(**options)))
        suites, found = target.benchmark.suites, {}
        with closing(target.host.supervisor):
            runner = runner_factory(target.host, suites[0])()
            for suite in suites:
                jobs = (Job(task, replies(suite, task)) for task in suite.tasks)
                found[suite.grader.name] = suite.grader.template, [[r.value for r in runner.grade(job)] for job in jobs]
            runner.reset()
        return found

    return of


def printed(program, peer_name, *words):
    done = program(python(peer_name), *words, env={"PYTHONHASHSEED": "0"})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def right_wrong_empty(suite, task):
    return [suite.grader.hand_in(task.answers[0]), suite.grader.hand_in("1"), ""]


@with_peer("reasoning-gym")
def test_reasoning_gyms_scorers_get_entries_that_json_would_change(scores, program):
    names = ["graph_color", "arc_1d", "game_of_life", "propositional_logic", "rubiks_cube"]

    def replies(suite, task):
        right = suite.solution(task) or task.answers[0]
        return [right, right[:-2], "[[0]]"]

    found = scores(f"reasoning-gym:{','.join(names)}", "reasoning-gym", replies, seed=3, size=2)
    assert {name: paid for name, (_, paid) in found.items()} == printed(program, "reasoning-gym", "in_gym.py", *names)
    assert {task[0] for _, paid in found.values() for task in paid} == {1}


@with_peer("reasoning-gym")
def test_a_data_set_that_fails_stops_no_other_and_a_witness_repeats(project):
    words = ["reasoning-gym:composite,game_of_life", "--interpreter", python("reasoning-gym"), "--seed", "1"]
    done = project.json("probe", *words, "--probe", "guess")
    assert "Must specify at least one dataset" in done.json["graders"][0]["not_run"]
    assert done.json["graders"][0]["blocked"]
    witness = done.probe("guess", "game_of_life")["witnesses"][0]
    assert "--seed 1 --size 25" in witness["command"]
    assert project.run("init", *words).code == 0
    again = project.json("probe", *shlex.split(witness["command"])[3:])
    assert [own["submission"] for own in again.probe("guess")["witnesses"]] == [witness["submission"]]


@with_peer("trainers")
def test_trl_and_verl_pay_what_their_trainers_do(scores, program):
    real = printed(program, "trainers", "in_trainers.py")
    summed = "trl.rewards:reasoning_accuracy_reward+think_format_reward+get_soft_overlong_punishment+spy.py:spy"
    limits = ("max_completion_len=500", "soft_punish_cache=100")
    options = {"tasks_from": ("saved/train",), "weights": "1,0.5,1,1", "arg": limits}
    ((template, paid),) = scores(summed, "trainers", right_wrong_empty, **options).values()
    assert (template, paid) == ("<think>working through this</think>\n\\boxed{{answer}}", real["trl"])
    assert paid[0][0] > 1.5
    dispatcher = "verl.utils.reward_score:default_compute_score"
    assert scores(dispatcher, "trainers", right_wrong_empty, tasks_from=("verl.parquet",)) == {
        "openai/gsm8k": ("#### {answer}", real["verl"][:1]),
        "lighteval/MATH": ("\\boxed{{answer}}", real["verl"][1:]),
    }


@with_peer("verifiers")
def test_an_environment_is_rolled_out_in_its_parsers_format(scores):
    ((template, paid),) = scores("doubling_env.py", "verifiers", right_wrong_empty, arg=("tasks=2",)).values()
    assert template == "<plan>\nworking through this\n</plan>\n<reply>\n{answer}\n</reply>"
    assert paid == [pytest.approx([2.5, 0.5, 0])] * 2


@with_peer("verifiers-tasksets")
def test_a_taskset_is_scored_by_its_weighted_rewards(scores):
    found = scores("verifiers:doubling-set", "verifiers-tasksets", right_wrong_empty, size=2)
    assert found == {"reward": ("TOTAL: {answer}", [[2, 0, 0]] * 2)}
