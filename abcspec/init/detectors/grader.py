"""The function that grades, and the type that its code and the tasks suggest."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from abcspec._util.phrases import series
from abcspec.analysis.assertions import parse
from abcspec.benchmark.harness import interpreter_entry
from abcspec.importers.harness_files.find import environment_with
from abcspec.init.draft import FirstSpec, Section
from abcspec.spec.params import PARAMS_BY_TYPE

_GRADES = re.compile(r"(?<![a-z])(grade|score|eval|check|verif|judge|correct|match|reward)", re.IGNORECASE)
_TASK = re.compile(r"(task|record|example|item|sample|row|problem|instance|doc|case|entry|question|t|ex)(_\w+)?")
_FILES_TO_READ = 200


class _Function(NamedTuple):
    reference: str
    node: ast.FunctionDef | ast.AsyncFunctionDef

    @property
    def parameters(self) -> list[str]:
        return [argument.arg for argument in (*self.node.args.posonlyargs, *self.node.args.args)]

    @property
    def takes_task(self) -> bool:
        """Whether abcspec can call it as it is, with a task and a submission."""
        return len(self.parameters) - len(self.node.args.defaults) <= 2 and bool(_TASK.fullmatch(self.parameters[0]))

    @property
    def convention(self) -> str | None:
        """Where its parameters are surely those of a library's reward function."""
        if "completions" in self.parameters:
            reads_messages = any(getattr(node, "value", None) == "content" for node in ast.walk(self.node))
            return "trl-chat" if reads_messages else "trl"
        if {"data_source", "solution_str", "ground_truth"} <= set(
            self.parameters
        ) or "solution_strs" in self.parameters:
            return "verl"
        return "reply-answer" if self.parameters[:2] == ["solution_str", "ground_truth"] else None

    @property
    def rank(self) -> tuple[bool, ...]:
        """Lower for a likelier grader. A reward function that takes no column judges only the form."""
        takes_column = bool(set(self.parameters) - {"prompts", "completions", "completion_ids"})
        return not self.convention, not takes_column, not self.takes_task, not self.node.name.startswith("grade")


def grader(draft: FirstSpec) -> Iterator[Section]:
    fields = draft.fields
    functions = sorted(_functions(draft), key=lambda function: function.rank)
    function = next(iter(functions), None)
    entry: dict[str, Any] = {"type": _type(function)}
    if "tests" in fields:
        entry = {"type": "unit_test", "submission": "code", "params": {"tests": fields["tests"]}}
        entry |= {"oracle": {"field": fields["solution"]}} if "solution" in fields else {}
    elif "choices" in fields:
        entry["params"] = {"choices": {"field": fields["choices"]}}
    note = f"The type is a guess, from {series(list(PARAMS_BY_TYPE), len(PARAMS_BY_TYPE))}."
    if function and function.convention:
        python = environment_with("", draft.folder)
        entry["run"] = {
            "python": function.reference,
            "convention": function.convention,
            **interpreter_entry(python, draft.folder),
        }
        others = [other.reference for other in functions[1:] if other.convention]
        note += " With no `template`, each run finds one by trial."
        note += f" To add the rewards of {series(others)}, list them under `run.plus`." if others else ""
    elif function and function.takes_task:
        entry["run"] = {"python": function.reference}
    else:
        entry["#run"] = {"python": "grade.py:grade"}
        advice = "write a function `grade(task, submission)`, and name that under `run`"
        if function:
            advice = f"name it under `run` with its `convention`, or {advice}"
        note += f" To probe {function.reference if function else 'your grader'}, {advice}."
    if fields.keys() & {"answer", "answers", "tests"}:
        yield Section("graders", [entry], note)
    elif function:
        yield Section(
            "graders", [{k.lstrip("#"): v for k, v in entry.items()}], f"No answers were found. {note}", False
        )


def _functions(draft: FirstSpec) -> Iterator[_Function]:
    names = [name for name in draft.files if name.suffix == ".py" and not name.name.startswith(("test_", "conftest"))]
    for name in sorted(names, key=lambda name: not _GRADES.search(name.name))[:_FILES_TO_READ]:
        for node in tree.body if (tree := parse(draft.text(name))) else ():
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and not node.name.startswith(("_", "test_")):
                function = _Function(f"{name}:{node.name}", node)
                is_named = _GRADES.search(node.name) or (_GRADES.search(name.name) and len(function.parameters) == 2)
                if function.convention or (len(function.parameters) >= 2 and is_named):
                    yield function


def _type(function: _Function | None) -> str:
    """`substring` where it returns whether something is in the submission."""
    if not function or function.convention:
        return "answer"
    submissions = function.parameters[1:2] if function.takes_task else function.parameters
    returned = [
        node for ending in ast.walk(function.node) if isinstance(ending, ast.Return) for node in ast.walk(ending)
    ]
    haystacks = [n.comparators[0] for n in returned if isinstance(n, ast.Compare) and isinstance(n.ops[0], ast.In)]
    searched = {node.id for haystack in haystacks for node in ast.walk(haystack) if isinstance(node, ast.Name)}
    return "substring" if searched.intersection(submissions) else "answer"
