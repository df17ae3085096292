"""Which of a command's words a program reads as more than text."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

Role = Literal["shell", "python", "code", "query", "program", "file", "variable", "plain", "format", "parameter"]
"""`code` is in a language that is not parsed here, and a `query` is code that a task may supply whole."""


class Use(NamedTuple):
    role: Role
    program: str
    words: range
    """Several are joined by spaces. With none, the program reads this from its standard input."""
    offset: int = 0
    """Where it starts in its word, as in `--eval=CODE`."""


class _Options(NamedTuple):
    valued: str = ""
    """Those that take a value."""
    code: str = ""
    """Those whose value is code."""
    script: str = ""
    """Those whose value names the code, which is then not an operand."""
    combine: bool = True
    """Whether `-ab` is `-a -b`."""


class _Given(NamedTuple):
    name: str
    """Empty for an operand."""
    index_of_value: int
    offset: int = 0


_SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "yash", "rbash", "posh"}
_PYTHONS = ("python", "pypy")
_SHELL_OPTIONS = _Options("-o -O --rcfile --init-file")
_NODE = _Options("-r --require --import --loader --input-type", "-e -p -pe --eval --print")
_AWK = _Options("-v -F --assign --field-separator", "-e --source", "-f --file")
_SED = _Options("-l", "-e --expression", "-f --file")
# Their first operand is a file of code.
_INTERPRETERS = {
    **dict.fromkeys(["python", "pypy", "ipython"], _Options("-W -X", "-c", "-m")),
    **dict.fromkeys(["node", "nodejs", "bun", "tsx", "ts-node"], _NODE),
    **dict.fromkeys(["fish", "csh", "tcsh"], _Options("", "-c --command")),
    **dict.fromkeys(["pwsh", "powershell"], _Options("", "-c -Command -command", "-f -File", False)),
    **dict.fromkeys(["Rscript", "R", "lua", "luajit", "osascript", "groovy", "scala", "expect"], _Options("", "-e -c")),
    "perl": _Options("-I", "-e -E -M -m"),
    "ruby": _Options("-I -r -C", "-e"),
    "php": _Options("-d -c", "-r -R -B -E", "-f"),
    "julia": _Options("-t -p -L", "-e -E --eval --print"),
    "octave": _Options("", "--eval"),
    "tclsh": _Options(),
}
# Their first operand is code.
_FILTERS = {
    **dict.fromkeys(["awk", "gawk", "mawk", "nawk"], _AWK),
    **dict.fromkeys(["sed", "gsed"], _SED),
    **dict.fromkeys(["jq", "yq"], _Options("--indent -L --arg --argjson --slurpfile --rawfile", "", "-f --from-file")),
}
_TWO_VALUES = {"--arg", "--argjson", "--slurpfile", "--rawfile"}
_DATABASES = {
    "psql": _Options("", "-c --command", "-f --file"),
    **dict.fromkeys(["mysql", "mariadb"], _Options("-u -h -P -D", "-e --execute")),
    **dict.fromkeys(["sqlite", "duckdb"], _Options("-separator -nullvalue -newline -init", "-cmd -c -s", "", False)),
}
# Each runs the command that follows its options and so many operands.
_WRAPPERS = {
    **dict.fromkeys(["command", "builtin", "nohup", "setsid", "busybox", "unbuffer", "chronic"], (_Options(), 0)),
    **dict.fromkeys(["sudo", "doas"], (_Options("-u -g -C -D -h -p -R -T -U --user --group --chdir"), 0)),
    **dict.fromkeys(["timeout", "gtimeout"], (_Options("-s -k --signal --kill-after"), 1)),
    **dict.fromkeys(["taskset", "chroot", "chrt", "gosu"], (_Options(), 1)),
    "env": (_Options("-u -C --unset --chdir", "-S --split-string"), 0),
    "exec": (_Options("-a"), 0),
    "time": (_Options("-f -o --format --output"), 0),
    "nice": (_Options("-n --adjustment"), 0),
    "ionice": (_Options("-c -n"), 0),
    "stdbuf": (_Options("-i -o -e"), 0),
    "flock": (_Options("-w -E --timeout"), 1),
    "xargs": (_Options("-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs"), 0),
}
# Each runs a command somewhere among its words, after options that are too many to list.
_LAUNCHERS = {
    "docker", "podman", "kubectl", "apptainer", "singularity", "uv", "uvx", "conda", "mamba", "micromamba", "poetry",
    "pipenv", "pixi", "pdm", "hatch", "npx", "srun", "bwrap", "firejail", "unshare", "nsenter", "xvfb-run", "strace",
}  # fmt: skip
_WITH_SHELL_OPTION = {"su", "runuser", "script", "flock", "sg", "nix-shell"}
_SSH = _Options("-B -b -c -D -E -e -F -I -i -J -L -l -m -O -p -Q -R -S -W -w", "-o")
_NAMING = {"read": "-d -n -N -p -t -u", "unset": "", "mapfile": "-d -n -O -s -u", "readarray": "-d -n -O -s -u"}
_ONLY_TEXT = {"echo", "printf", "test", "[", "grep", "egrep", "fgrep", "cat", "diff", "cmp", ":"}
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_NO_WORDS = range(0)


def program_name(word: str) -> str:
    """Without its folder and version: `python` for `/usr/bin/python3.11`."""
    return posixpath.basename(word).rstrip("0123456789.") or word


def uses(words: Sequence[str], at: int = 0) -> Iterator[Use]:
    """Those of the command that starts at this word."""
    if at >= len(words):
        return
    name = program_name(words[at])
    yield Use("program", name, _one(at))
    if name in _WITH_SHELL_OPTION:
        given = _given(words, at, _Options("", "-c --command --run"))
        if found := [_use("shell", name, option) for option in given if option.name in ("-c", "--command", "--run")]:
            yield from found
            return
    if name in _SHELLS or name in _INTERPRETERS:
        yield from (found := _of_language(name, words, at))
        if found and found[-1].role == "file":
            yield from _further_on(words, found[-1].words.stop)
    elif name in _FILTERS:
        yield from _of_filter(name, words, at)
    elif name in _DATABASES:
        yield from _of_database(name, words, at)
    elif name in _WRAPPERS:
        yield from _of_wrapper(name, words, at)
    elif name == "ssh":
        yield from _of_ssh(words, at)
    elif name == "find":
        for start in range(at + 1, len(words)):
            if words[start - 1] in ("-exec", "-execdir", "-ok", "-okdir"):
                end = next((i for i in range(start, len(words)) if words[i] in (";", "+")), len(words))
                yield from uses(words[:end], start)
    else:
        yield from _of_other(name, words, at)


def script_files(words: Sequence[str], its_uses: list[Use]) -> dict[str, Use]:
    """The files that this command runs, each with how it would read their text."""
    found = {}
    for use in its_uses:
        if use.role == "file" or (use.role == "program" and "/" in words[use.words[0]]):
            is_shell = use.role == "file" and use.program in (*_SHELLS, ".", "source")
            role: Role = "shell" if is_shell else "python" if use.program in _PYTHONS else "code"
            found[posixpath.normpath(words[use.words[0]])] = Use(role, use.program, _NO_WORDS)
    return found


def _of_other(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    rest = range(at + 1, len(words))
    first = next((i for i in rest if not words[i].startswith("-")), len(words))
    if name == "eval" and rest:
        yield Use("shell", name, rest)
    elif name == "trap" and first in rest:
        yield Use("shell", name, _one(first))
    elif name in (".", "source") and rest:
        yield Use("shell", name, _NO_WORDS) if words[at + 1] in _STANDARD_INPUT else Use("file", name, _one(at + 1))
    elif name in ("let", "alias", "watch", "parallel", "tmux") or (name == "deno" and "eval" in words):
        end = words.index(":::") if ":::" in words else len(words)
        yield from (Use("code", name, _one(i)) for i in range(at + 1, end))
    elif name in ("bc", "dc"):
        yield Use("query", name, _NO_WORDS)
    elif name in ("make", "gmake", "just"):
        yield from (Use("plain", name, _one(i)) for i in rest)
    elif name in _NAMING:
        given = _given(words, at, _Options(_NAMING[name]))
        yield from (_use("variable", name, operand) for operand in given if not operand.name)
    elif name in ("printf", "test", "["):
        yield from (Use("variable", name, _one(i)) for i in rest if words[i - 1] == "-v")
        if name == "printf":
            operands = (i for i in rest if words[i] not in ("--", "-v") and words[i - 1] != "-v")
            yield from (Use("format", name, _one(i)) for i in islice(operands, 1))
    elif name not in _ONLY_TEXT:
        yield from _further_on(words, at + 1, is_launched=name in _LAUNCHERS)


def _of_language(name: str, words: Sequence[str], at: int) -> list[Use]:
    return list((_of_shell if name in _SHELLS else _of_interpreter)(name, words, at))


def _of_shell(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    flags, first = set[str](), len(words)
    for given in _given([word.replace("+", "-", 1) if word[:1] == "+" else word for word in words], at, _SHELL_OPTIONS):
        if not given.name:
            first = given.index_of_value
            break
        flags.add(given.name)
    if "-c" in flags and first < len(words):
        yield Use("parameter", name, range(first + 1, len(words)))
        yield Use("shell", name, _one(first))
    elif "-s" in flags or first == len(words) or words[first] in _STANDARD_INPUT:
        yield Use("parameter", name, range(first - ("-s" in flags), len(words)))
        yield Use("shell", name, _NO_WORDS)
    else:
        yield Use("file", name, _one(first))


def _of_interpreter(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    options, has_code = _INTERPRETERS[name], False
    role: Role = "python" if name in _PYTHONS else "code"
    for given in _given(words, at, options):
        if given.name in options.code.split():
            yield _use(role, name, given)
            if role == "python":
                return
            has_code = has_code or given.name not in ("-M", "-m")
        elif given.name in options.script.split() or not given.name:
            if words[given.index_of_value] in _STANDARD_INPUT:
                break
            yield _use("file", name, given)
            return
    if not has_code:
        yield Use(role, name, _NO_WORDS)


def _of_filter(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    options = _FILTERS[name]
    given = list(_given(words, at, options))
    code = [option for option in given if option.name in options.code.split()]
    if not code and not any(option.name in options.script.split() for option in given):
        code = [operand for operand in given if not operand.name][:1]
    yield from (_use("query" if name in ("jq", "yq") else "code", name, part) for part in code)


def _of_database(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    options = _DATABASES[name]
    given = list(_given(words, at, options))
    code = [option for option in given if option.name in options.code.split()]
    if name in ("sqlite", "duckdb"):
        code += [operand for operand in given if not operand.name][1:]
    yield from (_use("query", name, part) for part in code)
    if not code:
        yield Use("query", name, _NO_WORDS)


def _of_wrapper(name: str, words: Sequence[str], at: int) -> Iterator[Use]:
    options, own_operands = _WRAPPERS[name]
    for given in _given(words, at, options):
        index = given.index_of_value
        if given.name in options.code.split():
            yield _use("code", f"{name} {given.name}", given)
        elif name == "sudo" and given.name in ("-s", "-i", "--shell", "--login"):
            yield from (Use("code", f"sudo {given.name}", _one(i)) for i in range(at + 1, len(words)))
        elif name == "command" and given.name in ("-v", "-V"):
            return
        elif given.name or words[index] == "-":
            continue
        elif name in ("env", "sudo", "time") and "=" in words[index]:
            yield _use("variable", name, given)
        elif own_operands:
            own_operands -= 1
        else:
            yield from uses(words, index)
            return


def _of_ssh(words: Sequence[str], at: int) -> Iterator[Use]:
    has_host = False
    for given in _given(words, at, _SSH):
        if given.name == "-o":
            yield _use("code", "ssh -o", given)
        elif not given.name and has_host:
            yield Use("shell", "ssh", range(given.index_of_value, len(words)))
            return
        elif not given.name:
            has_host = True
            yield _use("file", "ssh", given)
    yield Use("shell", "ssh", _NO_WORDS)


def _further_on(words: Sequence[str], start: int, is_launched: bool = False) -> Iterator[Use]:
    """An unknown program may run the rest of its words, which `sh -c` or the like among them gives away."""
    for at in range(start, len(words)):
        name = program_name(words[at])
        is_value = words[at - 1].startswith("--") and words[at - 1] != "--" and "=" not in words[at - 1]
        if name in _SHELLS and words[at - 1] == "--entrypoint" and "-c" in words[at:-1]:
            yield Use("shell", name, _one(words.index("-c", at) + 1))
            return
        if is_launched and (name in _FILTERS or name in _DATABASES) and not is_value:
            yield from uses(words, at)
            return
        if (name in _SHELLS or name in _INTERPRETERS) and (is_launched or not is_value):
            found = _of_language(name, words, at)
            if is_launched or any(use.words and use.role in ("shell", "python", "code") for use in found):
                yield from found
                if any(use.role != "file" for use in found):
                    return


def _given(words: Sequence[str], at: int, options: _Options) -> Iterator[_Given]:
    """The options and operands of the program at this word, read as `getopt` does."""
    valued = f"{options.valued} {options.code} {options.script}".split()
    indexes = iter(range(at + 1, len(words)))
    for index in indexes:
        word = words[index]
        name, equals, _ = word.partition("=")
        if word == "--":
            yield from (_Given("", operand) for operand in indexes)
        elif word == "-" or not word.startswith("-"):
            yield _Given("", index)
        elif word in valued:
            if (value := next(indexes, None)) is not None:
                yield _Given(word, value)
            if word in _TWO_VALUES:
                next(indexes, None)
        elif word.startswith("--"):
            yield _Given(name, index, len(name + equals))
        elif not options.combine:
            yield _Given(word, index)
        else:
            for position, letter in enumerate(word[1:], 2):
                if f"-{letter}" not in valued:
                    yield _Given(f"-{letter}", index)
                    continue
                if position < len(word):
                    yield _Given(f"-{letter}", index, position)
                elif (value := next(indexes, None)) is not None:
                    yield _Given(f"-{letter}", value)
                break


def _use(role: Role, program: str, given: _Given) -> Use:
    return Use(role, program, _one(given.index_of_value), given.offset)


def _one(index: int) -> range:
    return range(index, index + 1)
