"""The rules and probes that installed packages offer, and calls to them that end in a result or a clear error."""

import hashlib
import inspect
import os
import re
import sys
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from abcspec._util.entry_points import entry_points
from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import one_line, redact, series, shorten, suggest
from abcspec.checklist.items import ITEMS

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "abcspec.plugins"
_CHOICES: dict[str, Collection[str]] = {
    "severity": ("error", "warning", "note"),
    "expect": ("accept", "reject"),
    "submission": ("text", "code", "patch", "actions", "file", "data", "task-folder"),
}


class _Diversion:
    """Sends standard output to standard error for as long as any thread is inside a plug-in."""

    def __init__(self) -> None:
        self._lock, self._inside, self._stdout = threading.Lock(), 0, sys.stdout

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._stdout, sys.stdout = sys.stdout, sys.stderr
            self._inside += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                sys.stdout = self._stdout


_DIVERSION = _Diversion()


class Plugged(NamedTuple):
    kind: str
    name: str
    """The entry point's name, a dot, and the function's. No name of abcspec's own has a dot, so none can clash."""
    function: Callable[..., Any]
    options: Mapping[str, Any]
    module: str
    revision: str
    """Changes with the package's version and with the module's text."""

    @property
    def page(self) -> str:
        """With advice, which every finding and witness needs."""
        summary, marker, fix = re.split(r"(\s+Fix: |\Z)", inspect.getdoc(self.function) or "", maxsplit=1)
        return f"{summary}\n\nFix: {fix if marker else f'see `abcspec explain {self.name}`'}"

    def results(
        self, arguments: Iterable[Any], secrets: Iterable[str], check: Callable[[Any], None], on: str = ""
    ) -> list[Any]:
        """`check` raises for a result that is of no use."""
        with _blaming(f"the {self.kind} {self.name} failed{on}", self.module, secrets):
            returned = self.function(*arguments)
            if not isinstance(returned, Iterable | None) or isinstance(returned, str | bytes | dict):
                raise TypeError(f"it must yield its results, and it returned a {type(returned).__name__}")
            results = list(returned or ())
            for result in results:
                check(result)
            return results


def plugged(kind: str) -> list[Plugged]:
    """Without those that did not load, so that the registries never raise."""
    return [one for one in _installed()[0] if one.kind == kind]


def require_plugins() -> None:
    """A check that is missing must not look like one that passed."""
    if complaints := _installed()[1]:
        raise InputError(*complaints)


@cache
def _installed() -> tuple[list[Plugged], list[Complaint]]:
    # `python -m` puts the current folder on the path, and that may be a stranger's benchmark.
    here = os.path.realpath(os.curdir)
    path = [folder for folder in sys.path if os.path.realpath(folder) != here]
    entries = {(entry.name, entry.value): entry for entry in entry_points(GROUP, path)}
    found: dict[str, Plugged] = {}
    complaints = []
    for _, entry in sorted(entries.items(), key=lambda pair: pair[0]):
        package = entry.dist.name if entry.dist else entry.name
        try:
            with _blaming(f"the plug-in {entry.name} of the package {package} did not load", entry.value):
                for one in _offered(entry):
                    if found.setdefault(one.name, one).function is not one.function:
                        raise ValueError(f"{found[one.name].module} offers {one.name} too; rename an entry point")
        except InputError as error:
            complaints += [c._replace(message=f"{c.message}. Mend or uninstall it") for c in error.complaints]
    return list(found.values()), complaints


def _offered(entry: "EntryPoint") -> Iterator[Plugged]:
    loaded = entry.load()
    members = vars(loaded).values() if inspect.ismodule(loaded) else [loaded]
    functions = [member for member in members if inspect.isfunction(member) and "__abcspec__" in vars(member)]
    if not functions:
        raise ValueError(f"{entry.value} has no function marked with `@rule(...)` or `@probe(...)` of abcspec.plugin")
    for function in functions:
        kind, options = vars(function)["__abcspec__"]
        name = f"{entry.name}.{function.__name__}".lower().replace("_", "-")
        _check_declaration(name, function, options)
        file = Path(inspect.unwrap(function).__code__.co_filename)
        text = file.read_bytes() if file.is_file() else b""
        revision = f"{entry.dist.version if entry.dist else ''}+{hashlib.sha256(text).hexdigest()[:16]}"
        yield Plugged(kind, name, function, options, function.__module__, revision)


def _check_declaration(name: str, function: Callable[..., Any], options: Mapping[str, Any]) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"`{name}` is no name for a rule or a probe; use letters, digits and hyphens")
    if not inspect.getdoc(function):
        raise ValueError(f"{function.__name__} needs a docstring, which is its manual page")
    if not isinstance(options["items"], list | tuple):
        raise ValueError(f'{function.__name__}: `items` must be a list, such as ["T.10"]')
    for item in options["items"]:
        if item not in ITEMS:
            raise ValueError(f"{function.__name__}: no checklist item is named `{item}`{suggest(str(item), ITEMS)}")
    if not isinstance(most := options.get("most_calls", 0), int) or most < 0:
        raise ValueError(f"{function.__name__}: `most_calls` must be a whole number, 0 or more")
    for option in options.keys() & _CHOICES:
        if options[option] not in _CHOICES[option]:
            raise ValueError(f"{function.__name__}: `{option}` must be {series([*_CHOICES[option]], 9, 'or')}")


@contextmanager
def _blaming(what: str, module: str, secrets: Iterable[str] = ()) -> Iterator[None]:
    """What a plug-in prints goes to standard error, since standard output may be JSON, or an editor's line."""
    try:
        with _DIVERSION:
            yield
    except (Exception, SystemExit) as error:
        cause = shorten(one_line(redact(f"{type(error).__name__}: {error}", secrets)), 500)
        raise InputError(Complaint(f"{what}: {cause}", *_place(error, module))) from error


def _place(error: BaseException, module: str) -> tuple[str | None, int | None]:
    """The last line of the plug-in's own package that ran."""
    import traceback

    if isinstance(error, SyntaxError):
        return error.filename, error.lineno
    package = re.split(r"[.:]", module)[0]
    places = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if str(frame.f_globals.get("__name__")).partition(".")[0] == package
    ]
    return places[-1] if places else (None, None)
