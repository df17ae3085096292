"""A judge's reply as plain lines: without its reasoning blocks, its quotations and its markup."""

import json
import re

QUOTATION = "(a quotation)."
"""Stands for a line that the judge quotes, which is never its own verdict."""

_ASIDES = "think|thinking|thought|reasoning|analysis|scratchpad|explanation|rationale"
_ASIDE_TAG = re.compile(rf"<(/?)({_ASIDES})>", re.I)
_ELEMENT = re.compile(r"<(\w{1,30})>([^<>]*)</\1>")
_FENCE = re.compile(r"^ *```[\w-]* *\n((?:(?!```).)*)``` *$", re.M | re.S)
_EMPHASIS = re.compile(r"[*`]|(?<!\w)_+|(?<!_)_+(?!\w)|\ufe0f")
_LATEX = re.compile(r"\\(?:text\w*|mathrm|mathbf)\{([^{}]*)\}")
_HEADING = re.compile(r"^ *#{1,6} ")
_RULE = re.compile(r"[-=]{3,}|\$\$|\\[\[\]]")
_LIST_MARK = re.compile(r"^\s*(?:[*+•]|\d{1,2}[.)]) +(?=\S)")


def plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", _LATEX.sub(r"\1", text)).split())


def lines_of(reply: str) -> list[str]:
    """None is empty. The fields of a closing JSON object, and elements of XML, become `name: value` lines."""
    text = _without_asides(reply.replace("\r\n", "\n")).strip()
    text = _FENCE.sub(lambda fence: _unfenced(fence[1].strip(), is_all=fence[0] == text), text).strip()
    text, fields = _closing_object(text)
    text = _ELEMENT.sub(lambda element: f"\n{element[1]}: {plain(element[2])}\n", text)
    lines = [QUOTATION if line.lstrip().startswith(">") else line for line in text.splitlines()]
    lines = [plain(_HEADING.sub("", _LIST_MARK.sub("- ", line))) for line in lines]
    return [line for line in lines if line and not _RULE.fullmatch(line)] + fields


def _without_asides(text: str) -> str:
    kept: list[str] = []
    start, opened = 0, None
    for tag in _ASIDE_TAG.finditer(text):
        is_closing, name = bool(tag[1]), tag[2].lower()
        if not is_closing and not opened:
            kept.append(text[start : tag.start()])
            opened = name
        elif is_closing and opened in (name, None):
            # Some servers put the opening tag in the prompt, so all that came before was reasoning.
            kept, start, opened = kept if opened else [], tag.end(), None
    return "" if opened else "\n".join([*kept, text[start:]])


def _unfenced(code: str, is_all: bool) -> str:
    return code if is_all or "\n" not in code or _fields(code) else QUOTATION


def _closing_object(text: str) -> tuple[str, list[str]]:
    start = 0 if text.startswith("{") else text.rfind("\n{") + 1
    fields = _fields(text[start:])
    return (text[:start], fields) if fields else (text, [])


def _fields(text: str) -> list[str]:
    try:
        # Pairs, since a key that occurs twice may give two verdicts.
        pairs = json.loads(text, object_pairs_hook=tuple) if text.startswith("{") else ()
    except (ValueError, RecursionError):
        return []
    # A text is quoted, so that the sentences of an explanation are not taken for the reply's own.
    return [
        f"{plain(name)}: {json.dumps(plain(value) if isinstance(value, str) else value, ensure_ascii=False)}"
        for name, value in pairs
    ]
