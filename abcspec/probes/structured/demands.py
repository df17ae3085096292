"""What a task's wording and its grader's `params` say about which changes are wrong."""

import re
from functools import cached_property

from abcspec._util.patterns import lazy_pattern
from abcspec.probes.structured.changes import OTHER_SOLUTION
from abcspec.probes.subject import Subject

_INVITES_ANY = lazy_pattern(
    r"\bany (?:one |single )?(?:valid|correct|such|solution|answer|example)|\b(?:name|give|find|pick|choose|return"
    r"|output|provide|list|write|print) (?:me )?(?:any|(?:an|one) example)\b|\bany (?:one )?(?:of them|will do)"
    r"|\b(?:multiple|many|several) (?:possible |valid |correct )?(?:answers|solutions)"
)
_LEAVES_A_CHOICE = lazy_pattern(
    r"\b(?:find|give|name|construct|pick|choose|select|suggest|propose|design|build|generate) (?:me )?"
    r"(?:an?|one|some|two|three|four|five|\d+) (?!(?:\w+[- ])?(?:list|json|answer|array|object|separated)\b)"
    r"|\b(?:an?|one) (?:valid|possible|feasible)\b|\b(?:paths?|routes?|tour|moves|ladder|puzzle|colou?ring|topological"
    r"|eigenvectors?|basis|counterexample|subset|general solution|(?:normal|direction) vector|parametri[sz]\w+"
    r"|shortest|sequence of (?:actions|steps|operations)"
    r"|input (?:that|which|such)|predict (?:an?|the) (?:\w+ )?input"
    r"|an? [\w -]{1,80} (?:that|which) satisfies|satisfying|such that no|so that no|at (?:most|least))\b"
)
_ANY_ORDER = lazy_pattern(
    r"\b(?:any|no particular|whatever) order|order (?:\w+ ){0,4}(?:does not|doesn't|is not|is un|is irr)|\bunordered"
)
_IN_ORDER = lazy_pattern(
    r"\b(?:sort|rank|reverse|rotate|spiral|alphabetical\w*|chronological\w*|(?:a|de)scending|(?:in|de)creasing order"
    r"|in (?:the |that |this |reverse |same |original )*order(?! to)|order (?:matters|them|these|the)"
    r"|ordered by|\w+est first|sorted by|from \w+est to|ordered (?:pair|triple)|coordinates)\b"
)
_EACH_ONCE = lazy_pattern(r"\b(?:each|only|exactly|at most) [^.\n]{0,40}\bonce\b|\b(?:no|without) (?:duplicat|repe)")
_SHORTEST = lazy_pattern(r"\b(?:shortest|fewest|minimum number|minimal number)\b")


class Demands:
    """For one task. Nothing is read until it is asked for."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.params = subject.suite.grader.params
        self.absolute, self.relative = self.params.tolerance or 0, self.params.relative_tolerance or 0
        self.prompt = subject.task.prompt or ""
        self.dice = subject.dice

    @cached_property
    def wording(self) -> str:
        told = self._subject.suite.task_set.settings.instructions, self.params.format, self.prompt
        return "\n".join(part for part in told if isinstance(part, str)).lower()

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.wording))

    def gives(self, value: object) -> bool:
        """Whether the value stands in the task's wording."""
        text = f"{value:g}" if isinstance(value, float) else str(value).lower()
        return bool(text) and text in self.wording and self.says(rf"(?<![\w.]){re.escape(text)}(?!\w|\.\d)")

    @cached_property
    def invites_any(self) -> bool:
        """The task says that it has many answers."""
        text = self.wording
        has_cue = (
            text.count("any ") > text.count("many ") or "example" in text or "answers" in text or "solutions" in text
        )
        return has_cue and bool(_INVITES_ANY.search(text))

    @cached_property
    def choice(self) -> str | None:
        """The question to ask about any change, if the task may have other solutions."""
        subject = self._subject
        is_keyless = not subject.task.answers and not (subject.suite.oracle.selector and self.prompt)
        is_left = _LEAVES_A_CHOICE.search(self.wording) and not self.says(r"\b(?:find|list|give|name|return) all\b")
        return OTHER_SOLUTION if is_keyless or self.invites_any or is_left else None

    @cached_property
    def ordered(self) -> bool | None:
        if self.params.ordered is not None:
            return self.params.ordered
        return False if _ANY_ORDER.search(self.wording) else True if _IN_ORDER.search(self.wording) else None

    @cached_property
    def each_once(self) -> bool:
        return bool(_EACH_ONCE.search(self.wording))

    @cached_property
    def wants_shortest(self) -> bool:
        return bool(_SHORTEST.search(self.wording))
