"""What a rule reports, once it has a place and waivers have been applied."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from abcspec._util.phrases import name_tasks
from abcspec.checklist.observation import Evidence
from abcspec.lint.rule import Severity, Site
from abcspec.spec.document import Pointer

_SEVERITY_RANK = {"error": 0, "warning": 1, "note": 2}


@dataclass(frozen=True)
class Finding:
    rule: str
    items: tuple[str, ...]
    severity: Severity
    message: str
    masked_message: str
    help: str
    path: str
    line: int
    column: int
    width: int
    source_line: str
    at: Pointer
    grader: str | None = None
    tasks: tuple[str, ...] = ()
    chain: tuple[str, ...] = ()
    evidence: Evidence | None = None
    """None for an omission."""
    waiver: str | None = None
    """The reason given, if it is waived."""
    sites: tuple[Site, ...] = ()
    """Every place of a fault in tasks' own files. The first is the finding's own."""
    known_as: str | None = None
    """Its fingerprint from before its sentences were masked for sharing, by which a baseline knows it."""

    def at_site(self, site: Site) -> "Finding":
        """The finding for that place alone."""
        tasks = () if site.task is None else (site.task,)
        return replace(self, path=site.file, line=site.line, tasks=tasks, chain=site.chain, sites=(site,))

    def apart(self) -> list["Finding"]:
        """One finding for each place, for formats that mark lines."""
        return [self.at_site(site) for site in self.sites] or [self]

    def with_tasks(self, message: str) -> str:
        """For showing it away from its place: a fault in tasks' own files does not say which tasks."""
        return f"{name_tasks(self.tasks)}: {message}" if self.sites and self.tasks else message

    @property
    def fails(self) -> bool:
        return self.severity != "note" and self.waiver is None

    @property
    def is_omission(self) -> bool:
        return self.evidence is None

    @property
    def rank(self) -> tuple[int, ...]:
        """What was seen comes before what was admitted, and both before what was left out."""
        severity, admitted = _SEVERITY_RANK[self.severity], self.evidence == "declared"
        return self.waiver is not None, severity, self.is_omission, admitted, -len(self.tasks), self.line

    def is_chosen(self, select: Collection[str], ignore: Collection[str]) -> bool:
        """Ignoring one of a finding's items leaves it in place for the others."""
        items = [item for item in self.items if item not in ignore]
        if self.rule in ignore or (self.items and not items):
            return False
        return not select or self.rule in select or any(item in select for item in items)
