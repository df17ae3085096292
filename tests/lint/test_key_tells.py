"""Keys that can be told without knowing them, and honest sets that raise nothing."""

import random

import pytest
from key_kit import key_findings


def word(rng, length=None):
    return "".join(rng.choices("bcdfghklmnprstvw", k=length or rng.randint(4, 12)))


def choices(seed, tasks=60, spoil=str, share=1.0, place=None, width=4):
    rng, records = random.Random(seed), []
    for number in range(tasks):
        options = [word(rng) for _ in range(width)]
        right = place(number, rng) if place else rng.randrange(width)
        options[right] = spoil(options[right]) if rng.random() < share else options[right]
        listed = "".join(f"\n{chr(65 + index)}. {text}" for index, text in enumerate(options))
        records.append({"id": number, "prompt": f"Which is {word(rng)}?{listed}", "answer": chr(65 + right)})
    return records


def signs(project, records, **settings):
    return [f.message.split(":")[0].split("' ")[1] for f in key_findings(project, records, **settings)]


@pytest.mark.parametrize(
    ("spoil", "sign"),
    [
        (lambda text: text * 4, "length"),
        (lambda text: text[:3], "length"),
        (lambda text: f"{text} ", "spacing"),
        (lambda text: f" {text}", "spacing"),
        (lambda text: f"{text[:-1]}.", "punctuation"),
        (str.capitalize, "letter case"),
    ],
)
def test_the_look_of_the_right_option(project, spoil, sign):
    assert signs(project, choices(1, 100, spoil, share=0.6)) == [sign]


def test_a_rare_sign_counts_if_it_is_nearly_always_right(project):
    assert signs(project, choices(2, 600, lambda text: f"{text} ", share=0.03)) == ["spacing"]


def test_position_is_reported_once(project):
    records = choices(3, 100, place=lambda _, rng: rng.choice([2, 2, 2, 0, 1, 3]))
    assert signs(project, records) == ["position"]
    assert signs(project, records, grader={"params": {"choices": list("ABCD")}}) == []  # `chance-level` has it.


def test_options_stored_with_the_right_one_first_may_be_shuffled_later(project):
    rng = random.Random(4)
    lists = [[word(rng) for _ in range(4)] for _ in range(40)]
    assert signs(project, [{"prompt": word(rng), "options": o, "answer": o[0]} for o in lists]) == []
    assert signs(project, [{"prompt": " / ".join(o), "options": o, "answer": o[0]} for o in lists]) == ["position"]


def test_keys_that_follow_the_order_or_the_id(project):
    cycle = choices(5, 40, place=lambda number, _: number % 4)
    assert signs(project, cycle) == ["order"]
    random.Random(5).shuffle(cycle)
    assert signs(project, cycle) == ["ids"]
    rng = random.Random(6)
    labels = [rng.choice(["yes", "no"]) for _ in range(40)]
    assert signs(project, [{"prompt": word(rng), "answer": label} for label in labels]) == []
    assert signs(project, [{"prompt": word(rng), "answer": label} for label in sorted(labels)]) == ["order"]
    assert signs(project, [{"id": f"{label[0]}{n}", "answer": label} for n, label in enumerate(labels)]) == ["ids"]
    assert signs(project, [{"prompt": word(rng) + " " * (a == "no"), "answer": a} for a in labels]) == ["layout"]


def test_honest_sets_raise_nothing(project):
    for seed in range(20):
        assert signs(project, choices(seed, tasks=(8, 20, 50, 150)[seed % 4], width=2 + seed % 5)) == []


def test_tasks_that_repeat_are_one_piece_of_evidence(project):
    assert signs(project, [record | {"id": None} for record in choices(7, 8) for _ in range(30)]) == []
    rng = random.Random(8)
    common = [{"prompt": word(rng), "options": ["yes", "no"], "answer": rng.choice("AAAB")} for _ in range(200)]
    assert signs(project, common) == []
