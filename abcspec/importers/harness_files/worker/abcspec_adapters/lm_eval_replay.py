"""A task of lm-evaluation-harness, with a given reply in the model's place."""

from __future__ import annotations

import copy
import glob
import os
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .fence import FENCE
from .installed import interface_of
from .trials import Record, number

os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")

with interface_of("lm-eval", "0.4.13"):
    import numpy
    import tqdm
    from lm_eval.api.instance import Instance
    from lm_eval.tasks import TaskManager
    from lm_eval.tasks._yaml_loader import load_yaml

    _MANAGER = TaskManager(include_defaults=False)
    _load = _MANAGER.load

tqdm.tqdm.monitor_interval = 0  # Its thread would keep workers from being forked.


class LmEvalReplay:
    def __init__(self, file: str) -> None:
        config, here = load_yaml(file, resolve_func=False), os.getcwd()
        names = list(_texts((config.get("dataset_kwargs") or {}).get("data_files")))
        os.chdir(folder := _data_folder(Path(file), names or [str(config.get("dataset_path"))]))
        self.data_files = [os.path.abspath(path) for name in names for path in glob.glob(name, recursive=True)]
        # lm-eval's own seeds, so that a task that shuffles numbers its documents as it does in a run.
        random.seed(0)
        numpy.random.seed(1234)
        (self.task,) = _load([file])["tasks"].values()
        docs = self.task.task_docs if hasattr(self.task, "task_docs") else self.task.eval_docs
        # A data set makes a document afresh at each reading, so the metrics do not see what a filter did to it.
        self.docs, self._shares_docs = list(docs), isinstance(docs, list)
        self.filters = {pipeline.name: pipeline for pipeline in self.task._filters}
        stops = (self.task.config.generation_kwargs or {}).get("until") or []
        self._stops = [stop for stop in ([stops] if isinstance(stops, str) else stops) if stop]
        os.chdir(here if os.path.isdir(here) else folder)

    def filtered(self, name: str, doc: Any, reply: str) -> Any:
        request = Instance("generate_until", doc, (), 0, resps=[reply] * (self.task.config.repeats or 1))
        with FENCE:
            self.filters[name].apply([request])
        return request.filtered_resps[name]

    def metrics(self, doc: Any, result: Any) -> dict[str, Any]:
        with FENCE:
            return dict(self.task.process_results(doc, [result]))

    def results(self, pipeline: str, record: Record, reply: str) -> dict[str, Any]:
        for stop in self._stops:  # A model's reply ends at the first of these.
            reply = reply.partition(stop)[0]
        doc = copy.deepcopy(self.docs[record["id"]])
        filtered = self.filtered(pipeline, doc, reply)
        return self.metrics(doc if self._shares_docs else copy.deepcopy(self.docs[record["id"]]), filtered)

    def score(self, name: str, record: Record, reply: str) -> float:
        """`name` is `metric,filter`, as in lm-eval's results."""
        metric, _, pipeline = name.partition(",")
        value = self.results(pipeline or "none", record, reply)[metric]
        if is_verdict_in_other_form(value) and (aggregate := self.task.aggregation().get(metric)):
            with FENCE:
                value = aggregate([value])
        return number(value)


def is_verdict_in_other_form(value: Any) -> bool:
    """A word, or a truth value for each of several checks. Only the task's `aggregation` knows its worth."""
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(part, bool) for part in value))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)


def _data_folder(file: Path, names: list[str]) -> Path:
    """Relative paths start where lm-eval is run: taken to be the nearest folder above the task that has them."""
    holders = (f for f in file.parents if all(glob.glob(name, root_dir=f, recursive=True) for name in names))
    return next(holders, file.parent)
