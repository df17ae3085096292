"""Whether two spellings may be one value: formulas, equations, and texts that differ only in a rounding."""

import cmath
import operator

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.formulas import Values, is_constant, values

RELATION = lazy_pattern(r"(<=|>=|!=|[=<>≤≥≠]|\\(?:[lg]eq?|[lg]t|neq?)(?![a-z]))")
ADDED_CONSTANT = lazy_pattern(r"\s*[-+]\s*[CK]\s*$")
_ANY_CONSTANT = lazy_pattern(r"(?:\s*[-+]\s*[CK]\w*)?")
_LONGEST = 300
_DECIMAL = lazy_pattern(r"([0-9]+\.[0-9]+)")
_OPERATOR = lazy_pattern(r"[-+*/^=<>\\×·÷−√]")
_UNDECLARED_SHARE = 0.01


def may_be_same_value(given: str, right: str, absolute: float = 0, relative: float = 0) -> bool:
    """The tolerances are the grader's, and apply to each decimal in the text."""
    if max(len(given), len(right)) > _LONGEST or right.replace(" ", "").isalpha():
        return False
    if _differ_by_rounding(given, right, absolute, max(relative, 1e-6)) or _differ_in_constant(given, right):
        return True
    return bool(_OPERATOR.search(right) or _OPERATOR.search(given)) and _agree(given, right, 0, 1e-9, False) is True


def surely_differ(given: str, right: str, absolute: float, relative: float, is_integral: bool = False) -> bool:
    """Whether both are formulas, and no tolerance makes them one. Integrals may differ by a constant."""
    return _agree(given, right, absolute, max(relative, _UNDECLARED_SHARE), is_integral) is False


def sides(formula: str) -> list[Values] | None:
    """The values on each side of its `=`, `<` and the like. None unless all are expressions."""
    found = [values(side) for side in RELATION.split(formula)[::2]]
    return [side for side in found if side] if all(found) else None


def _differ_by_rounding(given: str, right: str, absolute: float, relative: float) -> bool:
    ours, theirs = _DECIMAL.split(given), _DECIMAL.split(right)
    if len(theirs) == 1 or ours[::2] != theirs[::2]:
        return False
    pairs = zip(map(float, ours[1::2]), map(float, theirs[1::2]), strict=True)
    return all(abs(one - other) <= absolute + relative * max(one, other) for one, other in pairs)


def _differ_in_constant(given: str, right: str) -> bool:
    """That of an integral may have any sign and name."""
    body = ADDED_CONSTANT.sub("", right)
    return body != right and given.startswith(body) and bool(_ANY_CONSTANT.fullmatch(given, len(body)))


def _agree(given: str, right: str, absolute: float, relative: float, is_integral: bool) -> bool | None:
    """None unless both are formulas, with the same relations."""
    if ADDED_CONSTANT.search(right):
        given, right, is_integral = ADDED_CONSTANT.sub("", given), ADDED_CONSTANT.sub("", right), True
    relations = RELATION.findall(right)
    if RELATION.findall(given) != relations or not (theirs := sides(right)) or not (ours := sides(given)):
        return None

    def are_close(one: Values, other: Values) -> bool:
        if is_constant(one) and is_constant(other):
            return abs(one[0] - other[0]) <= absolute + relative * max(abs(one[0]), abs(other[0]))
        if is_integral:
            return is_constant(_less(one, other))
        return all(cmath.isclose(a, b, abs_tol=1e-12) for a, b in zip(one, other, strict=True))

    if all(map(are_close, ours, theirs)):
        return True
    if len(relations) != 1:
        return False
    # An equation stays the same when it is turned round, or multiplied through.
    one, other = _less(*ours), _less(*theirs)
    scale = one[0] / other[0] if one[0] and other[0] else 1
    keeps_direction = relations[0] in ("=", "!=", "≠", r"\ne", r"\neq") or scale.real > 0
    return keeps_direction and are_close(one, tuple(value * scale for value in other))


def _less(one: Values, other: Values) -> Values:
    return tuple(map(operator.sub, one, other))
