"""Runs tasks in Inspect, with a stand-in model that gives each sample its reply. Writes each task's metrics."""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model

jobs, output = map(Path, sys.argv[1:])
results = {}
for name, (reference, replies) in json.loads(jobs.read_text()).items():

    def reply(messages, *_, replies=replies):
        answer = ModelOutput.from_content("model", replies[int(messages[0].text)])
        answer.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return answer

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    (log,) = inspect_ai.eval(reference, model, log_dir=f"logs/{name}", display="none", log_realtime=False)
    assert log.status == "success", log.error
    headline = inspect_ai.log.headline_metric(log)
    results[name] = {"headline": headline.metric.value} | {
        f"{score.name} {metric}": entry.value for score in log.results.scores for metric, entry in score.metrics.items()
    }
output.write_text(json.dumps(results))
