"""What the agent finds when it starts."""

import posixpath
from dataclasses import dataclass, field
from functools import cached_property

from abcspec.analysis.container.facts import Inspection
from abcspec.analysis.container.image import File, ImageModel
from abcspec.analysis.folders.access import Access

LARGEST_NOTE = 256
"""A larger file may hold an expected value by chance."""


@dataclass
class Scene:
    inspection: Inspection
    image: ImageModel
    user: str
    instruction: str = ""
    solution: str = ""
    """The text of the solution's scripts."""
    _leaked: set[object] = field(default_factory=set)

    @cached_property
    def access(self) -> Access:
        return Access(self.image, self.user)

    def leaks(
        self, role: str, secret: str, path: str, likeness: str, is_given: bool = False, packed: File | None = None
    ) -> None:
        """Reports the file if the agent can read it: once, and once for each line that brings such files in."""
        file = packed or self.image.files[path]
        spot = file.trail[-1].spot
        keys = {file.source or path, (role, spot, is_given)}
        if not keys & self._leaked and (
            chain := self.access.leak(secret, path, f"{likeness} {file.source or path}", file)
        ):
            message = f"the agent can read {role}: {path}" + (", as the instruction says" if is_given else "")
            self.inspection.report("leak", message, spot, posixpath.basename(path), chain=chain, is_advice=is_given)
            self._leaked |= keys

    def size(self, path: str) -> int:
        file = self.image.files[path]
        return self.inspection.size(file.source) if file.source else len(file.text or "")

    def data(self, path: str) -> bytes:
        return self.content(self.image.files[path])

    def content(self, file: File) -> bytes:
        return (self.inspection.data(file.source) if file.source else (file.text or "").encode(errors="replace")) or b""
