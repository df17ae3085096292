"""Keys that were never filled in, or were spoilt on their way into the file."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from abcspec._util.patterns import lazy_pattern
from abcspec.analysis.keys.questions import ChoiceTask
from abcspec.benchmark.answers.spelling import gives_up
from abcspec.benchmark.model import Suite, Task

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_UNFILLED = lazy_pattern(
    r"(?i:\W?(?:todo|tbd|fixme|placeholder)\W?|lorem ipsum.*|[<\[](?:answer|insert [\w ]+|fill in)[>\]])"
    r"|(?:TODO|FIXME):.*|\?{3,}|\$?\{\{? ?(?:answer|solution|label|target) ?\}\}?|nan|<NA>|\[object Object\]"
    r"|<[\w. ]+ at 0x[0-9a-f]+>"
)
_CELL_ERROR = lazy_pattern(r"#(?:N/A|REF!|DIV/0!|VALUE!|NAME\?|NUM!|NULL!|SPILL!|ERROR!)|Err:5\d\d")
_CELL_DATE = lazy_pattern(rf"\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d|\d{{4}}-\d\d-\d\d 00:00:00")
_CELL_NUMBER = lazy_pattern(r"\d\.\d{5}E\+(?:1[1-9]|[2-9]\d)")
_FLOAT_NOISE = lazy_pattern(r"-?\d+\.\d{0,6}?(?:0{9,}[1-9]|9{9,}[0-8])\d?")
_FOLLOWS_LEAD_BYTE = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MISREAD = lazy_pattern(
    rf"\ufffd|[ÂÃ]{_FOLLOWS_LEAD_BYTE}|(?:[ÎÏÐÑ]{_FOLLOWS_LEAD_BYTE}){{2}}|[â-é]{_FOLLOWS_LEAD_BYTE}{{2}}|ðŸ|Ï€"
)
_LOST_BACKSLASH = lazy_pattern(
    r"\x0crac|\x08(?:oxed|eta|inom|egin|ar\{)|\t(?:imes\b|heta\b|ext\{|frac)|\right\W|\x07lpha"
)
_LATEX = lazy_pattern(
    r"\\(?:[dt]?frac|sqrt|text\w*|math\w+|boxed|left|right|begin|end|binom|over\w+|pi|cdot)\b|[\^_]\{"
)
_SUSPECT = lazy_pattern(
    r"[^ -~]|[\\{#<\[]|\?\?|\d{9}|\d-[A-Z]|[a-z]-\d|:00$|E\+|^ *(?:nan)? *$|^\W*(?i:todo|tbd|fixme|placeholder|lorem)"
)
# For each kind of damage, what a prompt speaks of where such a key may be meant.
_UNLESS_ABOUT = {
    "is empty": r"empty|blank|nothing|no answer|unanswerable|\blist\b",
    "is a placeholder": r"python|numpy|pandas|javascript|float|print|```|comment|placeholder|abbreviat|acronym"
    r"|stands? for|spanish|grandm|letters|reverse",
    "is a spreadsheet's error": r"excel|sheet|formula|\bcells?\b|lookup",
    "a spreadsheet seems to have made into a date": r"date|\bdays?\b|month|year|when|week|time|birth|period|table"
    rf"|(?-i:\b{_MONTH})|[日月]",
    "a spreadsheet seems to have rounded": r"scientific|notation|significant|excel|\de\+?\d|10\^",
    "has the noise of floating point": r"python|javascript|float|print|output|```|double|ieee",
    "was read in the wrong encoding": r"encod|decod|utf|unicode|mojibake",
    "has an invisible character at one end": r"unicode|zero.width|invisible",
    "has lost a backslash of its LaTeX": r"escape",
    "has unbalanced LaTeX": r"latex|\btex\b|brace|bracket|complete|regex",
}


class Damage(NamedTuple):
    task: Task
    fault: str
    """It continues "an answer that ..."."""
    text: str


def damaged_keys(suite: Suite, questions: Sequence[ChoiceTask]) -> Iterator[Damage]:
    """A key that names an option is judged by that option's text too."""
    right_texts = {q.task.id: [q.options.texts[index] for index in q.right] for q in questions if q.right}
    instructions = suite.task_set.settings.instructions or ""
    found: dict[str, list[Damage]] = {}
    for task in suite.tasks:
        if task.unanswerable or not (key := suite.keys.get(task.id)):
            continue
        own = [answer.text for answer in key.answers]
        for text in (*own, *right_texts.get(task.id, ())):
            if not _SUSPECT.search(text) or not (fault := _fault(text)):
                continue
            prompt = task.prompt or ""
            is_quoted = text.strip() and text in own and text.strip() in prompt and task.id not in right_texts
            is_meant = is_quoted or re.search(_UNLESS_ABOUT[fault], f"{instructions}\n{prompt}", re.IGNORECASE)
            if not is_meant and not _is_harmless(suite, task, fault):
                found.setdefault(fault, []).append(Damage(task, fault, text))
                break
    for fault, damages in found.items():
        # Where most keys have such a form, it is the benchmark's own.
        if "spreadsheet seems" not in fault or len(damages) * 2 <= max(2, len(suite.keys)):
            yield from damages


def _is_harmless(suite: Suite, task: Task, fault: str) -> bool:
    params, key = suite.grader.params, suite.keys[task.id]
    if fault == "is empty":
        # `trivial-answer` reports those of a substring grader. An empty list says that nothing qualifies.
        is_answered = any(gives_up(a.text) and a.text.strip() for a in key.answers) or task.answers[0] == []
        return suite.grader.type == "substring" or is_answered or (bool(key.first.text.strip()) and bool(key.options))
    if fault == "has the noise of floating point":
        return bool(params.tolerance or params.relative_tolerance) or not suite.grader.is_built_in
    return False


def _fault(text: str) -> str | None:
    bare = text.strip()
    if not bare:
        return "is empty"
    if len(bare) < 200:
        for pattern, fault in (
            (_UNFILLED, "is a placeholder"),
            (_CELL_ERROR, "is a spreadsheet's error"),
            (_CELL_DATE, "a spreadsheet seems to have made into a date"),
            (_CELL_NUMBER, "a spreadsheet seems to have rounded"),
            (_FLOAT_NOISE, "has the noise of floating point"),
        ):
            if pattern.fullmatch(bare):
                return fault
    if not bare.isascii() and any(map(_is_misread, _MISREAD.findall(bare))):
        return "was read in the wrong encoding"
    if {bare[0], bare[-1]} & {"\ufeff", "\u200b", "\0"}:
        return "has an invisible character at one end"
    if _LOST_BACKSLASH.search(text):
        return "has lost a backslash of its LaTeX"
    return "has unbalanced LaTeX" if _LATEX.search(bare) and _is_unbalanced(bare) else None


def _is_misread(piece: str) -> bool:
    """Whether it is UTF-8 that was read as Windows-1252 or Latin-1. French has `é` before a no-break space and `»`."""
    return piece[0] in "\ufffdÂÃ" or not set(piece[1:]) <= set("\xa0»«…”’–—")


def _is_unbalanced(text: str) -> bool:
    """Round and square brackets are not counted: an interval may open with one and close with the other."""
    text = re.sub(r"\\[\\{}$]", " ", text)
    if text.count("$") % 2 and (text.endswith("$") or text.startswith("$\\")):
        return True
    pairs = ((r"\{", r"\}"), (r"\\left\b", r"\\right\b"), (r"\\begin\b", r"\\end\b"))
    return any(len(re.findall(opening, text)) != len(re.findall(closing, text)) for opening, closing in pairs)
