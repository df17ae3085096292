"""`lint --fix` and `--diff`."""

import os
import re
import resource
import stat
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcspec._util.resources import shipped_specs
from abcspec.api import NAMES
from abcspec.lint.fixes.draft import Draft
from abcspec.lint.fixes.outline import Outline
from abcspec.lint.fixes.splices import spliced
from abcspec.spec.document import Document

HEAD = "abcspec: 1\nname: sample\n"
SLIP, MENDED = HEAD + "tools:\n  - {name: jq, verison: '1.7.1'}\n", HEAD + "tools:\n  - {name: jq, version: '1.7.1'}\n"
CERTAIN = {
    "key": (HEAD + "Tools:   # all\n\n  - 'nmae_': x\n", HEAD + "tools:   # all\n\n  - 'nmae_': x\n"),
    "value": (HEAD + 'graders: [ {type: "Whole-String"} ]\n', HEAD + 'graders: [ {type: "whole_string"} ]\n'),
    "version": (
        HEAD + "tools:\n    - name: numpy==1.10.0  # old\n    - {name: a@2.0.1}\n",
        HEAD + 'tools:\n    - name: numpy  # old\n      version: "1.10.0"\n    - {name: a, version: "2.0.1"}\n',
    ),
    "params": (
        HEAD + "graders:\n- type: answer\n  tolerance: 0.5 # cents\n  name: a\n  ordered: true # yes\n",
        HEAD
        + "graders:\n- type: answer\n  params:\n    tolerance: 0.5 # cents\n    ordered: true\n  name: a\n  # yes\n",
    ),
    "format": ("# Ours\nname: sample\n", "# Ours\n" + HEAD),
    "fence": (f"```yaml\n{HEAD}```\n", HEAD),
    "spaces": (HEAD + "tools:\n\xa0\xa0- name:\xa0a\xa0b\n", HEAD + "tools:\n  - name: a\xa0b\n"),
    "waiver": (HEAD + "waivers:\n  - rule: unpinned-image\n    reason: 'a # b'  # see log\n", HEAD + "# see log\n"),
}
UNCERTAIN = {
    "unpinned": HEAD + "tools: [{name: numpy, version: '>=1.26'}, {name: 'pandas>=2.0'}]\n",
    "two readings": HEAD + "tasks: {inline: [{answer: 1}], answes: answer}\n",
    "key is taken": HEAD + "tools: [{name: jq, version: '1.7.1', verison: '1.6'}]\n",
    "anchor": HEAD + "tools: [&jq {name: jq, verison: '1.7.1'}]\n",
    "count": HEAD + "tasks: {inline: [{answer: 1}], count: 2}\n",
    "environment": HEAD + "environments: [{name: worker1}]\nground_truth: [{name: a, path: /a, stored_in: worker2}]\n",
    "another tool's file": "name: build\non: push\njobs: {}\n",
    "newer format": "abcspec: 2\nname: x\nTools: []\n",
    "waiver for the wrong task": HEAD
    + "tasks: {inline: [{id: 14, answer: 0}]}\ngraders: [{type: substring}]\n"
    + "waivers: [{rule: trivial-answer, tasks: [41], reason: Kept}]\n",
}


def written(project, text, name="benchmark.abc.yaml"):
    path = project.folder / name
    path.write_bytes(text.encode())
    return path


def test_certain_fixes_change_nothing_else_and_only_once(project):
    paths = {name: written(project, before, f"{name}.abc.yaml") for name, (before, _) in CERTAIN.items()}
    project.run("lint", "--fix")
    assert {name: path.read_text() for name, path in paths.items()} == {n: pair[1] for n, pair in CERTAIN.items()}
    assert "fixed " not in project.run("lint", "--fix").err
    assert project.run("lint", "--diff").out == ""


def test_what_is_not_certain_is_left_alone(project):
    paths = {written(project, text, f"{name}.abc.yaml"): text for name, text in UNCERTAIN.items()}
    assert project.run("lint", "--fix").code == 2
    assert {path: path.read_text() for path in paths} == paths


@pytest.mark.parametrize("saved", [str, lambda text: "\N{BOM}" + text.replace("\n", "\r\n"), str.rstrip])
def test_git_applies_the_diff_to_give_what_fix_writes(project, program, saved):
    path = written(project, saved(SLIP))
    patch = project.folder / "fix.patch"
    assert program("sh", "-c", f"abcspec lint --diff > {patch.name}").returncode == 1
    assert path.read_bytes().decode() == saved(SLIP)
    assert program("git", "apply", patch.name).returncode == 0
    assert path.read_bytes().decode() == saved(MENDED)
    written(project, saved(SLIP))
    result = project.json("lint", "--fix", "--select", "unpinned-tool")
    assert (result.findings(), result.err) == ([], "fixed benchmark.abc.yaml: Rename `verison` to `version`\n")
    assert path.read_bytes().decode() == saved(MENDED)


def test_a_link_stays_a_link_and_the_mode_is_kept(project):
    target = written(project, SLIP, "real.yaml")
    target.chmod(0o640)
    (project.folder / "benchmark.abc.yaml").symlink_to("real.yaml")
    project.run("lint", "--fix")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (MENDED, 0o640)
    assert (project.folder / "benchmark.abc.yaml").is_symlink()


def test_a_failed_write_leaves_the_file_whole(project, program):
    path = written(project, SLIP)

    def allow_20_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    done = program(sys.executable, "-B", "-m", "abcspec", "lint", "--fix", preexec_fn=allow_20_bytes)
    assert done.returncode == 2
    assert "benchmark.abc.yaml: cannot be written" in done.stderr
    assert (path.read_text(), os.listdir(project.folder)) == (SLIP, [path.name])


def test_a_diff_hides_the_values_of_run_env(project):
    project.spec("graders:\n- type: Answer\n  run:\n    env: {KEY: hunter22}\n    command: [x]")
    out = project.run("lint", "--diff").out
    assert "+- type: answer" in out
    assert "hunter22" not in out


def test_ignored_rules_and_shipped_specs_are_not_fixed(project):
    path = written(project, CERTAIN["version"][0])
    project.run("lint", "--fix", "--ignore", "T.1")
    assert path.read_text() == CERTAIN["version"][0]
    assert "ships with abcspec" in project.run("lint", "--fix", "gaia").err


@settings(max_examples=12)
@given(st.sampled_from(sorted(shipped_specs().values())), st.randoms(use_true_random=False))
def test_keys_in_capitals_are_restored_exactly(path: Path, random):
    text = path.read_text(encoding="utf-8")
    free_form = {"sources", "env", "inline", "abcspec", "cases"}
    keys = [e.key for e in Outline(text).root.walk() if e.key and not e.is_shared and free_form.isdisjoint(e.pointer)]
    damaged = spliced(text, [(key.start, key.end, key.value.upper()) for key in random.sample(keys, 3)])
    assert Draft(path, damaged, NAMES, list).fixed()[0].text == text


@settings(max_examples=10)
@given(st.sampled_from(sorted(shipped_specs().values())))
def test_a_blank_for_an_undeclared_fact_states_nothing(path):
    draft = Draft(path, path.read_text(encoding="utf-8"), NAMES, list)
    for fix in list(draft.fixes([finding for finding in draft.findings if finding.is_omission]))[:3]:
        after = spliced(draft.text, fix.splices)
        assert re.findall("#.*", after) == re.findall("#.*", draft.text)
        assert stated(Document(path, text=after).value) == stated(Document(path, text=draft.text).value)


def stated(value):
    if isinstance(value, dict):
        return {key: kept for key, child in value.items() if (kept := stated(child)) not in (None, {})}
    return [stated(child) for child in value] if isinstance(value, list) else value
