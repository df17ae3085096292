"""A task's value reaches a command as text, wherever its placeholder stands, or the spec is refused."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from abcspec.benchmark.model import Task
from abcspec.runners.command_line import invocation
from abcspec.spec.run import Run

AWKWARD = "a  b * 'c' \"d\" $(echo ran) `echo ran` $HOME \\n \\ ; # {id} {} é\nEND\n%s x"
PIECES = [*" \t\n'\"\\$`*?[]{}()#;&|~!=%-,é😀", "a", "1", "$(echo ran)", "`echo ran`", "${HOME}", "{id}", "END", "{}"]
STAND_INS = {
    "show": '#!/bin/sh\nprintf "<%s>" "$@"\n',
    # As the real ones do: one joins its words for another shell, and neither passes variables on.
    "ssh": '#!/bin/sh\nshift\nexec env -i PATH="$PATH" /bin/sh -c "$*"\n',
    "docker": '#!/bin/sh\nshift 2\nexec env -i PATH="$PATH" "$@"\n',
}
# Each prints the value once, between angle brackets.
SAFE = [
    "show {id}",
    'show "{id}"',
    "show '{id}'",
    "show ''{task.a}\"\"",
    'printf %s "$(show {task.a})"',
    'printf %s "$(show "{task.a}")"',
    "printf %s \"$(show '{task.a}')\"",
    'printf %s "$(printf %s "$(show {id})")"',
    "# it's a comment, with {task.absent}\nshow {id}",
    'true # a "quote\nshow {id}',
    'printf %s "`show {id}`"',
    "x=`show '{id}'`; printf %s \"$x\"",
    'x=`y=\\`show {id}\\`; printf %s "$y"`; printf %s "$x"',
    'x={id}; show "$x"',
    'export X={id}; show "$X"',
    "show ${unset:-{id}}",
    'show "${unset:-{id}}"',
    'x={id}{id}; show "${x#{id}}"',
    "case {id} in {id}) show {id};; esac",
    'for x in {id}; do show "$x"; done',
    'f() { show "$1"; }; f {id}',
    "[ x{id} = x{id} ] && show {id}",
    'echo "<{id}>"',
    "echo -n '<'; echo -n {id}; echo '>'",
    "printf '<'; printf {id}; printf '>'",
    "cat > made.sh <<'END'\nshow {id}\nEND\nsh ./made.sh",
    "cat <<END >made.py\nprint('<{id}>')\nEND\n{python} -S made.py",
    "show 2>/dev/null {id}",
    "show \\\n  {id}",
    "cat <<END\n<{id}>\nEND",
    "cat <<'END'\n<{id}>\nEND",
    "cat <<-END\n\t<{id}>\n\tEND\n",
    "cat <<END\n$(show {id})\nEND",
    "cat <<END\n`show '{id}'`\nEND",
    "cat <<END | cat\n<{id}>\nEND",
    "cat >/dev/null <<END\nit's\nEND\nshow {id}",
    'sh -c "show {id}"',
    "sh -c 'show {id}'",
    "sh -c \"show '{id}'\"",
    "sh -ec 'show \"{id}\"'",
    "sh -c show\\ {id}",
    "sh >&1 -c 'show {id}'",
    "sh -c 'show \"$1\"' sh {id}",
    'p=show; sh -c "$p {id}"',
    "sh -c \"sh -c 'show {id}'\"",
    "printf %s \"$(sh -c 'show {id}')\"",
    "printf %s \"`sh -c 'show {id}'`\"",
    "eval show {id}",
    'eval "show {id}"',
    "trap 'show {id}' EXIT",
    "sh <<END\nshow {id}\nEND",
    "true && sh -s <<'END'\nx='{id}'; show \"$x\"\nEND",
    "env A=1 nice -n 1 sh -c 'show {id}'",
    "env -i PATH=\"$PATH\" sh -c 'show {id}'",
    "env X={id} sh -c 'show \"$X\"'",
    "echo 1 | xargs -I{} sh -c 'show {id}'",
    "find . -name show -exec sh -c 'show {id}' \\;",
    "ssh host show {id}",
    "ssh host sh <<END\nshow {id}\nEND",
    "sh -c 'true && sh' <<END\nshow {id}\nEND",
    "sh $no_flags -c 'show {id}'",
    "ssh host \"sh -c 'show {id}'\"",
    "docker run image sh -c 'show {id}'",
    'bash -c "show {id}"',
    "bash -o pipefail -c '[[ {id} == {id} ]] && show {id}'",
    "bash -c 'sh <<< \"show {id}\"'",
    "bash -c 'a=({id}); show \"${a[@]}\"'",
    "{python} -Sc \"print('<{id}>')\"",
    "{python} -S -c 'import sys; print(f\"<{sys.argv[1]}>\")' {id}",
    "{python} -S - <<'END'\nif 1:\n    print(f\"<{task.a}>\")\nEND",
    'sh -c "{python} -Sc \'print(\\"<{id}>\\")\'"',
    'ID={id} awk \'BEGIN { printf "<%s>", ENVIRON["ID"] }\'',
    ["show", "{id}"],
    ["sh", "-c", "show {id}"],
    ["sh", "-c", "show \"$(show '{id}' >&2)\" 2>&1 >/dev/null | cat; show '{id}'"],
    ["sh", "-c", 'show "$0"', "{id}"],
    ["env", "-u", "X", "bash", "-c", 'show "{task.a}"'],
    ["{python}", "-S", "-c", "print('<{id}>')"],
]
REFUSED = {
    "{id} x": "would be run as a command",
    '"{task.a}"': "would be run as a command",
    "true && env A=1 timeout -s KILL 5 {id}": "would be run as a command",
    "sh -c {task.a}": "would be run as a command",
    "sh -c $nothing {id}": "would be run as a command",
    "(sh) <<END\necho {id}\nEND": "run as code by `sh`",
    "sh <<END\n\\echo {id}\nEND": "cannot be read for certain",
    "echo 'check {id}' > t.sh && sh t.sh": "written into code that `sh` runs",
    "sh <<'END'\n\\\n{id}\nEND": "cannot be read for certain",
    "a | " * 5000 + "b {id}": "too long",
    "sh " * 5000 + "{id}": "too long",
    "eval {id}": "would be run as a command",
    "echo `{id}`": "would be run as a command",
    "cat <<END\n  $({id})\nEND": "would be run as a command",
    "find . -exec {id} \\;": "would be run as a command",
    "x={id}; $x": "would be run as a command",
    "echo $(({id} + 1))": "arithmetic",
    "cat <<END\n$(( {id} ))\nEND": "arithmetic",
    "x={id}; echo $((x + 1))": "arithmetic",
    "bash -c '(( {id} ))'": "arithmetic",
    "bash -c '[[ {id} -eq 1 ]]'": "arithmetic",
    "bash -c 'declare -i n={id}'": "arithmetic",
    "bash -c 'echo ${a[{id}]}'": "arithmetic",
    "bash -c 'echo ${a:{id}}'": "{id}",
    "bash -c 'let n={id}'": "`let`",
    "bash -c 'printf -v {id} x'": "name a variable",
    "export {id}": "name a variable",
    "read {id}": "name a variable",
    "echo x >&{id}": "file descriptor",
    "echo $'{id}'": "shells read differently",
    "cat <<{id}\nx\n{id}": "{id}",
    "echo '{id}": "check the quotes",
    'x={id}; eval "echo $x"': "write the placeholder itself",
    'x={id}; y=$x; sh -c "echo $y"': "write the placeholder itself",
    'sh -c "echo $(echo {id})"': "write the placeholder itself",
    "sh -c 'eval \"$1\"' sh {id}": "write the placeholder itself",
    "echo {id} | while read x; do eval $x; done": "write the placeholder itself",
    "echo echo {id} | sh": "run as code by `sh`",
    "cat <<END | sh\necho {id}\nEND": "run as code by `sh`",
    "bash -c '. <(echo {id})'": "run as code",
    "echo {id} | xargs -I% sh -c 'echo %'": "`xargs`",
    '$SHELL -c "echo {id}"': "write the program's name",
    "env -S 'echo {id}'": "`env -S`",
    '{python} -c "print({id})"': "sys.argv",
    "python3.12 -c \"print(r'{id}')\"": "sys.argv",
    "uv run python -c {task.a}": "sys.argv",
    "python -c \"import os; os.system('echo {id}')\"": "by `system`",
    "python <<END\nprint({id})\nEND": "sys.argv",
    "awk '/{id}/' {submission}": "ENVIRON",
    "sed -n -e 's/{id}/x/p' {submission}": "`sed`",
    "perl -ne 'print if /{id}/'": "$ARGV",
    "node --eval=\"f('{id}')\"": "process.argv",
    "jq -e '.{id}' {submission}": "--arg",
    "sqlite3 -csv db \"select * from t where id = '{id}'\"": "`sqlite`",
    ("{id}",): "would be run as a command",
    ("timeout", "5", "sh", "-c", "{id}"): "would be run as a command",
    ("python3", "-c", "print({id})"): "sys.argv",
    "echo {id}" + " x" * 20_000: "too long",
    "echo " + '"$(echo ' * 2000 + "{id}" + ')"' * 2000: "too deeply nested",
}
ACCEPTED = [
    "{python} -m pytest tests/test_{id}.py -k {task.a}",
    "./checks/{id}.sh {submission}",
    "timeout {task.seconds} sh tests/{id}/run.sh",
    "cat tests/{id}.py {submission} | {python} -",
    "echo {id} | {python} grade.py",
    "{python} grade.py --language python -c {id}",
    "printf '%s\\n' {task.tests} >> {submission} && {python} {submission}",
    "sh " * 100 + "{id}",
    "./grade --tool sed {id}",
    "n=$(grep -c {id} {submission}); exit $((n - 1))",
    "awk -v id={id} '$1 == id' {submission}",
    "jq -e --arg id {id} '.[$id]' {submission}",
    "sqlite3 db {task.a} | diff - {submission}",
    "node -e \"require('./{task}')\" -- {id}",
    "{python} -c \"exec(open('{submission}').read())\"",
    "[ {task.a} -eq 1 -a -f out/{id}.txt ] || [ {id} != x ]",
    "cp {submission} {id}.py && cd {task.dir} && make test TASK={id} > {id}.log 2>&1",
    "echo '{submission}",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("commands")
    for name, text in STAND_INS.items():
        (folder / name).write_text(text)
        (folder / name).chmod(0o755)
    return folder


def output(folder, command, value, shell=None, **run):
    task = Task("1", value, {"a": value}, None, (), False, None, None)
    words, variables, _ = invocation(Run(command=command, **run), task, "", sys.executable)
    if shell and isinstance(command, str):
        words = [*shell, *words[1:]]
    env = {"PATH": f"{folder}:{os.environ['PATH']}", "PYTHONUTF8": "1", "HOME": "/home", **variables}
    done = subprocess.run(words, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    return done.stdout.decode().removesuffix("\n")


@pytest.mark.parametrize("command", SAFE, ids=str)
def test_a_value_stays_text(folder, command):
    # `/bin/sh` is one of these elsewhere.
    shells = [shell for shell in (["bash", "--posix"], ["busybox", "sh"]) if shutil.which(shell[0])]
    for shell in [None, *shells]:
        assert output(folder, command, AWKWARD, shell) == f"<{AWKWARD}>", shell


@settings(max_examples=300)
@given(command=st.sampled_from(SAFE), pieces=st.lists(st.sampled_from(PIECES), max_size=6))
def test_any_value_stays_text(folder, command, pieces):
    assert output(folder, command, value := "".join(pieces)) == f"<{value}>"


def in_double_quotes(code):
    return '"' + "".join(f"\\{c}" if c in '\\"$`' else c for c in code) + '"'


LAYERS = [
    lambda code: f"sh -c {in_double_quotes(code)}",
    lambda code: "eval '" + code.replace("'", "'\\''") + "'",
    lambda code: f'printf %s "$( {code}\n)"',
    lambda code: f"# don't\n{code}",
    lambda code: f"if true; then {code}\nfi",
    lambda code: f"ssh host {in_double_quotes(code)}",
    lambda code: f"sh <<'E{len(code)}E'\n{code}\nE{len(code)}E",
]


@given(
    word=st.sampled_from(["{id}", "'{id}'", '"{id}"']),
    layers=st.lists(st.sampled_from(LAYERS), max_size=4),
    pieces=st.lists(st.sampled_from(PIECES), max_size=6),
)
def test_a_value_stays_text_under_any_nesting(folder, word, layers, pieces):
    command = f"show {word}"
    for layer in layers:
        command = layer(command)
    assert output(folder, command, value := "".join(pieces)) == f"<{value}>"


@pytest.mark.parametrize("command", REFUSED, ids=lambda command: str(command)[:60])
def test_a_value_that_would_be_code_is_refused(command):
    with pytest.raises(ValidationError) as refusal:
        Run(command=command if isinstance(command, str) else list(command))
    assert REFUSED[command] in refusal.value.errors()[0]["msg"]


@pytest.mark.parametrize("command", ACCEPTED)
def test_a_safe_command_is_accepted(command):
    assert Run(command=command).command == command


def test_the_commands_own_text_keeps_its_meaning(folder):
    assert output(folder, 'x="1  2"; echo a  {id} "$x"; echo $x {id} sho*', "v") == "a v 1  2\n1 2 v show"
    assert output(folder, "id=x; show ${id} \\{id} {id}", "v") == "<x><{id}><v>"
    assert output(folder, "cat <<'END'\n$HOME `a` \\\\ {id}\nEND", "v") == "$HOME `a` \\\\ v"
    assert output(folder, 'cat <<END\n  "$HOME" \\$ $ 5 ${a:-b} $((1 + 1)) {id}\nEND', "v") == '  "/home" $ $ 5 b 2 v'
    assert output(folder, 'sh -c "show $HOME \\$0 {submission}"', "", submission_file="a b") == "</home><sh><a b>"


@pytest.mark.parametrize(
    ("command", "value", "cause"),
    [
        ("{python} {id}", "-cprint(1)", "as an option"),
        ("make T={id}", "$(x)", "only letters"),
        ("show {id}", "\0", "NUL"),
    ],
)
def test_a_value_that_cannot_be_passed_is_an_error(folder, command, value, cause):
    with pytest.raises(ValueError, match=cause):
        output(folder, command, value)


def test_lint_refuses_at_the_commands_place(project):
    project.spec("graders:\n  - type: answer\n    run:\n      command: python -c 'print({id})'")
    result = project.run("lint")
    assert result.code == 2
    assert "benchmark.abc.yaml:6:16: graders[0].run.command: {id} would be run as Python" in result.err


def test_probe_gives_an_inner_shell_the_id_as_text(project):
    project.tasks([{"id": "$(echo ran)", "answer": "$(echo ran)"}])
    run = {"command": 'bash -c "test {id} = \\"\\$(cat {submission})\\""'}
    project.spec(tasks={"from": "tasks.jsonl"}, graders=[{"type": "whole_string", "run": run}])
    assert project.json("probe", "--probe", "oracle").probe("oracle")["held"] == ["$(echo ran)"]


def test_a_refusal_names_the_placeholder_that_is_outside_the_string(project):
    run = {"command": """{python} -c "print(len('{task.a}') == {task.n})" """}
    project.spec(tasks={"inline": [{"a": "x", "n": 1}]}, graders=[{"type": "answer", "run": run}])
    error = project.run("lint").err
    assert "{task.n}" in error and "{task.a}" not in error
