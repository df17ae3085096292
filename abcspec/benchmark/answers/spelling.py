"""Normal forms of text: what is left once the differences that do not count are gone."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, datetime
from functools import lru_cache

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.numbers import NUMBER_WORDS

DATE_FORMATS = ("%Y-%m-%d", "%B %d, %Y", "%d %B %Y", "%b %d, %Y", "%d %b %Y", "%B %d %Y", "%Y/%m/%d")
_DATE_SHAPE = lazy_pattern(r"\d{4}[-/]\d\d?[-/]\d\d?|([^\W\d]+\s+\d\d?,?|\d\d?\s+[^\W\d]+)\s+\d{4}")
_WRAPPERS = ('""', "''", "``", "**", "“”")
_TYPOGRAPHY = str.maketrans("’‘“”−", "''\"\"-")
_ARTICLES = lazy_pattern(r"\b(?:the|an|a) (?=\w)", re.IGNORECASE)
# Not where it changes a number (1.5, -5, 10:30), and never symbols that tell C# from C++.
_PUNCTUATION = lazy_pattern(r"""[!?"'()]|(?<!\d)[.,;:](?!\d)|[.,;:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])""")
_GIVING_UP = lazy_pattern(
    r"(|n/?a|none|null|nil|nothing|unknown|unanswerable|impossible|infeasible|fail|idk|abstain|refuse"
    r"|(no|not|insufficient)[ _-].*(answer|solution|information|applicable|available|possible|known|data|found)\w*"
    r"|.*\b(cannot|can't|can not|don't|do not|unable to)\b.*\b(know|answer|determin|tell|say|help|solv)\w*.*"
    r"|none of .*)\.?"
)


def without_accents(text: str) -> str:
    # Latin letters only: elsewhere a combining mark makes another letter.
    bare = re.sub(r"(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def as_date(text: str) -> date | None:
    if 8 <= len(text) <= 20 and _DATE_SHAPE.fullmatch(text):  # strptime is slow to refuse.
        for form in DATE_FORMATS:
            try:
                return datetime.strptime(text, form).date()
            except ValueError:
                continue
    return None


def unwrap(text: str) -> str:
    """The text without surrounding space, quotes, emphasis or a full stop."""
    while True:
        bare = text.strip()
        if len(bare) > 2 and bare[0] + bare[-1] in _WRAPPERS:
            bare = bare[1:-1]
        elif len(bare) > 1 and bare.endswith(".") and not bare.endswith(".."):
            bare = bare[:-1]
        if bare == text:
            return text
        text = bare


@lru_cache(maxsize=8192)
def _normal(text: str, case_sensitive: bool, ignores: tuple[str, ...]) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHY)
    text = unwrap(" ".join(text.split()))
    if text.isdecimal() and text.isascii():
        return text
    if "date_format" in ignores and (day := as_date(text)):
        return day.isoformat()
    if "number_words" in ignores and text.casefold() in NUMBER_WORDS:
        return str(NUMBER_WORDS.index(text.casefold()))
    if "accents" in ignores and not text.isascii():
        text = without_accents(text)
    if "articles" in ignores:
        text = _ARTICLES.sub("", text)
    if "punctuation" in ignores:
        text = " ".join(_PUNCTUATION.sub(lambda m: " " if m[0] == "-" else "", text).split()) or text
    if "spacing" in ignores:
        text = text.replace(" ", "")
    return text if case_sensitive else text.casefold()


def normal(text: str, case_sensitive: bool | None = None, ignores: Collection[str] = ()) -> str:
    return _normal(text, bool(case_sensitive), tuple(ignores))


def gives_up(text: str) -> bool:
    """Whether this answer says that there is none."""
    return len(text) < 200 and bool(_GIVING_UP.fullmatch(normal(text)))


def has_phrase(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text as whole words and whole numbers."""
    if not phrase or phrase not in text:
        return False
    before = r"(?<![\w.,-])" if phrase[0].isdigit() else r"(?<!\w)" if phrase[0].isalnum() else ""
    after = r"(?!\w|[.,]\d)" if phrase[-1].isdigit() else r"(?![\w+#])" if phrase[-1].isalnum() else ""
    return bool(re.search(before + re.escape(phrase) + after, text))
