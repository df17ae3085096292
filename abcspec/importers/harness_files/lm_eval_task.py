"""A task of lm-evaluation-harness, with its includes. A `!function` is only a name here, and is never imported."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import quote, suggest
from abcspec.importers.harness_files.model import ADAPTERS, HubDataset, Imported, Origin
from abcspec.spec.document import DATA_LIMITS, Document, Pointer
from abcspec.spec.fields import as_written
from abcspec.spec.files import shown

_RELEASE = "lm-eval 0.4.13"
_KEYS = """
    task task_alias tag task_list class custom_dataset dataset_path dataset_name dataset_kwargs training_split
    validation_split test_split fewshot_split process_docs doc_to_text doc_to_target doc_to_image doc_to_audio
    unsafe_code doc_to_choice process_results use_prompt description target_delimiter fewshot_delimiter
    fewshot_config num_fewshot metric_list output_type generation_kwargs repeats filter_list should_decontaminate
    doc_to_decontamination_query gen_prefix metadata
""".split()  # noqa: SIM905
_OUTPUT_TYPES = ("generate_until", "multiple_choice", "loglikelihood", "loglikelihood_rolling")
_LOCAL_FORMATS = ("json", "csv", "parquet", "arrow", "text", "pandas", "imagefolder", "audiofolder", "webdataset")
_MOST_FILES = 64
_FUNCTION = re.compile(r"!function\s+[\"']?([\w.-]+)\.\w+")


class _WrittenValue(NamedTuple):
    value: Any
    document: Document


def read_lm_eval_task(path: Path) -> Imported:
    documents: list[Document] = []
    settings = _merged(path, documents, ())
    if complaints := list(_faults(path, settings)):
        raise InputError(*complaints)
    name = str(as_written(settings["task"].value))
    imported = Imported(name, Origin(path, documents[0].span(("task",)).line), ADAPTERS / "for_lm_eval.py")
    modules = (d.path.parent / f"{name.replace('.', '/')}.py" for d in documents for name in _FUNCTION.findall(d.text))
    imported.files = [*(document.path for document in documents[1:]), *filter(os.path.isfile, dict.fromkeys(modules))]
    imported.datasets = list(_hub_dataset(path, settings))
    return imported


def _merged(path: Path, documents: list[Document], including: tuple[str, ...]) -> dict[str, _WrittenValue]:
    """A file's own keys replace those of its includes, whole."""
    documents.append(document := _document(path))
    own = {key: _WrittenValue(value, document) for key, value in document.value.items()}
    included = own.pop("include").value if "include" in own else []
    merged: dict[str, _WrittenValue] = {}
    for name in included if isinstance(included, list) else [included]:
        chain = (*including, os.path.realpath(path))
        if not isinstance(name, str) or not os.path.isfile(path.parent / name):
            cause = f"no such file: {quote(name, 200)} (paths are relative to this file)"
        elif os.path.realpath(path.parent / name) in chain:
            cause = f"{name} includes this file in turn"
        elif len(documents) >= _MOST_FILES:
            cause = f"the task is made of more than the limit of {_MOST_FILES} files"
        else:
            merged |= _merged(path.parent / name, documents, chain)
            continue
        raise InputError(document.complaint(f"include: {cause}", ("include",)))
    return merged | own


def _document(path: Path) -> Document:
    document = Document(path, DATA_LIMITS)
    # lm-eval's own parser takes repeated keys and `!function`, but no tabs.
    if tabs := [complaint for complaint in document.complaints if complaint.message.startswith("a tab")]:
        raise InputError(*tabs)
    if not isinstance(document.value, dict):
        raise InputError(document.complaint("an lm-eval task must be a mapping of keys to values", ()))
    return document


def _faults(path: Path, settings: dict[str, _WrittenValue]) -> Iterator[Complaint]:
    def at(message: str, pointer: Pointer, key: bool = False) -> Complaint:
        return settings[str(pointer[0])].document.complaint(message, pointer, key)

    if "group" in settings and "class" not in settings:
        yield at("this is a group of lm-eval tasks; give one task's own file, or their folder", ("group",), True)
        return
    if "task" not in settings or not isinstance(as_written(settings["task"].value), str):
        yield Complaint("names no `task`; if it is an lm-eval template, give a file that includes it", shown(path))
        return
    for key in (key for key in settings if key not in _KEYS and "class" not in settings):
        cause = f"`{key}` is no key of {_RELEASE}, so this file is misspelt or for another version"
        yield at(cause + suggest(key, _KEYS, or_list=False), (key,), True)
    if "output_type" in settings and (kind := settings["output_type"].value) not in _OUTPUT_TYPES:
        cause = f"{quote(kind)} is no output type of {_RELEASE}, so this file is misspelt or for another version"
        yield at(cause, ("output_type",))
    for pointer, pattern in _patterns(settings):
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            yield at(f"this is no regular expression: {error}", pointer)


def _patterns(settings: dict[str, _WrittenValue]) -> Iterator[tuple[Pointer, str]]:
    """Those of lm-eval's own `regex` filter and of its metrics."""
    values = {key: setting.value for key, setting in settings.items()}
    for outer, pipeline in _entries(values, "filter_list"):
        for inner, step in _entries(pipeline, "filter"):
            if (
                isinstance(step, dict)
                and step.get("function") == "regex"
                and isinstance(step.get("regex_pattern"), str)
            ):
                yield ("filter_list", outer, "filter", inner, "regex_pattern"), step["regex_pattern"]
    for outer, metric in _entries(values, "metric_list"):
        for inner, pattern in _entries(metric, "regexes_to_ignore"):
            if isinstance(pattern, str):
                yield ("metric_list", outer, "regexes_to_ignore", inner), pattern


def _entries(owner: Any, key: str) -> Iterator[tuple[int, Any]]:
    return enumerate(owner[key] if isinstance(owner, dict) and isinstance(owner.get(key), list) else [])


def _hub_dataset(path: Path, settings: dict[str, _WrittenValue]) -> Iterator[HubDataset]:
    if "dataset_path" not in settings or "custom_dataset" in settings:
        return
    name, document = settings["dataset_path"]
    if not isinstance(name, str) or name in _LOCAL_FORMATS or not re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?", name):
        return
    if not any(os.path.exists(folder / name) for folder in Path(os.path.abspath(path)).parents):
        options = settings["dataset_kwargs"].value if "dataset_kwargs" in settings else None
        revision = as_written(options.get("revision")) if isinstance(options, dict) else None
        origin = Origin(document.path, document.span(("dataset_path",)).line)
        yield HubDataset(name, str(revision) if revision else None, origin)
