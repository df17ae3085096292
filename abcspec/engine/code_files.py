"""The files that a grader's Python code is made of, found by reading it."""

import ast
import os
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from abcspec.runners.host import Host
from abcspec.runners.link import function_file

_LONGEST_FILE_NAME = 200
_PATH_CALLS = ("Path", "join", "joinpath", "listdir", "scandir", "walk")
_FOLDER_START = re.compile(r"/?([\w./-]+)/[\w-]*($|[*{%])")


class _Tree(NamedTuple):
    """A folder from which modules are imported."""

    folder: Path
    label: str
    only: frozenset[str] | None = None
    """Among installed packages, the benchmark's own. Libraries are not followed."""


class _Mentions(NamedTuple):
    imports: list[tuple[int, str]]
    """The number of leading dots, and the module."""
    file_names: list[str]
    folder_names: list[str]


def code_files(host: Host, functions: Sequence[str], scripts: Sequence[Path]) -> dict[str, Path]:
    """The entry points, what they import from the benchmark, and the files and folders that those name."""
    modules = [reference.rpartition(":")[0] for reference in functions if not function_file(reference)]
    entries = [*scripts, *(host.folder / name for name in map(function_file, functions) if name)]
    needs = host.spec.upstream.needs
    trees = _trees(host, modules)
    pending = [*entries, *(path for module in modules for path in _module_files(module, trees))]
    pending += [host.root / needs] if host.root and needs else []
    found: set[Path] = set()
    while pending:
        path = Path(os.path.normpath(pending.pop()))
        if path not in found:
            found.add(path)
            pending += _used_by(path, trees) if path.suffix == ".py" else []
    return {_name(path, trees): path for path in found}


def _trees(host: Host, modules: Sequence[str]) -> list[_Tree]:
    packages = {module.partition(".")[0] for module in modules}
    own = frozenset(packages | set(PurePath(host.spec.upstream.needs or "").parts[:1]))
    trees = [_Tree(host.folder, "")]
    if host.root and host.root != host.folder:
        trees.append(_Tree(host.root, "<root>/", own if host.root.name.endswith("-packages") else None))
    if not host.unavailable and not all(any(_module_files(module, trees)) for module in modules):
        trees += [_Tree(entry, "<installed>/", frozenset(packages)) for entry in host.import_path()]
    return trees


def _name(path: Path, trees: Sequence[_Tree]) -> str:
    holders = [tree for tree in trees if path.is_relative_to(tree.folder)] or trees[:1]
    nearest = max(holders, key=lambda tree: len(tree.folder.parts))
    return nearest.label + os.path.relpath(path, nearest.folder)


def _module_files(module: str, trees: Sequence[_Tree]) -> Iterator[Path]:
    """Its own file, and those of the packages above it."""
    parts = module.split(".")
    for tree in trees:
        if tree.only is None or parts[0] in tree.only:
            for depth in range(1, len(parts) + 1):
                stem = tree.folder.joinpath(*parts[:depth])
                yield from filter(os.path.isfile, (Path(f"{stem}.py"), stem / "__init__.py"))


def _used_by(path: Path, trees: Sequence[_Tree]) -> Iterator[Path]:
    try:
        imports, names, stems = _mentions(path.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError):
        return
    # A worker also imports from beside the file, and from above the package that it is in.
    top = next((folder for folder in path.parents if not os.path.isfile(folder / "__init__.py")), path.parent)
    beside = [_Tree(folder, "") for folder in {path.parent, top} - {tree.folder for tree in trees}] + list(trees)
    for level, module in imports:
        origin = [_Tree(path.parent.joinpath(*[".."] * (level - 1)), "")] if level else beside
        yield from _module_files(module, origin)
    # `Path(__file__).parent / "data" / "key.json"` names a file in two pieces.
    starts = [tree.folder for tree in beside if tree.only is None]
    folders = [*starts, *(start / name for start in starts for name in names if os.path.isdir(f"{start}/{name}"))]
    yield from (f / name for f in dict.fromkeys(folders) for name in names if os.path.isfile(f"{f}/{name}"))
    yield from filter(os.path.isdir, (start / stem for start in starts for stem in stems))


@lru_cache(maxsize=1024)
def _mentions(source: bytes) -> _Mentions:
    """Each grader's files are listed before its run and after it, and graders share most of them."""
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(source)))
    imports = []
    for node in nodes:
        if isinstance(node, ast.Import):
            imports += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            imports += [(node.level, ".".join(filter(None, (node.module, alias.name)))) for alias in node.names]
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    stems = {os.path.normpath(stem) for node in nodes for stem in _path_stems(node)}
    return _Mentions(
        imports,
        [text for text in texts if 0 < len(text) < _LONGEST_FILE_NAME and not os.path.isabs(text)],
        [stem for stem in stems if stem[0] not in "./" and len(stem) < _LONGEST_FILE_NAME],
    )


def _path_stems(node: ast.AST) -> Iterator[str]:
    """The texts that a path is built from. Any other, such as a mapping's key, may match a folder by chance."""
    parts: list[ast.expr] = []
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        parts = [node.right]
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", getattr(node.func, "id", "")) in _PATH_CALLS:
        parts = node.args
    yield from (part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str))
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and (stem := _FOLDER_START.match(node.value)):
        yield stem[1]
