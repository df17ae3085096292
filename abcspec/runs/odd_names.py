"""Names that are probably not what their writer meant: two spellings of one, a total, or a missing value."""

import html
import re
import unicodedata
from collections.abc import Iterator

TOTALS = frozenset({"total", "totals", "grand total", "subtotal", "average"})
_MISSING = frozenset({"nan", "inf", "n/a", "na", "null"})
# Colour codes, HTML tags, control characters, and what has no width.
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|</?[a-z]+>|[\x00-\x08\x0e-\x1f\u200b-\u200d\u2060\ufeff]")


def bare(name: str) -> str:
    """Without case, markup and a closing mark."""
    text = unicodedata.normalize("NFKC", html.unescape(name)).casefold()
    return _UNSEEN.sub("", text).strip("*` ").rstrip(".:")


def name_notes(**names: list[str]) -> Iterator[str]:
    for field, spellings in names.items():
        first: dict[str, str] = {}
        alike = None
        for name in spellings:
            if (other := first.setdefault(bare(name), name)) != name:
                alike = alike or f"`{other}` and `{name}`"
        if alike:
            yield f"{alike} count as different {field}s; if they are one, spell them alike"
        for key in sorted(TOTALS & first.keys()):
            yield f"`{first[key]}` counts as a {field}; if its rows sum up others, remove them"
        for key in sorted(_MISSING & first.keys()):
            yield f"`{first[key]}` counts as a {field}; if it stands for a missing name, fill that in"
