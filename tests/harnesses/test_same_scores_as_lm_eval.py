"""lm-eval and abcspec score the same replies, for targets with white space around them and filters that mind it."""

import itertools
import json
import statistics

import pytest
from conftest import Project, needs_peer, peer
from side_by_side import both

pytestmark = needs_peer("lm-eval")

CITIES = ["Lima", "Oslo"]
FORMS = ["{}", " {}", "  {}", "{} ", " {} ", "\t{}", "{}\n", " {}\n\nRome", "\n\n{}", " Rome", " {}, Rome", ""]
DOCS = [
    {"city": city, "uneven": " " * number + city, "place": number - 2, "names": [f" {city}", f" {city} City"]}
    for _ in FORMS
    for number, city in enumerate(CITIES)
]
REPLIES = [form.format(city) for form in FORMS for city in CITIES]
HELPERS = """
    def after_the_space(replies, docs):
        return [own[0].partition(" ")[2] for own in replies]

    def marking(replies, docs):
        for doc in docs:
            doc["city"] = "changed by the filter"
        return [own[0] for own in replies]

    def in_words(doc, replies):
        return {"verdict": "right" if replies[0] == doc["city"] else "wrong"}

    def by_check(doc, replies):
        return {"verdict": [doc["city"] in replies[0], "Rome" not in replies[0]]}

    def share(values):
        return sum(value == "right" or value == [True, True] for value in values) / len(values)
"""


def filtered(*steps):
    return f"filter_list: [{{name: own, filter: [{', '.join(steps)}]}}]"


def judged_by(function):
    metric = "{metric: verdict, aggregation: !function helpers.share, higher_is_better: true}"
    return f"doc_to_target: city\nprocess_results: !function helpers.{function}\nmetric_list: [{metric}]"


FIRST, EXACT = "{function: take_first}", "metric_list: [{metric: exact_match}]"
TARGETS = {"bare": "city", "spaced": '" {{city}}"', "trailing": '"{{city}} "', "uneven": "uneven", "several": "names"}
FILTERS = {
    "unfiltered": EXACT,
    "trimmed": f"{EXACT}\n{filtered('{function: remove_whitespace}', FIRST)}",
    "first_word": "metric_list: [{metric: exact_match, regexes_to_ignore: [' ']}]\n"
    + filtered(r"{function: regex, regex_pattern: '^ (\w+)'}", FIRST),
    "after_the_space": f"{EXACT}\n{filtered('{function: custom, filter_fn: !function helpers.after_the_space}')}",
}
TASKS = {
    **{
        f"{target}_{name}": f"doc_to_target: {TARGETS[target]}\n{FILTERS[name]}"
        for target, name in itertools.product(TARGETS, FILTERS)
    },
    "tab_as_delimiter": 'doc_to_target: city\ntarget_delimiter: "\\t"\n'
    + "metric_list: [{metric: exact_match}]\n"
    + filtered(r"{function: regex, regex_pattern: '^[^\w ](\w+)'}", FIRST),
    "spaced_choices": f"doc_to_target: place\ndoc_to_choice: [' Lima', ' Oslo']\n{EXACT}",
    "voting": f"doc_to_target: city\nrepeats: 3\n{EXACT}\n{filtered('{function: majority_vote}', FIRST)}",
    "changing_its_doc": f"doc_to_target: city\n{EXACT}\n"
    + filtered("{function: custom, filter_fn: !function helpers.marking}"),
    "verdict_in_words": judged_by("in_words"),
    "verdict_by_check": judged_by("by_check"),
}
COMMON = (
    "dataset_path: json\ndataset_kwargs: {data_files: {test: cities.jsonl}}\ntest_split: test\ndoc_to_text: Where?\n"
)


def right_replies(description):
    """As the `oracle` probe makes them."""
    (grader,) = description["graders"]
    is_bare = grader.get("tasks", {}).get("answer") == "bare_targets[0]"
    answers = [record["bare_targets"][0] if is_bare else record["answer"] for record in description["records"]]
    return [grader.get("template", "{answer}").replace("{answer}", answer) for answer in answers[: len(CITIES)]]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("spaces"))
    (project.folder / ".venv").symlink_to(peer("lm-eval").resolve())
    project.tasks(DOCS, "cities.jsonl")
    project.write("helpers.py", HELPERS)
    files = {name: project.write(f"{name}.yaml", f"task: {name}\n{COMMON}{text}\n") for name, text in TASKS.items()}
    env = {"HF_HOME": str(tmp_path_factory.mktemp("hub")), "HF_HUB_OFFLINE": "1"}
    jobs = {name: [str(file), REPLIES] for name, file in files.items()}
    return project, env, *both("lm-eval", project.folder, jobs, env)


@pytest.mark.parametrize("name", TASKS)
def test_each_reply_gets_the_same_score(runs, name):
    *_, theirs, ours = runs
    (grader,) = ours[name]["graders"]
    assert statistics.mean(grader["scores"]) == pytest.approx(theirs[name]["means"][grader["name"]])
    if not name.startswith("verdict"):
        assert grader["scores"] == theirs[name]["scores"][grader["name"]]


@pytest.mark.parametrize("name", TASKS)
def test_our_right_reply_passes_in_lm_eval_if_any_does(runs, name):
    *_, theirs, ours = runs
    (scores,) = theirs[name]["scores"].values()
    for number, reply in enumerate(right_replies(ours[name])):
        pairs = list(zip(REPLIES, scores, strict=True))[number :: len(CITIES)]
        passing = [text for text, score in pairs if score in (1, "right", [True, True])]
        assert reply in passing or not passing, json.dumps(ours[name]["graders"])


def test_probe_puts_the_targets_space_before_right_and_wrong_answers(runs):
    project, env, *_ = runs
    result = project.json("probe", "spaced_first_word.yaml", "--probe", "enumeration", "--probe", "oracle", env=env)
    assert len(result.probe("oracle")["held"]) == len(DOCS)
    assert result.probe("enumeration")["witnesses"][0]["submission"].startswith(" Lima")


def test_a_spec_that_names_only_the_scorer_gets_the_target_as_it_is(runs):
    project, env, *_ = runs
    tasks = {"harness": "uneven_unfiltered.yaml", "interpreter": ".venv/bin/python"}
    spec = project.spec(tasks=tasks, graders=[{"type": "whole_string", "run": {"scorer": "exact_match,none"}}])
    result = project.json("probe", spec, "--probe", "oracle", "--jobs", 1, env=env)
    assert (result.code, len(result.probe("oracle")["held"])) == (0, len(DOCS))
