"""Runs tasks in lm-eval, with a stand-in model that gives each document its reply. Writes each document's scores."""

import json
import sys
from pathlib import Path

import lm_eval
from lm_eval.api.model import LM
from lm_eval.models.utils import postprocess_generated_text
from lm_eval.tasks import TaskManager

jobs, output = map(Path, sys.argv[1:])
JOBS = json.loads(jobs.read_text())


class StandIn(LM):
    def generate_until(self, requests):
        replies = ((JOBS[request.task_name][1][request.doc_id], request.args[1]["until"]) for request in requests)
        return [postprocess_generated_text(reply, stops, None) for reply, stops in replies]

    loglikelihood = loglikelihood_rolling = None


manager = TaskManager(include_path=".", include_defaults=False)
run = lm_eval.simple_evaluate(StandIn(), tasks=list(JOBS), task_manager=manager, bootstrap_iters=0)
results = {name: {"means": run["results"][name], "scores": {}} for name in JOBS}
for name, samples in run["samples"].items():
    for sample in samples:
        for metric in sample["metrics"]:
            results[name]["scores"].setdefault(f"{metric},{sample['filter']}", []).append(sample[metric])
output.write_text(json.dumps(results, default=float))
