"""The rules, found by importing every file in `lint_rules/`, and then those of plug-ins."""

import importlib.util
from collections.abc import Iterable
from functools import cache

from abcspec._util.errors import InputError
from abcspec._util.phrases import suggest
from abcspec._util.resources import shipped_folder
from abcspec.benchmark.plugins import plugged, require_plugins
from abcspec.checklist.items import ITEMS, items_under
from abcspec.lint.rule import Rule


@cache
def all_rules() -> dict[str, Rule]:
    rules: dict[str, Rule] = {}
    # By path, since the folder is inside the package only once installed.
    for path in sorted(shipped_folder("lint_rules").glob("[a-z]*.py")):
        location = importlib.util.spec_from_file_location(f"abcspec.lint_rules.{path.stem}", path)
        assert location and location.loader
        module = importlib.util.module_from_spec(location)
        location.loader.exec_module(module)
        rules |= {value.name: value for value in vars(module).values() if isinstance(value, Rule)}
        rules |= {row.name: row.as_rule() for row in getattr(module, "FACT_RULES", ())}
    rules = dict(sorted(rules.items()))
    for one in plugged("rule"):
        from abcspec.lint.from_plugins import as_rule

        rules[one.name] = as_rule(one)
    return rules


def expand_names(arguments: Iterable[str]) -> set[str]:
    """The rules and items that `--select` or `--ignore` names."""
    require_plugins()
    names = set()
    for name in filter(None, (name.strip() for argument in arguments for name in argument.split(","))):
        found = [name.lower()] if name.lower() in all_rules() else items_under(name)
        if not found:
            raise InputError(f"no rule or checklist item is named `{name}`{suggest(name, [*all_rules(), *ITEMS])}")
        names.update(found)
    return names
