"""The rewards of a verifiers taskset, on a trace in which a submission is the model's only reply."""

from __future__ import annotations

import copy
import inspect
from typing import Any

from .fence import NotProbed
from .installed import UnfitHarness, interface_of
from .templates_in_code import templates_in
from .trials import Record, plain

with interface_of("verifiers", "0.4.0"):
    import verifiers.v1 as vf
    from verifiers.v1.graph import MessageNode
    from verifiers.v1.state import state_cls
    from verifiers.v1.trace import AgentInfo, Trace, TraceTask
    from verifiers.v1.utils.generic import concrete_type

_OF_AN_ENDLESS_SET = 100
_NEEDS_RUNTIME = "its rewards need the agent's runtime, and abcspec starts none"


class TasksetReplay:
    def __init__(self, module: Any, seed: int | None, size: int | None, arguments: dict[str, Any]) -> None:
        kind = _taskset_class(module)
        config = concrete_type(kind, vf.TasksetConfig, origin=vf.Taskset) or vf.TasksetConfig
        has_seed = seed is not None and "seed" in config.model_fields
        taskset = kind(config(**{"id": module.__name__, **({"seed": seed} if has_seed else {}), **arguments}))
        if taskset.bounded and seed is not None and not has_seed:
            taskset = taskset.shuffle(seed)
        most = size or (None if taskset.bounded else _OF_AN_ENDLESS_SET)
        self._tasks = {task.data.idx: task for task in (taskset.take(most) if most else taskset)}

    def records(self) -> list[Record]:
        return [
            plain(task.data.model_dump(exclude_defaults=True))
            | {"id": task.data.id or place, "idx": place, "prompt": [plain(m.model_dump()) for m in _prompt(task.data)]}
            for place, task in self._tasks.items()
        ]

    async def score(self, record: Record, reply: str) -> tuple[float, dict[str, Any]]:
        task = copy.copy(self._tasks[record["idx"]])
        if _needs_runtime(task):
            raise NotProbed(_NEEDS_RUNTIME)
        messages = [*_prompt(task.data), vf.AssistantMessage(content=reply)]
        trace = Trace(
            task=TraceTask(type=type(task).__name__, data=task.data, key=task.key, hash=task.hash),
            state=state_cls(type(task))(),
            agent=AgentInfo(config=vf.AgentConfig()),
            nodes=[
                MessageNode(parent=place - 1 if place else None, message=message, sampled=message is messages[-1])
                for place, message in enumerate(messages)
            ],
            is_completed=True,
            ok=True,
        )
        await task.score(trace)
        return trace.reward, {name: part.score for name, part in trace.rewards.items() if part}

    def templates(self) -> list[str]:
        return templates_in(reward for task in list(self._tasks.values())[:1] for reward in task.hooks("reward"))


def _taskset_class(module: Any) -> Any:
    own = [name for name, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
    values = (getattr(module, name) for name in getattr(module, "__all__", own))
    kinds = [value for value in values if inspect.isclass(value) and issubclass(value, vf.Taskset)]
    if len(kinds) != 1:
        raise UnfitHarness(f"{module.__name__} must have `load_environment` or one taskset, and has {len(kinds)}")
    return kinds[0]


def _prompt(data: Any) -> list[Any]:
    system = [vf.SystemMessage(content=data.system_prompt)] if data.system_prompt else []
    return system + ([vf.UserMessage(content=data.prompt)] if isinstance(data.prompt, str) else list(data.prompt or ()))


def _needs_runtime(task: Any) -> bool:
    """The library would leave such rewards out in silence, and the rest is not the task's reward."""
    scorers = [*task.hooks("reward"), *(judge.score for judge in task.plugged_judges())]
    wanted = [inspect.signature(scorer).parameters.get("runtime") for scorer in scorers]
    prepares = any(getattr(type(task), name) is not getattr(vf.Task, name) for name in ("setup", "finalize"))
    return task.NEEDS_CONTAINER or prepares or any(own and own.default is own.empty for own in wanted)
