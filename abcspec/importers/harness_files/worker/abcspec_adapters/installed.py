"""Saying so when the harness is missing, or of a version whose interface differs."""

from __future__ import annotations

import importlib.metadata
from collections.abc import Iterator
from contextlib import contextmanager


class UnfitHarness(Exception):
    pass


@contextmanager
def interface_of(distribution: str, tested: str) -> Iterator[None]:
    try:
        version = importlib.metadata.version(distribution)
    except importlib.metadata.PackageNotFoundError:
        advice = "give the benchmark's own Python as --interpreter or `tasks.interpreter`"
        advice += f", or run `pip install {distribution}`"
        raise UnfitHarness(f"{distribution} is not installed there; {advice}") from None
    try:
        yield
    except (ImportError, AttributeError) as error:
        raise UnfitHarness(f"{distribution} {version} is not supported, while {tested} is: {error}") from None
