"""The selectors that a spec holds, and those among them that find nothing."""

from collections.abc import Iterator

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import suggest
from abcspec.benchmark.model import Suite, Task, TaskSet
from abcspec.benchmark.select import field_name, select
from abcspec.spec.document import Document, Pointer
from abcspec.spec.fields import FromTask, Node
from abcspec.spec.load import dotted
from abcspec.spec.tasks import Tasks

_SELECTOR_FIELDS = {
    "id", "prompt", "answer", "answers", "unanswerable", "where",
    "selector", "others", "continues", "tests", "expected_change", "submit_field",
}  # fmt: skip
# These may rightly be absent from every record.
_OPTIONAL_SELECTORS = {"unanswerable", "where", "others", "answers"}


def selectors_in(node: Node) -> Iterator[tuple[Pointer, str]]:
    for name, info in type(node).model_fields.items():
        value = getattr(node, name)
        if isinstance(value, FromTask):
            yield value.at("field"), value.field
        elif name in _SELECTOR_FIELDS and isinstance(value, str) and (name != "prompt" or isinstance(node, Tasks)):
            yield node.at(info.alias or name), value
        else:
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, Node):
                    yield from selectors_in(child)


def idle_selectors(document: Document, shared: TaskSet, suites: list[Suite]) -> Iterator[Complaint]:
    """A selector that finds nothing in any task that it applies to is a typo."""
    uses: dict[tuple[Pointer, str], list[Task]] = {}
    for task_set in [shared, *(suite.task_set for suite in suites)]:
        for key in ("id", "prompt", "answer", "answers"):
            if selector := getattr(task_set.settings, key):
                uses.setdefault((task_set.at(key), selector), []).extend(task_set.tasks)
    for suite in suites:
        for pointer, selector in [*selectors_in(suite.grader), *selectors_in(suite.oracle)]:
            if pointer[-1] not in _OPTIONAL_SELECTORS:
                uses.setdefault((pointer, selector), []).extend(suite.tasks)
    for (pointer, selector), tasks in uses.items():
        try:
            if not tasks or any(select(selector, task.record) is not None for task in tasks):
                continue
            fields = dict.fromkeys(name for task in tasks[:100] for name in task.record)
            if any((field_name(selector) or "") in task.record for task in tasks[:100]):
                continue  # The field is there, and empty: a finding, not a typo.
            hint = suggest(selector.strip('"').partition(".")[0], fields)
            yield document.complaint(f"{dotted(pointer)}: no task has `{selector}`{hint}", pointer)
        except InputError as error:
            yield document.complaint(str(error), pointer)
