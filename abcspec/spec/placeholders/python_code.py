"""Placeholders in Python source, as after `python -c`. Inside a string literal, escapes keep a value text."""

import ast
import warnings

from abcspec.spec.placeholders.marks import Marks, in_python_string

_RUN_TEXT = {
    "eval", "exec", "system", "popen", "getoutput", "getstatusoutput", "shell", "create_subprocess_shell",
    "execute", "executescript", "timeit", "-c",
}  # fmt: skip
_ADVICE = "pass it as an argument: `{python} -c 'import sys; print(sys.argv[1])' {id}`"


def guarded_python(source: str, marks: Marks) -> str:
    marks.refuse_derived(source, f"would be run as Python; {_ADVICE}")
    for mark in dict.fromkeys(filter(marks.slots.__contains__, source)):
        marks.spend(2 * len(source))
        alone = source.translate({ord(other): "x" for other in marks.slots if other != mark})  # Each is judged in turn.
        tree, escaped = _parsed(alone), _parsed(alone.replace(mark, in_python_string(mark)))
        # An escape means the same as its character only in the text of a string that is not raw.
        if not tree or not escaped or ast.dump(tree) != ast.dump(escaped):
            marks.refuse(mark, f"would be run as Python, since it is not inside a plain string; {_ADVICE}")
            continue
        if runners := sorted(_RUN_TEXT & _names(tree)):
            marks.refuse(mark, f"stands in Python code that may run it, by `{runners[0]}`; {_ADVICE}")
        source = source.replace(mark, marks.encode(mark, in_python_string))
    return source


def _parsed(source: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, MemoryError):
        return None


def _names(tree: ast.Module) -> set[str]:
    found = (getattr(node, key, None) for node in ast.walk(tree) for key in ("id", "attr", "arg", "name"))
    options = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and node.value == "-c")
    return {name for name in (*found, *options) if isinstance(name, str)}
