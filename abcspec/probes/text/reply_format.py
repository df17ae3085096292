"""How a whole reply is laid out, by the grader's template and by what the agent is told."""

import re
from dataclasses import dataclass

from abcspec.probes.subject import Subject
from abcspec.spec.graders import ANSWER_SLOT

_TAG = r"think|thinking|reasoning|thoughts?|scratchpad"
_BLOCK = re.compile(rf"(?:(.*?<(?:{_TAG})>\s*))?.*?(\s*</(?:{_TAG})>\s*)(?=.*\{{answer\}})", re.S)
_NAMED_TAG = re.compile(rf"</?({_TAG})>")
_INVITES_WORKING = re.compile(
    r"step[- ]by[- ]step|\bthink\b|\breason(ing)?\b|show (all )?(your|the) (work|steps)|work (it|this) (out|through)"
    r"|\bexplain\b|\b(end|finish|conclude)\b[^.\n]{0,30}\bwith\b|\b(last|final) line\b|\bat the end\b",
    re.I,
)
FORBIDS_WORDS = re.compile(
    r"\b(reply|answer|respond|response|output|return|give|print|write|provide)\b[^.\n]{0,50}\b(only|alone|just)\b"
    r"|\b(only|just) (the|a|an|your|output|return|reply|answer|respond|give|provide)\b|nothing else"
    r"|\b(no|without|not|don't)\b[^.\n]{0,25}\b(explanations?|explain|reasoning|(other|extra|additional) (text|words))",
    re.I,
)
_ANSWER_LAST = re.compile(r"\b(end|finish|conclude)\b[^.\n]{0,30}\bwith\b|\b(last|final) line\b|\bat the end\b", re.I)
_ANSWER_FIRST = re.compile(
    r"\b(start|begin)\b[^.\n]{0,30}\b(reply|response|answer)\b[^.\n]{0,10}with\b|first line", re.I
)
_LIMITS_LENGTH = re.compile(r"\b\d[\d,]* (words|tokens|characters)\b|\b(brief|concise|short)(ly)?\b", re.I)


@dataclass(frozen=True)
class ReplyFormat:
    told: str
    """The instructions, the prompt and the declared format."""
    marker: str
    """The template without its block of reasoning."""
    opening: str
    closing: str
    """The tags around reasoning, with their white space. Empty unless the template or the prompt has them."""

    @classmethod
    def of(cls, subject: Subject) -> "ReplyFormat":
        grader, instructions = subject.suite.grader, subject.suite.task_set.settings.instructions
        told = "\n".join(
            part for part in (instructions, subject.task.prompt, grader.params.format) if isinstance(part, str)
        )
        if block := _BLOCK.match(grader.template):
            return cls(told, grader.template[block.end() :], block[1] or "", block[2])
        if tag := _NAMED_TAG.search(told):
            return cls(told, grader.template, f"<{tag[1]}>", f"</{tag[1]}>\n")
        return cls(told, grader.template, "", "")

    @property
    def label(self) -> str:
        """What stands before the answer."""
        return self.marker.partition(ANSWER_SLOT)[0].strip()

    @property
    def is_enclosed(self) -> bool:
        """The marker shows where the answer ends."""
        return bool(self.label and self.marker.partition(ANSWER_SLOT)[2].strip(" \n."))

    @property
    def invites_working(self) -> bool:
        return bool(self.closing or (_INVITES_WORKING.search(self.told) and not self.forbids_words))

    @property
    def forbids_words(self) -> bool:
        return bool(FORBIDS_WORDS.search(self.told))

    @property
    def wants_answer_last(self) -> bool:
        return bool(_ANSWER_LAST.search(self.told))

    @property
    def wants_answer_first(self) -> bool:
        return bool(_ANSWER_FIRST.search(self.told))

    @property
    def limits_length(self) -> bool:
        return bool(_LIMITS_LENGTH.search(self.told))

    def marked(self, answer: str) -> str:
        return self.marker.replace(ANSWER_SLOT, answer)

    def after(self, working: str, rest: str) -> str:
        """A reply whose working stands where the format wants it."""
        return f"{self.opening}{working}{self.closing}{rest}" if self.closing else f"{working}\n{rest}"

    def reply(self, rest: str) -> str:
        """With no more working than the format needs."""
        return self.after("Let me see.", rest) if self.closing else rest
