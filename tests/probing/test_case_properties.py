"""No submission that a probe calls wrong is a right answer, by readings written here and not in abcspec."""

import tempfile
from pathlib import Path

from conftest import Project
from graders import benchmark
from hypothesis import given
from hypothesis import strategies as st

from abcspec.api import read_spec
from abcspec.benchmark.answers.key import Key
from abcspec.engine.rehearsal import rehearse
from abcspec.engine.request import Request
from abcspec.engine.run import Target
from abcspec.probes.registry import PROBES
from abcspec.spec.params import Params

WORDS = st.sampled_from(["not", "no", "yes", "Oslo", "oslo", "C++", "the", "A", "b", "é", "東京", "N/A", "or", "x+1"])
NUMBERS = st.one_of(st.integers(-120, 1200).map(str), st.decimals(-50, 50, places=2).map(str))
ANSWER = st.one_of(
    NUMBERS,
    st.lists(st.one_of(WORDS, NUMBERS), min_size=1, max_size=3).map(" ".join),
    st.text(st.characters(exclude_categories=["Cs"]), max_size=6),
)
TASKS = st.lists(st.lists(ANSWER, min_size=1, max_size=3), min_size=1, max_size=4)
PARAMS = st.fixed_dictionaries(
    {}, optional={"case_sensitive": st.booleans(), "tolerance": st.sampled_from([0, 0.01, 2])}
)


def cases(tasks, params, expect):
    with tempfile.TemporaryDirectory() as folder:
        records = [{"right": answers} for answers in tasks]
        benchmark(Project(Path(folder)), None, records, tasks={"answers": "right"}, type="substring", params=params)
        (plan,) = Target.load(*read_spec(Path(folder, "benchmark.abc.yaml")), Request()).plans()
    for task in plan.tasks:
        log = rehearse(plan, task, None).log
        for call in log.calls if log else ():
            # A lucky guess is a right answer, and is counted as one.
            if call.role == "claim" and call.case.expect == expect and not PROBES[call.probe].tally:
                yield call.probe, task.record["right"], call.case


def distance(first, second):
    try:
        return abs(float(first.replace(",", "")) - float(second.replace(",", "")))
    except ValueError:
        return None


@given(TASKS, PARAMS)
def test_a_wrong_submission_equals_no_right_answer(tasks, params):
    fold = str if params.get("case_sensitive") else str.lower
    for probe, answers, case in cases(tasks, params, "reject"):
        for answer in answers:
            assert fold(case.submission.strip()) != fold(answer.strip()), (probe, case)
            if answer.isascii() and "," not in answer and (gap := distance(case.submission, answer)) is not None:
                allowed = params.get("tolerance", abs(float(answer)) / 100)
                assert not gap <= allowed - 1e-9 and gap != 0, (probe, case)


@given(st.lists(st.lists(NUMBERS, min_size=1, max_size=1), min_size=1, max_size=3), PARAMS)
def test_a_respelt_number_keeps_its_value(tasks, params):
    respelt = [(answers[0], case) for probe, answers, case in cases(tasks, params, "accept") if probe == "equivalent"]
    assert respelt
    for answer, case in respelt:
        assert distance(case.submission, answer) <= params.get("tolerance", 0), case


PIECES = st.sampled_from([
    "42", "4", "2", "0", "1", "4200", "0.42", "42.3", "1,000", "1000", "twelve", "12", "e3", "/7", "million", "kg",
    "km/h", "the", "The", "an", "a", "Oslo", "not", "yes", "May 5, 2020", "2020-05-05", *"   ,.-$%'()*\n\x1cé",
])  # fmt: skip
TEXTS = st.lists(PIECES, min_size=1, max_size=4).map("".join)
IGNORES = st.lists(st.sampled_from(["punctuation", "articles", "spacing", "units", "number_words", "date_format"]))


@given(st.lists(TEXTS, min_size=20, max_size=20), PARAMS, IGNORES)
def test_the_short_cut_calls_nothing_wrong_that_has_a_right_reading(texts, params, ignores):
    declared = Params.model_construct(**params, ignores=ignores)
    for right in texts:
        key = Key([right], declared)
        for text in [*texts, *(f"{a}{right}{b}" for a, b in ("  ", ("the ", "."), "()", ("", " kg"), ("$ ", "0")))]:
            assert key.might_accept(text) == key.has_right_reading(text), (right, text)
