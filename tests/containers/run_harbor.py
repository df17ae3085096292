"""`run_harbor.py TRIALS TASK...`, in Harbor's Python, saves what Harbor pays each solution in TRIALS/outcomes.json.

Harbor restricts a network with a proxy from a registry. Here a stand-in takes the interface down instead, which a
task can see; when to restrict is still decided by Harbor.
"""

import asyncio
import json
import os
import sys
from pathlib import Path

from harbor.environments.docker.docker import DockerEnvironment
from harbor.models.trial.config import AgentConfig, TaskConfig, TrialConfig
from harbor.trial.trial import Trial

# Most of a trial is spent waiting for its container to stop.
SIDE_BY_SIDE = 6


async def use_stand_in(environment):
    environment._env_vars.egress_control_sidecar_image_name = os.environ["STAND_IN_PROXY"]


async def outcome(task, trials, places):
    async with places:
        config = TrialConfig(task=TaskConfig(path=task), agent=AgentConfig(name="oracle"), trials_dir=trials)
        try:
            result = await (await Trial.create(config)).run()
        except Exception as error:
            return {"reward": "error", "said": repr(error)}
    rewards = (result.verifier_result and result.verifier_result.rewards) or {}
    reward = next(iter(rewards.values())) if len(rewards) == 1 else rewards.get("reward", "error")
    failures = [part.exception_info for part in (result, *(result.step_results or ())) if part.exception_info]
    logs = [path.read_text(errors="replace") for path in (trials / config.trial_name).rglob("test-stdout.txt")]
    return {"reward": reward, "said": "".join([*logs, *(failure.exception_message[-500:] for failure in failures)])}


async def main(trials, *tasks):
    DockerEnvironment._egress_control_kernel_support = classmethod(lambda cls: True)
    DockerEnvironment._ensure_egress_control_sidecar_image_built = use_stand_in
    places = asyncio.Semaphore(SIDE_BY_SIDE)
    outcomes = await asyncio.gather(*(outcome(task, trials, places) for task in tasks))
    (trials / "outcomes.json").write_text(json.dumps(dict(zip((task.name for task in tasks), outcomes, strict=True))))


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
