"""Formulas, plain or in LaTeX, with one thing changed. Each is worked out, and kept only if its value is another."""

import operator
import re
from collections.abc import Iterator
from itertools import combinations, islice, permutations, product

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.formulas import is_constant, values
from abcspec.benchmark.answers.same_value import ADDED_CONSTANT, RELATION, sides, surely_differ
from abcspec.probes.structured.changes import DETAIL, OTHER_SOLUTION, Change, in_turns
from abcspec.probes.structured.demands import Demands

# A hyphen or a slash alone makes no formula: 2020-05-05, B-52, km/h.
_MARK = lazy_pattern(r"[\\^*+=<>≤≥×·÷√π²³]|\w - \w|[a-z]\(|\)[-/(]|^-?\d*[a-z][-/]\d+[a-z]?$|^\d+[-/]\d*[a-z]$")
_WORDS = lazy_pattern(
    r"(?<![\\\w])(?!sin|cos|tan|log|exp|abs|pi)[A-Za-z]{2,} +\w|\w +(?:or|and|to|is|of) |^\+\d+[- ]"
    r"|[A-Z][a-z]?\d*[A-Z]"
)
_INTERVAL = lazy_pattern(
    r"(?P<head>(?:[a-z]\s*(?:\\in|∈)\s*)?(?:\\left)?)(?P<open>[\[(])(?P<low>[^,]+),(?P<high>[^,]+?)"
    r"(?P<tail>(?:\\right)?)(?P<close>[\])])"
)
_UNION = lazy_pattern(r"\s*(?:\\cup|∪|U)\s*")
_INFINITY = lazy_pattern(r"\\infty|∞|\b(?:inf|oo|infinity)\b")
_NUMBER = lazy_pattern(r"(?<![\d._])(?<!_\{)\d+")
_EXPONENT = lazy_pattern(r"(?:\^|\*\*)[{(]?-?(\d+)")
_ARITHMETIC = lazy_pattern(r"[-+*/×÷()\d ]+")
# With a free constant, or any whole number of turns, other signs and factors give the same family.
_FAMILY = lazy_pattern(r"(?<![A-Za-z\\])(?:[CK](?![a-z])|c_|O\()|\\Theta|(?:pi|π)\s*\*?[kn]\b|[kn]\s*\*?\\?(?:pi|π)")
_OPPOSITE = {"<": ">", "<=": ">=", "≤": "≥", r"\le": r"\ge", r"\leq": r"\geq", r"\lt": r"\gt"}
_OPPOSITE |= {after: before for before, after in _OPPOSITE.items()}
_WITH_OR_WITHOUT_THE_END = {
    "<=": "<", "≤": "<", r"\le": "<", r"\leq": "<", ">=": ">", "≥": ">", r"\ge": ">", r"\geq": ">",
    "<": "<=", ">": ">=",
}  # fmt: skip
_SWAPS = [
    ("another operator", r"(?<!\*)\*(?!\*)", "/"), ("another operator", r"\^|\*\*", "*"),
    ("another operator", "/", "*"),
    ("a fraction upside down", r"(\\[dt]?frac)(\{[^{}]*\})(\{[^{}]*\})", r"\1\3\2"),
    ("another function", r"sin", "cos"), ("another function", r"cos", "sin"),
    ("a root left out", r"\\?sqrt(?=[{(])|√", ""), ("a factor left out", r"(?<=\d)\s*\*?(?:\\?pi|π)", ""),
    ("its brackets left out", r"(?<![a-z])\(([^()]*)\)", r"\1"),
]  # fmt: skip
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_MOST_OPERANDS, _MOST_TRIED, _LONGEST_UNION = 6, 1500, 300


def is_formula(text: str, demands: Demands) -> bool:
    if _intervals(text, demands):
        return True
    return bool(_MARK.search(text)) and "\n" not in text and not _WORDS.search(text) and sides(text) is not None


def near_formulas(formula: str, demands: Demands) -> Iterator[Change]:
    if intervals := _intervals(formula, demands):
        yield from in_turns(*(_near_intervals(interval, demands) for interval in intervals[::-1]))
        if len(intervals) > 1:
            yield Change("its last interval missing", formula[: intervals[-2].end()])
            yield Change("its first interval missing", formula[intervals[1].start() :])
        return
    is_sum = bool(_ARITHMETIC.fullmatch(formula))
    # Whatever numbers an expression may use, one with another value is wrong.
    doubt = None if is_sum or not demands.invites_any else OTHER_SOLUTION
    if _FAMILY.search(ADDED_CONSTANT.sub("", formula)):
        doubt = OTHER_SOLUTION
    elif demands.choice and not is_sum and not all(map(is_constant, sides(formula) or ())):
        doubt = None if _is_integral(demands) else OTHER_SOLUTION
    if is_sum:
        yield from _same_value_by_other_means(formula, demands)
    yield from (change._replace(doubt=doubt) for change in _relations(formula))
    for change in in_turns(
        _signs(formula), _operands(formula), _exponents(formula), _symbols(formula), _terms(formula)
    ):
        if surely_differ(change.value, formula, demands.absolute, demands.relative, _is_integral(demands)):
            yield change._replace(doubt=doubt)


def _is_made_of_given_numbers(formula: str, demands: Demands) -> bool:
    """The task is to reach a value with certain numbers, so that the value alone is not the answer."""
    operands = _NUMBER.findall(formula) if _ARITHMETIC.fullmatch(formula) else []
    return len(operands) > 2 and demands.says(r"\bus(?:e|ing)\b|\bcombine\b") and all(map(demands.gives, operands))


def _is_integral(demands: Demands) -> bool:
    return demands.says(r"integra[lt]|antideriv|∫|\\int")


def _edited(text: str, span: tuple[int, int], new: object) -> str:
    return f"{text[: span[0]]}{new}{text[span[1] :]}"


def _ends(matches: Iterator[re.Match[str]]) -> list[re.Match[str]]:
    """The last, the first and the middle one."""
    found = list(matches)
    return [found[index] for index in dict.fromkeys([len(found) - 1, 0, len(found) // 2])] if found else []


def _signs(formula: str) -> Iterator[Change]:
    for sign in _ends(re.finditer(r"[-+−]", formula)):
        is_leading = formula[: sign.start()].rstrip()[-1:] in "=<>({["
        yield Change(
            "another sign", _edited(formula, sign.span(), "-" if sign[0] == "+" else "" if is_leading else "+")
        )
    last = RELATION.split(formula)[-1].lstrip()
    if not last.startswith(("-", "+", "−", "±", r"\pm")):
        yield Change("another sign", f"{formula.removesuffix(last)}-{last}")


def _operands(formula: str) -> Iterator[Change]:
    powers = {match.start(1) for match in _EXPONENT.finditer(formula)}
    for number in _ends(match for match in _NUMBER.finditer(formula) if match.start() not in powers):
        value = int(number[0])
        yield Change("another operand", _edited(formula, number.span(), value + 1 + value // 10))
    if formula[-1].isdecimal() and not re.search(r"\\[a-z]+ ?\d+$", formula):  # \sqrt21 is the root of 2, times 1.
        yield Change("a digit after it", formula + "1")
    if formula[0].isdecimal():
        yield Change("a digit in front", "1" + formula)


def _exponents(formula: str) -> Iterator[Change]:
    if "0" not in map(str.strip, RELATION.split(formula)[::2]):  # x² = 0 and x³ = 0 have one solution.
        for power in _ends(_EXPONENT.finditer(formula)):
            yield Change("another exponent", _edited(formula, power.span(1), int(power[1]) + 1))


def _symbols(formula: str) -> Iterator[Change]:
    for kind, pattern, replacement in _SWAPS:
        if (changed := re.sub(pattern, replacement, formula, count=1)) != formula:
            yield Change(kind, changed)


def _terms(formula: str) -> Iterator[Change]:
    body = ADDED_CONSTANT.sub("", formula)
    constant = formula[len(body) :]
    if last := re.search(r"(?<=[\w)}])\s*[-+][^-+(){}=<>]+$", body):
        yield Change("its last term missing", body[: last.start()] + constant)
    variable = re.search(r"(?<![A-Za-z\\])[a-df-hj-z](?![A-Za-z])", body) if constant else None
    yield Change("a term added", f"{body} + {variable[0] if variable else 7}{constant}")


def _relations(formula: str) -> Iterator[Change]:
    if (turned := RELATION.sub(lambda match: _OPPOSITE.get(match[0], match[0]), formula)) != formula:
        yield Change("an inequality turned round", turned)
    for relation in _ends(match for match in RELATION.finditer(formula) if match[0] in _WITH_OR_WITHOUT_THE_END):
        other = _WITH_OR_WITHOUT_THE_END[relation[0]]
        other = {"<=": r"\le ", ">=": r"\ge "}.get(other, other) if "\\" in formula else other
        yield Change("an inequality with its bound in or out", _edited(formula, relation.span(), other))
    if both := re.search(r"\\pm(?![a-z])\s*|±\s*", formula):
        is_leading = formula[: both.start()].rstrip()[-1:] in "=({"
        yield Change("one sign of two", _edited(formula, both.span(), "" if is_leading else "+ "))


def _intervals(text: str, demands: Demands) -> list[re.Match[str]]:
    """One interval, or those of a union. On its own, (1, 2) may be a point, and [1, 2] a list."""
    if "," not in text or len(text) > _LONGEST_UNION:
        return []
    edges = [0, *(edge for mark in _UNION.finditer(text) for edge in mark.span()), len(text)]
    found = []
    for start, stop in zip(edges[::2], edges[1::2], strict=True):
        match = _INTERVAL.fullmatch(text, start, stop)
        if not match or not all(_INFINITY.search(end) or values(end) for end in match.group("low", "high")):
            return []
        found.append(match)
    is_half_open = found[0]["open"] + found[0]["close"] in ("(]", "[)")
    is_marked = is_half_open or len(found) > 1 or _INFINITY.search(text) or text[0].isalpha()
    return found if is_marked or demands.says(r"interval notation|as an interval|the (?:domain|range) of") else []


def _near_intervals(interval: re.Match[str], demands: Demands) -> Iterator[Change]:
    text, brackets = interval.string, {"(": "[", "[": "(", ")": "]", "]": ")"}
    for end, bracket in (("high", "close"), ("low", "open")):
        if _INFINITY.search(interval[end]):
            continue
        yield Change(
            "an interval with an end in or out", _edited(text, interval.span(bracket), brackets[interval[bracket]])
        )
        for change in in_turns(_operands(bound := interval[end].strip()), _signs(bound)):
            if surely_differ(change.value, bound, demands.absolute, demands.relative):
                moved = interval[end].replace(bound, change.value)
                yield Change("an interval with another end", _edited(text, interval.span(end), moved))


def _same_value_by_other_means(formula: str, demands: Demands) -> Iterator[Change]:
    found, operands = values(formula), list(_NUMBER.finditer(formula))
    if not found or len(operands) < 2 or abs((value := round(found[0].real)) - found[0]) > 1e-9:
        return
    if not _is_made_of_given_numbers(formula, demands):
        if demands.says(r"expression|equation|factori[sz]|as a (?:product|sum)"):
            yield Change("the value in place of the expression", str(value), DETAIL)
        return
    # Where not all numbers are needed, one of them may be the target.
    is_given = str(value) in (operand[0] for operand in operands)
    yield Change("the value in place of the expression", str(value), DETAIL if is_given else None)
    if other := _with_other_numbers(formula, operands, value, demands):
        yield Change("the same value from numbers that were not given", other)
    if other := _just_above(value, [int(operand[0]) for operand in operands], demands):
        yield Change("a value that rounds to the right one", other)
    first = operands[0][0]
    yield Change("a given number used again", f"{formula} + {first} - {first}", None if demands.each_once else DETAIL)


def _with_other_numbers(formula: str, operands: list[re.Match[str]], value: int, demands: Demands) -> str | None:
    """As many numbers, and no larger ones, since a grader may check that much."""
    largest, steps = max(9, *(int(operand[0]) for operand in operands)), (1, -1, 2, -2, 3, -3)
    for one, other in combinations(operands[-_MOST_OPERANDS:][::-1], 2):
        for first, second in product(*([int(match[0]) + step for step in steps] for match in (one, other))):
            if 0 < min(first, second) <= max(first, second) <= largest:
                changed = _edited(_edited(formula, one.span(), first), other.span(), second)
                is_equal = (found := values(changed)) and abs(found[0] - value) < 1e-9
                if is_equal and not (demands.gives(first) and demands.gives(second)):
                    return changed
    return None


def _just_above(value: int, numbers: list[int], demands: Demands) -> str | None:
    """An expression of the given numbers, which `int` or `round` would take for the value."""
    if not all(numbers) or len(numbers) > _MOST_OPERANDS or demands.absolute or demands.relative:
        return None
    for signs, (first, *rest) in (
        (signs, order)
        for order in islice(permutations(numbers), max(_MOST_TRIED // 4 ** (len(numbers) - 1), 1))
        for signs in product(_OPERATIONS, repeat=len(numbers) - 1)
    ):
        total = float(first)
        for sign, number in zip(signs, rest, strict=True):
            total = _OPERATIONS[sign](total, number)
        if 0.1 < total - value < 0.5:
            steps = ")".join(f" {sign} {number}" for sign, number in zip(signs, rest, strict=True))
            return f"{'(' * (len(rest) - 1)}{first}{steps}"
    return None
