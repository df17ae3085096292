"""`abcspec lint` on specs, against `check-jsonschema` validating the same files."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from timing import ABCSPEC, SCRIPTS, Command, Row, in_turns, timed

_SPEC = Path(__file__).with_name("lint_speed.abc.yaml")
_SCHEMA = Path(__file__).parent.parent / "schema" / "benchmark.abc.schema.json"


def rows(folder: Path) -> Iterator[Row]:
    for work, number, target, rounds in (("lint one spec", 1, 0.55, 21), ("lint 100 specs", 100, 0.8, 5)):
        specs = [shutil.copy(_SPEC, folder / f"{index}.abc.yaml") for index in range(number)]
        lint: Command = [ABCSPEC, "lint", *specs]
        validate: Command = [SCRIPTS / "check-jsonschema", "--schemafile", _SCHEMA, *specs]
        for command in (lint, validate):
            timed(command)  # Compiles every module that this side imports.
        yield Row(work, "`check-jsonschema`", target, in_turns(partial(timed, lint), partial(timed, validate), rounds))
