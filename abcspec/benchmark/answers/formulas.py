"""The value of a formula, plain or in LaTeX, at a few fixed points."""

import cmath
import math
import operator
import random
from collections.abc import Callable
from functools import lru_cache

from abcspec._util.patterns import lazy_pattern

Values = tuple[complex, ...]

_LONGEST = 300
_RANGES = ((0.3, 0.7), (0.8, 1.3), (1.4, 1.9), (2.1, 2.9))
_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "arcsin": cmath.asin, "arccos": cmath.acos, "arctan": cmath.atan, "asin": cmath.asin, "acos": cmath.acos,
    "atan": cmath.atan, "sinh": cmath.sinh, "cosh": cmath.cosh, "tanh": cmath.tanh, "sin": cmath.sin, "cos": cmath.cos,
    "tan": cmath.tan, "sec": lambda z: 1 / cmath.cos(z), "csc": lambda z: 1 / cmath.sin(z),
    "cot": lambda z: 1 / cmath.tan(z), "exp": cmath.exp, "log": cmath.log, "ln": cmath.log, "abs": abs, "Abs": abs,
}  # fmt: skip
_CONSTANTS = {"pi": cmath.pi, "e": cmath.e, "i": 1j}
_GREEK = ("alpha", "beta", "gamma", "delta", "theta", "lambda", "mu", "sigma", "phi", "omega", "rho", "tau")
_SPELLINGS = {
    "**": "^", "×": "*", "·": "*", "cdot": "*", "times": "*", "÷": "/", "div": "/", "−": "-", "pm": "+", "±": "+",
    "mp": "-", "π": "pi", "√": "sqrt", "dfrac": "frac", "tfrac": "frac", "dbinom": "binom",
}  # fmt: skip
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_NAMES = "|".join([*_FUNCTIONS, *_GREEK, "sqrt", "pi"])
_DECORATION = lazy_pattern(
    r"\\(?:text|mathrm|mbox)\{[^{}]*\}(?:\^\d)?|\^\{?\\circ\}?|\\(?:left|right|displaystyle|quad)(?![a-z])"
    r"|(?<=\d)(?:,\\!|\{,\})|\\[ ,;!%$]|[$%°]"
)
_TOKEN = lazy_pattern(rf"\\[a-zA-Z]+|{_NAMES}|[A-Za-z]_(?:\w|\{{\w+\}})|[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?|\*\*|\S")
_WORD = lazy_pattern(r"[^\W\d_]{4,}")
_KNOWN_WORD = lazy_pattern(rf"\\[a-zA-Z]+|{_NAMES}")


@lru_cache(maxsize=1024)
def values(expression: str) -> Values | None:
    """None for what is no expression, or is too long or too large to work out."""
    if len(expression) > _LONGEST:
        return None
    text = _DECORATION.sub("", expression).replace("²", "^2").replace("³", "^3")
    if _WORD.search(_KNOWN_WORD.sub(" ", text)):
        return None
    tokens = [token.removeprefix("\\") or token for token in _TOKEN.findall(text)]
    try:
        found = _Evaluator([_SPELLINGS.get(token, token) for token in tokens]).until("")
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return found if all(map(cmath.isfinite, found)) else None


def is_constant(found: Values) -> bool:
    return all(cmath.isclose(value, found[0], abs_tol=1e-12) for value in found)


@lru_cache(maxsize=256)
def _variable(name: str) -> Values:
    dice = random.Random(name)
    return tuple(complex(dice.uniform(*limits)) for limits in _RANGES)


def _everywhere(number: complex) -> Values:
    return (complex(number),) * len(_RANGES)


def _factorial(number: complex) -> complex:
    return math.gamma(number.real + 1)


class _Evaluator:
    """Works the values out as it reads. Two factors side by side are a product."""

    def __init__(self, tokens: list[str]) -> None:
        self._ahead = ["", *reversed(tokens)]
        self._is_between_bars = False

    def until(self, closer: str) -> Values:
        total = self._product()
        while sign := self._take("+", "-"):
            total = tuple(map(operator.add if sign == "+" else operator.sub, total, self._product()))
        if self._ahead[-1] != closer:
            raise ValueError("it is no formula")
        self._take(closer or "nothing")
        return total

    def _take(self, *wanted: str) -> str:
        return self._ahead.pop() if self._ahead[-1] in wanted else ""

    def _product(self) -> Values:
        product = self._power()
        while (sign := self._take("*", "/")) or self._starts_a_factor():
            product = tuple(map(operator.truediv if sign == "/" else operator.mul, product, self._power()))
        return product

    def _starts_a_factor(self) -> bool:
        token = self._ahead[-1]
        return token[:1].isalnum() or token in _CLOSERS or (token == "|" and not self._is_between_bars)

    def _power(self) -> Values:
        if sign := self._take("+", "-"):
            return tuple(map(operator.neg if sign == "-" else operator.pos, self._power()))
        base = self._atom()
        while self._take("!"):
            base = tuple(map(_factorial, base))
        return tuple(map(operator.pow, base, self._power())) if self._take("^") else base

    def _argument(self) -> Values:
        """Without braces it is one digit: `\\frac12` is a half."""
        if len(token := self._ahead[-1]) > 1 and token.isdecimal():
            self._ahead[-1:] = [token[1:], token[0]]
        return self._atom()

    def _atom(self) -> Values:
        if not self._ahead[-1]:
            raise ValueError("it ends too soon")
        token = self._ahead.pop()
        if token in _CLOSERS:
            return self.until(_CLOSERS[token])
        if token == "|":
            self._is_between_bars = True
            inner, self._is_between_bars = self.until("|"), False
            return tuple(map(abs, inner))
        if token[0].isdecimal():
            return _everywhere(float(token))
        if token in _CONSTANTS:
            return _everywhere(_CONSTANTS[token])
        if token in _GREEK or (token[0].isalpha() and token[1:2] in ("", "_")):
            return _variable(token.replace("{", "").replace("}", ""))
        return self._applied(token)

    def _applied(self, name: str) -> Values:
        if name == "frac":
            return tuple(map(operator.truediv, self._argument(), self._argument()))
        if name == "binom":
            pairs = zip(self._argument(), self._argument(), strict=True)
            return tuple(_factorial(n) / _factorial(k) / _factorial(n - k) for n, k in pairs)
        if name == "sqrt":
            degrees = self.until("]") if self._take("[") else _everywhere(2)
            return tuple(value ** (1 / degree) for value, degree in zip(self._atom(), degrees, strict=True))
        if name not in _FUNCTIONS:
            raise ValueError("it is no formula")
        base = self._argument() if name == "log" and self._take("_") else None
        power = self._argument() if self._take("^") else _everywhere(1)
        found = tuple(map(_FUNCTIONS[name], self._atom() if self._ahead[-1] in _CLOSERS else self._power()))
        if base:
            found = tuple(map(operator.truediv, found, map(cmath.log, base)))
        return tuple(map(operator.pow, found, power))
