"""Measures each kind of work beside its peer, and prints the table of docs/speed.md.

Exits with 1 if a target is missed, or if a benchmark lacks its peer or its data.
"""

import argparse
import os
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import cluster_speed
import container_speed
import folders_speed
import inspect_speed
import lint_speed
import lsp_speed
import probe_speed
import scaling_fit
import scaling_rows
from timing import Row, Unavailable

BENCHMARKS: dict[str, Callable[[Path], Iterator[Row]]] = {
    "lint": lint_speed.rows,
    "folders": folders_speed.rows,
    "editor": lsp_speed.rows,
    "webarena": probe_speed.webarena,
    "slow-grader": probe_speed.slow_grader,
    "quick-grader": probe_speed.quick_grader,
    "inspect": inspect_speed.rows,
    "containers": container_speed.rows,
    "cluster": cluster_speed.rows,
    "second-run": probe_speed.second_run,
    "many-tasks": probe_speed.many_tasks,
    "fit": scaling_fit.rows,
    "rows": scaling_rows.rows,
}


def cells(row: Row) -> list[str]:
    times = (_duration(statistics.median(cost.seconds for cost in side)) for side in zip(*row.pairs, strict=True))
    ratio, target = f"{row.ratio:.2f}", f"{row.target:g}" if row.target else ""
    if row.most_megabytes:
        ratio, target = f"{ratio}, {row.megabytes:.0f} MB", f"{target}, {row.most_megabytes:.0f} MB"
    return [row.work, row.against, " / ".join(times), ratio, target + ("" if row.is_met else " **missed**")]


def _duration(seconds: float) -> str:
    if seconds >= 600:
        return f"{seconds / 60:.3g} min"
    if seconds < 1e-4:
        return f"{seconds * 1e6:.3g} µs"
    return f"{seconds * 1000:.3g} ms" if seconds < 1 else f"{seconds:.3g} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"Default: all of {', '.join(BENCHMARKS)}.")
    names, is_met = parser.parse_args().names or list(BENCHMARKS), True
    if unknown := sorted(set(names) - BENCHMARKS.keys()):
        parser.error(f"no benchmark is named {unknown[0]}")
    print("| Work | Against | Times | Ratio | Target |\n|---|---|---|---|---|")
    for name in names:
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as store:
            os.environ["ABCSPEC_CACHE_DIR"] = store
            try:
                for row in BENCHMARKS[name](Path(folder)):
                    print(f"| {' | '.join(cells(row))} |", flush=True)
                    is_met &= row.is_met
            except Unavailable as lack:
                print(f"{name} was not measured: {lack}", file=sys.stderr)
                is_met = False
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
