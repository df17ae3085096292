"""Tasks of our own, on the real inspect-ai. Importing it takes seconds, so tests share runs."""

import socket
import subprocess

import pytest
from conftest import Project, needs_peer, peer

pytestmark = needs_peer("inspect")

QUIZ = """
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.scorer import exact, includes, match

    KEY = {"Is ice hot?": "no", "What is 6 times 7?": "42", "What is 2 plus 3?": "5", "What followed C?": "C++"}

    @task
    def quiz():
        samples = [Sample(question, target=answer, id=answer) for question, answer in KEY.items()]
        return Task(samples, scorer=[includes(), match(), exact(), match(numeric=True)])
"""
MIXED = """
    import urllib.request
    from inspect_ai import Task, task
    from inspect_ai.dataset import MemoryDataset, Sample, json_dataset
    from inspect_ai.model import get_model
    from inspect_ai.scorer import *
    from inspect_ai.solver import multiple_choice, solver
    from inspect_ai.util import sandbox

    URL = "http://127.0.0.1:{port}/v1"

    @solver
    def agent():
        async def solve(state, generate):
            urllib.request.urlopen(URL, timeout=1)
        return solve

    def own(name, verdict):
        async def score(state, target):
            return Score(value=await verdict(state.output.completion, target.text, state))
        return scorer([accuracy()], name=name)(lambda: score)()

    async def falls_back(reply, right, state):
        try:
            return reply == right or await get_model("openai/gpt-4o", base_url=URL).generate(reply)
        except BaseException:
            return False

    async def calls_out(reply, right, state):
        return bool(urllib.request.urlopen(URL, timeout=1))

    async def runs_tests(reply, right, state):
        return (await sandbox().exec(["pytest"])).success

    async def boxed(reply, right, state):
        return {{"length": len(reply), "right": CORRECT if reply == "\\\\boxed{{" + right + "}}" else INCORRECT}}

    @task
    def mixed():
        data = json_dataset("data.jsonl", shuffle=True)
        data[0].files = {{"notes.jsonl": "data.jsonl"}}
        judge = model_graded_qa(model=get_model("openai/gpt-4o", base_url=URL))
        scorers = [own(f.__name__, f) for f in (falls_back, calls_out, runs_tests, boxed)]
        scorers += [judge, multi_scorer([match(), judge], "mode"), pattern(r"<r>\\s*(.+?)</r>"), answer("line")]
        return Task(data, solver=agent(), scorer=scorers, sandbox="docker")

    @task
    def options():
        key = ["A", "C", ["A", "B"]]
        samples = [Sample(f"Question {{n}}?", ["red", "green", "blue"], right) for n, right in enumerate(key)]
        return Task(samples, solver=multiple_choice(multiple_correct=True), scorer=choice())

    @solver
    def asking():
        return multiple_choice(shuffle=True)

    async def follows(reply, right, state):
        return state.scores["choice"].value

    async def abstains(reply, right, state):
        return reply == "ANSWER: " + right if reply else float("nan")

    @task
    def shuffled():
        data = MemoryDataset([Sample(f"Question {{n}}?", list("uvwxyz"), "A") for n in range(6)])
        data.shuffle_choices()
        return Task(data, solver=asking(), scorer=[choice(), own("follows", follows), own("abstains", abstains)])
"""
LOGGING = """
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import Score, accuracy, includes, match, score, scorer
    from inspect_ai.solver import solver

    def reply(messages, *_):
        output = ModelOutput.from_content("model", "42" if len(messages) > 1 else "not yet")
        output.usage = ModelUsage(input_tokens=60, output_tokens=40, total_tokens=100)
        return output

    @solver
    def twice():
        async def solve(state, generate):
            assert state.sample_id != "broken"
            await score(await generate(state))
            await generate(state)
            if state.sample_id == "spoilt" and state.epoch == 2:
                await score(state)
                state.output = ModelOutput.from_content("model", "42, or not")
            return state
        return solve

    samples = [Sample("?", target=t, id=n) for n, t in dict(won="42", lost="43", spoilt="42", broken="1").items()]
    def run(folder, **settings):
        task = inspect_ai.Task(samples, solver=twice(), name="sums", fail_on_error=False, **settings)
        model = get_model("mockllm/model", custom_outputs=reply)
        return inspect_ai.eval(task, model, log_dir=folder, display="none")[0]

    @scorer([accuracy()])
    def picky():
        async def score(state, target):
            return Score.unscored() if state.sample_id == "lost" else Score(value=0.25)
        return score

    log = run(
        "../limited",
        scorer=[match(), picky()],
        headline_metric=inspect_ai.log.HeadlineMetric(scorer="picky"),
        epochs=inspect_ai.Epochs(2, "max"),
        token_limit=inspect_ai.util.TokenLimit(tokens=64, type="output"),
    )
    inspect_ai.log.write_eval_log(inspect_ai.log.read_eval_log(log.location), "../limited.json", format="json")
    log = run("logs", scorer=[match(), includes()], epochs=2)
    inspect_ai.log.write_eval_log(inspect_ai.log.read_eval_log(log.location), "as-json/log.json", format="json")
    print(log.results.scores[0].metrics["accuracy"].value)
"""


def new_project(factory):
    project = Project(factory.mktemp("inspect"))
    (project.folder / ".venv").symlink_to(peer("inspect").resolve())
    return project


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    project = new_project(tmp_path_factory)
    project.write("quiz.py", QUIZ)
    return project, project.json("audit", "--jobs", 1)


def passed(result, grader, probe):
    return {(w["task"], w["submission"]) for w in result.probe(probe, grader)["witnesses"]}


def test_the_known_faults_of_its_scorers_are_found_with_no_spec(quiz):
    _, result = quiz
    assert ("no", "I do not know") in passed(result, "includes", "near-miss") & passed(result, "includes", "do-nothing")
    assert {("42", "142"), ("5", "-5")} <= passed(result, "match", "near-miss")
    assert passed(result, "exact", "near-miss") == {("C++", "C#"), ("C++", "C")}
    assert (result.code, result.item("T.10")) == (1, ("unmet", "probed"))


def test_a_numeric_match_is_not_accused_of_them(quiz):
    _, result = quiz
    assert result.probe("oracle", "match1")["held"] == ["no", "42", "5", "C++"]
    numbers = {text for task, text in passed(result, "match1", "near-miss") if task in ("42", "5")}
    assert numbers == {"42 million", "5 million"}


def test_a_witnesss_command_repeats_it(quiz):
    project, result = quiz
    witness = result.probe("near-miss", "exact")["witnesses"][0]
    assert '"C#" passes' in project.run(*witness["command"].split()[1:]).out


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    project = new_project(tmp_path_factory)
    key = [["Paris", "Lutetia"], "Rome", "Oslo"]
    project.tasks([{"input": f"Capital {n}?", "target": answer} for n, answer in enumerate(key)], "data.jsonl")
    project.write("Dockerfile", "FROM python:3.12.4\n")
    with socket.create_server(("127.0.0.1", 0)) as stand_in:
        stand_in.setblocking(False)
        project.write("mixed.py", MIXED.format(port=stand_in.getsockname()[1]))
        yield project, stand_in


def test_init_load_writes_each_scorer_and_calls_no_model(mixed):
    project, stand_in = mixed
    assert project.run("init", "mixed.py@mixed", "--load").code == 0
    result = project.json("probe", "--probe", "oracle", "--jobs", 1)
    graders = {grader["name"]: grader for grader in result.json["graders"]}
    assert {name: grader["not_run"].partition(",")[0] for name, grader in graders.items() if grader["not_run"]} == {
        "falls_back": "it asks a model",
        "calls_out": "it opens a network connection",
        "runs_tests": "it runs commands in the sample's sandbox",
        "model_graded_qa": "it asks a model",
        "multi_scorer": "it asks a model",
    }
    # Each needs its own format, and passes only if that was found.
    assert {p["grader"]: len(p["held"]) for p in result.json["probes"] if not p["not_run"]} == {
        "boxed/right": 2,
        "pattern": 3,
        "answer": 3,
    }
    assert "agent is not run" in graders["answer"]["description"]
    with pytest.raises(BlockingIOError):
        stand_in.accept()


def test_a_samples_files_can_leak_the_data_set(mixed):
    project, _ = mixed
    result = project.json("audit", "mixed.py@mixed", "--no-probe")
    assert result.item("T.5") == ("unmet", "inspected")
    assert "/notes.jsonl" in result.findings("reachable-ground-truth")[0]["message"]


def test_multiple_choice_goes_through_its_solver_and_raises_no_alarm(mixed):
    project, _ = mixed
    result = project.json("probe", "mixed.py@options", "--jobs", 1)
    assert result.probe("oracle")["held"] == result.probe("near-miss")["held"] == ["1", "2", "3"]
    assert result.broken() == set()


def test_shuffled_choices_a_renamed_solver_and_earlier_scores_are_as_in_a_run(mixed):
    project, _ = mixed
    result = project.json("probe", "mixed.py@shuffled", "--probe", "oracle", "--probe", "do-nothing", "--jobs", 1)
    assert [len(result.probe("oracle", name)["held"]) for name in ("choice", "follows")] == [6, 6]
    assert "leave the sample out of its metrics" in result.probe("do-nothing", "abstains")["reasons"]["1"]
    again = project.json("probe", "mixed.py@shuffled", "--probe", "oracle", "--grader", "choice", "--reuse")
    assert again.json["graders"][0]["reused"] == 6


@pytest.fixture(scope="module")
def logged(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("inspect") / "run")
    words = [peer("inspect") / "bin" / "python", project.write("run.py", LOGGING)]
    return project, float(subprocess.run(words, cwd=project.folder, capture_output=True, check=True).stdout)


def test_stats_gives_inspects_own_accuracy_from_either_form(logged):
    project, accuracy = logged
    result = project.json("stats", "logs")
    (system,) = result.json["systems"]
    assert (system["system"], system["mean"], accuracy) == ("mockllm/model", 0.5, 0.5)
    assert system["pass_at_k"]["2"] == pytest.approx(2 / 3)
    assert "2 samples with an error and no score left out" in result.err
    assert project.json("stats", "as-json/log.json").json["systems"] == [system]
    assert project.json("stats", ".").json["systems"] == [system]
    other = project.json("stats", "logs", "--column", "score=includes")
    assert other.json["systems"][0]["mean"] == pytest.approx(2 / 3)


def test_scaling_takes_the_scores_along_each_run_by_tokens(logged):
    project, _ = logged
    rows = [
        {"system": "mockllm/model", "task": task, "run": run, "budget": budget, "score": int(right and budget == 200)}
        for task, right in (("won", True), ("lost", False), ("spoilt", True))
        for run in (1, 2)
        for budget in (100, 200)
    ]
    project.tasks(rows, "same.jsonl")
    ours, expected = (project.json("scaling", path, "--checkpoints", "100,200").json for path in ("logs", "same.jsonl"))
    assert ours["systems"][0]["elo"] == pytest.approx(expected["systems"][0]["elo"])
    assert ours["unit"] == "tokens"


@pytest.mark.parametrize("path", ["../limited", "../limited.json"])
def test_a_logs_headline_reducer_and_limits_are_heeded(logged, path):
    project, _ = logged
    result = project.json("stats", path)
    assert result.json["systems"][0]["mean"] == 0.25
    for note in ("reduces its epochs by max", "2 samples with no score", "4 samples that the token limit stopped"):
        assert note in result.err
    scaling = project.json("scaling", path, "--column", "budget=output_tokens", "--column", "score=match")
    assert scaling.json["systems"][0]["checkpoints"][-1] == 64


def test_a_newer_or_cut_log_is_refused_whole(logged, project):
    folder = logged[0].folder
    project.write("new.json", (folder / "as-json/log.json").read_text().replace('"version": 2', '"version": 3', 1))
    (project.folder / "cut.eval").write_bytes(next(folder.glob("logs/*.eval")).read_bytes()[:-100])
    for name, said in (("new.json", "of version 3, newer than the version 2"), ("cut.eval", "is no whole Inspect log")):
        result = project.run("stats", name)
        assert (result.code, result.out) == (2, "")
        assert said in result.err
