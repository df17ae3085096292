"""What `lint` and `init` make of other harnesses' files, with none of those installed."""

import pytest

TASK = """
    from pathlib import Path
    from inspect_ai import Task, task
    from inspect_ai.dataset import hf_dataset, json_dataset

    open("ran", "w").close()
    HERE = Path(__file__).parent

    @task
    def quiz():
        return Task(dataset={dataset}, sandbox={sandbox})
"""
TWO_TASKS = """
    from inspect_ai import Task, task
    from inspect_ai.dataset import hf_dataset

    def data():
        return hf_dataset("example/sums", split="test")

    @task
    def loose():
        return Task(dataset=data())

    @task(name="fixed")
    def other():
        return Task(dataset=hf_dataset("example/sums", split="test", revision="4f2a9c1"))
"""
PINNED = "python@sha256:" + "0123456789abcdef" * 4


def inspect_task(project, sandbox='"docker"', dataset='json_dataset("data/quiz.jsonl")'):
    project.tasks([{"input": "Which metal is Sn?", "target": "the metal tin"}], "data/quiz.jsonl")
    project.write("quiz.py", TASK.format(sandbox=sandbox, dataset=dataset))


def faults(result):
    return {(f["rule"], f["path"], f["line"]) for f in result.findings() if f["severity"] != "note"}


@pytest.mark.parametrize("path", [".", "quiz.py", "quiz.py@quiz"])
def test_the_dockerfile_beside_a_task_is_inspected_and_no_code_runs(project, path):
    inspect_task(project)
    project.write("Dockerfile", "FROM python:latest\nCOPY . /app\n")
    result = project.json("lint", path)
    assert faults(result) == {("unpinned-image", "Dockerfile", 1), ("reachable-ground-truth", "Dockerfile", 2)}
    assert [f["line"] for f in result.findings("tasks-not-loaded")] == [9]
    assert not (project.folder / "ran").exists()


def test_a_dockerfile_that_the_task_does_not_use_is_left_alone(project):
    inspect_task(project, sandbox="None")
    project.write("Dockerfile", "FROM python:latest\nCOPY . /app\n")
    assert project.run("lint").code == 0


def test_a_compose_file_is_followed_to_the_agents_service(project):
    inspect_task(project, sandbox='("docker", str(HERE / "box" / "compose.yaml"))')
    project.write("box/Dockerfile", f"FROM {PINNED} AS agent\nFROM agent\nCOPY data /data\n")
    compose = """
        services:
          store:
            image: redis
            volumes: ["../data:/data:ro"]
          shell:
            x-default: true
            build: {context: .., dockerfile: box/Dockerfile, target: agent}
          varies:
            image: ${SAMPLE_METADATA_IMAGE}
    """
    project.write("box/compose.yaml", compose)
    assert faults(project.json("lint")) == {("unpinned-image", "box/compose.yaml", 3)}
    project.write("box/compose.yaml", compose.replace("x-default: true", "init: true"))
    assert ("reachable-ground-truth", "box/compose.yaml", 4) in faults(project.json("lint"))


def test_a_missing_sandbox_file_is_named_where_the_task_names_it(project):
    inspect_task(project, sandbox='("docker", "compose.yaml")')
    result = project.run("lint", "quiz.py")
    assert (result.code, result.err) == (2, "error: quiz.py:10: the sandbox's file compose.yaml is missing\n")


def test_each_task_of_a_file_is_a_benchmark_of_its_own(project):
    project.write("sums.py", TWO_TASKS)
    assert faults(project.json("lint", "sums.py")) == {("unpinned-dataset", "sums.py", 5)}
    assert project.run("lint", "sums.py@fixed", "--fix").code == 0
    assert "name one: sums.py@loose or sums.py@fixed" in project.run("probe", "sums.py").err
    assert "did you mean `loose`?" in project.run("lint", "sums.py@lose").err


def test_probing_without_the_harness_says_how_to_name_its_python(project):
    inspect_task(project, sandbox="None")
    result = project.run("probe", "quiz.py")
    assert result.code == 2
    assert "inspect-ai is not installed there; give the benchmark's own Python as --interpreter" in result.err


def test_lint_reads_includes_and_imports_no_function(project):
    project.write("common/_base", "dataset_path: example/sums\ndoc_to_target: !function utils.target\n")
    project.write("common/utils.py", "open('ran', 'w').close()\n")
    project.write("sums/task.yaml", "include: ../common/_base\ntask: sums\n")
    for path in (".", "sums", "sums/task.yaml"):
        assert faults(project.json("lint", path)) == {("unpinned-dataset", "common/_base", 1)}
    assert project.run("init", "sums").code == 0
    assert "harness: task.yaml" in (project.folder / "sums" / "benchmark.abc.yaml").read_text()
    assert faults(project.json("lint")) == {("unpinned-dataset", "common/_base", 1)}
    assert not list(project.folder.rglob("ran"))


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("t.yaml", "task: a\ninclude: t.yaml", "t.yaml:2:10: include: t.yaml includes this file in turn"),
        ("t.yaml", "task: a\ninclude: [gone]", 'include: no such file: "gone"'),
        ("t.yaml", "task: a\ndataset_path: json\nscorer: x", "t.yaml:3:1: `scorer` is no key of lm-eval 0.4.13"),
        ("t.yaml", "task: a\noutput_type: agentic", "misspelt or for another version"),
        ("t.yaml", "task: a\nmetric_list: [{regexes_to_ignore: ['(']}]", "t.yaml:2:36: this is no regular expression"),
        ("t.yaml", "group: all\ntask: [a, b]", "is a group of lm-eval tasks"),
        ("t.yaml", "dataset_path: json", "if it is an lm-eval template"),
        ("t.yaml", "sums.dev.v0:\n  class: evals.elsuite.basic.match:Match", "is an OpenAI Evals registry file"),
        ("t.yaml", "prompts: [a]\nproviders: [b]", "is a promptfoo configuration"),
        ("t.py", "from lighteval.tasks import x", "is a Lighteval task"),
        ("t.py", "class TaskFamily:\n    pass", "is a METR task family"),
        ("t.py", "print(1)", "defines no Inspect task"),
        ("t.py", "import inspect_ai\n@task\ndef (", "t.py:3: is not Python"),
        ("t.jsonl", '{"instance_id": "a", "model_patch": ""}', "is a file of SWE-bench predictions"),
        ("t.parquet", "PAR1", "give this as --tasks"),
        ("t.eval", "PK", "`abcspec stats` reads those"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_named_and_refused(project, name, text, said):
    project.write(name, text)
    result = project.run("lint", name)
    assert (result.code, result.out) == (2, "")
    assert said in result.err


def test_init_names_the_task_and_runs_no_code(project):
    inspect_task(project)
    project.write("Dockerfile", "FROM python:latest\n")
    project.write("sums.py", TWO_TASKS)
    assert "sums.py@loose and sums.py@fixed" in project.run("init").out
    assert faults(project.json("lint")) == {("unpinned-image", "Dockerfile", 1)}
    (project.folder / "benchmark.abc.yaml").unlink()
    assert project.run("init", "sums.py@loose").code == 0
    assert faults(project.json("lint")) == {("unpinned-dataset", "sums.py", 5)}
    assert not (project.folder / "ran").exists()


def test_a_failed_load_writes_no_spec(project):
    inspect_task(project, sandbox="None")
    assert project.run("init", "--load").code == 2
    assert not (project.folder / "benchmark.abc.yaml").exists()


def test_a_scorer_needs_a_harness(project):
    project.spec("graders: [{type: answer, run: {scorer: match}}]")
    assert "its tasks must come from `tasks.harness`" in project.run("lint").err
