"""Reads what a declared fact says: yes, no, nothing, or a sentence that is no yes.

Only English is understood. Where a sentence is in doubt it is no yes, which costs its author a note and a `Yes, `.
"""

import re
from functools import cache, cached_property

from abcspec._util.patterns import lazy_pattern
from abcspec.spec.fact_words import WORDS

_LONGEST_READ = 2000
_NO = {"no", "none", "false", "off", "never", "n/a", "not yet"}
_YES = {"yes", "true"}
_UNDECIDED = {"", "todo", "tbd", "unknown", "?"}
_EMPTY_ANSWER = lazy_pattern(
    r"(?:unfortunately |sadly )?(?:none|nothing|nobody|no one|never|nope|nah|nil|off|n/?a|not|no"
    r"|maybe|perhaps|probably|possibly|partly|partially"
    r"|hopefully|unsure|unclear|later|soon|missing|absent|lacking|ignored|omitted|x+|[\W_]*)"
    r"(?: (?:yet|so far|really|at all|for now|at (?:present|the moment)|currently|here|given|provided|idea))*"
)
_PLACEHOLDER = lazy_pattern(r"\b(?:to-?do|tb[acd]|fixme|wip|placeholder|to be (?:decided|determined))\b|^n/a\b")
_QUOTED = lazy_pattern(r"\"[^\"]*\"|`[^`]*`|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
_CLAUSE_END = lazy_pattern(
    r"[.!?;:](?:\s|$)|[()]|\s[-–—]+\s|, (?=and |so |we |they |it |no )"
    r"|\s(?=(?:but|though|although|however|because|since|and (?:we|found|no|none|nothing)) )"
)
# What follows tells of something else: "we dropped those that could not be checked".
_ASIDE = lazy_pattern(r"(?<!admit )(?<!note )\b(?:that|which|who|where|when|if|why|how)\b[^,]*")
_OF_THE_AUTHORS = lazy_pattern(r"(?:(?:and|but|so) )?(?:we|i|nobody|no one)\b")
_CONTRAST = lazy_pattern(r"^(?:but|though|although|however)\b|\b(?:rest|others|remainder|remaining|most|yet)\b")

_NEGATION = lazy_pattern(
    r"\b(?:not(?! only| just)|no(?!-)(?! (?:fewer|less|more) than)|never|none|nobody|nothing|neither|cannot|without"
    r"|hardly|barely|lack(?:s|ed|ing)?|skip(?:s|ped)?|omitted|forgot|(?:failed|unable|neglected) to|zero)\b"
)
_LEFT_UNDONE = ("skipped", "omitted", "forgot", "lacking")
_EXCEPTION = lazy_pattern(r"\b(?:without|unless)\b")
_FOUND = lazy_pattern(r"\b(?:found|saw|showed|revealed|turned up) $")
_HAS = lazy_pattern(r"(?:\b(?:is|are|was|were|has|have|had|did|made?|gives?)|'s) $")
# This names an agent, and denies nothing.
_DOING_NOTHING = lazy_pattern(r"\b(?:doing|does|do|did)[ -]nothing\b(?! (?:about|against|to|for)\b)")
# Denied, these deny any fact.
_DONE = (
    r"done|do (?:it|this|so)|implement|support|handl|address|guarantee|ensur|enforc|sure|certain|know|yet\b"
    r"|attempt|tried|bother|consider|applicable|needed|necessary|in place|the case|true\b|check(?:ed)?$|verified"
)
# Denied, these are good news.
_FAULT = (
    r"error(?! bar)|mistake|wrong|incorrect|fault|flaw|bug|problem|issue|disagree|objection|discrepanc|mismatch|fail"
    r"|false|chang|differ|exploit|shortcut|cheat(?:s|ing)|surviv|impossible|broken|miss|fooled|login|sign.?in|restriction"
)
_NEGATED_WORD = lazy_pattern(r"\b(?:un|non-?|in|ir)(\w+(?:ed|en|le|ic|ive))\b")
_REMOVED = lazy_pattern("removed|dropped|excluded|discarded|filtered|fixed|replaced|rejected")
_PLAN = lazy_pattern(
    r"\b(?:plan(?:s|ning)? (?:to|on|is)|we plan|planned|intends?|(?:aim|want|mean|expect|going|about)s? to|yet to"
    r"|(?:needs?|remains?|ha(?:s|ve)|still) to be|we (?:still )?(?:need|have) to|needs? (?:a |an )?\w+ing|still needs?"
    r"|(?:we|i|someone|somebody) (?:will|shall|should|ought)|soon|upcoming|forthcoming|in (?:progress|preparation)"
    r"|under ?way|in the works|pending|outstanding|to (?:follow|come)$|awaiting"
    r"|roadmap|backlog|future (?:work|release|version)|in (?:the )?future"
    r"|scheduled|postponed|deferred|we are (?:currently |still |now )?(?!using)\w+ing"
    r"|(?:is|are) (?:currently |still )?being"
    r"|next (?:release|version|week|month|quarter|year)|(?:for|until) later|later (?:release|version)"
    r"|(?:upon|on|after) (?:acceptance|publication))\b|^(?:to be|will|needs?|requires?)\b"
)
_DOUBT = lazy_pattern(
    r"\b(?:assum\w+|presum\w+|hop(?:e|es|ing|efully)|probably|eventually|some ?day|like to|would be (?:nice|good)"
    r"|we (?:might|may|could(?! not)|trust|believe|think|rely)|(?:may|might) be|(?:is|are|remains?) (?:unknown|unclear)"
    r"|decided against|out of scope|too (?:expensive|costly)|(?:no|lack of|short of|out of) (?:time|budget|funding)"
    r"|left (?:to|for|as))\b"
)
# The work itself is the subject: "verification was dropped", and not "tasks failing review were dropped".
_GIVEN_UP = lazy_pattern(
    r"(?:the |a |an )?(?:\w+ )?(?P<work>\w+) (?:is|are|was|were|remains?|got|ha(?:s|ve) been) (?:still )?"
    r"(?:missing|absent|dropped|cancell?ed|abandoned|scrapped|shelved|waived|cut|left out|incomplete|disabled)\b"
)
_FUTURE = lazy_pattern(r"\b(?:will|shall|(?:is|are) to)\b(?! not| never)(?: be\b)?")


class Unconfirmed(str):
    """A sentence that denies its fact, or only plans it. Like an undeclared fact, it is false in a condition."""

    def __bool__(self) -> bool:
        return False


def read_fact(name: str, text: str) -> bool | str | None:
    text = text.strip()
    lowered = " ".join(text[:_LONGEST_READ].lower().replace("’", "'").replace("*", "").split())
    whole = lowered.rstrip(".!")
    # "No, it is live" is a no; "No site is live" says how.
    opening = re.split(r"[,;:.]| [-–—(]", whole, maxsplit=1)[0].strip() or whole
    if opening in _UNDECIDED:
        return None
    if opening in _NO:
        return False
    if opening in _YES:
        return True if whole in _YES else text
    is_empty = _EMPTY_ANSWER.fullmatch(opening) or _PLACEHOLDER.search(lowered)
    return Unconfirmed(text) if is_empty or _reader(name).doubts(lowered) else text


class _FactReader:
    def __init__(self, name: str) -> None:
        self._words = WORDS[name]
        self._holds, self._lacks = _any_of(self._words.holds), _any_of(self._words.lacks)

    # Most sentences need neither of these, and compiling them would be felt in a lint.
    @cached_property
    def _deniable(self) -> re.Pattern[str]:
        return _any_of(self._words.holds, _DONE)

    @cached_property
    def _bad(self) -> re.Pattern[str]:
        return _any_of(_FAULT, self._words.lacks, self._words.harms)

    def doubts(self, sentence: str) -> bool:
        """Any clause can deny the fact in its own words. Vaguer signs count only in the main clause."""
        clauses = _clauses(sentence)
        stating = [n for n, clause in enumerate(clauses) if self._states(clause)]
        for number, clause in enumerate(clauses):
            is_stated = bool(stating) and stating[0] < number
            if is_stated and self._words.part_will_do:
                break
            # Not in "There is no key; each packing is checked".
            is_main = set(stating) <= {number} and (not number or bool(_OF_THE_AUTHORS.match(clause)))
            is_vague = _EMPTY_ANSWER.fullmatch(clause) and number == 1 and len(clauses[0].split()) <= 3
            if is_vague or self._denies(clause, is_main):
                return True
            if (not is_stated or _CONTRAST.search(clause)) and self._plans(clause, is_main or not number):
                return True
        return False

    def _states(self, clause: str) -> bool:
        return bool(self._holds.search(clause) and not _NEGATION.search(clause)) and (
            self._words.is_a_plan or not _PLAN.search(clause)
        )

    def _denies(self, clause: str, is_main: bool) -> bool:
        negation, undone = _NEGATION.search(clause), self._undone(clause)
        if not negation:
            is_contrary = is_main and self._lacks.search(clause) and not self._states(self._lacks.sub("", clause))
            given_up = _GIVEN_UP.match(clause)
            return bool(undone or is_contrary or (given_up and self._holds.match(given_up["work"])))
        before, after = clause[: negation.start()], clause[negation.end() :]
        # "No answer went in without a check", "nothing is left untested"
        if (undone and undone.start() > negation.end()) or _EXCEPTION.search(after):
            return False
        after, until, _ = after.partition(", to ")[0].partition(" until ")
        denied, bad = self._deniable.search(after), self._bad.search(after)
        is_adjunct = negation[0] in ("no", "without", "zero") and bool(before) and not _HAS.search(before)
        if denied and not (bad and bad.start() <= denied.start()) and (not is_adjunct or _is_near(after, denied)):
            return True
        if _FOUND.search(before):
            return False
        if (negation[0] in _LEFT_UNDONE or (negation[0] in ("none", "nothing") and not after)) and not bad:
            return (is_main and negation[0] in _LEFT_UNDONE) or bool(self._holds.search(before))
        return self._words.is_work and is_main and not (is_adjunct or bad or until or "," in before or "%" in after)

    def _undone(self, clause: str) -> re.Match[str] | None:
        """A word such as `unpinned`, but not in "unverified answers were dropped"."""
        words = (word for word in _NEGATED_WORD.finditer(clause) if not _REMOVED.search(clause, word.end()))
        return next((w for w in words if self._holds.match(w[1]) or w[1] in ("checked", "tested", "verified")), None)

    def _plans(self, clause: str, is_main: bool) -> bool:
        may_plan = self._words.is_a_plan and self._holds.search(clause)
        if _DOUBT.search(clause) or (not may_plan and _PLAN.search(clause)):
            return is_main or bool(self._deniable.search(clause))
        future = _FUTURE.search(clause)
        if not future or may_plan:
            return False
        # "Every run will get a new container" describes; "it will be reset" may only promise.
        is_promise = self._words.is_work or future[0].endswith(" be")
        return is_promise and ((self._words.is_work and is_main) or bool(self._deniable.search(clause, future.end())))


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(filter(None, patterns)) or '(?!)'})")


def _clauses(sentence: str) -> list[str]:
    spelt_out = re.sub(r"n't\b", " not", sentence.replace("won't", "will not")).replace("'ll ", " will ")
    spelt_out = spelt_out.replace("'re ", " are ").replace("can not", "cannot")
    plain = _DOING_NOTHING.sub("idling", _QUOTED.sub("quotation", spelt_out))
    clauses = (_ASIDE.sub("", clause).strip() for clause in _CLAUSE_END.split(plain))
    return [clause for clause in clauses if clause]


def _is_near(text: str, match: re.Match[str]) -> bool:
    """As in "no formal human review", and not in "no errors in a later review"."""
    between = text[: match.start()].split()
    return len(between) <= 3 and not {"in", "on", "at", "and", "by"}.intersection(between)


_reader = cache(_FactReader)
