"""The inspection of a spec's `dockerfile`, whose secrets the spec names."""

import os
from collections.abc import Iterator
from pathlib import Path

from abcspec.analysis.container.build import built
from abcspec.analysis.container.facts import Fault, Inspection
from abcspec.analysis.folders import leaks
from abcspec.analysis.folders.leaks import Role, Secret
from abcspec.analysis.folders.scene import Scene
from abcspec.benchmark.model import Benchmark
from abcspec.importers.task_folders.confined import Confined
from abcspec.importers.task_folders.folder import Build
from abcspec.spec.files import matching_files
from abcspec.spec.params import UnitTestParams
from abcspec.spec.world import Environment

_ROLES: dict[str, Role] = {"answers": "the expected answers", "solutions": "the solution", "tests": "the tests"}


def inspect_environment(benchmark: Benchmark, environment: Environment, dockerfile: str) -> tuple[Path, list[Fault]]:
    """The faults, and the folder that their paths start from."""
    home, file = os.path.abspath(benchmark.folder), os.path.abspath(benchmark.folder / dockerfile)
    context = os.path.abspath(benchmark.folder / environment.context) if environment.context else os.path.dirname(file)
    root = Path(os.path.commonpath([home, context, os.path.dirname(file)]))

    def inside(path: str | Path) -> str:
        return Path(os.path.relpath(path, root)).as_posix()

    inspection = Inspection(Confined(root))
    given = benchmark.harness and benchmark.harness.builds.get(environment.name)
    options = (given.args, given.target) if given else ((), None)
    image = built(inspection, Build(inside(context), inside(file), *options))
    if environment.name in benchmark.spec.agent_environments:
        scene = Scene(inspection, image, image.user)
        names = {name: role for path, role in _ground_truth(benchmark) for name in inspection.walk(inside(path))}
        leaks.find_copies(scene, (Secret(role, name, inspection.data(name) or b"") for name, role in names.items()))
        leaks.find_later_history(scene)
    return root, list(dict.fromkeys(inspection.faults))


def _ground_truth(benchmark: Benchmark) -> Iterator[tuple[Path, Role]]:
    found: dict[Path | None, Role] = dict.fromkeys(benchmark.answer_files, "the expected answers")
    for suite in benchmark.suites:
        found |= dict.fromkeys((suite.solution_path(task) for task in suite.tasks), "the solution")
    for task_set in benchmark.task_sets:
        found |= dict.fromkeys((task.path for task in task_set.tasks if task.answers), "the expected answers")
    for _, params in benchmark.suites_with(UnitTestParams):
        found |= dict.fromkeys(
            (p for name in params.test_files for p in matching_files(benchmark.folder, name)), "the tests"
        )
    for truth in benchmark.spec.ground_truth or []:
        if truth.path and not (truth.stored_in or truth.unreadable):
            found[benchmark.folder / truth.path] = _ROLES[truth.kind]
    return ((path, role) for path, role in found.items() if path)
