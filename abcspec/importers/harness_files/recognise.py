"""Whose file this is, by its name and its first lines. A tool that abcspec cannot read is named, and refused."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from abcspec._util.resources import SPEC_ENDINGS
from abcspec.spec.files import KIB, files_under, format_suffix, refusal

Harness = Literal["inspect", "lm-eval", "swe-bench", "verifiers"]
SUPPORTED = "abcspec reads Inspect tasks, lm-eval tasks, verifiers environments and SWE-bench-style instances"

_HEAD = 1024 * KIB
_MOST_FILES = 50_000
_YAML = (".yaml", ".yml")
_DATA = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_KEY = r"""(?m)^["']?(?:{})["']?[ \t]*:"""
_LM_EVAL_KEYS = "include|dataset_path|doc_to_text|doc_to_target|metric_list|output_type|aggregate_metric_list|class"
_SIGNS: dict[Harness, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "inspect": ((".py",), (r"\binspect_ai\b", r"(?m)^@task\b")),
    "verifiers": ((".py",), (r"\bverifiers\b", r"(?m)^def load_environment\b|^class \w+\(\s*([\w.]+\.)?Taskset\b")),
    "lm-eval": (_YAML, (_KEY.format("task"), _KEY.format(_LM_EVAL_KEYS))),
    "swe-bench": (_DATA, (r"(?i)\binstance_id\b", r"(?i)\bproblem_statement\b", r"(?i)\bFAIL_TO_PASS\b")),
}
_ADAPT = f"which abcspec does not read; {SUPPORTED}. For others, write a spec with `tasks` and `run`"
# The suffixes, what must all be in the file, and what it then is.
_OTHERS = (
    (_YAML, (r"\bclass:\s*[\"']?evals\.",), f"an OpenAI Evals registry file, {_ADAPT}"),
    ((*_YAML, ".json"), (r"\bprompts\"?:", r"\bproviders\"?:"), f"a promptfoo configuration, {_ADAPT}"),
    ((".conf",), (r"\bentries\s*:", r"\bdescription\s*:"), f"a list of HELM run entries, {_ADAPT}"),
    ((".py",), (r"(?m)^\s*(from|import) helm\.",), f"a HELM scenario, {_ADAPT}"),
    ((".py",), (r"(?m)^\s*(from|import) lighteval\b",), f"a Lighteval task, {_ADAPT}"),
    ((".py",), (r"(?m)^\s*(from|import) opencompass\b",), f"an OpenCompass configuration, {_ADAPT}"),
    ((".py",), (r"(?m)^\s*(from|import) deepeval\b",), f"a DeepEval test, {_ADAPT}"),
    ((".py",), (r"(?m)^class TaskFamily\b",), f"a METR task family, {_ADAPT}"),
    ((".json",), (r'"preferred_score"', r'"keywords"'), f"a BIG-bench task, {_ADAPT}"),
    (_DATA, (r'"fix_patch"', r'"f2p_tests"'), f"a file of Multi-SWE-bench instances, {_ADAPT}"),
    (_DATA, (r"\binstance_id\b", r"\bmodel_patch\b"), "a file of SWE-bench predictions; give the instances' file"),
    ((".json",), (r'"run_id"', r'"eval"\s*:', r'"task_id"'), "an Inspect log; `abcspec stats` reads those"),
    ((".eval",), (), "an Inspect log; `abcspec stats` reads those"),
    ((".json",), (r'"results"', r'"n-shot"'), "lm-eval's output; give the task's YAML file"),
    ((".ipynb",), (), "a notebook, which abcspec does not read; move the task into a .py file"),
    ((".parquet", ".arrow"), (), "a table of tasks; name the function that grades them, and give this as --tasks"),
)


def split_task(path: Path) -> tuple[Path, str | None]:
    """`tasks.py@name`, as Inspect writes it."""
    file, at, name = path.name.rpartition("@")
    is_named = at and file.lower().endswith(".py") and not os.path.exists(path)
    return (path.with_name(file), name) if is_named else (path, None)


def harness_of(path: Path) -> Harness | None:
    """For a file that the user named. None for what may be a spec."""
    if path.name.lower().endswith(SPEC_ENDINGS):
        return None
    path, _ = split_task(path)
    if path.name == "task.yaml" and os.path.lexists(path.with_name("run-tests.sh")):
        return None  # Terminal-Bench's.
    suffix, text = format_suffix(path), _head(path)
    if re.search(r"""(?m)^[\s{]*["']?abcspec["']?\s*:""", text) and suffix != ".py":
        return None
    if harness := _signed_by(suffix, text):
        return harness
    for suffixes, signs, what in _OTHERS:
        if suffix in suffixes and all(re.search(sign, text) for sign in signs):
            raise refusal(f"is {what}", path)
    if suffix == ".py":
        return "inspect"  # Whose reader says what is missing.
    # A group, a template, or a task that takes its name from an include.
    is_lm_eval = re.search(_KEY.format("dataset_path|doc_to_text|metric_list|output_type|task_alias|group"), text)
    return "lm-eval" if is_lm_eval and suffix not in _DATA else None


def harness_files(root: Path) -> Iterator[tuple[Path, Harness]]:
    """The task files under a folder. Groups and templates are no tasks."""
    left = _MOST_FILES
    for path in files_under(root):
        if (suffix := format_suffix(path)) in (".py", *_YAML, *_DATA) and (left := left - 1) > 0:
            harness = _signed_by(suffix, text := _head(path))
            if harness and not (harness == "lm-eval" and re.search(_KEY.format("group"), text)):
                yield path, harness


def _signed_by(suffix: str, text: str) -> Harness | None:
    for harness, (suffixes, signs) in _SIGNS.items():
        if suffix in suffixes and all(re.search(sign, text) for sign in signs):
            return harness
    return None


def _head(path: Path) -> str:
    """Empty for a file that cannot be read: its reader will say why."""
    import gzip
    import zlib

    if not os.path.isfile(path):
        return ""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            return stream.read(_HEAD).decode("utf-8-sig", errors="replace").replace("\r", "\n")
    except (OSError, EOFError, zlib.error):
        return ""
