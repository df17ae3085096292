"""Prints what reasoning-gym itself pays for the right answer, for most of it, and for a small grid."""

import json
import sys

import reasoning_gym


def paid(dataset, entry):
    examples = map(entry["metadata"].get, ("possible_answer", "example_answer", "example_correct_answer"))
    right = entry["answer"] or next(filter(None, examples))
    right = right if isinstance(right, str) else json.dumps(right)
    return [dataset.score_answer(reply, entry) for reply in (right, right[:-2], "[[0]]")]


datasets = {name: reasoning_gym.create_dataset(name, seed=3, size=2) for name in sys.argv[1:]}
print(json.dumps({name: [paid(dataset, entry) for entry in dataset] for name, dataset in datasets.items()}))
