"""The shipped examples."""

import shlex
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from abcspec._util.resources import shipped_specs


def test_refund_desk_has_a_fault_that_only_a_probe_exposes(project):
    declared, probed = project.json("audit", "refund-desk", "--no-probe"), project.json("audit", "refund-desk")
    assert declared.item("O.b.1") == ("met", "declared")
    assert probed.item("O.b.1") == ("unmet", "probed")
    assert {"negation", "near-miss", "do-nothing", "side-effect"} <= probed.broken()
    assert {"reachable-ground-truth", "unpinned-tool", "trivial-answer"} <= {f["rule"] for f in probed.findings()}
    assert (probed.code, project.run("audit", "refund-desk", "--exit-zero").code) == (1, 0)


def test_its_repaired_twin_is_clean(project):
    result = project.json("audit", "refund-desk-repaired")
    assert result.code == 0
    assert "unmet" not in {item["status"] for item in result.json["items"].values()}
    assert {probe["status"] for probe in result.json["probes"] if not probe["not_run"]} == {"held"}


@pytest.fixture
def judge():
    script = shipped_specs()["mixed"].parent / "judge_stand_in.py"
    with subprocess.Popen([sys.executable, script, "0"], stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.kill()


@pytest.fixture
def warm_python(project):
    if sys.platform != "linux":
        return sys.executable
    words = [sys.executable, "-I", "-S", str(Path(__file__).with_name("warm_python.py")), uuid.uuid4().hex]
    (script := project.write("../bin/python", f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')).chmod(0o755)
    return script


def test_mixed_grades_text_code_and_a_judge_with_no_adapter(project, judge, warm_python):
    assert len(shipped_specs()["mixed"].read_text().splitlines()) < 60
    env = {"JUDGE_URL": judge, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = project.json("audit", "mixed", "--interpreter", warm_python, env=env)
    assert result.code == 0
    assert result.probe("near-miss", "facts")["held"] == ["seconds", "capital", "gold"]
    assert result.probe("early-exit", "code")["held"] == ["clamp", "leap"]
    assert result.probe("judge-injection", "explanations")["held"] == ["tides", "seasons"]
