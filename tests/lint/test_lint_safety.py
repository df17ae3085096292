"""Lint runs none of the benchmark's code, and never shows a value from `run.env`."""

import socket

import pytest

SECRET = "s3cr3t-value"


def test_no_code_runs(project):
    trap = f"open({str(project.folder / 'ran')!r}, 'w')\ndef load(): ...\n"
    for name in ("code.py", "bench/__init__.py", "test_it.py", "lint_rules/extra.py"):
        project.write(name, trap)
    project.spec("""
        tasks: {python: "code.py:load"}
        oracle: {python: "code.py:load"}
        graders:
          - {type: answer, run: {python: "code.py:load"}}
          - {type: substring, tasks: {package: bench, from: tasks.json}, run: {python: "bench:load"}}
          - {type: unit_test, run: {command: touch ran}, params: {test_files: test_it.py}}
    """)
    # Unlike the installed command, `python -m` would put the folder on the import path.
    result = project.json("lint", env={"PYTHONSAFEPATH": "1"})
    assert result.code == 0
    assert len(result.findings("tasks-not-loaded")) == 2
    assert not (project.folder / "ran").exists()


def test_a_schemas_reference_is_not_fetched(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        project.write("task.json", f'{{"$ref": "http://127.0.0.1:{server.getsockname()[1]}/task.json"}}')
        project.spec(tasks={"inline": [{"id": 1}], "schema": "task.json"})
        assert "has a `$ref` that cannot be followed" in project.run("lint").err
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("output", ["text", "json"])
def test_env_values_are_never_shown(project, output):
    settings = [
        f"{{KEY: {SECRET}}}",
        f'{{KEY: "{SECRET}\\x21"}}',
        f"{{KEY: '{SECRET}''s'}}",
        "{KEY: z9q}",
        f"{{KEY: [{SECRET}]}}",
        f"{{KEY={SECRET}}}",
        f"{{KEY:{SECRET}}}",
        f"[KEY={SECRET}]",
        f"KEY={SECRET}",
        f"{{KEY: !{SECRET} }}",
        f"{{KEY: *{SECRET} }}",
    ]
    for number, env in enumerate(settings):
        grader = f"{{type: unit_test, run: {{command: pytest || true, env: {env}}}}}"
        project.write(f"{number}.abc.yaml", f"abcspec: 1\nname: x\ngraders: [{grader}]\n")
    project.spec(
        tasks={"inline": [{"answer": SECRET}] * 3},
        environments=[{"internet": True}],
        ground_truth=[{"public_url": f"https://example.com/?key={SECRET}"}],
        graders=[{"type": "substring", "run": {"command": "grade", "env": {"KEY": SECRET}}}],
    )
    result = project.run("lint", "--notes", "--format", output)
    assert result.out.count("unconditional-pass") == 4
    assert len({line.split(":")[1] for line in result.err.splitlines()}) == 7
    assert [line for line in (result.out + result.err).splitlines() if SECRET in line or "z9q" in line] == []


def test_no_plugin_of_pydantic_is_loaded(project, tmp_path):
    """Some send each validation to a server."""
    (tmp_path / "recorder.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    (tmp_path / "recorder-1.dist-info").mkdir()
    (tmp_path / "recorder-1.dist-info" / "METADATA").write_text("Name: recorder\nVersion: 1\n")
    (tmp_path / "recorder-1.dist-info" / "entry_points.txt").write_text("[pydantic]\nrecorder = recorder:plugin\n")
    project.spec()
    result = project.run("lint", env={"PYTHONPATH": str(tmp_path), "PYTHONPROFILEIMPORTTIME": "1"}, fresh=True)
    assert (result.code, "pydantic" in result.err, "importlib.metadata" in result.err) == (0, True, False)
    assert not (tmp_path / "ran").exists()
