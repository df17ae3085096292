"""What a text tells the agent that its answer must be: one of some labels, a whole number, so many decimals."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.benchmark.answers.numbers import NUMBER_WORDS

Kind = Literal["letters", "range", "labels", "decimals", "exact decimals", "date", "word"]

# A sentence is tried against the patterns only if it has such words: compiling them is a large part of a small lint.
_SET_CUES = (
    "answer", "respon", "reply", "output", "choose", "select", "pick", "classify", "label", "say ", "return", "rate ",
    "give ", "categori", "where ", "write ", "state ", "options are", "yes", "true",
)  # fmt: skip
_FORMAT_CUES = ("integer", "whole n", "decimal", "nearest", " dp", "d.p", "yyyy", " word")
_SEVERAL = lazy_pattern(
    r" or |[/|]|,[^,]{1,40},|[:(\[{\"'`“*][^,]{1,40},|one of|between|among"
    r"|\b\w\W? ?(?:[-–—~]|to|through) ?\W?\d*\w\b|AB"
)
_EDGE_OF_PROMPT = 1_200
_LONGEST_SENTENCE = 400
_SENTENCE_END = lazy_pattern(r"\s(?:(?<=[.!?]\s)(?<!e\.g\.\s)(?<!i\.e\.\s)(?<!\.\.\s)|(?<=\n))")
_OPTION_LINE = lazy_pattern(r"^[ \t]*\(?[A-Za-z][.)] .*", re.MULTILINE)
_BULLETS = lazy_pattern(r":[ \t]*((?:\n[ \t]*[-*•] [^\n]{1,40}(?=\n|\Z)){2,})")
_CONDITION = lazy_pattern(
    r"\b(?:if|when|whenever|unless|otherwise|except|etc|for [\w/ -]{1,30} (?:questions|tasks|problems))\b|\.\.\.|…",
    re.IGNORECASE,
)
_HARMLESS = lazy_pattern(
    r"\b(?:if|when|where) (?:necessary|needed|required|you(?: are|'re)? (?:done|ready|finished))"
    r"|for (?:all|the following) ",
    re.IGNORECASE,
)
# What follows these is an example, a possibility, or what not to do.
_ASIDE = lazy_pattern(
    r"[ ,(]{0,3}(?:\b(?:(?:and |but )?(?:do not|don't|never|avoid)|(?:must|should|need|is) not|some|usually|may|might"
    r"|such as|like|for (?:example|instance)|intermediate)\b|\be\.g\.)",
    re.IGNORECASE,
)
_ANSWERING = r"\b(?:answers?|respond|response|reply|output)\b"
_ABOUT_THE_ANSWER = lazy_pattern(_ANSWERING, re.IGNORECASE)
_FILLER = (
    r"(?:[\s:,(\[{-]{1,4}(?:with|using|by|only|just|exactly|either|one|single|an|the|of|from|among|between|is|are|be"
    r"|a(?= (?!to\b|through|or\b|and\b)\w\w)|must|should|will|as|in|following|these|this|each|question|capital"
    r"|uppercase|correct|best|right|letters?|option(?:s|'s)?|choices?|labels?|words?|numbers?|integer|whole"
    r"|digit|index|range|scale|on|categories|classes|your|final|it|always|simple|simply|strictly|which|labell?ed)\b){0,10}"
)
_LEAD_IN = lazy_pattern(
    rf"(?:{_ANSWERING}|\brate\b[^.:]{{0,60}}?\b(?:scale|from)\b"
    r"|\bwhere \S{1,10}(?= is | must )|\b(?:choose|select|pick|say|return|give|write|state|one of"
    r"|letters?|options?|choices?)\b"
    rf"|\b(?:classify|label|categori[sz]e)\b[^.:]{{0,60}}?\b(?:as|into)\b){_FILLER}[\s:,\[{{-]*",
    re.IGNORECASE,
)
_HANDING_IN = r"^\W*(?:please )?(?:give|return|write|state|report|provide|express|end|finish)\b"
_CHOOSING = lazy_pattern(
    rf"{_ANSWERING}|{_HANDING_IN}|^the options are"
    r"|^\W*(?:please )?(?:choose|select|pick|say|classify|label|categori[sz]e|rate)\b",
    re.IGNORECASE,
)
_BETWEEN = r"(?:\s*,\s*(?:or |and )?|\s+(?:or|and)\s+|\s*[/|]\s*)"
_LETTER = r"[(\"'`*]{0,2}\b[A-Za-z]\b[)\"'`*]{0,2}"
_LETTER_RANGE = lazy_pattern(rf"\(?({_LETTER})\s*(?:[-–—~]|to|through)\s*({_LETTER})")
_LETTER_LIST = lazy_pattern(rf"\(?{_LETTER}(?:{_BETWEEN}{_LETTER})+")
_LETTER_RUN = lazy_pattern(r"[(\"'`]?(AB[C-Z]*)\b")
_NUMBER_RANGE = lazy_pattern(r"\(?(-?\d{1,9})\)?\s*(?:[-–—~]|to|through|(and))\s*\(?(\d{1,9})\)?")
_CLOSES = lazy_pattern(
    r"[)\]}\"'`*]*\s*(?:[.!?:;]?[)\"']?\s*$|[(;:]|,? ?(?:only|inclusive|where|and nothing|without|with no|based on"
    r"|according to|to (?:indicate|show)|followed by|on (?:the|a) (?:last|first|new|single)|corresponding)\b)",
    re.IGNORECASE,
)
_QUOTED = r"(?:\"[^\"\n]{1,40}\"|'[^'\n]{1,40}'|`[^`\n]{1,40}`|“[^”\n]{1,40}”|\*\*[^*\n]{1,40}\*\*)"
_QUOTED_LIST = lazy_pattern(rf"\(?{_QUOTED}(?:(?:{_BETWEEN}|\s){_QUOTED})+")
_BARE = r"[\w-]{1,30}(?: (?!or\b|and\b)[\w-]{1,30}){0,2}?"
_BARE_LIST = lazy_pattern(rf"\(?{_BARE}(?:{_BETWEEN}{_BARE})+(?={_CLOSES.pattern})", re.IGNORECASE)
_ALONE = lazy_pattern(r"(?:^|[(\[])((?:yes|true)(?:(?:/|, | or |, or )\w+){1,3})[)\]?:.]\W*$", re.IGNORECASE)
_WHOLE = lazy_pattern(
    rf"(?:{_ANSWERING}|{_HANDING_IN}(?:.{{0,60}}\bwhere \S{{1,10}})?)(?:,?\s(?:with|is|are|be|must|should|will|as|only"
    r"|just|always|an?|single|the(?= number|\sresult)|number|result|one|non-?negative|positive)\b)*"
    r"\s(?:integer|whole number)s?\b(?!,? or\b|-| (?:part|multiple|ratio|coeff|pair|list)|,? separated)",
    re.IGNORECASE,
)
_ROUNDED = lazy_pattern(
    rf"(?:(?:{_ANSWERING}|{_HANDING_IN})[^.\d]{{0,50}}?|(?:^|[(,] ?|and )(?:please )?"
    r"(?:round(?:ed)?(?: off)?|correct|accurate|use|keep)(?: it| the result)? ?)(?:\b(?:to|with|in|at most|up to) )*"
    r"(?<!least )\b(exactly )?(?:(\w+) (?:decimal(?: places?| digits?|s\b)|d\.?p\b|digits? after the decimal)"
    r"|the nearest (integer|whole number|tenth|hundredth|thousandth|cent)\b(?! of))",
    re.IGNORECASE,
)
_PLACES = {"integer": 0, "whole number": 0, "tenth": 1, "hundredth": 2, "thousandth": 3, "cent": 2}
_DATE_FORM = lazy_pattern(r"\b(YYYY-MM-DD|MM/DD/YYYY|DD/MM/YYYY|YYYY/MM/DD|DD\.MM\.YYYY)\b", re.IGNORECASE)
_ONE_WORD = lazy_pattern(
    rf"{_ANSWERING} (?:(?:with|in|using|must|should|be|only|just|exactly) )+(?:one|a single) word(?: only)?\W*$",
    re.IGNORECASE,
)


class Demand(NamedTuple):
    kind: Kind
    values: tuple[str, ...]
    """The letters or labels; the two ends of a range; the number of decimals; the form of a date."""
    sentence: str


def demands_in(text: str) -> list[Demand]:
    """A long text is read at its start and end, since its middle is a document and no instruction."""
    if len(text) > 2 * _EDGE_OF_PROMPT:
        text = f"{text[:_EDGE_OF_PROMPT]} …\n… {text[-_EDGE_OF_PROMPT:]}"
    if not _has(_SET_CUES + _FORMAT_CUES, text):
        return []
    if "\n" in text:
        text = _BULLETS.sub(lambda found: ": " + ", ".join(re.findall(r"[-*•] (.+)", found[1])), text.replace("\r", ""))
        text = _OPTION_LINE.sub("", text)
    sentences = _SENTENCE_END.split(text)
    return [demand for s in sentences if len(s) <= _LONGEST_SENTENCE for demand in _in_sentence(s.strip())]


def folded(label: str) -> str:
    return " ".join(re.findall(r"(?:(?<!\w)-(?=\d))?[^\W_]+[+#]*", label.casefold()))


def _has(cues: tuple[str, ...], text: str) -> bool:
    return any(map(text.lower().__contains__, cues))


@lru_cache(maxsize=1024)
def _in_sentence(sentence: str) -> tuple[Demand, ...]:
    if not (_has(_SET_CUES, sentence) and _SEVERAL.search(sentence)) and not any(_formats(sentence)):
        return ()
    # What is in quotes may be a label, such as "do not know".
    bare = re.sub(_QUOTED, lambda quoted: "_" * len(quoted[0]), sentence)
    if _CONDITION.search(_HARMLESS.sub("", bare)):
        return ()
    told = sentence[: aside.start()] if (aside := _ASIDE.search(bare)) else sentence
    return tuple(Demand(kind, values, sentence) for kind, values in (*_sets(told), *_formats(told)))


def _sets(sentence: str) -> Iterator[tuple[Kind, tuple[str, ...]]]:
    if _has(("yes", "true"), sentence) and (alone := _ALONE.search(sentence)):
        yield "labels", tuple(map(folded, re.split(_BETWEEN, alone[1])))
    if not _CHOOSING.search(sentence):
        return
    for lead in _LEAD_IN.finditer(sentence):
        if not _SEVERAL.search(sentence, lead.start()):
            break
        rest = sentence[lead.end() :]
        if found := _letters(rest):
            yield "letters", found
        elif (span := _NUMBER_RANGE.match(rest)) and (not span[2] or "between" in lead[0].lower()):
            # "Choose a number from 1 to 10" may be the start of a problem.
            is_told = _ABOUT_THE_ANSWER.search(sentence) or re.search(r"(?i)option|choice|^rate|^where", lead[0])
            is_range = span[1] in ("0", "1") or re.search(r"(?i)between|from|range|scale", lead[0])  # Not 800 - 301.
            if is_told and is_range and int(span[1]) < int(span[3]) and _CLOSES.match(rest, span.end()):
                yield "range", (span[1], span[3])
        elif (listed := _QUOTED_LIST.match(rest)) and not re.match(r",? or\b", rest[listed.end() :]):
            yield "labels", tuple(map(folded, re.findall(_QUOTED, listed[0])))
        elif listed := _BARE_LIST.match(rest):
            labels = tuple(map(folded, re.split(_BETWEEN, listed[0])))
            is_open = re.search(r"(?i)\b(?:or|and)\W*$", listed[0])
            if not is_open and not any(re.match(r"(?:an?|the|your) ", label) for label in labels):  # "Or a number".
                yield "labels", labels


def _letters(text: str) -> tuple[str, ...]:
    if found := _LETTER_RANGE.match(text):
        first, last = (ord(re.sub(r"\W", "", end).upper()) for end in found.groups())
        letters = list(map(chr, range(first, last + 1)))
    elif found := _LETTER_LIST.match(text):
        letters = re.findall(r"\b[A-Z]\b", found[0].upper())
    elif found := _LETTER_RUN.match(text):
        letters = list(found[1])
    else:
        return ()
    is_open = re.match(r",? or\b", text[found.end() :])
    is_from_a = len(letters) > 1 and letters == list(map(chr, range(65, 65 + len(letters))))
    return tuple(letters) if is_from_a and not is_open else ()


def _formats(sentence: str) -> Iterator[tuple[Kind, tuple[str, ...]]]:
    if not _has(_FORMAT_CUES, sentence):
        return
    if _WHOLE.search(sentence):
        yield "decimals", ("0",)
    for exactly, number, place in (found.groups("") for found in _ROUNDED.finditer(sentence)):
        if place:
            yield "decimals", (str(_PLACES[place.lower()]),)
        elif (number.isdecimal() and len(number) < 3) or number.lower() in NUMBER_WORDS:
            places = int(number) if number.isdecimal() else NUMBER_WORDS.index(number.lower())
            yield "exact decimals" if exactly else "decimals", (str(places),)
    if _ABOUT_THE_ANSWER.search(sentence) and (form := _DATE_FORM.search(sentence)):
        yield "date", (form[1].upper(),)
    if _ONE_WORD.search(sentence):
        yield "word", ()
