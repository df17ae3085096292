"""Fixes for what makes a spec invalid: slips of spelling, keys out of place, and what a paste left behind."""

import re
from collections.abc import Collection, Iterable, Iterator

from abcspec._util.errors import Complaint
from abcspec.lint.fixes.outline import Outline, OutlineNode
from abcspec.lint.fixes.splices import Fix, Splice, put, remove, replace
from abcspec.lint.fixes.vocabulary import Vocabulary
from abcspec.spec.load import Names
from abcspec.spec.model import FORMAT_VERSION

_SHORTEST_TO_CORRECT = 5
_FENCED = re.compile(r"\s*(```\w*[ \t]*\r?\n).*\n(```\s*)", re.DOTALL)
_LAYOUT = re.compile(r"^[ \xa0]*(?:(?:-[ \xa0]+)*\w+:(?:[ \xa0]+|\r?$)|-[ \xa0]+)", re.MULTILINE)


def fixes_for_errors(outline: Outline, complaints: Iterable[Complaint], names: Names) -> Iterator[Fix]:
    """The complaints are about the outline's own file."""
    vocabulary = Vocabulary(outline.root, names)
    entries = list(outline.root.walk())
    keys = {entry.key.start: entry for entry in entries if entry.key}
    scalars = {entry.start: entry for entry in entries if entry.kind == "scalar" and not entry.is_empty}
    for complaint in complaints:
        if not complaint.line or complaint.line > len(outline.line_starts):
            continue
        offset = outline.line_starts[complaint.line - 1] + (complaint.column or 1) - 1
        hint = match[1] if (match := re.search(r"; did you mean `(.+)`\?$", complaint.message)) else None
        if "no-break space" in complaint.message or "key `\xa0" in complaint.message:
            yield _plain_spaces(outline)
        elif "Markdown fence" in complaint.message and (fenced := _FENCED.fullmatch(outline.text)):
            yield Fix("Remove the Markdown fence", [Splice(*fenced.span(n), "") for n in (1, 2)], is_certain=True)
        elif outline.broken_lines:
            continue
        elif complaint.message == "the spec needs `abcspec`":
            yield _format_version(outline, vocabulary)
        elif offset in keys and complaint.message.startswith("unknown key"):
            yield from _unknown_key(outline, keys[offset], vocabulary, hint)
        elif offset in scalars:
            yield from _unknown_value(outline, scalars[offset], vocabulary, hint)


def _plain_spaces(outline: Outline) -> Fix:
    pasted = (match for match in _LAYOUT.finditer(outline.text) if "\xa0" in match[0])
    splices = [Splice(*match.span(), match[0].replace("\xa0", " ")) for match in pasted]
    return Fix("Replace no-break spaces in the layout", splices, is_certain=True)


def _format_version(outline: Outline, vocabulary: Vocabulary) -> Fix:
    root, line = outline.root, f"abcspec: {FORMAT_VERSION}"
    if root.is_flow or not root.children or root.get("abcspec"):
        return Fix(line, [])
    at = root.start
    # With a key that no spec has, this may be some other tool's file.
    is_spec = {child.pointer[-1] for child in root.children} <= vocabulary.keys(()).keys()
    return Fix(f"Add `{line}`", [Splice(at, at, line + outline.newline + " " * outline.column(at))], is_spec)


def _unknown_key(outline: Outline, entry: OutlineNode, vocabulary: Vocabulary, hint: str | None) -> Iterator[Fix]:
    assert entry.key and entry.parent
    written, holder = entry.key.value, entry.parent
    if written in vocabulary.keys((*holder.pointer, "params")):
        yield Fix(f"Move `{written}` under `params`", _under_params(outline, entry), True, (*holder.pointer, "params"))
        return
    meant = _only_reading(written, vocabulary.keys(holder.pointer))
    if (name := meant or hint) and not holder.get(name) and not entry.key.is_shared:
        # Beside a merge, the right spelling might override a value that counts now.
        is_certain = meant is not None and not holder.get("<<")
        splices = replace(outline, entry.key, name)
        yield Fix(f"Rename `{written}` to `{name}`", splices, is_certain, (*holder.pointer, name))


def _under_params(outline: Outline, entry: OutlineNode) -> list[Splice]:
    assert entry.key and entry.parent
    key, grader = entry.key, entry.parent
    if entry.is_shared or grader.get("<<") or entry.end > outline.line_end(key.start):
        return []
    if (params := grader.get("params")) is None:
        if grader.is_flow:
            return [Splice(key.start, entry.end, f"params: {{{outline.text[key.start : entry.end]}}}")]
        return [Splice(key.start, key.start, f"params:{outline.newline}{' ' * (outline.column(key.start) + 2)}")]
    value = outline.text[entry.start : entry.end]
    if not entry.is_flow and value[:1] not in "'\"" and re.search(r"[,\[\]{}]", value) and params.is_flow:
        return []  # In brackets, this text would mean something else.
    removal, addition = remove(outline, grader, [entry]), put(outline, (*params.pointer, key.value), value)
    return [*removal, *addition] if removal and addition else []


def _unknown_value(outline: Outline, entry: OutlineNode, vocabulary: Vocabulary, hint: str | None) -> Iterator[Fix]:
    kind = vocabulary.kind_of_name(entry.pointer)
    allowed = [value for value in vocabulary.values(entry.pointer) if value not in ("true", "false")]
    # Names such as `env1` and `T.1` lie one slip from others that may be meant and missing.
    meant = _only_reading(entry.value, allowed, slips=kind in (None, "rule", "probe"))
    if meant is None and hint and not allowed:
        # The hint is a file's name without its folder, or the first field of a selector.
        is_file = "/" in entry.value or "." in hint
        rest = entry.value.partition(".")
        hint = "".join((*entry.value.rpartition("/")[:2], hint) if is_file else (hint, *rest[1:]))
    if (value := meant or hint) and value != entry.value and not entry.is_shared:
        yield Fix(f"Change `{entry.value}` to `{value}`", replace(outline, entry, value), meant is not None)


def _only_reading(written: str, known: Collection[str], slips: bool = True) -> str | None:
    """The one known word that differs only in case and separators or, failing that, by one slip of the hand."""

    def letters(word: str) -> str:
        return re.sub(r"[-_ ]", "", word.lower())

    typed = letters(written)
    readings = [word for word in known if letters(word) == typed]
    if not readings and slips and len(typed) >= _SHORTEST_TO_CORRECT:
        readings = [word for word in known if _is_one_slip(typed, letters(word))]
    return readings[0] if len(readings) == 1 else None


def _is_one_slip(typed: str, word: str) -> bool:
    """A letter added, dropped or changed, or two swapped. A changed first letter makes another word."""
    at = next((n for n, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), min(len(typed), len(word)))
    a, b = typed[at:], word[at:]
    return a[1:] == b or a == b[1:] or (at > 0 and a[1:] == b[1:]) or a[1:2] + a[:1] + a[2:] == b
