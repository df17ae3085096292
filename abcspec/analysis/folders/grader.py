"""What a task's grader relies on, put together from its script and its Python."""

import ast
import json
import posixpath
import sys
from dataclasses import dataclass, field
from typing import NamedTuple

from abcspec.analysis.assertions import can_fail, functions, parse
from abcspec.analysis.container import downloads
from abcspec.analysis.container.image import ImageModel, is_under
from abcspec.analysis.folders.grading import GradingSession, Grep, Ran
from abcspec.analysis.folders.python_flow import flow_of
from abcspec.analysis.folders.python_values import Value
from abcspec.analysis.shell.syntax import UNKNOWN
from abcspec.analysis.shell.trace import Spot
from abcspec.importers.task_folders.folder import TESTS_FOLDER

_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_LONGEST_VALUE = 200


class Reference(NamedTuple):
    """A file that the agent's work is compared with."""

    path: str
    against: frozenset[str]
    spot: Spot
    is_direct: bool
    """Its content is the expected value, and not what that is worked out from."""


class Expected(NamedTuple):
    text: str
    output: str
    spot: Spot


@dataclass
class FolderGrader:
    ran: list[Ran] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    expected: list[Expected] = field(default_factory=list)
    searches: list[Grep] = field(default_factory=list)
    examined: set[str] = field(default_factory=set)
    guarded: set[str] = field(default_factory=set)
    """Files that it writes afresh, or checks against a digest or a copy of its own."""


def read_grader(grading: GradingSession, given: ImageModel) -> FolderGrader:
    grader = FolderGrader(grading.ran, searches=grading.greps, examined=grading.examined)
    for source, spot, cwd in grading.inline:
        if tree := parse(source):
            _add_python(grader, grading, given, tree, "", spot, cwd)
    seen = set()
    for ran in grader.ran:  # It grows as more is found to be run.
        if ran.path.endswith(".py") and is_under(ran.path, TESTS_FOLDER) and ran.path not in seen:
            seen.add(ran.path)
            if not ran.file.source or grading.inspection.can_read(ran.file.source):
                _add_file(grader, grading, given, ran)
    for first, second, spot in grading.compared:
        sides = [Value("text", None, frozenset([path])) for path in (first, second)]
        _add_comparison(grader, given, sides[0], sides[1], spot)
    grader.expected += [Expected(text, path, spot) for path, text, spot in grading.literals]
    for path, against, spot, is_direct in grader.references:
        outputs = sorted(against - given.files.keys()) if is_direct and is_under(path, TESTS_FOLDER) else []
        if outputs and (value := _only_value(grading.read(path))):
            grader.expected += [Expected(value, output, spot) for output in outputs]
    return grader


def _only_value(text: str) -> str:
    """Of a file that holds one short answer, bare or in JSON. Any one of many values could be anywhere by chance."""
    text = text.strip()
    if len(text) > _LONGEST_VALUE or UNKNOWN in text:
        return ""
    try:
        value = json.loads(text, parse_int=str, parse_float=str)
    except ValueError:
        return "" if "\n" in text else text
    while isinstance(value, dict | list) and len(value) == 1:
        (value,) = value.values() if isinstance(value, dict) else value
    return value if isinstance(value, str) else ""


def _add_file(grader: FolderGrader, grading: GradingSession, given: ImageModel, ran: Ran) -> None:
    source, start, name = grading.read(ran.path), grading.origin(ran.path), posixpath.basename(ran.path)
    if not (tree := parse(source)):
        if UNKNOWN not in source:
            # Only a note: the image may have a newer Python than this one.
            message = f"{name} is not valid Python {_PYTHON}, so its checks were not inspected"
            help = "mend it, or run abcspec on the Python that it is written for"
            grading.inspection.report("broken", message, start, is_advice=True, help=help)
        return
    if ran.is_test:
        _check_assertions(grading, source, tree, start)
        downloads.in_python(grading, source, start, tree)
    _add_python(grader, grading, given, tree, ran.path, start, ran.cwd)


def _check_assertions(grading: GradingSession, source: str, tree: ast.Module, start: Spot) -> None:
    name = posixpath.basename(start.file)
    helpers = {function.name: function for function in functions(tree)}
    tests = [function for function in helpers.values() if function.name.startswith("test")]
    if not source.strip() and name.startswith("test"):
        grading.inspection.report("broken", f"{name} is empty", start, is_advice=True, help="write its tests")
    elif tests and not any(can_fail(test, helpers) for test in tests):
        spot = start if start.last else Spot(start.file, tests[0].lineno)
        if any(can_fail(test, helpers, heeds_handlers=False) for test in tests):
            message, help = f"every assertion in {name} is caught and ignored", "let `AssertionError` through"
            grading.inspection.report("no-assertion", message, spot, help=help)
        else:
            grading.inspection.report("no-assertion", f"no test in {name} asserts anything", spot)


def _add_python(
    grader: FolderGrader, grading: GradingSession, given: ImageModel, tree: ast.Module, path: str, start: Spot, cwd: str
) -> None:
    def at(line: int) -> Spot:
        return start if start.last else Spot(start.file, line)

    try:
        flow = flow_of(tree, path, cwd, grading.image.env)
    except RecursionError:
        return
    grader.examined |= flow.examined
    grader.guarded |= flow.written
    for left, right, line in flow.comparisons:
        if left.reads or right.reads:
            _add_comparison(grader, given, left, right, at(line))
    for needle, text, line, is_pattern in flow.searches:
        _add_comparison(grader, given, needle, text, at(line))
        keys = [
            grading.read(name).strip()
            for name in needle.reads
            if needle.form == "text" and is_under(name, TESTS_FOLDER)
        ]
        for literal in [needle.literal] if needle.literal else keys:
            grader.searches += [Grep(literal, name, at(line), is_pattern) for name in text.reads]
    for module, line in flow.imports:
        for folder in (posixpath.dirname(path), *flow.import_folders, cwd):
            name = posixpath.join(folder, module.replace(".", "/") + ".py")
            if file := grading.image.files.get(name):
                grader.ran.append(Ran(name, file, at(line), cwd, is_test=False))
                break
    for words, folder, line in flow.commands:
        shell = grading.shell({})
        shell.cwd = folder
        spot = at(line)._replace(last=at(line).last or line)
        known = len(grading.greps)
        grading.follow(words, spot, shell)
        # Whether the Python wants its own `grep` to succeed or to fail is not known.
        grading.greps[known:] = [grep for grep in grading.greps[known:] if grep.spot != spot]


def _add_comparison(grader: FolderGrader, given: ImageModel, left: Value, right: Value, spot: Spot) -> None:
    for one, other in ((left, right), (right, left)):
        if not one.reads:
            continue
        own = [path for path in other.reads if is_under(path, TESTS_FOLDER)]
        if (other.literal and one.form in ("digest", "text")) or own:
            grader.guarded |= one.reads & given.files.keys()
        if other.literal and UNKNOWN not in other.literal and one.form in ("text", "parsed"):
            grader.expected += [Expected(other.literal, path, spot) for path in one.reads]
        outputs = other.reads - one.reads - set(own)
        if outputs or other.is_output:
            is_direct = one.form in ("text", "parsed") and len(one.reads) == 1
            grader.references += [Reference(path, outputs, spot, is_direct) for path in one.reads - other.reads]
