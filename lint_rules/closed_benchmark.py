import re
from collections.abc import Iterator
from pathlib import Path

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.model import Benchmark
from abcspec.lint.rule import WARNING, Outcome, Support, claim, rule

_LICENCE_FILE = lazy_pattern(r"(LICEN[CS]E|COPYING)([.-].*)?", re.IGNORECASE)
_OPEN_LICENCE = lazy_pattern(
    r"\bMIT\b|Apache|\bBSD\b|GPL|General Public|Creative Commons|\bCC0\b|\bCC.BY\b|Mozilla Public|\bMPL\b|\bOD[bC]"
    r"|\bISC\b|Unlicense|Permission is hereby granted|Redistribution and use",
    re.IGNORECASE,
)


@rule("closed-benchmark", items=["R.1"], severity=WARNING)
def closed_benchmark(benchmark: Benchmark) -> Iterator[Outcome]:
    """No part of the benchmark is open.

    Nobody else can then check its tasks. An open licence, in a file beside the spec or in `reporting.license`,
    counts as open.

    Fix: publish at least a sample under an open licence, and state `reporting.open_tasks`.

    Bad:
        reporting: {open_tasks: false}

    Good:
        reporting: {license: CC-BY-4.0}
    """
    reporting = benchmark.spec.reporting
    fact, key = reporting.open_tasks, "open_tasks"
    if fact is None and _OPEN_LICENCE.search(reporting.license or ""):
        fact, key = f"the tasks are under {reporting.license}", "license"
    licence_file = next((path for path in sorted(benchmark.folder.iterdir()) if _is_open_licence(path)), None)
    if licence_file:
        yield Support(f"{licence_file.name} holds an open licence", reporting.at(key), evidence="inspected")
    if fact is not None or not licence_file:
        yield claim(fact, reporting.at(key), "the tasks are open", "no part of the benchmark is open")


def _is_open_licence(path: Path) -> bool:
    if not _LICENCE_FILE.fullmatch(path.name) or not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as stream:
        return bool(_OPEN_LICENCE.search(stream.read(2000)))
