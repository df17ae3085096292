"""Readers of other programs' output, one a file. Any file put here is found.

Each has `claims(path) -> bool`, which should be quick, and `read(path, columns, along_runs) -> Rows`.
`along_runs` asks for each score along a run, with its budget, where the program records them.
"""

import importlib
import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Protocol, cast

from abcspec.runs.model import Rows


class Reader(Protocol):
    def claims(self, path: Path) -> bool: ...

    def read(self, path: Path, columns: Mapping[str, str], along_runs: bool) -> Rows: ...


def reader_of(path: Path) -> Reader | None:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return next((cast(Reader, module) for module in modules if module.claims(path)), None)
