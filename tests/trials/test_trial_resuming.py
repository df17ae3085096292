"""A trial that is stopped, in order or by `kill -9`."""

import signal

import psutil
import pytest
from trial_kit import answers, benchmark, events, only_run, scores, started, trial, wait_for

from abcspec.spec.files import LONGEST_LINE

ARGUMENTS = ["--local", "--runs", "1", "--agent", "LAST=40 PAUSE=0.02 sh counter.sh", "--budget", "40tries"]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_acknowledged_submission_is_lost_or_doubled(project):
    benchmark(project)
    before = ""
    for submissions in (1, 6, 13, 19):
        with started(project, ARGUMENTS, submissions) as process:
            children = psutil.Process(process.pid).children(recursive=True)
            process.kill()
        wait_for(lambda children=children: all(map(is_gone, children)))
        log = (project.folder / "trial.jsonl").read_text()
        assert log.startswith(before)
        before = log
    assert "no end" in project.json("stats", "trial.jsonl").json["notes"][0]
    run = only_run(project.json("trial", *ARGUMENTS))
    assert scores(project) == [(n, n) for n in range(1, 41)]
    acknowledged = [answer["score"] for answer in answers(project, run)]
    assert acknowledged == sorted(set(acknowledged))
    assert len(acknowledged) >= 32


def test_a_signal_ends_the_run_in_order_and_a_second_writer_is_refused(project):
    benchmark(project)
    arguments = ["--local", "--runs", "2", "--agent", "PAUSE=600 sh counter.sh", "--budget", "1h"]
    with started(project, arguments, 1) as process:
        children = psutil.Process(process.pid).children(recursive=True)
        second = project.run("trial", *arguments)
        process.send_signal(signal.SIGTERM)
        assert (process.wait(), second.code) == (130, 2)
    assert "another trial is writing" in second.err
    wait_for(lambda: all(map(is_gone, children)))
    end = events(project)[-1]
    assert (end["run"], end["reason"], end["cut_short"]) == (1, "interrupted", True)
    assert end["seconds"] > events(project, "submission")[0]["seconds"]


@pytest.mark.parametrize("torn", [1, 30])
def test_a_torn_last_line_is_mended(project, torn):
    benchmark(project)
    trial(project, "LAST=2 sh counter.sh", "2tries")
    log = project.folder / "trial.jsonl"
    lines = log.read_text().splitlines(keepends=True)
    log.write_text("".join(lines[:3])[:-torn])
    only_run(trial(project, "LAST=2 sh counter.sh", "2tries"))
    assert scores(project) == [(1, 1), (2, 2)]


def test_finished_runs_stay_and_other_settings_need_another_name(project):
    benchmark(project)
    agent = "LAST=1 sh counter.sh"
    trial(project, agent, "1try")
    assert len(trial(project, agent, "1try", "--runs", 2).json["runs"]) == len(scores(project)) == 2
    assert "another --budget" in trial(project, agent, "2tries").err
    assert "another --agent" in trial(project, "sh counter.sh", "1try").err
    assert "are in submissions, not hours" in trial(project, agent, "1h", "--system", "other").err
    assert trial(project, "LAST=2 sh counter.sh", "2tries", "--system", "other").code == 0


def test_a_log_with_an_endless_line_is_refused(project):
    benchmark(project)
    with (project.folder / "trial.jsonl").open("wb") as log:
        log.truncate(LONGEST_LINE + 1)
    result = trial(project, "true", "1try")
    assert (result.code, "longer than the limit" in result.err) == (2, True)
