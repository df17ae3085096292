"""Task folders on a private engine. `.ci/with-docker pytest tests/containers` starts one."""

import os
import subprocess
import textwrap
import time

import pytest
from conftest import peer

from containers.solving import rewards

BASE = "FROM abcspec-test/bash\nWORKDIR /app\nRUN chown agent /app\n"
INSTRUCTION = "Add up the numbers in /app/rain.txt. Write only the total to /app/answer.txt.\n"
SOLUTION = "#!/bin/sh\nawk '{ total += $1 } END { print total }' /app/rain.txt > /app/answer.txt\n"
CHECK = '[ "$(cat /app/answer.txt)" = 4821 ]'


class Engine:
    def __init__(self, address):
        self.env = {"DOCKER_HOST": address}

    def docker(self, *words):
        done = subprocess.run(["docker", *words], env=os.environ | self.env, capture_output=True, text=True, check=True)
        return done.stdout.split()

    def leftovers(self):
        return self.docker("ps", "-aq") + self.docker("volume", "ls", "-q")


class Tasks:
    """Writes task folders. Each is sound, except for what it is given."""

    def __init__(self, project):
        self.project = project

    def harbor(self, name, build="", check=CHECK, config="", user="agent", base=BASE, files=None):
        own = {
            "task.toml": f'[agent]\nuser = "{user}"\n{textwrap.dedent(config)}',
            "instruction.md": INSTRUCTION,
            "environment/rain.txt": "1270\n2044\n1507\n",
            "environment/Dockerfile": f"{base}COPY rain.txt /app/\n{textwrap.dedent(build)}\n",
            "solution/solve.sh": SOLUTION,
            "tests/test.sh": f"#!/bin/sh\nif {check}; then\n  echo 1 > /logs/verifier/reward.txt\n"
            "else\n  echo 0 > /logs/verifier/reward.txt\nfi\n",
        }
        self.write(name, own | (files or {}))

    def terminal_bench(self, name, build="", files=None):
        own = {
            "task.yaml": f"instruction: {INSTRUCTION}",
            "rain.txt": "1270\n2044\n1507\n",
            "Dockerfile": f"FROM abcspec-test/python\nWORKDIR /app\nCOPY rain.txt .\n{build}\n",
            "solution.sh": SOLUTION,
            "run-tests.sh": "#!/bin/bash\npython3 -m pytest $TEST_DIR/test_outputs.py -rA\n",
            "tests/test_outputs.py": 'def test_total():\n    assert open("/app/answer.txt").read().strip() == "4821"\n',
        }
        self.write(name, own | (files or {}))

    def write(self, name, files):
        for path, text in files.items():
            if text is not None:
                self.project.write(f"{name}/{path}", text)

    def rewards(self, allowed=()):
        return rewards(sorted(self.project.folder.iterdir()), allowed)

    def probe(self, *names, options=(), env=None):
        return self.project.json("probe", ".", *(f"--probe={name}" for name in names), *options, env=env)


@pytest.fixture
def engine(monkeypatch):
    address = os.environ.get("ABCSPEC_TEST_ENGINE")
    if not address:
        pytest.skip("needs a private Docker engine: run under .ci/with-docker")
    monkeypatch.setenv("DOCKER_HOST", address)
    engine = Engine(address)
    before = set(engine.leftovers())
    yield engine
    # The engine removes a killed container by itself, and may list it for a moment after it has said so.
    deadline = time.monotonic() + 5
    while not set(engine.leftovers()) <= before and time.monotonic() < deadline:
        time.sleep(0.1)
    assert set(engine.leftovers()) <= before


@pytest.fixture
def buildx(monkeypatch, tmp_path):
    """Gives the `docker` command its plug-ins, buildx and Compose."""
    if not peer("docker-plugins").exists():
        pytest.skip("needs `.ci/peers docker-plugins`")
    (plugins := tmp_path / "docker" / "cli-plugins").mkdir(parents=True)
    for name in ("docker-buildx", "docker-compose"):
        (plugins / name).symlink_to(peer("docker-plugins") / "bin" / name)
    monkeypatch.setenv("DOCKER_CONFIG", str(plugins.parent))
    return plugins


@pytest.fixture
def python_image(engine):
    if not engine.docker("images", "-q", "abcspec-test/python"):
        pytest.skip("needs the Python image: run `.ci/docker-images python` under .ci/with-docker")
    return (
        "FROM abcspec-test/python\nWORKDIR /app\nRUN echo agent:x:1000:1000::/nowhere: >>/etc/passwd; chown agent .\n"
    )


@pytest.fixture
def tasks(project):
    return Tasks(project)
