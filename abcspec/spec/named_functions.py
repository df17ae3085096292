"""Functions as the command line names them: `rewards.py:accuracy`, a sum with `+`, several with commas."""

import os

from abcspec._util.patterns import lazy_pattern

_NAME = r"[^\W\d]\w*(?:\.[^\W\d]\w*)*"
_SOURCE = rf"(?P<source>[^:\n]+?\.py|{_NAME})::?"
_REST = rf"(?P<name>{_NAME})\s*(?P<next>[+,](?=.)|$)"
_FIRST, _LATER = lazy_pattern(rf"\s*{_SOURCE}{_REST}"), lazy_pattern(rf"\s*(?:{_SOURCE})??{_REST}")


def named_functions(argument: str) -> list[list[str]]:
    """For each grader, the functions that it adds up. Empty if the argument names none."""
    graders: list[list[str]] = [[]]
    source, position = None, 0
    while position < len(argument) and not os.path.exists(argument):
        if not (match := (_LATER if position else _FIRST).match(argument, position)):
            return []
        source = match["source"] or source
        graders[-1].append(f"{source}:{match['name']}")
        graders += [[]] * (match["next"] == ",")
        position = match.end()
    return graders if position else []
