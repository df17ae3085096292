"""The options that stand in for a spec."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any, get_args

import click

from abcspec.benchmark.spec_options import SpecOptions
from abcspec.spec.run import Convention
from abcspec.spec.tasks import LARGEST_SEED, MOST_TASKS

_OPTIONS = (
    click.option(
        "--tasks",
        "tasks_from",
        multiple=True,
        metavar="SOURCE",
        help="For a function: a task file, a folder that `datasets` saved, or FILE.py:NAME. Repeatable.",
    ),
    click.option("--prompt", "prompt_field", metavar="FIELD", help="For a function: where a task has its prompt."),
    click.option("--answer", "answer_field", metavar="FIELD", help="For a function: where a task has its answer."),
    click.option(
        "--example",
        "example_field",
        metavar="FIELD",
        help="For a function: where a task has one right reply of many, in place of an answer.",
    ),
    click.option(
        "--convention",
        type=click.Choice(get_args(Convention), case_sensitive=False),
        help="How the function is called, where its parameters do not tell.",
    ),
    click.option("--weights", metavar="W,W", help="The weight of each function in a sum, FILE.py:NAME+NAME."),
    click.option("--template", metavar="TEXT", help="How an answer is handed in, such as '#### {answer}'."),
    click.option("--seed", type=click.IntRange(0, LARGEST_SEED), metavar="N", help="The seed of generated tasks."),
    click.option("--size", type=click.IntRange(1, MOST_TASKS), metavar="N", help="How many tasks to generate."),
    click.option(
        "--arg", multiple=True, metavar="NAME=VALUE", help="An argument for what is named, as JSON or text. Repeatable."
    ),
)


def spec_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them together, as `given`."""

    @functools.wraps(command)
    def gathered(**options: Any) -> None:
        given = SpecOptions(**{own.name: options.pop(own.name) for own in fields(SpecOptions)})
        command(given=given, **options)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
