"""Whether two spellings may be one value: formulas, equations, and texts that differ only in a rounding."""

import ast
import cmath
import operator
import random
import re
from collections.abc import Callable
from typing import Any

_LONGEST = 300
_DECIMAL = re.compile(r"([0-9]+\.[0-9]+)")
_OPERATOR = re.compile(r"[-+*/^=]")
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "sqrt": cmath.sqrt, "sin": cmath.sin, "cos": cmath.cos, "tan": cmath.tan, "exp": cmath.exp, "log": cmath.log,
    "ln": cmath.log, "abs": abs,
}  # fmt: skip
_TOKEN = re.compile(rf"{'|'.join(_FUNCTIONS)}|pi|[0-9]+(?:\.[0-9]+)?|\*\*|\S")
_OPERATIONS: dict[type, Any] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.Pow: operator.pow, ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_SPELLINGS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "{": "(", "}": ")", "$": "", "\\": ""})
_CONSTANT = re.compile(r"\s*[-+]\s*[CK]\s*$")


def may_be_same_value(given: str, right: str, absolute: float = 0, relative: float = 0) -> bool:
    """The tolerances are the grader's, and apply to each decimal in the text."""
    if max(len(given), len(right)) > _LONGEST:
        return False
    return _differ_by_rounding(given, right, absolute, max(relative, 1e-6)) or _are_equal_formulas(given, right)


def _differ_by_rounding(given: str, right: str, absolute: float, relative: float) -> bool:
    ours, theirs = _DECIMAL.split(given), _DECIMAL.split(right)
    if len(theirs) == 1 or ours[::2] != theirs[::2]:
        return False
    pairs = zip(map(float, ours[1::2]), map(float, theirs[1::2]), strict=True)
    return all(abs(one - other) <= absolute + relative * max(one, other) for one, other in pairs)


def _are_equal_formulas(given: str, right: str) -> bool:
    if _CONSTANT.search(given) and _CONSTANT.search(right):  # That of an integral has no sign.
        given, right = _CONSTANT.sub("+C", given), _CONSTANT.sub("+C", right)
    if not _OPERATOR.search(right.translate(_SPELLINGS)) or given.count("=") != right.count("="):
        return False
    try:
        ours, theirs = _values(given), _values(right)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError):
        return False
    # An equation stays the same when it is turned round, or multiplied through.
    scale = ours[0] / theirs[0] if "=" in right and ours[0] and theirs[0] else 1
    return all(cmath.isclose(one, other * scale, abs_tol=1e-12) for one, other in zip(ours, theirs, strict=True))


def _values(formula: str) -> list[complex]:
    """At a few fixed points. For an equation, they are the differences of its sides."""
    left, _, right = formula.translate(_SPELLINGS).partition("=")
    source, previous = "", "("
    for token in _TOKEN.findall(f"({left})-({right})" if right else left):
        is_product = (previous[-1].isalnum() or previous == ")") and previous not in _FUNCTIONS
        source += ("*" if is_product and (token[0].isalnum() or token == "(") else " ") + token
        previous = token
    tree = ast.parse(source.strip(), mode="eval").body
    return [_value(tree, point) for point in range(3)]


def _value(node: ast.expr, point: int) -> complex:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return complex(number)
        case ast.Name(id=name):
            return complex(cmath.pi if name == "pi" else random.Random(f"{name}{point}").uniform(0.5, 1.5))
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATIONS:
            return complex(_OPERATIONS[type(sign)](_value(operand, point)))
        case ast.BinOp(left=left, op=operation, right=right) if type(operation) in _OPERATIONS:
            return complex(_OPERATIONS[type(operation)](_value(left, point), _value(right, point)))
        case ast.Call(func=ast.Name(id=name), args=[argument]) if name in _FUNCTIONS:
            return complex(_FUNCTIONS[name](_value(argument, point)))
    raise ValueError("it is no formula")
