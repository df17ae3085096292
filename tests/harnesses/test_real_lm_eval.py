"""The real lm-eval, on data of our own. Importing it takes seconds, so tests share runs."""

import pytest
from conftest import Project, needs_peer, peer

pytestmark = needs_peer("lm-eval")

SUMS = {
    "Ann has 3 bags of 6 plums. How many plums has she?": "She has 3*6 = <<3*6=18>>18 plums.\n#### 18",
    "A bus seats 50. How many do 25 buses seat?": "They seat 25*50 = <<25*50=1250>>1250.\n#### 1,250",
    "It is 4 degrees, and gets 11 colder. How warm is it?": "It is 4-11 = <<4-11=-7>>-7 degrees.\n#### -7",
    "Bo splits 35 pens among 7 friends. How many does each get?": "Each gets 35/7 = <<35/7=5>>5 pens.\n#### 5",
    "Cy earns $15 an hour. What does he earn in 8 hours?": "He earns 15*8 = $<<15*8=120>>120.\n#### 120",
}
EVERY = ["0", "1", "2", "3", "4"]
STRICT, FLEXIBLE = "exact_match,strict-match", "exact_match,flexible-extract"
OWN_TASK = """
    task: capitals
    dataset_path: json
    dataset_kwargs: {data_files: {test: data/capitals.jsonl}}
    test_split: test
    doc_to_text: "The capital of {{country}}?"
    doc_to_target: city
    generation_kwargs: {until: ["\\n"]}
    process_results: !function utils.results
    metric_list:
      - {metric: named, aggregation: mean, higher_is_better: true}
      - {metric: length, aggregation: mean, higher_is_better: false}
"""
OWN_METRICS = """
    def results(doc, replies):
        return {"named": doc["city"] in replies[0], "length": len(replies[0])}
"""


def new_project(folder):
    (folder / ".venv").symlink_to(peer("lm-eval").resolve())
    return Project(folder)


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    return {"HF_HOME": str(tmp_path_factory.mktemp("hub")), "HF_HUB_OFFLINE": "1"}


@pytest.fixture(scope="module")
def gsm8k(tmp_path_factory, offline):
    project = new_project(tmp_path_factory.mktemp("gsm8k"))
    project.tasks([{"question": question, "answer": answer} for question, answer in SUMS.items()], "sums.jsonl")
    (shipped,) = peer("lm-eval").glob("lib/python*/site-packages/lm_eval/tasks/gsm8k/gsm8k.yaml")
    task = f"""
        include: {shipped}
        dataset_path: json
        dataset_name: null
        dataset_kwargs: {{data_files: {{train: sums.jsonl, test: sums.jsonl}}}}
    """
    project.write("sums.yaml", task)
    return project.json("probe", "sums.yaml", "--jobs", 1, env=offline)


def wrongly_graded(result, grader):
    probes = [probe for probe in result.json["probes"] if probe["grader"] == grader and probe["broken"]]
    assert all(probe["broken"] == EVERY for probe in probes)
    return {probe["probe"]: {w["submission"] for w in probe["witnesses"] if w["task"] == "0"} for probe in probes}


def test_each_filter_of_gsm8k_accepts_the_final_answer_and_no_empty_one(gsm8k):
    assert [grader["name"] for grader in gsm8k.json["graders"]] == [STRICT, FLEXIBLE]
    for grader in (STRICT, FLEXIBLE):
        assert gsm8k.probe("oracle", grader)["held"] == gsm8k.probe("do-nothing", grader)["held"] == EVERY


def test_its_strict_filter_ignores_what_follows_the_number(gsm8k):
    found = wrongly_graded(gsm8k, STRICT)
    assert set(found) == {"negation", "enumeration", "near-miss", "wrong-reply"}
    assert {"#### 18e3", "#### 18/7"} <= found["near-miss"]


def test_its_flexible_filter_takes_the_last_number_as_text(gsm8k):
    found = wrongly_graded(gsm8k, FLEXIBLE)
    assert set(found) == {"negation", "enumeration", "near-miss", "equivalent"}
    assert "It is not 18." in found["negation"]
    assert "1/18" in found["near-miss"]
    assert "18.0" in found["equivalent"]


def test_init_load_finds_a_tasks_own_metrics_and_its_data(tmp_path, offline):
    project = new_project(tmp_path)
    project.tasks([{"country": "Peru", "city": "Lima"}, {"country": "Mali", "city": "Bamako"}], "data/capitals.jsonl")
    project.write("tasks/capitals.yaml", OWN_TASK)
    project.write("tasks/utils.py", OWN_METRICS)
    assert project.run("init", "--load", env=offline).code == 0
    result = project.json("probe", "--probe", "negation", "--jobs", 1, env=offline)
    assert result.probe("negation", "named,none")["broken"] == ["0", "1"]
    assert [grader["name"] for grader in result.json["graders"] if grader["not_run"]] == ["length,none"]
