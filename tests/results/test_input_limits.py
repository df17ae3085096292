"""Input that would take all the memory or time there is gets a refusal that names the limit."""

import gzip
import json
import resource
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import COMMAND

import abcspec
from abcspec._util.errors import InputError
from abcspec.benchmark.records import read_entries
from abcspec.benchmark.select import select
from abcspec.runs.reports import read_scores

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

MIB = 1 << 20
BACKTRACKS, BAIT = "^(a+)+$", "a" * 50 + "!"
MULTIPLIES = {
    "$defs": {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}},
    "$ref": "#/$defs/d0",
}


def packed(path, head, piece, mebibytes=900):
    """Gzip members may follow one another, so one is compressed and then repeated."""
    path.write_bytes(gzip.compress(head) + gzip.compress(piece * (MIB // len(piece))) * mebibytes)
    return path


def capped(project, *arguments, memory=2 * 10**9):
    """Its message. The cap on processor time ends a run that would hang."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    done = subprocess.run([*COMMAND, *arguments], cwd=project.folder, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr[-2000:]
    return done.stderr


def test_small_gzips_of_huge_results(project):
    files = {
        "line.csv.gz": (b"system,task,score\n", b"a", 900, "a line longer than the limit of 256 MiB"),
        "line.jsonl.gz": (b'{"system": "', b"a", 900, "a line longer than the limit of 256 MiB"),
        "cell.csv.gz": (b"system,task,score\n", b"a", 40, "a cell longer than the limit"),
        "rows.csv.gz": (b"system,task,score\n", b"a,t,1\n", 900, "20,000,000 separators"),
        "list.json.gz": (b"[", b"{},", 200, "20,000,000 separators"),
        "blank.csv.gz": (b"", b"\n", 19, "no header in its first 100,000 lines"),
        "wide.csv.gz": (b"", b"a,", 1, "20,000 columns"),
    }
    for name, (head, piece, size, _) in files.items():
        packed(project.folder / name, head, piece, size)
    for message, (name, (*_, cause)) in zip(capped(project, "stats", *files).splitlines(), files.items(), strict=True):
        assert name in message and cause in message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_a_file_within_the_limits_that_does_not_fit_in_memory(project):
    packed(project.folder / "tasks.json.gz", '["😀'.encode(), b"a", 200)
    project.spec(tasks={"from": "tasks.json.gz"})
    assert "too large for the memory" in capped(project, "lint", memory=700 * MIB)


@pytest.mark.parametrize(
    ("piece", "size", "cause"), [(b"a", 900, "limit of 256 MiB, once unpacked"), (b"{}\n", 4, "1,000,000 tasks")]
)
def test_small_gzips_of_huge_task_files(tmp_path, piece, size, cause):
    with pytest.raises(InputError, match=cause):
        read_entries(packed(tmp_path / "tasks.jsonl.gz", b"", piece, size))


def inspect_log(path, members, method=zipfile.ZIP_ZSTANDARD):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("header.json", json.dumps({"version": 2}), zipfile.ZIP_STORED)
        for name, (piece, mebibytes) in members.items():
            with archive.open(name, "w") as stream:
                for _ in range(mebibytes):
                    stream.write(piece * (MIB // len(piece)))
    return path


@pytest.mark.parametrize(
    ("members", "method", "cause"),
    [
        ({"summaries.json": (b" ", 900)}, zipfile.ZIP_ZSTANDARD, "limit of 256 MiB"),
        ({f"_journal/summaries/{n}.json": (b" ", 100) for n in range(3)}, zipfile.ZIP_ZSTANDARD, "limit of 256 MiB"),
        ({"summaries.json": (b"[],", 40)}, zipfile.ZIP_ZSTANDARD, "20,000,000 separators"),
        ({"summaries.json": (b" ", 1)}, zipfile.ZIP_BZIP2, "in a way that Inspect does not use"),
    ],
)
def test_small_archives_of_huge_logs(tmp_path, members, method, cause):
    with pytest.raises(InputError, match=cause):
        read_scores([inspect_log(tmp_path / "run.eval", members, method)])


def test_an_archive_that_understates_its_size(project):
    path = inspect_log(project.folder / "run.eval", {"summaries.json": (b" ", 1900)})
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", 1900 * MIB), struct.pack("<I", 100)))
    assert "is no whole Inspect log" in capped(project, "stats", "run.eval")


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({"properties": {"answer": {"pattern": BACKTRACKS}}}, f'"{BACKTRACKS}" backtracks'),
        ({"patternProperties": {BACKTRACKS: {}}}, f'"{BACKTRACKS}" backtracks'),
        (MULTIPLIES, "`$ref`s that multiply"),
    ],
)
def test_a_schema_that_would_hang_lint(project, schema, cause):
    project.write("task.json", json.dumps(schema))
    project.spec(tasks={"inline": [{"id": "q7", "answer": BAIT, BAIT: 1}], "schema": "task.json"})
    message = capped(project, "lint")
    assert "task.json: on task q7, takes longer than the limit of 2 seconds" in message
    assert cause in message


def test_the_time_limit_holds_in_an_editors_thread(project):
    project.write("task.json", json.dumps({"propertyNames": {"pattern": BACKTRACKS}}))
    spec = project.spec(tasks={"inline": [{BAIT: 1}], "schema": "task.json"})
    with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="backtracks"):
        pool.submit(abcspec.run_lint, spec).result()


def test_patterns_still_work_and_the_check_imports_nothing_from_the_folder(project):
    project.write("jsonschema.py", "raise SystemExit(3)")
    project.write("task.json", json.dumps({"properties": {"answer": {"pattern": r"^(?!0)(\d)\1$"}}}))
    project.spec(tasks={"inline": [{"answer": "77"}, {"answer": "00"}], "schema": "task.json"})
    result = project.json("lint", env={"PYTHONSAFEPATH": "1"})
    assert [finding["tasks"] for finding in result.findings("invalid-task")] == [["2"]]


def test_a_selector_that_doubles_its_value_again_and_again():
    with pytest.raises(InputError, match="10,000 copies"):
        select(" | ".join(["[@, @]"] * 60), {})
