import json
import subprocess
from pathlib import Path

import pytest
from pytest import approx
from sample_results import refusal, systems

PEER = Path(__file__).parents[2] / ".peers" / "harbor"
WRITE_JOB = """
from datetime import datetime
from pathlib import Path
from uuid import uuid4
from harbor.metrics.mean import Mean
from harbor.models.job.result import JobResult, JobStats
from harbor.models.trial.config import TaskConfig, TrialConfig
from harbor.models.trial.paths import TrialPaths
from harbor.models.trial.result import ExceptionInfo, TrialResult

rewards, trials = [{"reward": 1}, {"reward": 0.5}, None, {"reward": 1}], []
for task, reward in zip("aabb", rewards):
    config = TrialConfig(task=TaskConfig(path=Path(task)))
    trials.append(TrialResult(
        task_name=task, trial_name=config.trial_name, trial_uri="", task_id=config.task.get_task_id(),
        task_checksum="", config=config, agent_info={"name": "agent", "version": "1", "model_info": {"name": "m"}},
        verifier_result=reward and {"rewards": reward},
        exception_info=None if reward else ExceptionInfo.from_exception(TimeoutError()),
    ))
    paths = TrialPaths(Path("job") / config.trial_name)
    paths.mkdir()
    paths.result_path.write_text(trials[-1].model_dump_json())
job = JobResult(id=uuid4(), started_at=datetime.now(), n_total_trials=4, stats=JobStats.from_trial_results(trials))
Path("job/result.json").write_text(job.model_dump_json())
print(Mean().compute(rewards)["mean"])
"""


def job(project, name, agent, rewards, planned=None):
    project.write(f"jobs/{name}/result.json", json.dumps({"n_total_trials": planned or len(rewards)}))
    for number, reward in enumerate(rewards):
        result = {
            "task_name": f"task-{number // 2}",
            "trial_name": f"trial-{number}",
            "agent_info": {"name": agent, "model_info": None},
            "verifier_result": reward and {"rewards": reward},
            "exception_info": None if reward else {"exception_type": "AgentTimeoutError"},
        }
        project.write(f"jobs/{name}/trial-{number}/result.json", json.dumps(result))


def test_a_folder_of_jobs(project):
    job(project, "monday", "a", [{"reward": 1}, {"reward": 0}, {"reward": 1}, None], planned=6)
    job(project, "tuesday", "b", [{"reward": 1}] * 4)
    job(project, "wednesday", "b", [{"reward": 0}] * 4)
    result = project.json("stats", "jobs")
    assert {name: (s["runs"], s["mean"]) for name, s in systems(result).items()} == {"a": (4, 0.5), "b": (8, 0.5)}
    assert "1 trial with no reward, scored 0 as in Harbor: AgentTimeoutError (1)" in result.err
    assert "only 4 of 6 trials in monday have finished" in result.err
    assert "b pools the jobs tuesday and wednesday" in result.err
    assert "is also at" in refusal(project.run("stats", "jobs", "jobs/monday"))
    assert "has only final scores" in refusal(project.run("scaling", "jobs"))


def test_several_rewards(project):
    job(project, "one", "a", [{"tests": 1, "style": 0.25}])
    assert "pick one with `--column score=style`" in refusal(project.run("stats", "jobs/one"))
    assert systems(project.json("stats", "jobs/one", "--column", "score=style"))["a"]["mean"] == 0.25


def test_a_folder_of_something_else(project):
    assert "no finished Harbor trial" in refusal(project.run("stats", "."))


@pytest.mark.real
@pytest.mark.skipif(not PEER.is_dir(), reason="needs `.ci/peers harbor`")
def test_a_job_that_harbor_wrote_has_the_mean_that_harbor_gives(project):
    mean = subprocess.check_output([PEER / "bin" / "python", "-c", WRITE_JOB], cwd=project.folder)
    scores = systems(project.json("stats", "job"))["agent/m"]
    assert (scores["tasks"], scores["runs"], scores["mean"]) == (2, 4, approx(float(mean)))
