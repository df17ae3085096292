"""Numbers that a hasty comparison takes for the right one."""

from collections.abc import Iterator
from fractions import Fraction

from abcspec.benchmark.answers.key import Key
from abcspec.benchmark.answers.numbers import Quantity, decimal_text

_USUAL_ABSOLUTE_TOLERANCE = Fraction(1, 10_000)
_OTHER_UNITS = {
    "kg": "g", "g": "kg", "mg": "g", "km": "m", "m": "km", "cm": "mm", "mm": "cm", "ms": "s", "s": "ms",
    "seconds": "minutes", "minutes": "hours", "min": "h", "hours": "minutes", "days": "weeks", "years": "months",
    "miles": "km", "mb": "GB", "gb": "MB", "kb": "MB", "°c": "°F", "°f": "°C", "am": "pm", "pm": "am",
    "usd": "EUR", "eur": "USD", "dollars": "cents",
}  # fmt: skip


def near_numbers(key: Key, number: Quantity) -> Iterator[tuple[str, str]]:
    """(kind, text) pairs. Some may be right after all: the caller asks the key."""
    sign = "-" * (number.value < 0)
    if number.plain:
        yield from ((kind, number.with_digits(sign + digits)) for kind, digits in _other_digits(number))
        if not number.unit:
            yield "with a scale word", number.with_digits(sign + number.digits) + " million"
    for kind, value in _other_values(key, number):
        yield kind, number.with_digits(decimal_text(value, number.decimals))
    if "units" not in key.params.ignores and number.plain:
        unit = number.unit.strip()
        if other := _OTHER_UNITS.get(unit.lower()):
            yield (
                "another unit",
                number._replace(unit=number.unit.replace(unit, other)).with_digits(sign + number.digits),
            )
        if number.currency:
            swapped = number._replace(currency="$" if number.currency == "€" else "€")
            yield "another currency", swapped.with_digits(sign + number.digits)


def _other_digits(number: Quantity) -> Iterator[tuple[str, str]]:
    digits = number.digits
    whole, point, fraction = digits.partition(".")
    bare = whole.replace(",", "")
    yield "a digit in front", "1" + (digits if "," not in whole else bare + point + fraction)
    if point:
        yield "without its decimal point", (bare + fraction).lstrip("0") or "0"
        yield "cut off at the decimal point", whole or "0"
        if len(fraction) > 1:
            yield "its decimal point moved", f"{int(bare + fraction[0])}.{fraction[1:]}"
        yield "other decimals", f"{whole}.{'9' if fraction[0] < '5' else '0'}{fraction[1:]}"
        yield "a digit after it", digits + "9"
        yield "its decimals alone", fraction.lstrip("0") or "0"
    else:
        yield "a digit after it", bare + "1" if bare != "0" else "0.7"
        yield "with decimals after it", digits + ".4"
        yield "almost the next number", digits + ".9"
        yield "as the decimals of another number", f"0.{bare}" if bare != "0" else "7.0"
        yield "with thousands after it", digits + ",900,000"  # With one group, the comma could be a decimal one.
        yield "as a denominator", f"1/{bare}" if bare != "0" else "1/10"
        if len(bare) > 1:
            yield "a decimal point inside it", f"{bare[:-1]}.{bare[-1]}"
            yield "without its last digit", bare[:-1]
            yield "without its first digit", bare[1:].lstrip("0") or "0"
            yield "two digits swapped", (bare[1] + bare[0] + bare[2:]).lstrip("0") or "0"
    yield "with an exponent", digits + "e3"
    yield "as a numerator", digits + "/7"


def _other_values(key: Key, number: Quantity) -> Iterator[tuple[str, Fraction]]:
    value = number.value
    yield "the opposite sign", -value
    yield "ten times as much", value * 10
    yield "a tenth as much", value / 10
    yield "one more", value + 1
    yield "one less", value - 1
    yield "zero", Fraction(0)
    # Both ways, since a forgotten abs() passes everything on one side.
    tolerance = key.tolerance(value)
    if tolerance is None:
        margin = abs(value) / 20
        margin = margin if number.decimals or value.denominator > 1 else Fraction(int(margin) + 1)
    else:
        margin = 3 * tolerance or Fraction(1, 10 ** (number.decimals + 1))
    if tolerance is None and margin < _USUAL_ABSOLUTE_TOLERANCE:
        return
    kind = "a few percent off" if tolerance is None else "just beyond the tolerance"
    yield kind, value + margin
    yield kind, value - margin
