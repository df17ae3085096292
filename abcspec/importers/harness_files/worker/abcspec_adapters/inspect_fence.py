"""Takes models and sandboxes away from an Inspect task. It must be put up before the task's file is imported."""

from __future__ import annotations

import sys
from typing import Any, NoReturn

import inspect_ai.model
import inspect_ai.util

from .fence import FENCE, MODEL

RUNS_IN_SANDBOX = "it runs commands in the sample's sandbox, which abcspec does not start"
READS_SANDBOX = "it reads the sample's sandbox, which abcspec does not start"
STAND_IN = "mockllm/model"


class _NoSandbox:
    def __getattr__(self, name: str) -> NoReturn:
        FENCE.refuse(RUNS_IN_SANDBOX if name in ("exec", "write_file") else READS_SANDBOX)


def put_up() -> None:
    get_model = inspect_ai.model.get_model

    def refuse(*_: Any, **__: Any) -> NoReturn:
        FENCE.refuse(MODEL)

    inspect_ai.model.Model.generate = refuse
    # A task may name a model whose key or client library is not here.
    _replace("get_model", get_model, lambda *_, **__: get_model(STAND_IN))
    _replace("sandbox", inspect_ai.util.sandbox, lambda *_, **__: _NoSandbox())


def _replace(name: str, original: Any, stand_in: Any) -> None:
    for module_name, module in list(sys.modules.items()):
        if module_name.startswith("inspect_ai") and vars(module).get(name) is original:
            setattr(module, name, stand_in)
