"""Lists and grids that are written as plain text or in LaTeX. A phrase with a comma or a space in it is neither."""

import re
from typing import Any

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.formulas import values
from abcspec.benchmark.answers.spelling import as_date
from abcspec.probes.structured.demands import Demands
from abcspec.probes.structured.literals import Written
from abcspec.probes.structured.near_formulas import is_formula
from abcspec.probes.structured.near_leaves import NUMBER
from abcspec.probes.structured.near_lists import are_moves
from abcspec.probes.structured.trees import Curly, Round

_MATRIX = lazy_pattern(
    r"(\\begin\{[pbB]?matrix\}\s*|\\begin\{array\}\{\w+\}\s*)(.+?)(\s*(?:\\\\\s*)?\\end\{\w+\})", re.S
)
_BRACKETED = lazy_pattern(
    r"((?:\\left)?(?:[(\[]|\\?\{|\\langle)\s*)(.+?)(\s*(?:\\right)?(?:[)\]]|\\?\}|\\rangle))", re.S
)
_SEPARATORS = [lazy_pattern(mark) for mark in (r"\s*(?:→|-+>|=>)\s*", r"; *", r" *\| *", r", *")]
_THOUSANDS = lazy_pattern(r"(?<![\d,.])\d{1,3}(?:(?:,|,\\!|\{,\})\d{3})+(?![\d,])|^\d{1,3}(?: \d{3})+$|^\d+,\d+$")
_MOVE_STRING = lazy_pattern(r"[UDLR]{2,}|[udlr]{2,}|[NSEW]{2,}|[<>^v]{2,}")
_OPTIONS = lazy_pattern(r"[A-J]{2,}")
_TOKEN = lazy_pattern(r"-?\d+(?:\.\d+)?|[^\W\d_]+")
_ASKS_FOR_A_LIST = r"\b(?:list|sort|sequence|separated|commas?|one per line|each line|all (?:of )?the|in order)\b"
_ASKS_FOR_A_PLACE = r"\b(?:where|city|town|place|locat\w+|address|born)\b"
_MOST_WORDS_IN_A_PART = 4


def read_grid(text: str) -> Written | None:
    if matrix := _MATRIX.fullmatch(text):
        start, body, end = matrix.groups()
        cells = [[cell.strip() for cell in row.split("&")] for row in body.split("\\\\")]
        grid = Written(cells, lambda rows: start + r" \\ ".join(map(" & ".join, rows)) + end)
        return grid if _is_rectangle(cells) else None
    lines = [line.strip() for line in text.splitlines()]
    gap = next((mark for mark in (", ", ",", "\t", " | ", "|", " ") if mark in lines[0]), "")
    cells = [line.split((gap.strip(" ") and gap) or None) if gap else list(line) for line in lines]
    symbols = {cell for row in cells for cell in row}
    if gap:
        are_cells = all(NUMBER.fullmatch(cell) or len(cell) == 1 for cell in symbols)
    else:  # Words or numbers of one length, each on its line, are a list.
        are_cells = len(symbols) <= 3 or (len(lines[0]) > 3 and not any(map(str.isalpha, symbols)) and len(lines) > 3)
    if are_cells and _is_rectangle(cells) and len(cells[0]) > 1:
        return Written(cells, lambda rows: "\n".join(map(gap.join, rows)))
    return None


def read_list(text: str, demands: Demands) -> Written | None:
    if " " in text and text.replace(" ", "").isalpha():
        return _spaced(text, demands)
    if _MOVE_STRING.fullmatch(text) and (
        len(text) > 5 or demands.choice or demands.says(r"\b(?:moves?|path|steps|directions)\b")
    ):
        return Written(list(text), "".join)
    if _OPTIONS.fullmatch(text) and len(set(text)) == len(text) and demands.says(r"all that apply|one or more"):
        return Written(Curly(text), "".join)
    if "\n" in text:
        lines = text.splitlines()
        return Written(lines, "\n".join) if _are_lines_of_a_list(lines, demands) else None
    if (_THOUSANDS.search(text) and not demands.says(r"comma[- ]separated|by commas")) or as_date(text):
        return None
    if found := _separated(text, demands, False):
        return found
    if bracketed := _BRACKETED.fullmatch(text):
        start, body, end = bracketed.groups()
        if found := _separated(body, demands, True):
            parts, join = found
            kind = Curly if "{" in start else Round if "(" in start else type(parts)
            return Written(kind(parts), lambda new: start + join(new) + end)
    return _spaced(text, demands)


def _spaced(text: str, demands: Demands) -> Written | None:
    words = text.split(" ")
    are_symbols = len(words) > 3 and len(set(words)) < len(words) and all(0 < len(word) <= 2 for word in words)
    is_declared = "space" in demands.wording and demands.says(
        r"space[- ]separated|separated? (?:\w+ ){0,3}(?:by|with) (?:a |single )*spaces?"
    )
    if len(words) > 1 and (all(map(NUMBER.fullmatch, words)) or are_moves(words) or are_symbols or is_declared):
        return Written(words, " ".join)
    return None


def _is_rectangle(cells: list[list[Any]]) -> bool:
    return len(cells) > 1 and all(len(row) == len(cells[0]) for row in cells)


def _separated(text: str, demands: Demands, is_bracketed: bool) -> Written | None:
    for separator in _SEPARATORS:
        marks = [mark for mark in separator.finditer(text) if _is_balanced(text[: mark.start()])]
        edges = [0, *(edge for mark in marks for edge in mark.span()), len(text)]
        parts = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        if marks and all(parts):
            gap = marks[0][0]
            is_marked = is_bracketed or gap.strip() not in (",", ";", "|")
            if not _are_parts(parts, demands, is_marked):
                return None
            names = {part.partition("=")[0] for part in parts if "=" in part}
            return Written(Curly(parts) if len(names) == len(parts) else parts, gap.join)
    return None


def _is_balanced(text: str) -> bool:
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def _are_parts(parts: list[str], demands: Demands, is_marked: bool) -> bool:
    """`Paris, France` is one answer, for which `Paris` may do."""
    if all(NUMBER.fullmatch(part) or is_formula(part, demands) or _is_mathematical(part) for part in parts):
        return True
    if any(len(part.split()) > _MOST_WORDS_IN_A_PART or re.match("(?:and|or|but) ", part) for part in parts):
        return False
    is_counted = len(parts) > 2 or demands.says(r"\b(?:two|both)\b")
    is_uniform = is_counted and len(set(map(_outline, parts))) == 1 and not demands.says(_ASKS_FOR_A_PLACE)
    return is_marked or is_uniform or are_moves(parts) or demands.says(_ASKS_FOR_A_LIST)


def _is_mathematical(part: str) -> bool:
    return bool(
        re.fullmatch(r"[(\[][-\d., /]+[)\]]", part) or (re.search(r"\d", part) and " " not in part and values(part))
    )


def _are_lines_of_a_list(lines: list[str], demands: Demands) -> bool:
    """Not a worked solution, a poem or a program, of which a grader may rightly read only a part."""
    if not any(map(str.isalpha, "".join(lines))):
        return True
    is_short = all(0 < len(line.split()) <= _MOST_WORDS_IN_A_PART and line == line.strip() for line in lines)
    is_uniform = len(set(map(_outline, lines))) == 1 and (len(lines) > 2 or is_short)
    return is_uniform or are_moves(lines) or (is_short and demands.says(_ASKS_FOR_A_LIST))


def _outline(part: str) -> str:
    return _TOKEN.sub(lambda token: "a" if token[0].isalpha() else "0", part)
