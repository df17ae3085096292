"""Task folders for tests: the plain one, with some files changed."""

import json
import shutil
from pathlib import Path

from launcher import LAUNCHER

TASKS = Path(__file__).parent / "tasks"
DOCKERFILE, SCRIPT, TESTS, SOLVE = (
    "environment/Dockerfile",
    "tests/test.sh",
    "tests/test_outputs.py",
    "solution/solve.sh",
)
BASE, SOLUTION, GRADER, RUNNER = ((TASKS / "plain" / name).read_text() for name in (DOCKERFILE, SOLVE, TESTS, SCRIPT))
FROM = BASE.partition("\n")[0]


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def harbor_task(folder, files=None):
    shutil.copytree(TASKS / "plain", folder)
    return write(folder, files or {})


def terminal_bench_task(folder, files=None):
    compose = "services:\n  client:\n    build:\n      dockerfile: Dockerfile\n"
    own = {
        "task.yaml": "instruction: Add up /app/rain.csv into /app/answer.txt.\ndifficulty: easy\n",
        "docker-compose.yaml": compose,
        "Dockerfile": BASE,
        "rain.csv": "north,4821\n",
        "solution.sh": SOLUTION,
        "run-tests.sh": "pytest $TEST_DIR/test_outputs.py -rA\n",
        TESTS: GRADER,
    }
    return write(write(folder, own), files or {})


def lint_findings(*paths):
    done = LAUNCHER.run(["lint", "--format", "json", *paths])
    assert (done.returncode in (0, 1), done.stderr) == (True, "")
    return json.loads(done.stdout)["findings"]


def faults_of(findings, task):
    return [finding for finding in findings if task in finding["tasks"] and finding["severity"] != "note"]


def items_of(findings, task):
    return {item for finding in faults_of(findings, task) for item in finding["items"] or [finding["rule"]]}
