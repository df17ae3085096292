"""The parts of a rule's or a probe's manual page."""

from functools import cached_property


class Documented:
    page: str

    @property
    def summary(self) -> str:
        return " ".join(self.page.partition("\n\n")[0].split())

    @cached_property
    def fix(self) -> str:
        return " ".join(self.page.partition("\nFix: ")[2].partition("\n\n")[0].split()).removesuffix(".")
