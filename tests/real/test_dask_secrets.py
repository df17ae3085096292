"""A secret that only a Dask worker has does not leave it."""

import os
import subprocess
import sys

import pytest

distributed = pytest.importorskip("distributed", reason="needs the `dask` extra")
pytestmark = pytest.mark.real


def test_a_workers_own_key_is_in_none_of_its_replies(project, tmp_path):
    project.tasks([{"prompt": "Which tree?", "answer": "oak"}])
    project.write("grade.py", "import os\ndef grade(task, submission):\n    raise OSError(os.environ['DEMO_API_KEY'])")
    project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "substring", "run": {"python": "grade.py:grade"}}])
    with distributed.LocalCluster(
        n_workers=0, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        options = ["--host", "127.0.0.1", "--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        worker = subprocess.Popen(
            [sys.executable, "-m", "dask", "worker", cluster.scheduler_address, "--nthreads", "1", *options],
            cwd=tmp_path,
            env=os.environ | {"DEMO_API_KEY": "planted-60417"},
            stderr=subprocess.DEVNULL,
        )
        try:
            cluster.wait_for_workers(1, timeout=300)
            result = project.json("probe", "--probe", "oracle", "--scheduler", cluster.scheduler_address)
        finally:
            worker.kill()
            worker.wait()
    assert "OSError: ***" in result.out
    assert "planted" not in result.out + result.err
