"""A quick test that plain answers fail, so that nothing has to parse them."""

import re
import string

from abcspec.probes.writes import programs
from abcspec.probes.writes.words import SQL_VERBS

_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
# `do` is too common a word, and is known by its `$$` instead.
_WRITING = frozenset(
    re.split("[-_]", word)[0].encode() for word in (*SQL_VERBS - {"do"}, *programs.MAY_WRITE, "select")
)
_PROGRAMS = frozenset(word.encode() for word in programs.KNOWN)
_CALL = re.compile(r"\\[nrtu]|\$\w*\$| -[-A-Za-z]|/(?<![\w)]/)|bin/|ctl\s|-cli\s|\.sh\s|\.py\s")
_OPERATOR = re.compile(r"[>|;&`]|\$\(")


def has_cue(text: str) -> bool:
    words = text.encode(errors="replace").lower().translate(_SPACED).split()
    if not _WRITING.isdisjoint(words) or _CALL.search(text):
        return True
    return not _PROGRAMS.isdisjoint(words) and bool(_OPERATOR.search(text))
