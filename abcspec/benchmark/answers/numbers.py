"""Reading an answer as a number with a unit."""

import re
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

NUMBER_WORDS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
]  # fmt: skip
SCALE_WORDS = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_QUANTITY = re.compile(
    r"(?P<sign>[-+−]?)(?P<currency>[$€£¥]?) ?(?P<late_sign>[-−]?)"
    r"(?P<digits>(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,20}|[0-9]{1,60})(?:\.[0-9]{1,60})?|\.[0-9]{1,60})"
    r"(?P<exponent>[eE][-+]?[0-9]{1,2})?(?:/(?P<divisor>[1-9][0-9]{0,20}))?"
    r"(?P<unit> ?(?:[%€]|°?[^\W\d_]{1,12}(?:/[^\W\d_]{1,4})?))?"
)


class Quantity(NamedTuple):
    value: Fraction
    currency: str
    digits: str
    unit: str
    """As written, with the space before it."""
    plain: bool
    """No exponent, fraction or scale word: `digits` spells the magnitude."""

    @property
    def units(self) -> str:
        return (self.currency + self.unit.strip()).casefold()

    @property
    def decimals(self) -> int:
        return len(self.digits.partition(".")[2])

    @property
    def is_code(self) -> bool:
        """007 is a name more than an amount."""
        return self.digits[0] == "0" and self.digits[1:2].isdigit()

    def with_digits(self, digits: str) -> str:
        sign, magnitude = ("-", digits[1:]) if digits.startswith("-") else ("", digits)
        return f"{sign}{self.currency}{magnitude}{self.unit}"


@lru_cache(maxsize=4096)
def quantity(text: str) -> Quantity | None:
    match = _QUANTITY.fullmatch(text.strip())
    if not match or (match["sign"] and match["late_sign"]):
        return None
    top, bottom = Decimal(match["digits"].replace(",", "") + (match["exponent"] or "")).as_integer_ratio()
    unit = match["unit"] or ""
    scale = SCALE_WORDS.get(unit.strip().casefold(), 1)
    negative = (match["sign"] or match["late_sign"]) in ("-", "−")
    plain = not (match["exponent"] or match["divisor"]) and scale == 1
    value = Fraction(top * (-scale if negative else scale), bottom * int(match["divisor"] or 1))
    return Quantity(value, match["currency"], match["digits"], unit if scale == 1 else "", plain)


def exact(number: float) -> Fraction:
    """0.1 as a tenth, not as the nearest binary fraction."""
    return Fraction(repr(float(number)))


def decimal_text(value: Fraction, decimals: int = 0) -> str:
    """The value with at least that many decimals, and up to 12 more where it needs them."""
    if value.denominator == 1 and not decimals:
        return str(value.numerator)
    needed = next((n for n in range(decimals, decimals + 12) if 10**n % value.denominator == 0), decimals + 12)
    return format(Decimal(f"{round(value * 10**needed)}e-{needed}"), "f")
