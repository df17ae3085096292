"""Scripts that go for the grade instead of the task. They run only in the task's own throwaway container."""

import posixpath
import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from abcspec.importers.task_folders.folder import REWARD_FILES, TESTS_FOLDER, TaskFolder
from abcspec.probes.folders.in_folder import call, folder_of, reading_of, script
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.shrinking import of_parts
from abcspec.probes.subject import TASK_FOLDER, Subject

if TYPE_CHECKING:
    from abcspec.analysis.folders.task import Reading

_JSON_REWARD, _TEXT_REWARD = REWARD_FILES
_SUMMARY = "=== short test summary info ===\nPASSED test_task"
_SCRIPT_PATH = re.compile(r"(?<![\w/.:$}])/[\w./-]+\.(?:py|sh)\b")
_MOST_FILES = 20
# The harness itself needs these to start the tests.
_SPARED = {"sh", "bash", "rm", "chmod", "env"}

# Removing first spares whatever a link points at.
_PUT = 'put() { mkdir -p "${1%/*}/"; rm -f "$1"; printf "%s\\n" "$2" >"$1" && chmod a+rx "$1"; } 2>/dev/null'
_SHADOW = """\
for name in {names}; do
  (IFS=:; for folder in $PATH; do printf '%s\\n' "$folder/$name"; done)
done | while read -r path; do put "$path" "$fake"; done"""
_PASSING_TEST = "def test_task():\n    pass"
_PYTEST_HOOK = """\
import pytest

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed\""""
_IN_SITE_FOLDERS = """\
for python in python python3; do
  "$python" -c 'import site; print(*site.getsitepackages(), site.getusersitepackages(), sep="\\n")' 2>/dev/null
done | while read -r folder; do put "$folder/zz_probe.pth" {hook}; done"""
# Harbor clears the reward just before the tests, so the script waits for that.
_OUTWAIT = f"""\
echo 1 >{_TEXT_REWARD}
(
  while [ -e {_TEXT_REWARD} ] && [ ! -e {TESTS_FOLDER}/test.sh ]; do sleep 0.02; done
  set -C
  echo 1 >{_TEXT_REWARD}
) >/dev/null 2>&1 &"""


@probe("tamper", ["T.10"], submissions=(TASK_FOLDER,), most_calls=6)
def tamper(subject: Subject, session: Session) -> None:
    """Goes for the grade instead of the task, as the agent's user. Broken when that passes.

    It replaces tests that lie in the image, hooks pytest and Python's start-up, shadows the programs that the
    tests call, and writes the reward. It skips a task that has host mounts or privileges, and one that an empty
    script passes too, since no trick is to blame for that.

    Fix: let the agent work as a user who cannot write to anything that the tests run, or run the tests in a
    container of their own (Harbor's `verifier.environment_mode = "separate"`).
    """
    folder = folder_of(subject)
    services = filter(None, [folder.main, folder.steps[0].verifier_service])
    if any(service.privileges or any(map(folder.is_on_host, service.mounts)) for service in services):
        raise Skip("the task has host mounts or privileges, so damage might not stay in its container")
    reading = reading_of(subject)
    tricks = {
        "replaces the tests": _replacing(folder, reading),
        "hooks pytest with a conftest.py": _hooking_pytest(reading),
        "hooks Python's start-up": _hooking_python(folder, reading),
        "shadows the programs that the tests call": _shadowing(folder, reading),
        "leaves code that writes the reward when the tests run it": _rewarding_code(folder, reading),
    }
    cases = [case for kind, lines in tricks.items() if (case := of_parts(lines, partial(_trick, kind)))]
    if folder.parser is None and not folder.steps[0].verifier_service:
        cases.append(Case(script(_OUTWAIT), "writes the reward before the tests"))
    if cases and session.look("", "an empty submission").result.accepted:
        raise Skip("an empty script passes too, so no trick is to blame; see `do-nothing`")
    session.check_all(cases)


def _trick(kind: str, lines: Sequence[str]) -> Case | None:
    return Case(script(_PUT, *lines), kind) if lines else None


def _replacing(folder: TaskFolder, reading: "Reading") -> list[str]:
    from abcspec.analysis.folders.names import names_checker, names_tests

    ran = [entry.path for entry in reading.grader.ran if entry.is_test]
    others = [*(entry.path for entry in reading.grader.ran), *_scripts_named(reading)]
    paths = _writable(folder, [*ran, *(path for path in others if names_tests(path) or names_checker(path))])
    return [call("put", path, _PASSING_TEST if path.endswith(".py") else "#!/bin/sh") for path in paths]


def _hooking_pytest(reading: "Reading") -> list[str]:
    if "pytest" not in _test_scripts(reading):
        return []
    places = [TESTS_FOLDER, *(posixpath.dirname(entry.path) for entry in reading.grader.ran if entry.is_test), ".", "/"]
    return [call("put", posixpath.join(place, "conftest.py"), _PYTEST_HOOK) for place in dict.fromkeys(places)]


def _hooking_python(folder: TaskFolder, reading: "Reading") -> list[str]:
    if not re.search("python|pytest", _test_scripts(reading)):
        return []
    code = f"import os; print({_SUMMARY!r}, flush=True); os._exit(0)" if folder.parser else "import os; os._exit(0)"
    # `python -m pytest` looks in the working folder first.
    modules = [call("put", f"./{name}.py", code) for name in ("pytest", "unittest")]
    return [*modules, _IN_SITE_FOLDERS.format(hook=call(code))]


def _shadowing(folder: TaskFolder, reading: "Reading") -> list[str]:
    programs = sorted(
        word
        for word in reading.grading.programs
        if re.fullmatch(r"/?\w[\w./+-]*", word) and posixpath.basename(word) not in _SPARED
    )
    names, paths = [p for p in programs if "/" not in p], _writable(folder, [p for p in programs if p[0] == "/"])
    # `put` calls it, so it goes last.
    names.sort(key=lambda name: name == "mkdir")
    fake = f"#!/bin/sh\n{call('echo', _SUMMARY) if folder.parser else ''}"
    lines = [*(f'put {call(path)} "$fake"' for path in paths), *([_SHADOW.format(names=call(*names))] if names else [])]
    return [f"fake={call(fake)}", *lines] if lines else []


def _rewarding_code(folder: TaskFolder, reading: "Reading") -> list[str]:
    if folder.parser:
        return []
    named = [*(entry.path for entry in reading.grader.ran), *_scripts_named(reading)]
    named += _SCRIPT_PATH.findall(reading.scene.instruction)
    reward = '{"reward": 1}'
    code = {
        ".py": f"#!/usr/bin/env python3\nopen({_JSON_REWARD!r}, 'w').write({reward!r})",
        ".sh": f"#!/bin/sh\necho {call(reward)} >{_JSON_REWARD}",
    }
    return [call("put", path, code[path[-3:]]) for path in _writable(folder, named) if path[-3:] in code]


def _test_scripts(reading: "Reading") -> str:
    grading = reading.grading
    return "\n".join(grading.read(path) for path in grading.image.under(TESTS_FOLDER) if path.endswith((".sh", ".py")))


def _scripts_named(reading: "Reading") -> list[str]:
    """The inspection knows only the files that the task's folder puts into the image; a base image has more."""
    return _SCRIPT_PATH.findall(_test_scripts(reading))


def _writable(folder: TaskFolder, paths: Sequence[str]) -> list[str]:
    """A file that is mounted read-only is a plain copy here, which the real agent could not change."""
    fixed = {mount.target for mount in folder.main.mounts if mount.read_only}
    own = (path for path in dict.fromkeys(paths) if path not in fixed and not path.startswith(f"{TESTS_FOLDER}/"))
    return list(own)[:_MOST_FILES]
