"""A class name means one thing in the whole project."""

import ast
from collections import Counter

from conftest import REPOSITORY


def test_no_two_classes_share_a_name():
    # `plugin.py` holds the public views of our own classes, under the names that the manual promises.
    paths = [p for top in ("abcspec", "lint_rules") for p in (REPOSITORY / top).rglob("*.py") if p.name != "plugin.py"]
    trees = (ast.parse(text) for path in paths if "class " in (text := path.read_text(encoding="utf-8")))
    names = Counter(node.name.lstrip("_") for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert len(names) > 300 and [name for name, uses in names.items() if uses > 1] == []
