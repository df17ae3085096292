"""Calls a `tasks.python` function so that it gives the same tasks in every process."""

from __future__ import annotations

import inspect
import itertools
import random
import sys
from collections.abc import Mapping
from typing import Any, Callable


def adapted(load: Callable[[str], Any], settings: dict[str, Any]) -> Callable[[], Any]:
    seed, size = settings["seed"], settings["size"]
    _seed_globals(seed or 0)
    source = load(settings["function"])

    def records() -> Any:
        _seed_globals(seed or 0)
        made = source(**_arguments(source, seed, size), **settings["arguments"]) if callable(source) else source
        if (
            inspect.isawaitable(made)
            or isinstance(made, Mapping)
            or not hasattr(made, "__iter__")
            or isinstance(made, str)
        ):
            return made
        rows = made.to_dict("records") if hasattr(made, "iloc") else made  # A data frame yields its columns' names.
        return list(itertools.islice(rows, size or settings["most"] + 1))

    return records


def _seed_globals(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)


def _arguments(function: Callable[..., Any], seed: int | None, size: int | None) -> dict[str, int]:
    """A function's own default stands, unless it is a seed of None, which asks for new tasks each time."""
    parameters = inspect.signature(function).parameters
    if seed is None and "seed" in parameters and parameters["seed"].default in (None, inspect.Parameter.empty):
        seed = 0
    return {name: value for name, value in (("seed", seed), ("size", size)) if name in parameters and value is not None}
