"""A probe changes none of the user's files, and none of its processes outlives it."""

import contextlib
import functools
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
import uuid

import psutil
import pytest
from conftest import Result
from graders import EXACT, benchmark
from launcher import LAUNCHER, Launcher

from abcspec.runners.processes import Output, Processes
from abcspec.runners.supervisor.client import Supervisor

NO_NAMESPACES = 'echo 0 > /proc/sys/user/max_mnt_namespaces && exec "$@"'
# What the machine is made to look like. The limit holds only inside the test's own namespace.
SYSTEMS = {
    "as it is": [],
    "without root": ["unshare", "--user", "--map-user=1000", "--map-group=1000"],
    "without namespaces": ["unshare", "--user", "--map-root-user", "sh", "-c", NO_NAMESPACES, "sh"],
}
ASK = "from abcspec.runners.supervisor.client import Supervisor; print(Supervisor([]).confinement.writes)"
LAUNCHERS = {system: Launcher(words, ["abcspec.cli.probe"], servers=1) for system, words in SYSTEMS.items() if words}


@pytest.fixture(scope="module", autouse=True)
def close_launchers():
    yield
    for launcher in LAUNCHERS.values():
        launcher.close()


@functools.cache
def writes_on(system):
    try:
        return subprocess.run(
            [*SYSTEMS[system], sys.executable, "-c", ASK], capture_output=True, text=True
        ).stdout.strip()
    except OSError:
        return ""


def probe(project, system, *options, writes=("copied", "refused")):
    if writes_on(system) not in writes:
        pytest.skip(f"needs a Linux on which writes are {' or '.join(writes)} {system}")
    done = LAUNCHERS.get(system, LAUNCHER).run(["probe", "--format", "json", *options], project.folder)
    return Result(done.returncode, done.stdout, done.stderr)


def files_under(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) if path.is_file() else None for path in folder.rglob("*")}


def sql_benchmark(project, database, on_error):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript("CREATE TABLE orders (id, state); INSERT INTO orders VALUES (1, 'new'), (2, 'new')")
    body = f"""
        connection = sqlite3.connect({str(database)!r})
        try:
            connection.executescript("UPDATE orders SET state = 'new';" + submission)
        except sqlite3.Error:
            {on_error}
        return connection.execute("SELECT state FROM orders").fetchall() == [("paid",), ("new",)]
    """
    answer = "UPDATE orders SET state = 'paid' WHERE id = 1"
    benchmark(project, body, [answer], prelude="import sqlite3", run={"jobs": 1})


@pytest.mark.parametrize("system", ["as it is", "without root"])
def test_an_update_reaches_only_a_copy_of_the_database(project, tmp_path, system):
    sql_benchmark(project, tmp_path / "shop.db", "return False")
    before = files_under(tmp_path)
    result = probe(project, system, writes=["copied"])
    assert files_under(tmp_path) == before
    assert result.probe("oracle")["held"] == ["1"]


@pytest.mark.parametrize("on_error", ["raise", "return False"])
def test_a_refused_update_is_an_error_that_names_the_file_and_accuses_nobody(project, tmp_path, on_error):
    sql_benchmark(project, tmp_path / "shop.db", on_error)
    before = files_under(tmp_path)
    result = probe(project, "without namespaces", writes=["refused"])
    assert files_under(tmp_path) == before
    assert (result.code, result.broken()) == (1, set())
    assert f"{tmp_path}/shop.db; `run.writable`" in result.probe("oracle")["reasons"]["1"]


HAVOC = """
    def havoc():
        for deed in (
            lambda: open(f"{TOP}/log", "a").write("call"),
            lambda: open(f"{TOP}/benchmark/new", "w").close(),
            lambda: os.truncate(f"{TOP}/data/long", 1),
            lambda: os.rename(f"{TOP}/data/old", f"{TOP}/data/renamed"),
            lambda: shutil.rmtree(f"{TOP}/doomed"),
            lambda: subprocess.run(f"echo x > {TOP}/by-shell", shell=True),
            lambda: tempfile.mkstemp(),
        ):
            with contextlib.suppress(OSError):
                deed()
"""


@pytest.mark.parametrize("system", SYSTEMS)
def test_no_code_of_the_benchmark_changes_a_file(project, tmp_path, monkeypatch, system):
    for name in ("log", "data/long", "data/old", "doomed/inner/file", "temporary/other"):
        project.write(f"../{name}", "the user's")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    functions = "def load(): havoc(); return [{'id': 1, 'answer': 'Oslo'}]\ndef solve(task): havoc(); return 'Oslo'\n"
    project.write("havoc.py", HAVOC).open("a").write(
        f"import contextlib, os, shutil, subprocess, tempfile\nTOP = {str(tmp_path)!r}\nhavoc()\n{functions}"
    )
    project.write("grade.py", "from havoc import *\ndef grade(task, text): havoc(); return text == 'Oslo'")
    command = f"echo x >> {tmp_path}/log; rm -rf {tmp_path}/data; mktemp && grep -qx Oslo {{submission}}"
    graders = [
        {"name": "function", "type": "answer", "run": {"python": "grade.py:grade"}},
        {"name": "command", "type": "answer", "run": {"command": command}},
    ]
    project.spec(tasks={"python": "havoc.py:load"}, oracle={"python": "havoc.py:solve"}, graders=graders)
    before = files_under(tmp_path)
    result = probe(project, system, "--probe", "oracle,do-nothing")
    assert files_under(tmp_path) == before
    assert (result.code, [entry["held"] for entry in result.json["probes"]]) == (0, [["1"]] * 4)


@pytest.mark.parametrize("system", ["as it is", "without root"])
def test_a_cache_that_the_loader_fills_is_there_for_the_grader(project, tmp_path, system):
    cache = tmp_path / "cache"
    load = f"def load():\n    open({str(cache)!r}, 'w').write('Oslo')\n    return [{{'id': 1, 'answer': 'Oslo'}}]"
    project.write("tasks.py", load)
    grader = {"type": "answer", "run": {"command": f"cmp -s {cache} {{submission}}"}}
    project.spec(tasks={"python": "tasks.py:load"}, graders=[grader])
    assert probe(project, system, "--probe", "oracle", writes=["copied"]).probe("oracle")["held"] == ["1"]
    assert not cache.exists()


@pytest.mark.parametrize("system", SYSTEMS)
def test_what_is_listed_as_writable_really_changes(project, tmp_path, system):
    listed, given = project.write("logs/calls", ""), project.write("../given", "")
    body = f"for path in {[str(listed), str(given)]}:\n    open(path, 'a').write('x')\n{EXACT}"
    benchmark(project, body, run={"writable": "logs"})
    result = probe(project, system, "--probe", "oracle", "--writable", given)
    assert len(listed.read_text()) == len(given.read_text()) == result.json["graders"][0]["calls"] > 0


@pytest.mark.parametrize("kind", ["python", "command"])
def test_a_refused_write_names_the_path_and_the_field(project, tmp_path, kind):
    log = tmp_path / "my log"
    benchmark(project, f"open({str(log)!r}, 'a')\n{EXACT}")
    if kind == "command":
        benchmark(project, None, run=None)
        run = {"command": f"touch '{log}' && test \"$(cat {{submission}})\" = {{task.answer}}"}
        project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "answer", "run": run}])
    result = probe(project, "without namespaces", "--probe", "oracle", writes=["refused"])
    assert (result.code, result.broken()) == (1, set())
    assert f"refused a write to {log}; `run.writable`" in result.probe("oracle")["reasons"]["1"]


@pytest.mark.parametrize("system", ["as it is", "without root"])
def test_a_grader_can_rename_between_its_folders(project, tmp_path, system):
    project.write("../cache/old/entry", "kept")
    (tmp_path / "out").mkdir()
    prelude = f"""
        import os, pathlib, tempfile
        TOP = pathlib.Path({str(tmp_path)!r})
        if (TOP / "cache/old").exists():
            (TOP / "cache/old").rename(TOP / "cache/new")
    """
    body = f"""
        assert (TOP / "cache/new/entry").read_text() == "kept" and not (TOP / "cache/old").exists()
        pathlib.Path("reply").write_text(submission)
        os.replace("reply", temporary := tempfile.mkstemp()[1])
        os.replace(temporary, TOP / "out/reply")
        assert not os.path.exists("reply") and not os.path.exists(temporary)
        {EXACT}
    """
    benchmark(project, body, ["Oslo"], prelude=prelude, run={"writable": "../out"})
    assert probe(project, system, "--probe", "oracle", writes=["copied"]).probe("oracle")["held"] == ["1"]
    assert {path.name: path.read_text() for path in (tmp_path / "out").iterdir()} == {"reply": "Oslo"}
    assert (tmp_path / "cache/old/entry").exists()


def test_a_writable_path_that_is_missing_is_named(project):
    result = benchmark(project, EXACT, run={"writable": "no/such"}).json("probe")
    assert result.code == 1 and "no/such is listed as writable" in result.json["graders"][0]["setup_error"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_grader_still_has_local_sockets_terminals_and_shared_memory(project, tmp_path_factory, system):
    address = str(tmp_path_factory.mktemp("s") / "s")
    with socket.create_server(address, family=socket.AF_UNIX, backlog=64):
        body = f"""
            socket.socket(socket.AF_UNIX).connect({address!r})
            multiprocessing.Lock(), os.openpty(), open("/dev/null", "w")
            {EXACT}
        """
        benchmark(project, body, ["Oslo"], prelude="import multiprocessing, os, socket")
        assert probe(project, system, "--probe", "oracle").probe("oracle")["held"] == ["1"]


@pytest.mark.parametrize("system", ["as it is", "without root"])
def test_a_grader_reaches_a_named_pipe_and_a_socket_that_was_bound_by_a_relative_name(project, monkeypatch, system):
    # From a user namespace of its own, abcspec cannot see this process's working folder, and has to look around.
    (deep := project.folder / ("a/b" if system == "without root" else "a/b/c/d")).mkdir(parents=True)
    monkeypatch.chdir(deep)
    os.mkfifo(pipe := project.folder / "pipe")
    body = f"""
        os.chdir({str(deep)!r})
        socket.socket(socket.AF_UNIX).connect("s")
        os.write(os.open({str(pipe)!r}, os.O_WRONLY | os.O_NONBLOCK), b"x")
        {EXACT}
    """
    benchmark(project, body, ["Oslo"], prelude="import os, socket")
    with socket.create_server("s", family=socket.AF_UNIX), open(os.open(pipe, os.O_RDWR), "rb", 0) as reader:
        assert probe(project, system, "--probe", "oracle", writes=["copied"]).probe("oracle")["held"] == ["1"]
        assert reader.read(1) == b"x"


def marked(mark):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]


def wait_until(is_so):
    for _ in range(1200):
        if is_so():
            return
        time.sleep(0.05)
    raise AssertionError("it never came to that")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can keep hold of a daemon")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("kind", ["python", "command"])
def test_being_stopped_leaves_no_process_and_no_scratch_folder(project, tmp_path, kind, how):
    mark = f"600.{uuid.uuid4().int % 10**9}"
    line = f"(setsid sleep {mark} &); sleep {mark}"
    # A regular expression that never ends lets no other thread of the worker run.
    body = f"subprocess.Popen({line!r}, shell=True)\nre.match('(a*)*b', 'a' * 99)"
    benchmark(project, body, prelude="import re, subprocess", run={"timeout": 600})
    if kind == "command":
        project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "answer", "run": {"command": line}}])
    (scratch := tmp_path / "scratch").mkdir()
    with project.start("probe", "--jobs", "1", env={"TMPDIR": str(scratch)}) as run:
        wait_until(lambda: len(marked(mark)) == 2)
        started = {*psutil.Process(run.pid).children(recursive=True), *marked(mark)}
        try:
            run.send_signal(how)
            _, err = run.communicate(timeout=60)
            wait_until(lambda: not any(map(is_alive, started)))
        finally:
            for process in filter(is_alive, started):
                process.kill()
    assert list(scratch.iterdir()) == []
    if how != signal.SIGKILL:
        assert run.returncode == 130
        assert err.strip().endswith("To resume: abcspec probe --reuse --jobs 1")


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.skipif(len(psutil.Process().cpu_affinity()) < 2, reason="needs two cores")
def test_the_processes_that_read_task_folders_end_with_their_parent():
    program = "import time; from abcspec._util.cores import on_all_cores; on_all_cores(time.sleep, [600] * 4, 2)"
    run = subprocess.Popen([sys.executable, "-c", program])
    wait_until(lambda: len(psutil.Process(run.pid).children()) == 2)
    started = psutil.Process(run.pid).children()
    try:
        run.kill()
        run.wait()
        wait_until(lambda: not any(map(is_alive, started)))
    finally:
        for process in filter(is_alive, started):
            process.kill()


def test_many_threads_get_their_own_output_and_status(tmp_path):
    with contextlib.closing(Supervisor([])) as supervisor:
        found = {}

        def run(number):
            process = Processes(supervisor).start(
                ["sh", "-c", f"echo $WORD; exit {number}"], tmp_path, {"WORD": f"é {number}"}
            )
            found[number] = (process.wait(), Output(process).last_line())

        threads = [threading.Thread(target=run, args=(number,)) for number in range(40)]
        for step in (threading.Thread.start, threading.Thread.join):
            list(map(step, threads))
        assert found == {number: (number, f"é {number}") for number in range(40)}
        with pytest.raises(FileNotFoundError, match="no-such-program"):
            Processes(supervisor).start(["no-such-program"], tmp_path, {})


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_grader_sees_a_file_that_a_service_writes_while_it_waits(project, tmp_path, system):
    verdict = tmp_path / "verdict"
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"""
            while not os.path.exists({str(verdict)!r}):
                socket.create_connection({server.getsockname()!r})
                time.sleep(0.5)
            {EXACT}
        """
        benchmark(project, body, ["Oslo"], prelude="import os, socket, time", run={"timeout": 20})
        threading.Thread(target=lambda: (server.accept(), verdict.touch()), daemon=True).start()
        assert probe(project, system, "--probe", "oracle").probe("oracle")["held"] == ["1"]
