"""What a harness's files say about one task, in the same shape for every harness."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

ADAPTERS = Path(__file__).parent / "worker" / "abcspec_adapters"


class Origin(NamedTuple):
    file: Path
    line: int = 1


class Sandbox(NamedTuple):
    config: Path
    """A Dockerfile or a Compose file."""
    origin: Origin


class HubDataset(NamedTuple):
    name: str
    revision: str | None
    origin: Origin


class Row(NamedTuple):
    record: dict[str, Any]
    line: int | None = None
    """None for a record that code made."""


@dataclass
class Imported:
    name: str
    origin: Origin
    adapter: Path
    """Runs in the benchmark's interpreter. It has `grade`, and `describe` where `rows` is None."""
    rows: list[Row] | None = None
    """None while only running code can tell."""
    graders: list[dict[str, Any]] = field(default_factory=list)
    """Entries for a spec's `graders`."""
    files: list[Path] = field(default_factory=list)
    """The other files that define it."""
    answer_files: list[Path] = field(default_factory=list)
    sandboxes: list[Sandbox] = field(default_factory=list)
    copies: list[tuple[Path, str]] = field(default_factory=list)
    """Files that the harness puts into the agent's sandbox, and where."""
    datasets: list[HubDataset] = field(default_factory=list)
    images: str | None = None
    """The field of each record that names its image."""
    upstream: dict[str, str] = field(default_factory=dict)
    """For a spec's `upstream`, where the tasks can be read without the harness."""
    is_generated: bool = False
    """Its `describe` takes a seed, a size, arguments, and the names of the only graders that are wanted."""
    usual_size: int | None = None
    templates: list[str] | None = None
    """Set where its graders' templates are to be found by trial: the likely ones."""
    not_loaded: dict[str, str] = field(default_factory=dict)
    """The graders whose own tasks could not be had, with why."""

    def complete(self, description: dict[str, Any]) -> None:
        """Takes in what the adapter's `describe` returned."""
        self.rows = [Row(record) for record in description["records"]]
        self.templates = description.get("templates")
        self.graders, self.not_loaded = description["graders"], description.get("not_loaded", {})
        self.answer_files = list(dict.fromkeys([*self.answer_files, *map(Path, description["answer_files"])]))
        self.copies = [(Path(source), target) for source, target in description.get("copies", [])]
        written = {sandbox.config.resolve(): sandbox for sandbox in self.sandboxes}
        configs = map(Path, description.get("sandboxes", []))
        self.sandboxes = [written.get(path.resolve()) or Sandbox(path, self.origin) for path in configs]
