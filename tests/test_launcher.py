"""A fork stands in for a new interpreter."""

import signal

import pytest
from trial_kit import benchmark, started


@pytest.mark.parametrize("arguments", [["lint", "refund-desk"], ["lint", "--no-such-option"]])
def test_a_fork_gives_what_a_new_interpreter_does(project, arguments):
    assert project.run(*arguments) == project.run(*arguments, fresh=True)


def test_no_variable_reaches_a_later_command(project):
    project.spec(tools=[{"name": "numpy-60417"}])
    assert "60417" not in project.run("lint", env={"DEMO_API_KEY": "numpy-60417"}).out
    assert all("60417" in project.run("lint").out for _ in range(3))


def test_a_command_does_not_outlast_its_block(project):
    benchmark(project)
    with started(project, ["--local", "--agent", "PAUSE=600 sh counter.sh", "--budget", "1h"], 1) as process:
        pass
    assert process.returncode == -signal.SIGKILL
