"""Takes known secrets out of text, however they were quoted or cut."""

import base64
import html
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus, unquote

_HIDDEN = "***"
# Values such as "1" or "on" hide nothing, and masking them would garble every message.
_SHORTEST_SECRET = 4
_SHORTEST_PART = 8
_LONGEST_WORD = 11
# Any 7 characters of a text hold one of its blocks whole, so a text that shares no block with a secret is clean.
_BLOCK = re.compile("....", re.DOTALL)
_WORD_START = r"(?:(?<![a-z0-9])|(?<=\\[nrt])|(?<=%..))"
_DIGIT = re.compile(r"\d")
_ONLY_SIGNS = re.compile(r"\W*")

Span = tuple[int, int]


def redact(text: str, secrets: Iterable[str]) -> str:
    known = tuple(secrets)
    pieces, done = [], 0
    for start, end in sorted(_finder(known).spans(_folded(text))) if known else ():
        pieces += [text[done:start], _HIDDEN] if start >= done else []
        done = max(done, end)
    return "".join(pieces) + text[done:]


class _Finder:
    """Finds a short secret whole, and a longer one also in part, since a message may have been cut inside it."""

    def __init__(self, secrets: Iterable[str]) -> None:
        forms = {_folded(form) for secret in secrets for form in _forms(secret) if len(form) >= _SHORTEST_SECRET}
        short = {form for form in forms if len(form) < _SHORTEST_PART or _is_word(form)}
        self._short = [(form, _whole(form)) for form in short]
        self._long = forms - short
        self._blocks = {form[n : n + 4] for form in self._long for n in range(len(form) - 3)}

    def spans(self, text: str) -> Iterator[Span]:
        for form, pattern in self._short:
            if form in text:
                yield from (match.span() for match in pattern.finditer(text))
        if shared := self._blocks.intersection(_BLOCK.findall(text)):
            for form in self._long:
                if any(block in form for block in shared):
                    yield from _parts(form, text, shared)


def _parts(form: str, text: str, blocks: set[str]) -> Iterator[Span]:
    end = 0
    for position in range(0, len(text), 4):
        if position + 4 <= end or (block := text[position : position + 4]) not in blocks or block not in form:
            continue
        start, end = position, position + 4
        while end < len(text) and text[start : end + 1] in form:
            end += 1
        while start and text[start - 1 : end] in form:
            start -= 1
        if _gives_away(form, text, start, end):
            yield start, end


def _gives_away(form: str, text: str, start: int, end: int) -> bool:
    """The word `password` does not give away `my-password-1`, unless that is where the text was cut."""
    part = text[start:end]
    if len(part) < _SHORTEST_PART:
        return False
    is_cut = (form.startswith(part) and _ONLY_SIGNS.fullmatch(text, end)) or (form.endswith(part) and not start)
    return bool(part == form or len(part) > _LONGEST_WORD or _DIGIT.search(part) or is_cut)


def _forms(secret: str) -> Iterator[str]:
    if len(secret := secret.strip()) < _SHORTEST_SECRET:
        return
    data = secret.encode(errors="replace")
    yield from (secret, " ".join(secret.split()), html.escape(secret), secret.replace("'", "'\"'\"'"))
    for once in _escaped(secret):
        yield from (once, *_escaped(once))
    yield from (quote(data), quote(data, safe=""), quote_plus(data), unquote(secret))
    # As in an `Authorization: Basic` header, where what comes before it decides how its bytes are grouped.
    for skipped in range(3 if len(data) >= _SHORTEST_PART else 0):
        yield base64.b64encode(data[skipped:]).decode().rstrip("=")


def _escaped(text: str) -> set[str]:
    """As Python and JSON write it. Python escapes an apostrophe only in a string that also has a double quote."""
    python = {repr(text)[1:-1], repr(f'"{text}')[2:-1], repr(text.encode(errors="replace"))[2:-1]}
    return {*python, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}


def _is_word(form: str) -> bool:
    return len(form) <= _LONGEST_WORD and (form.isalpha() or form.isdigit())


def _whole(form: str) -> re.Pattern[str]:
    """The password `main` is not in the word `remains`."""
    return re.compile(rf"{_WORD_START}{form}(?![a-z0-9])" if _is_word(form) else re.escape(form))


def _folded(text: str) -> str:
    """In lower case, and of the same length: only the dotted capital I would grow."""
    return text.replace("\u0130", "I").lower()


_finder = lru_cache(maxsize=64)(_Finder)
