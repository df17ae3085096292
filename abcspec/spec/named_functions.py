"""Functions as the command line names them: `rewards.py:accuracy`, a sum with `+`, several with commas."""

import os
import re

_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_FUNCTION = re.compile(rf"\s*(?:(?P<source>[^:\n]+?\.py|{_NAME})::?)?(?P<name>{_NAME})\s*(?P<next>[+,](?=.)|$)")


def named_functions(argument: str) -> list[list[str]]:
    """For each grader, the functions that it adds up. Empty if the argument names none."""
    graders: list[list[str]] = [[]]
    source, position = None, 0
    while position < len(argument) and not os.path.exists(argument):
        match = _FUNCTION.match(argument, position)
        if not match or not (source := match["source"] or source):
            return []
        graders[-1].append(f"{source}:{match['name']}")
        graders += [[]] * (match["next"] == ",")
        position = match.end()
    return graders if position else []
