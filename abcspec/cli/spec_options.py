"""The options that stand in for a spec."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from abcspec.benchmark.spec_options import SpecOptions
from abcspec.spec.tasks import LARGEST_SEED, MOST_TASKS

_OPTIONS = (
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
