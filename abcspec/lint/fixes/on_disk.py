"""Fixing a spec's file, or showing what that would change."""

import codecs
import difflib
from collections.abc import Iterator
from pathlib import Path

from abcspec._util.saving import save
from abcspec.lint.fixes.draft import Choose, Draft
from abcspec.lint.fixes.outline import Outline, split_lines
from abcspec.spec.document import SPEC_LIMITS
from abcspec.spec.files import read_text, refusal, shown
from abcspec.spec.load import Names


class FixedFile:
    def __init__(self, path: Path, names: Names, choose: Choose) -> None:
        if path.suffix.lower() == ".gz":
            raise refusal("is compressed; unpack it to fix it", path)
        self._path, self._before = path, read_text(path, SPEC_LIMITS.size)
        self._mark = "\N{BOM}" if path.read_bytes().startswith(codecs.BOM_UTF8) else ""
        self.draft, self.titles = Draft(path, self._before, names, choose).fixed()

    def write(self) -> None:
        if not self.titles:
            return
        if read_text(self._path, SPEC_LIMITS.size) != self._before:
            raise refusal("changed while it was being fixed, and was left alone", self._path)
        save(self._path, self._mark + self.draft.text)

    def diff(self) -> str:
        """A patch. Lines that hold a value of `run.env` are left out of the context, or hidden if they change."""
        if not self.titles:
            return ""
        before, after = split_lines(self._mark + self._before), split_lines(self._mark + self.draft.text)
        hidden = self._without_secrets(before, after)
        plain, safe = self._unified(before, after, 3), self._unified(*hidden, 3)
        return plain if plain == safe else self._unified(*hidden, 0)

    def _without_secrets(self, before: list[str], after: list[str]) -> tuple[list[str], list[str]]:
        secret = set(_env_lines(self.draft.outline))
        old, new = list(before), list(after)
        for tag, i1, i2, j1, j2 in difflib.SequenceMatcher(None, before, after).get_opcodes():
            if tag == "equal":
                for line in secret.intersection(range(j1, j2)):
                    old[i1 + line - j1] = new[line] = f"[line {line + 1} is hidden]\n"
            elif secret.intersection(range(j1, j2)):
                old[i1:i2] = ["[hidden: holds a value of run.env]\n"] * (i2 - i1)
                new[j1:j2] = ["[hidden: the same, fixed]\n"] * (j2 - j1)
        return old, new

    def _unified(self, before: list[str], after: list[str], context: int) -> str:
        name = Path(shown(self._path)).as_posix()
        lines = difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", n=context)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _env_lines(outline: Outline) -> Iterator[int]:
    """Counted from 0. An alias may take its value from any anchor."""
    entries = list(outline.root.walk())
    values = [entry for entry in entries if "env" in entry.pointer]
    if any(entry.kind == "alias" for entry in values):
        values += [entry for entry in entries if entry.is_shared]
    for entry in values:
        if entry.kind == "scalar":
            yield from range(outline.text.count("\n", 0, entry.start), outline.text.count("\n", 0, entry.end) + 1)
