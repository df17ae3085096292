"""A file of SWE-bench-style instances: an issue, the patch that fixed it, and the tests that tell."""

import ast
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from abcspec._util.errors import InputError
from abcspec._util.phrases import quote, series
from abcspec._util.resources import shipped_folder
from abcspec.importers.harness_files.model import Imported, Origin, Row
from abcspec.spec.files import refusal

_TEXTS = ("instance_id", "problem_statement", "patch")
_TEST_LISTS = ("FAIL_TO_PASS", "PASS_TO_PASS")
_IMAGE_FIELDS = ("image", "image_name", "docker_image")
_FOR_GRADING = ("image", "repo", "version", "PASS_TO_PASS", "log_parser", "eval_type", "eval_script")
COLUMNS = (*_TEXTS, *_TEST_LISTS)
_SPELLINGS = {name.lower(): name for name in (*COLUMNS, *_IMAGE_FIELDS, *_FOR_GRADING)}
_DESCRIPTION = (
    "SWE-bench's log parsers and report, on a log that is made up from each instance's test lists. No test is run, "
    "so results are about those lists and the grading code."
)


def read_instances(path: Path, rows: Sequence[Row]) -> Imported:
    instances = [Row(_instance(path, number, row), row.line or 1) for number, row in enumerate(rows, 1)]
    records = [row.record for row in instances]
    grader: dict[str, Any] = {
        "name": "resolved",
        "type": "unit_test",
        "description": _DESCRIPTION,
        "submission": "patch",
        "params": {"tests": "FAIL_TO_PASS"},
    }
    if any("patch" in record for record in records):
        grader["oracle"] = {"field": "patch"}
    if missing := [name for name in _FOR_GRADING if not all(name in record for record in records)]:
        grader["skip"] = f"the instances lack {series([f'`{name}`' for name in missing], 7)}, which swebench 5 needs"
    else:
        grader["run"] = {"scorer": "resolved"}
    return Imported(
        name=path.name.partition(".")[0] or "instances",
        origin=Origin(path),
        adapter=shipped_folder("specs") / "swe-bench-verified" / "swe_bench_verified_adapter.py",
        rows=instances,
        graders=[grader],
        answer_files=[path],
        images=next((name for name in _IMAGE_FIELDS if any(record.get(name) for record in records)), None),
        upstream={
            "needs": "swebench/harness/grading.py",
            "setup": "Install swebench 5 in a virtual environment, and pass its Python as --interpreter.",
        },
    )


def _instance(path: Path, number: int, row: Row) -> dict[str, Any]:
    def fault(cause: str) -> InputError:
        return refusal(f"instance number {number} {cause}", path, row.line)

    record = {_SPELLINGS.get(key.strip().lower(), key): value for key, value in row.record.items()}
    for name in ("instance_id", "problem_statement", "FAIL_TO_PASS"):
        if name not in record:
            raise fault(f"has no `{name}`")
    for name in (name for name in _TEST_LISTS if name in record):
        if (tests := _test_names(record[name])) is None:
            raise fault(f"has {quote(record[name], 30)} as `{name}`, which must be a list of tests")
        record[name] = tests
    if "patch" in record and not record["patch"]:
        record["patch"] = None  # A hidden test split.
    return record | {"id": record["instance_id"], "prompt": record["problem_statement"]}


def _test_names(value: Any) -> list[str] | None:
    """Data sets store the list as it is, as JSON text, or as Python prints it."""
    if value is None or (isinstance(value, str) and not value.strip()):
        return []
    if isinstance(value, str):
        try:
            value = json.loads(value) if not value.lstrip("[ ").startswith("'") else ast.literal_eval(value.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return None
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        return None
    return [name for name in value if name.strip()]
