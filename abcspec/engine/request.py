"""What the user asked to have probed."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from abcspec._util.errors import InputError
from abcspec._util.phrases import suggest
from abcspec._util.resources import shipped_specs
from abcspec.benchmark.find import past_checkout
from abcspec.benchmark.model import Benchmark
from abcspec.benchmark.spec_options import SpecOptions
from abcspec.probes.registry import PROBES
from abcspec.spec.files import shown

DEFAULT_MAX_CALLS = 200


@dataclass(frozen=True)
class Request:
    probes: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    graders: tuple[str, ...] = ()
    case: str | None = None
    jobs: int | None = None
    max_calls: int = DEFAULT_MAX_CALLS
    """For each paid grader."""
    root: Path | None = None
    interpreter: str | None = None
    allow: tuple[str, ...] = ()
    """What task folders may have of this machine."""
    writable: tuple[Path, ...] = ()
    """What the benchmark's code may really change, beside `run.writable`."""
    reuse: bool = False
    """Take stored results even where a change could go unseen."""
    no_cache: bool = False
    sample: int | None = None
    """How many tasks of each grader."""
    shard: tuple[int, int] | None = None
    """Which one, from 1, and of how many."""
    by: str | None = None
    """JMESPath to the field of the tasks by which the results are also shown."""
    scheduler: str | None = None
    verbose: bool = False
    is_replay: bool = False
    given: SpecOptions = field(default_factory=SpecOptions)

    def __post_init__(self) -> None:
        if self.reuse and self.no_cache:
            raise InputError("--reuse and --no-cache exclude each other")

    def check(self, benchmark: Benchmark) -> None:
        """Refuses names that match nothing."""
        suites = [suite for suite in benchmark.suites if not self.graders or suite.grader.name in self.graders]
        asked = [
            ("probe", self.probes, list(PROBES)),
            ("grader", self.graders, [g.name for g in benchmark.spec.graders]),
        ]
        if self.tasks and suites and not any(suite.task_set.not_loaded for suite in suites):
            asked.append(("task", self.tasks, [task.id for suite in suites for task in suite.tasks]))
        if unknown := [
            f"--{kind}: there is no {kind} `{name}`{suggest(name, known[:5000])}"
            for kind, names, known in asked
            for name in sorted(set(names).difference(known))
        ]:
            raise InputError(*unknown)

    def command_start(self, benchmark: Benchmark) -> str:
        """The words with which each witness's command begins."""
        path = benchmark.source
        names = (name for name, own in shipped_specs().items() if own == path)
        shipped = (name for name in names if not Path(name).exists() or past_checkout(name, self.root) != name)
        return shlex.join(
            ["abcspec", "probe", benchmark.document.named or next(shipped, shown(path)), *self.host_options]
        )

    @property
    def host_options(self) -> list[str]:
        """Those that say which tasks are meant, and where the benchmark's code runs."""
        given = [("--root", self.root), ("--interpreter", self.interpreter), *(("--allow", a) for a in self.allow)]
        given += [("--writable", path) for path in self.writable]
        return [*self.given.words, *(word for flag, value in given if value for word in (flag, str(value)))]
