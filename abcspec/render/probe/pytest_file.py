"""A plan as a test file that a benchmark keeps in its own CI."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from abcspec.engine.plan import Plan

_FIRST_LINE = "# Written by `abcspec probe --emit-pytest`. Run that again after adding a grader or upgrading abcspec."
_BODY = '''
"""Probes the benchmark's graders. Needs abcspec and pytest in the same environment."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest

SPEC = Path(__file__).parent / {spec!r}
OPTIONS = {options!r}
PROBES = [
{probes}]


@cache
def report(grader):
    """As JUnit, which masks the answers, since CI logs are often public."""
    words = ["probe", str(SPEC), "--grader", grader, "--format", "junit", *OPTIONS]
    done = subprocess.run([sys.executable, "-m", "abcspec", *words], capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize(("grader", "probe"), PROBES)
def test_probe(grader, probe):
    status, out, err = report(grader)
    if status not in (0, 1) or not out:
        pytest.fail(err, pytrace=False)
    cases = {{case.get("name"): case for case in ElementTree.fromstring(out).iter("testcase")}}
    for verdict in [*cases.get("set-up", ()), *cases[probe]]:
        message = verdict.get("message", "")
        if verdict.tag in ("failure", "error"):
            pytest.fail(f"{{message}}\\n{{verdict.text}}", pytrace=False)
        if verdict.tag == "skipped":
            (pytest.xfail if message.startswith("waived") else pytest.skip)(message)
'''


def pytest_file(plans: Sequence[Plan], target: Path) -> str:
    request, spec = plans[0].request, plans[0].scope.benchmark.source
    options = [*request.host_options, "--max-calls", str(request.max_calls)]
    options += ["--reuse"] * request.reuse + ["--no-cache"] * request.no_cache
    options += ["--sample", str(request.sample)] if request.sample else []
    options += [word for probe in request.probes for word in ("--probe", probe)]
    options += [word for task in request.tasks for word in ("--task", task)]
    options += ["--jobs", str(request.jobs)] if request.jobs else []
    # A grader that cannot run here, for want of a key, may run in CI.
    pairs = [(p.suite.grader.name, probe.name) for p in plans for probe in (p.probes if p.not_run else p.running)]
    return _FIRST_LINE + _BODY.format(
        spec=os.path.relpath(spec, target.absolute().parent),
        options=options,
        probes="".join(f"    {pair!r},\n" for pair in pairs),
    )


def is_as_written(text: str) -> bool:
    """False once the user has added to it, which writing it again would lose."""
    shape = re.escape(_FIRST_LINE + _BODY.format(spec="SLOT", options="SLOT", probes="ROWS"))
    return bool(re.fullmatch(shape.replace("'SLOT'", ".*").replace("ROWS", r"(    \(.*\),\n)*"), text))
