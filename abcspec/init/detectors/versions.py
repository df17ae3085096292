"""The tools that the folder names, with their versions as it writes them."""

import re
import tomllib
from collections.abc import Iterator

from packaging.requirements import InvalidRequirement, Requirement

from abcspec.analysis.versions import is_exact
from abcspec.init.draft import FirstSpec, Section

_MOST_TOOLS = 12


def versions(draft: FirstSpec) -> Iterator[Section]:
    tools = [{"name": "python", "version": version} for version in draft.text(".python-version").split()[:1]]
    for line in draft.text("requirements.txt").splitlines() or _dependencies(draft):
        try:
            requirement = Requirement(re.split(r"\s(?:#|--|\\)", f"{line} ")[0].strip())
        except InvalidRequirement:
            continue  # A comment, an option or a path.
        version = str(requirement.specifier).removeprefix("==")
        tools.append({"name": requirement.name} | ({"version": version} if version else {}))
    if tools:
        # A list that was cut short would claim that all is pinned; a loose version may not matter to results.
        is_whole = len(tools) <= _MOST_TOOLS and all(is_exact(tool.get("version")) for tool in tools)
        note = "From the requirement files." + ("" if is_whole else " Keep those that results depend on, and pin them.")
        yield Section("tools", tools[:_MOST_TOOLS], note, is_whole)


def _dependencies(draft: FirstSpec) -> list[str]:
    try:
        return [str(line) for line in tomllib.loads(draft.text("pyproject.toml"))["project"]["dependencies"]]
    except (tomllib.TOMLDecodeError, KeyError, TypeError):
        return []
