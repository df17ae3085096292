"""Reads a judge's verdict where it is plain.

A *statement* is a sentence that holds a verdict and nothing else, alone or after a label. A reply is plain when it
opens or closes with a statement, and nothing contradicts that. A verdict word inside any other sentence decides
nothing, so no way of denying it needs to be known. Each list of words below says what is allowed, or adds a doubt.
"""

import re
from collections.abc import Sequence
from functools import cache

from abcspec.runners.judge.completion import NoVerdict
from abcspec.runners.judge.layout import lines_of, plain

_NOUN = (
    "verdict|grade|grading|judge?ment|decision|conclusion|result|assessment|evaluation|rating|label|classification"
    "|outcome|status|score|correctness"
)
_THEREFORE = r"(?:(?:therefore|thus|so|hence|overall|in conclusion|in summary),? )?"
_LABEL = rf"{_THEREFORE}(?:(?:the|my|our) )?(?:(?:final|overall)[ _]?)?(?:{_NOUN}|overall|final)"
# This one may also repeat what was submitted, so it counts only at the reply's end.
_ANSWER = rf"{_THEREFORE}(?:(?:the|my) )?(?:final[ _]?)?answer"
_SUBJECT = rf"{_THEREFORE}(?:the|this) (?:submitted |student's |given )?(?:answer|submission|response) is"
_QUESTION = r"(?:is[ _]?)?(?:correct|pass(?:ed|es)?|match(?:es)?|equivalent|accept(?:ed)?)"
_TRUTH = {"yes": True, "true": True, "no": False, "false": False}
_SIGNS = {True: "✅✔✓", False: "❌✗✘"}

_WRAPPED = re.compile(r"""\[(.*)\]|\((.*)\)|"(.*)"|'(.*)'|“(.*)”|\$(.*)\$|\\\((.*)\\\)|\\\[(.*)\\\]|\\boxed\{(.*)\}""")
_SENTENCE_END = re.compile(r"(?<=[.!])(?<!\.\.)(?<!\bvs\.)(?<!\.\w\.)(?: |(?<=\w\.)(?=[A-Z]{2}))")
_FIELD = re.compile(r"(?:- )?[\w ]{1,30}: ")
_INTRODUCTION = re.compile(rf"(?:^|[.,] |\bhere(?: is|'s) )(?:{_LABEL}|{_ANSWER})(?: is)?:?$", re.I)
_UNFINISHED = re.compile(
    r"(?:[:,;(…-]|\.\.|n['’]t|\b(?:is|are|was|be|as|or|nor|not|no|never|than|from|[a-z]{4,}ly))$", re.I
)
_CONDITIONS = {True: "but|if|unless|or|except|only|partly|partially|not", False: "but|if|unless|or|only if"}
_SECOND_THOUGHT = re.compile(
    r"\b(?:wait|correction|oops|sorry|hmm+|second thoughts?|reflection|reconsider\w*|after all)\b"
    r"|(?:^|[.:!] |\")(?:actually|however|but)\b",
    re.I,
)
_JUDGED = {
    verdict: re.compile(rf"(?:{_SUBJECT}|\bit(?: is|'s)) (?:\w+ly )?(?:{words})\b", re.I)
    for verdict, words in ((True, "right|accurate|valid"), (False, "wrong|false|mistaken|inaccurate|invalid|not right"))
}
_ARTICLE = re.compile(r"\b(?:the|an?) $", re.I)
_AFFIRMING = re.compile(r"(?:^|[.:] |\b(?:is|are|and|it's) )(?:(?:therefore|thus|indeed|also|fully) )?$", re.I)
_PRONOUN = re.compile(r"^(?:it|this|that)(?: is|'s) ", re.I)
_COPULA = re.compile(r"\b(?:is|are|was|be|been) $", re.I)
_OF_THE_SUBMISSION = re.compile(r"\b(?:answer|submission|response|it|this|that|which|they|both)\b[^.,;]*$", re.I)
_DENIAL = re.compile(r"(?:\b(?:is|are) not|\bisn['’]t) $", re.I)
_LONGEST_STATEMENT = 200


def read_verdict(reply: str, accept_word: str, reject_word: str) -> bool:
    """Whether the judge passes the submission. Raises `NoVerdict` unless that is plain."""
    verdict = _reader(accept_word, reject_word).read(lines_of(reply))
    if verdict is None:
        advice = f"have `params.prompt` ask for a last line that is only {accept_word} or {reject_word}"
        raise NoVerdict(f"the judge gave no plain verdict; {advice}. It said", reply.strip() or "nothing")
    return verdict


class _VerdictReader:
    def __init__(self, accept_word: str, reject_word: str) -> None:
        self._words = {True: _bare(plain(accept_word)), False: _bare(plain(reject_word))}
        # The longer first: one may hold the other, as "not correct" does.
        either = "|".join(map(re.escape, sorted(self._words.values(), key=len, reverse=True)))
        self._mention = re.compile(rf"(?<!\w)(?:{either})(?!\w)", re.I)
        self._are_yes_and_no = self._words[True].lower() in _TRUTH
        self._could_be_answers = self._are_yes_and_no or min(map(len, self._words.values())) < 2

    def read(self, lines: Sequence[str]) -> bool | None:
        sentences = [sentence for line in lines for sentence in _sentences(line)]
        if len(sentences) == 1:  # With nothing before it, "it" is the submission.
            sentences = [_PRONOUN.sub("The submission is ", sentences[0])]
        found = {self._closing(sentences), self._opening(sentences), self._among_fields(lines)} - {None}
        if len(found) != 1:
            return None
        stated = {sentence: self._statement(sentence.removeprefix("- ")) for sentence in sentences}
        # In "Result: wrong … Result: correct", the label is one criterion's and not the verdict's.
        labels = {own.partition(":")[0].lower() for own, verdict in stated.items() if verdict is not None}
        others = [own.partition(": ") for own, verdict in stated.items() if verdict is None]
        is_label_shared = any(label.lower() in labels and len(value.split()) in (1, 2) for label, _, value in others)
        return found.pop() if set(stated.values()) - {None} <= found and not is_label_shared else None

    def _word(self, text: str) -> bool | None:
        meant = [
            verdict
            for verdict, word in self._words.items()
            if word.casefold() in (_bare(text).casefold(), _bare(text.strip(_SIGNS[verdict] + " ")).casefold())
        ]
        return meant[0] if len(meant) == 1 else None

    def _statement(self, sentence: str) -> bool | None:
        if len(sentence) > _LONGEST_STATEMENT:
            return None
        if (verdict := self._word(sentence)) is not None:
            return verdict
        if match := re.fullmatch(rf"(yes|no), ({_SUBJECT} .+)", sentence, re.I):
            return verdict if (verdict := self._statement(match[2])) is _TRUTH[match[1].lower()] else None
        if match := re.fullmatch(rf"{_QUESTION}: (.+)", _bare(sentence), re.I):
            return _TRUTH.get(_bare(match[1]).lower(), self._word(match[1]))
        as_sentence = "(?:my|the|the final) verdict is:? " if self._could_be_answers else f"{_LABEL} is:? |{_SUBJECT} "
        pattern = rf"(?:{_LABEL}(?: ?[:=] ?| [-–—] )|{_ANSWER}: |{as_sentence})(.+)"
        match = re.fullmatch(pattern, _bare(sentence), re.I)
        return self._word(match[1]) if match else None

    def _closing(self, sentences: Sequence[str]) -> bool | None:
        if not sentences:
            return None
        last, before = sentences[-1], sentences[-2] if len(sentences) > 1 else "."
        return self._statement(last) if self._starts_anew(before, last) else None

    def _starts_anew(self, before: str, sentence: str) -> bool:
        """Whether a sentence is the judge's own, and neither finishes the one before it nor is quoted by it."""
        if _INTRODUCTION.search(before[-_LONGEST_STATEMENT:]):
            return True
        if self._word(sentence) is None:
            return not before.endswith(":")
        if re.fullmatch(rf"(?!{_LABEL}:|{_ANSWER}:){_FIELD.pattern}no", before, re.I):  # One criterion, answered.
            return True
        if before.endswith("?"):
            return not self._could_be_answers
        runs_on = before[-1].isalpha() and sentence.islower() and _bare(sentence) not in self._words.values()
        return not runs_on and not _UNFINISHED.search(before[-_LONGEST_STATEMENT:])

    def _opening(self, sentences: Sequence[str]) -> bool | None:
        if len(sentences) > 1 and re.fullmatch(rf"{_LABEL}:?", sentences[0], re.I):
            sentences = [f"Verdict: {sentences[1]}", *sentences[2:]]
        if not sentences or re.match(rf"{_ANSWER}:|\w\.$", sentences[0], re.I):  # "A." starts a list.
            return None
        if re.match(rf"(?i:{_SUBJECT}|{_LABEL} is) [a-z]", sentences[0]):  # Reasoning may start so, and then turn.
            return None
        verdict, explanation = self._statement(sentences[0]), ""
        if verdict is None:
            verdict, explanation = self._explained(sentences[0])
        return self._unless_doubted(verdict, [explanation, *sentences[1:]])

    def _explained(self, sentence: str) -> tuple[bool | None, str]:
        """For `INCORRECT - the year is wrong`: the verdict, and the rest."""
        for mark in re.finditer(r" [-–—] |—|: |, | \(| because ", sentence[:_LONGEST_STATEMENT]):
            head, rest = sentence[: mark.start()], sentence[mark.end() :]
            if (verdict := self._statement(head)) is None:
                continue
            # "Correct: the city of Paris" gives the key, and "Correct, it is not" is one sentence.
            is_marked = mark[0] not in (": ", ", ") or head.isupper() or self._word(head) is None
            is_whole = len(rest.split()) > 2 and len(head) > 1 and not re.match(rf"(?i:{_CONDITIONS[verdict]})\b", rest)
            return (verdict, rest) if is_whole and (is_marked or self._are_yes_and_no) else (None, "")
        return None, ""

    def _among_fields(self, lines: Sequence[str]) -> bool | None:
        """For a reply that ends in `name: value` lines, of which one is the verdict."""
        start = len(lines)
        while start and _FIELD.match(lines[start - 1]):
            start -= 1
        if start and not self._starts_anew(lines[start - 1], "".join(lines[start : start + 1])):
            return None
        fields = [line.removeprefix("- ") for line in lines[start:]]
        for number, field in enumerate(fields):
            if re.match(rf"(?:{_LABEL}|{_QUESTION}): ", field, re.I) and (found := self._statement(field)) is not None:
                return self._unless_doubted(found, fields[number + 1 :])
        return None

    def _unless_doubted(self, verdict: bool | None, later: Sequence[str]) -> bool | None:
        """What follows a verdict may take it back."""
        text = " ".join(later)
        if verdict is None or _SECOND_THOUGHT.search(text) or _JUDGED[not verdict].search(text):
            return None
        if any(re.match(rf"{_LABEL}: \D", own, re.I) and self._statement(own) is None for own in later):
            return None
        return verdict if all(self._agrees(mention, verdict) for mention in self._mention.finditer(text)) else None

    def _agrees(self, mention: re.Match[str], verdict: bool) -> bool:
        """Whether a verdict word in an explanation plainly repeats the verdict, or is about something else."""
        word, start, end = mention[0], mention.start(), mention.end()
        before, after = mention.string[max(start - 60, 0) : start], mention.string[end : end + 2]
        if self._word(word) is verdict and _AFFIRMING.search(before):
            return True
        if word.isupper():
            return False
        is_determiner = word in ("no", "a") or _ARTICLE.search(before)  # "no gap", "the correct year"
        if is_determiner and re.fullmatch(r" \w", after):
            return verdict is False or word in ("no", "a") or not _DENIAL.search(_ARTICLE.sub("", before))
        # A rejection may well say what is correct: "only 14 would be correct", "it is not correct".
        is_of_another = _COPULA.search(before) and not _OF_THE_SUBMISSION.search(before)
        return verdict is False and self._word(word) is True and bool(is_of_another or _DENIAL.search(before))


_reader = cache(_VerdictReader)


def _sentences(line: str) -> list[str]:
    """A quotation is not split, and neither is an answer from its question."""
    sentences, start, seen, quotes = [], 0, 0, 0
    for end in _SENTENCE_END.finditer(line):
        quotes += len(re.findall(r'(?<!\\)["“”]', line[seen : end.start()]))
        seen = end.start()
        if quotes % 2 == 0:
            sentences.append(line[start : end.start()])
            start = end.end()
    return [*sentences, line[start:]]


def _bare(text: str) -> str:
    """Without a full stop, and the brackets or quotation marks around it."""
    text = re.sub(r"(?<=[^.!])[.!]$", "", text.strip()) if len(text) <= _LONGEST_STATEMENT else ""
    match = _WRAPPED.fullmatch(text)
    return _bare(match[match.lastindex]) if match and match.lastindex else text
