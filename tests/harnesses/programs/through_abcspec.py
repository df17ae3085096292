"""Run by a harness's Python: describes and grades many tasks as abcspec's workers do, importing the harness once."""

import importlib
import json
import os
import sys
from pathlib import Path

adapter, jobs, output = map(Path, sys.argv[1:])
sys.path.insert(0, str(adapter.parent.parent))


def loaded(reference, scorer=""):
    os.environ.update(ABCSPEC_HARNESS=reference, ABCSPEC_SCORER=scorer)
    sys.modules.pop(name := f"{adapter.parent.name}.{adapter.stem}", None)
    return importlib.import_module(name)


def score(module, record, reply):
    try:
        return module.grade(record, reply)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


results = {}
for name, (reference, replies) in json.loads(jobs.read_text()).items():
    results[name] = description = loaded(reference).describe()
    for grader in (grader for grader in description["graders"] if "run" in grader):
        module = loaded(reference, grader["run"]["scorer"])
        grader["scores"] = [score(module, *pair) for pair in zip(description["records"], replies, strict=True)]
output.write_text(json.dumps(results))
