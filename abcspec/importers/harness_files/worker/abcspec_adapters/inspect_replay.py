"""An Inspect task, with a given reply in the model's place."""

from __future__ import annotations

import asyncio
import copy
import os
import random
import sys
from collections.abc import Coroutine, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from .fence import FENCE
from .installed import interface_of
from .trials import Record

with interface_of("inspect-ai", "0.3.298"):
    from inspect_ai._eval.loader import create_file_tasks, load_file_tasks
    from inspect_ai._util.registry import is_registry_object, registry_info
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.log._transcript import Transcript, init_transcript
    from inspect_ai.model import ChatMessageUser, ModelName, ModelOutput
    from inspect_ai.scorer import Target
    from inspect_ai.solver import Choices, TaskState
    from inspect_ai.util._store import init_subtask_store

    from . import inspect_fence
    from .inspect_metrics import Worth, own_kind

    inspect_fence.put_up()

# Inspect's own solvers that only write the prompt or read the reply. Any other might do anything, and is not run.
_WRITE_PROMPT = {"system_message", "user_message", "assistant_message", "prompt_template", "chain_of_thought"}
_TAKE_REPLY = {"generate", "multiple_choice"}
_MODEL = ModelName(inspect_fence.STAND_IN)


def name_of(part: Any) -> str:
    name = registry_info(part).name if is_registry_object(part) else getattr(part, "__name__", "scorer")
    return str(name).rpartition("/")[2]


def built_in(part: Any) -> str | None:
    """Its name, if it is Inspect's own."""
    return name_of(part) if is_registry_object(part) and registry_info(part).name.startswith("inspect_ai/") else None


def _hold_still() -> None:
    """Samples and their choices must lie alike in every process, or a witness would not repeat."""
    random.seed(0)
    shuffle = MemoryDataset.shuffle_choices
    MemoryDataset.shuffle_choices = lambda self, seed=None: shuffle(self, 0 if seed is None else seed)
    # `multiple_choice(shuffle=True)` would change the right letter at each call.
    Choices.shuffle = lambda *_, **__: None


class _State(TaskState):  # type: ignore[misc]
    has_shown_scores = False

    @property
    def scores(self) -> Any:
        self.has_shown_scores = True
        return self._scores


class InspectReplay:
    def __init__(self, reference: str) -> None:
        file, _, name = reference.rpartition("@") if not os.path.isfile(reference) else (reference, "", "")
        self.file = Path(file)
        sys.path.insert(0, str(self.file.parent))
        _hold_still()
        if name:
            load_file_tasks(self.file)
        self.task = create_file_tasks(self.file, [name] if name else None)[0]
        self.samples = list(self.task.dataset)
        for place, sample in enumerate(self.samples, 1):
            sample.id = place if sample.id is None else sample.id
        self._by_id = {sample.id: sample for sample in self.samples}
        self.scorers: dict[str, Any] = {}
        for scorer in self.task.scorer or []:
            # As Inspect names them in its logs: match, match1, match2.
            names = (f"{name_of(scorer)}{count or ''}" for count in range(len(self.scorers) + 1))
            self.scorers[next(name for name in names if name not in self.scorers)] = scorer
        parts = (self.task.setup or [], self.task.solver)
        steps = [step for part in parts for step in (part if isinstance(part, Sequence) else [part])]
        self._steps = [step for step in steps if own_kind(step, "solver") in _WRITE_PROMPT | _TAKE_REPLY]
        self.left_out = [name_of(s) for s in steps if s not in self._steps and own_kind(s, "solver") != "use_tools"]
        self._read_scores: set[str] = set()
        self._worths: dict[str, Worth] = {}
        self._loops: dict[int, asyncio.AbstractEventLoop] = {}

    def prompt(self, sample: Any) -> str:
        """All that the model would be sent."""
        try:
            messages = self._run(self._answered(sample, "")).messages
        except ValueError:  # Such as multiple choice without choices. Grading will say so.
            messages = self._state(sample).messages
        return "\n\n".join(message.text for message in messages if message.text)

    def scored(self, scorer: str, record: Record, submission: str) -> tuple[Any, Any]:
        """The sample, and the scorer's `Score` if it gave one."""
        with FENCE:
            return (sample := self._sample(record)), self._run(self._scored(scorer, sample, submission))

    def score(self, name: str, metric: str, record: Record, submission: str) -> float:
        """`name` is a scorer's, or `scorer/key` for one that gives several values. `metric` may be empty."""
        scored = self.scored(name.partition("/")[0], record, submission)
        with FENCE:
            return self.worth(name).of([scored], metric)

    def worth(self, name: str) -> Worth:
        if name not in self._worths:
            scorer, _, key = name.partition("/")
            self._worths[name] = Worth(self.task, self.scorers[scorer], scorer, key)
        return self._worths[name]

    def _sample(self, record: Record) -> Any:
        """The task's own object where it is the same sample, since its metadata need not be JSON."""
        own = self._by_id.get(record["id"])
        if own and (input_text(own), own.target, own.choices) == (record["input"], record["target"], record["choices"]):
            return own
        return Sample(**{key: record[key] for key in ("id", "input", "target", "choices", "metadata")})

    def _run(self, work: Coroutine[Any, Any, Any]) -> Any:
        # A forked copy must not use its parent's loop.
        if os.getpid() not in self._loops:
            self._loops[os.getpid()] = asyncio.new_event_loop()
        return self._loops[os.getpid()].run_until_complete(work)

    @staticmethod
    def _state(sample: Any) -> Any:
        is_text = isinstance(sample.input, str)
        return _State(
            model=_MODEL,
            sample_id=sample.id,
            epoch=1,
            input=sample.input,
            messages=[ChatMessageUser(content=sample.input, source="input")]
            if is_text
            else copy.deepcopy(sample.input),
            target=Target(sample.target),
            choices=sample.choices,
            metadata=copy.deepcopy(sample.metadata or {}),
            scores={},
        )

    async def _answered(self, sample: Any, reply: str) -> Any:
        async def generate(state: Any, *_: Any, **__: Any) -> Any:
            state.output = ModelOutput.from_content(inspect_fence.STAND_IN, reply)
            state.messages.append(state.output.message)
            return state

        state = self._state(sample)
        init_subtask_store(state.store)
        for step in self._steps:
            state = await step(state, generate)
        return state if state.output.choices else await generate(state)

    async def _scored(self, name: str, sample: Any, reply: str) -> Any:
        """The scorers before it run only if it reads their scores, since one of them may need a model."""
        scorer, has_earlier = self.scorers[name], name in self._read_scores
        if not built_in(scorer):
            init_transcript(Transcript())
        state = await self._answered(sample, reply)
        state.completed = True
        for earlier in takewhile(name.__ne__, self.scorers) if has_earlier else ():
            if (score := await self.scorers[earlier](state, state.target)) is not None:
                state.scores[earlier] = score
        try:
            score = await scorer(state, state.target)
        except Exception:
            if has_earlier or not state.has_shown_scores:
                raise
        if has_earlier or not state.has_shown_scores:
            return score
        self._read_scores.add(name)
        return await self._scored(name, sample, reply)


def input_text(sample: Any) -> str:
    return sample.input if isinstance(sample.input, str) else "\n\n".join(message.text for message in sample.input)
