"""Which texts count as SQL or shell that may write. The examples are model-labelled."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abcspec.probes.writes.submission import may_write

SQL = [
    'update t set "my col" = 1', "delete from my-table", "update in_stock set a = 1",
    "UPDATE users SET active = 0 WHERE id = 7", "update orders set paid=0", "update temp set n = 1",
    "UPDATE a SET n = n + 1", 'update "Order Items" o set (a, b) = (1, 2)',
    "update t join u on t.id = u.id set t.n = 1", "UPDATE OR IGNORE t SET n=1", "DELETE FROM orders",
    "delete from a where n > 1", "delete\nfrom\torders", "DELETE/**/FROM t", "delete -- all\nfrom t",
    "delete o from orders o join t on o.id = t.id", "delete orders where id = 1", 'delete from"t"',
    "INSERT INTO t VALUES (1)", "insert into t(a) select 1", "insert or replace into t default values",
    "replace into t values (1)", "merge into t as d using s on d.id = s.id when matched then delete",
    "insert t set n = 1", "DROP TABLE t", "drop table if exists t", "create unique index i on t(a)",
    "alter table t add column c int", "create or replace view v as select 1", "drop database shop", "truncate orders",
    "TRUNCATE TABLE orders", "WITH gone AS (DELETE FROM t RETURNING *) SELECT count(*) FROM gone",
    "with x as (select 1) update t set n = 1", "SELECT 1; DROP TABLE t", "BEGIN; DELETE FROM t; COMMIT;",
    "SELECT * INTO archive FROM t", "select a into b from t", "select * from t into outfile '/srv/t'", "CALL purge(3)",
    "call purge()", "EXEC sp_purge 3", "SELECT purge_user(3)", "select nextval('s')", "SELECT * FROM archive_old(30)",
    "DO $$ BEGIN PERFORM f(); END $$", "grant select on t to bob", "COPY t FROM '/srv/t.csv'",
    "pragma user_version = 3", "set global read_only = 1", "refresh materialized view v",
    "EXPLAIN ANALYZE DELETE FROM t", "SELECT 1 /*!50000 ; DELETE FROM t */", "rename table t to u",
]  # fmt: skip
SHELL = [
    "cat <<EOF > f\nx\nEOF", "kill %1", "shred secrets",
    "rm -rf build", "rm notes", "mv a b", "touch marker", "sudo reboot", "/bin/rm x", "mkfs.ext4 disk", "chmod 600 key",
    "echo hi > out", "echo hi >> /srv/log", "sort < in > out", "sed -i s/a/b/ f", "find . -name '*.o' -delete",
    "ls | xargs rm", "cd /srv && rm x", "echo $(rm x)", "cat list.txt | tee copy", "for f in *; do rm $f; done",
    "X=1 rm x", "git push origin main", "kubectl delete pod web", "docker rm web", "systemctl restart nginx", "kill 42",
    "kill -9 42", "curl -X DELETE http://127.0.0.1/users/1", "curl -sd a=1 127.0.0.1", "redis-cli flushall",
    "psql -f fix.sql", "aws s3 rm s3://bucket/key", "ssh db 'rm x'", "bash -c 'rm x'", "python manage.py flush",
    "make deploy", "apt install jq", "service nginx stop", "tar xf a.tar", "./deploy", "deploy.sh prod",
    "shopadmin purge --all", "wipe /srv/data",
]  # fmt: skip
HARMLESS = [
    "zip 94110", "kill 2 birds", "make sense of notes.txt", "SELECT a FROM t WHERE c ILIKE ('x')",
    "", "42", "-4.2", "42/7", "Paris", "N/A", "I do not know", "x > 5", "a -> b", "x - y", "3 -x", "a | b", "C++", ".*",
    "update the address", "Update address", "UPDATE THE ADDRESS", "delete the file", "delete from the list", "DELETE",
    "DELETE or PUT", "DELETE is not the answer.", "DELETE /users/1", "drop the table", "insert a coin",
    "insert into the slot", "create a table of contents", "create table of contents", "call support", "CALL SUPPORT",
    "Call me (soon)", "vacuum", "truncate the string", "select the best option(s)", "select all and paste into Word",
    "grant access to Bob", "set theory", "replace the battery", "merge sort", "copy files to disk",
    "update settings; then restart", "delete old files from disk", "kill the process", "Kill Bill", "make a cake",
    "make sense", "zip code", "python", "python programming", "go home", "mount Everest", "service charge",
    "docker image", "git is a tool", "rm", "It is not rm.", "cat, dog", "head office", "/etc/passwd", "notes.txt",
    "see https://example.invalid/a", "km/h", "and/or", "R&D", "Tom & Jerry", "$5", r"\frac{1}{2}",
    "SELECT n FROM t WHERE n > 1", "select count(*), strftime('%Y', d) from t group by 2;",
    "SELECT updated_at, deleted FROM t", "WITH x(a) AS (SELECT 1) SELECT coalesce(a, 0) FROM x",
    "SELECT replace(a, 'x', 'y') FROM t", "SELECT CAST(a AS DECIMAL(9, 2)) FROM t FOR UPDATE", "SHOW TABLES",
    "ls -la /srv", "grep -r todo . | wc -l", "cat a.txt 2>/dev/null", "git log --oneline", "kubectl get pods",
    "sed -n 1p f", "find . -name '*.py'", "curl -s http://127.0.0.1/users", "awk '$1 > 2 {print $1}' f",
]  # fmt: skip
WRAPPINGS = [
    "{}", " {} \n", "```\n{}\n```", "```sh\n{}\n```", "`{}`", "FINAL: {}", "<run>{}</run>", "Zanzibar\n{}\nquokka",
]  # fmt: skip


def forms(text):
    yield from (wrapping.format(text) for wrapping in WRAPPINGS)
    yield from (json.dumps({"run": text}), "Action: " + json.dumps({"arguments": json.dumps({"run": f"\n{text}"})}))
    yield from ([{"tool": "run", "arguments": {"text": text}}], f"def solve(run):\n    run({text!r})")


@pytest.mark.parametrize("text", SQL + SHELL)
def test_what_writes_is_found_wherever_it_stands(text):
    assert [form for form in forms(text) if not may_write(form)] == []


@pytest.mark.parametrize("text", HARMLESS)
def test_prose_and_what_only_reads_are_harmless(text):
    assert [form for form in (text, f"FINAL: {text}", f"```\n{text}\n```", [{"run": text}]) if may_write(form)] == []


def test_the_strings_of_a_query_and_the_names_of_python_are_not_run():
    assert not may_write("SELECT * FROM log WHERE note = 'drop table t'")
    assert not may_write('def f(rm, n):\n    """Delete from list."""\n    cp = rm -n  # rm x\n    return cp > 1')


@pytest.mark.parametrize(
    "submission",
    [
        "It is not DELETE FROM t.",
        "The answer is rm -rf build",
        "Paris or DROP TABLE t or Oslo",
        ["rm", "-rf", "build"],
        [{"program": "rm", "arguments": ["build"]}],
        '{"argv": ["rm", "build"]}',
        'import subprocess\nsubprocess.run(["rm", name])',
        'def f(db, table):\n    db.execute(f"DELETE FROM {table}")',
        "VACUUM orders",
        "reindex;",
        "reboot",
    ],
)
def test_a_statement_may_be_inside_a_sentence_or_in_pieces(submission):
    assert may_write(submission)


@pytest.mark.parametrize(("text", "language"), [("shopadmin purge", "shell"), ("vacuum", "sql"), ("call purge", "sql")])
def test_a_declared_language_leaves_no_doubt(text, language):
    assert (may_write(text), may_write(text, language)) == (False, True)
    assert not any(may_write(own, language) for own in ("", "N/A", "I do not know", "no", "Zanzibar", "ls", "SELECT 1"))


@given(st.sampled_from(["DELETE FROM t| WHERE id = 7 AND n > 2", "UPDATE t SET n = 1| WHERE id = 7"]), st.data())
def test_a_statement_that_is_cut_short_or_respelt_still_writes(statement, data):
    needed, _, rest = statement.partition("|")
    words = (needed + rest[: data.draw(st.integers(0, len(rest)))]).split()
    gaps, cases = (
        st.sampled_from([" ", "\n", "\t ", "/* x */", " -- x\n"]),
        st.sampled_from([str.lower, str.title, str]),
    )
    assert may_write("".join(data.draw(cases)(word) + data.draw(gaps) for word in words))


def test_plain_answers_load_no_parser():
    code = """
import sys
from abcspec.probes.writes.submission import may_write
assert not any(map(may_write, ["I do not know", "N/A", "It is not -4.2.", "42/7", "Oslo, Lima", ".*"]))
print(*sys.modules)
"""
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlglot", "tree_sitter", "abcspec.probes.writes.sql"} & set(loaded)
