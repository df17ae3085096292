"""An Inspect task file, read without running it. What is not written out as a literal is left to the adapter."""

import ast
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from abcspec._util.phrases import series, suggest
from abcspec.importers.harness_files.model import ADAPTERS, HubDataset, Imported, Origin, Sandbox
from abcspec.spec.files import MIB, read_text, refusal

_LIMIT = 16 * MIB
# In the order in which Inspect looks for them.
_SANDBOX_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml", "Dockerfile")
_UNKNOWN = object()


def task_names(path: Path) -> list[str]:
    return list(_TaskModule(path).tasks)


def read_inspect_task(path: Path, name: str | None) -> Imported:
    source = _TaskModule(path)
    name = _chosen(path, name, list(source.tasks))
    function = source.tasks[name]
    imported = Imported(name, Origin(path, function.lineno), ADAPTERS / "for_inspect.py")
    for call in source.calls_from(function):
        origin, called = Origin(path, call.lineno), _last_name(call.func)
        if called in ("Task", "Sample") and (given := _argument(call, "sandbox")):
            configs = _sandbox_files(source, given)
            imported.sandboxes += [Sandbox(config, Origin(path, given.lineno)) for config in configs]
        if called == "Sample" and isinstance(source.value(_argument(call, "target", 2)), str | list):
            imported.answer_files.append(path)
        elif called in ("json_dataset", "csv_dataset"):
            file = source.value(_argument(call, called.replace("dataset", "file"), 0))
            if isinstance(file, str | Path) and os.path.isfile(path.parent / file):
                imported.answer_files.append(path.parent / file)
        elif called == "hf_dataset":
            hub_name = source.value(_argument(call, "path", 0))
            revision = source.value(_argument(call, "revision", 4))
            is_spelt_out = all(keyword.arg for keyword in call.keywords) and isinstance(revision, str | None)
            if isinstance(hub_name, str) and is_spelt_out and not os.path.exists(path.parent / hub_name):
                imported.datasets.append(HubDataset(hub_name, revision, origin))
    return imported


def _chosen(path: Path, name: str | None, known: list[str]) -> str:
    if not known:
        cause = "defines no Inspect task: no function at its top level is marked `@task`"
    elif name is None and len(known) > 1:
        cause = f"defines the tasks {series(known, 8)}; name one, as in `{path.name}@{known[0]}`"
    elif name is not None and name not in known:
        cause = f"defines no task `{name}`{suggest(name, known)}"
    else:
        return name or known[0]
    raise refusal(cause, path)


class _TaskModule:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with warnings.catch_warnings(action="ignore"):
                body = ast.parse(read_text(path, _LIMIT)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = f"is not Python that this abcspec can read: {getattr(error, 'msg', 'it is nested too deeply')}"
            raise refusal(cause, path, getattr(error, "lineno", None)) from None
        functions = [node for node in body if isinstance(node, ast.FunctionDef)]
        self.tasks = {name: function for function in functions for name in self._registered_as(function)}
        self._definitions: dict[str, ast.AST] = {function.name: function for function in functions}
        self._constants: dict[str, ast.expr] = {}
        bindings = [node for top in body for node in ast.walk(top)]
        bound = [n.id for n in bindings if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        bound += [n.arg for n in bindings if isinstance(n, ast.arg)]
        for node in body:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                if isinstance(target, ast.Name) and bound.count(target.id) == 1:
                    self._definitions[target.id] = self._constants[target.id] = node.value

    @staticmethod
    def _registered_as(function: ast.FunctionDef) -> Iterator[str]:
        for decorator in function.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else None
            marker = call.func if call else decorator
            if isinstance(marker, ast.Name) and marker.id == "task":
                name = call and _argument(call, "name")
                yield str(name.value) if isinstance(name, ast.Constant) else function.name

    def calls_from(self, function: ast.FunctionDef) -> Iterator[ast.Call]:
        """Its own calls, and those of the functions and constants of this file that it uses."""
        reached: list[ast.AST] = [function]
        for definition in reached:
            for node in ast.walk(definition):
                if isinstance(node, ast.Call):
                    yield node
                elif isinstance(node, ast.Name) and self._definitions.get(node.id, function) not in reached:
                    reached.append(self._definitions[node.id])

    def value(self, node: ast.expr | None, depth: int = 0) -> Any:
        """Literals, constants and paths made from `__file__`. None for an argument that is left out."""

        def of(part: ast.expr) -> Any:
            return self.value(part, depth + 1) if depth < 12 else _UNKNOWN

        match node:
            case None:
                return None
            case ast.Constant(value=value):
                return value
            case ast.Name(id="__file__"):
                return Path(os.path.abspath(self.path))
            case ast.Name(id=name) if name in self._constants:
                return of(self._constants[name])
            case ast.Tuple(elts=parts) | ast.List(elts=parts) if depth < 3:
                return [of(part) for part in parts]
            case ast.Call() if _last_name(node.func) == "SandboxEnvironmentSpec":
                return [self.value(_argument(node, key, at), depth + 1) for at, key in enumerate(("type", "config"))]
            case ast.Call(func=ast.Name(id="str" | "Path"), args=[inner]):
                return of(inner)
            case ast.Call(func=ast.Attribute(value=inner, attr="resolve" | "absolute" | "as_posix")):
                return of(inner)
            case ast.Attribute(value=inner, attr="parent") if isinstance(child := of(inner), Path):
                return child.parent
            case ast.BinOp(op=ast.Div()) if isinstance(left := of(node.left), Path):
                return left / right if isinstance(right := of(node.right), str) else _UNKNOWN
        return _UNKNOWN


def _sandbox_files(source: _TaskModule, given: ast.expr) -> list[Path]:
    value, folder = source.value(given), source.path.parent
    kind, config = value if isinstance(value, list) and len(value) == 2 else (value, None)
    if kind == "docker" and config is None:
        return [folder / name for name in _SANDBOX_FILES if os.path.isfile(folder / name)][:1]
    return [folder / config] if kind == "docker" and isinstance(config, str | Path) else []


def _last_name(node: ast.expr) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def _argument(call: ast.Call, name: str, position: int | None = None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)
