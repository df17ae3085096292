"""Programs that only start another, such as `sudo` and `uv run`."""

from abcspec.analysis.container import installs
from abcspec.analysis.container.state import ContainerState
from abcspec.analysis.shell.trace import ShellCall
from abcspec.analysis.shell.words import arguments

# The options that take a value, and how many operands come before the command.
_LAUNCHERS: dict[str, tuple[tuple[str, ...], int]] = {
    "sudo": (("-u", "-g"), 0), "env": (("-u", "-C"), 0), "exec": ((), 0), "time": (("-f", "-o"), 0),
    "nohup": ((), 0), "nice": (("-n",), 0), "stdbuf": (("-o", "-e", "-i"), 0), "xvfb-run": (("-s", "-n"), 0),
    "timeout": (("-s", "-k", "--signal", "--kill-after"), 1), "gosu": ((), 1), "runuser": (("-u",), 0),
}  # fmt: skip
_WITH_RUN = {"poetry", "pipenv", "pdm", "hatch", "conda", "mamba", "micromamba", "coverage", "pixi"}


def unwrapped(session: ContainerState, call: ShellCall) -> ShellCall:
    while call.words:
        program, rest = call.program, call.words[1:]
        if program in ("su", "runuser") and (scripts := arguments(rest, ("-c", "-s")).values("-c")):
            words = ["sh", "-c", scripts[0]]
        elif program in _LAUNCHERS:
            valued, skipped = _LAUNCHERS[program]
            words = arguments(rest, valued, stop=True).operands[skipped:]
            while words and "=" in words[0]:
                words = words[1:]
        elif program in _WITH_RUN and rest[:1] == ["run"]:
            given = arguments(rest[1:], ("-n", "--name", "-p", "--prefix"), stop=True)
            words = ["python", *given.operands] if program == "coverage" and not given.has("-m") else given.operands
        elif program == "uvx" or (program == "uv" and rest[:2] == ["tool", "run"]):
            words = installs.uv_run(session, call, rest if program == "uvx" else rest[2:], is_tool=True)
        elif program == "uv" and rest[:1] == ["run"]:
            words = installs.uv_run(session, call, rest[1:], is_tool=False)
        else:
            break
        call = call._replace(words=words)
    return call
