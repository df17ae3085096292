"""What `near-miss` calls surely wrong differs from the answer, by readings written here and not in abcspec."""

import cmath
import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcspec.benchmark.answers.formulas import values
from abcspec.benchmark.answers.same_value import may_be_same_value, surely_differ
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.near_structures import near_data, near_text
from abcspec.probes.subject import Subject
from abcspec.spec.params import Params

PROMPTS = st.sampled_from(["", "Sort the grid.", "Use each once: 1, 2, 3.", "List any moves, in any order."])
LEAVES = st.one_of(
    st.none(), st.booleans(), st.integers(-3, 30), st.floats(), st.sampled_from(["", "a", "up", "x+1", "7", "東京"])
)
NAMES = st.sampled_from(["a", "b", "name", "arguments", "function", "tool_calls", "note"])
DATA = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner), max_leaves=12)
PIECES = st.sampled_from([
    *"0127xyC+-*/^=<()[]{},;|&$ \n", ", ", " -> ", "up", "UD", "f(", "a=1", "'b'", r"\frac", r"\sqrt", r"\pm", r"\\",
    r"\infty", r"\cup", "<tool_call>", "</tool_call>", r"\begin{pmatrix}", r"\end{pmatrix}", "1e999", "٣", "²",
])  # fmt: skip
SUMS = st.recursive(
    st.sampled_from(["x", "0", "1", "2", "3"]),
    lambda inner: st.tuples(inner, st.sampled_from([" + ", " - ", "*", "/"]), inner).map(lambda p: f"({''.join(p)})"),
    max_leaves=5,
)


def demands(prompt=""):
    task = SimpleNamespace(id="1", prompt=prompt, answers=("",))
    told = SimpleNamespace(settings=SimpleNamespace(instructions=None))
    suite = SimpleNamespace(grader=SimpleNamespace(params=Params.model_construct()), task_set=told)
    subject = SimpleNamespace(suite=suite, task=task)
    subject.dice = lambda purpose: Subject.dice(subject, purpose)
    return Demands(subject)


def surely_wrong(changes):
    return [change.value for change in changes or () if not change.doubt]


@given(DATA, PROMPTS)
def test_changed_data_is_other_data(data, prompt):
    text = json.dumps(data)
    assert text not in map(json.dumps, surely_wrong(near_data(data, demands(prompt))))
    assert text not in surely_wrong(near_text(text, demands(prompt)))
    assert json.dumps(data) == text


@given(st.lists(PIECES, max_size=12).map("".join).map(str.strip), PROMPTS)
def test_any_text_can_be_read_and_gives_the_same_changes_again(text, prompt):
    first, again = (surely_wrong(near_text(text, demands(prompt))) for _ in range(2))
    assert first == again and text not in first


@given(SUMS)
def test_a_changed_formula_has_another_value(formula):
    def value(text):
        try:
            return [eval(text, {"x": x}) for x in (0.37, 1.9)]
        except (ZeroDivisionError, SyntaxError, NameError):
            return None

    for changed in surely_wrong(near_text(formula, demands())):
        assert value(changed) is None or value(changed) != pytest.approx(value(formula))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        (r"\frac12", 0.5), (r"-\dfrac{\sqrt{9}}{2}", -1.5), (r"\sqrt[3]{8}", 2), ("-2^2", -4), ("2**3**2", 512),
        (r"2\left(3 + 1\right)", 8), (r"10,\!080", 10080), (r"\binom{5}{2}", 10), ("3!", 6), ("|1 - 3|", 2),
        (r"\log_2 8", 3), (r"\sin^2 x + \cos^2 x", 1), (r"90^\circ", 90), (r"5 \text{ cm}^2", 5), ("i^2", -1),
    ],
)  # fmt: skip
def test_the_value_of_a_formula(formula, value):
    assert all(cmath.isclose(found, value) for found in values(formula))


@pytest.mark.parametrize(
    ("one", "other"),
    [(r"\frac{1}{2}", "0.5"), ("2x < 4", "x < 2"), ("x^2 + 1 + C", "x^2 + C"), ("(x+1)^2", "x^2 + 2x + 1")],
)
def test_two_spellings_of_one_formula_do_not_differ(one, other):
    assert may_be_same_value(one, other) and not surely_differ(one, other, 0, 0)


@pytest.mark.parametrize("text", ["2020-05-05", "B-52", "km/h", "C++", "1,000", "May 5, 2020", "New York", "a@b.org"])
def test_a_name_or_a_date_has_no_parts(text):
    assert near_text(text, demands()) is None
