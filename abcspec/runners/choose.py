"""Which runner a grader gets."""

from collections.abc import Callable, Collection

from abcspec.benchmark.model import Suite
from abcspec.runners.built_in import BuiltInRunner
from abcspec.runners.chat import ChatRunner
from abcspec.runners.command import CommandRunner
from abcspec.runners.function import FunctionRunner
from abcspec.runners.host import Host
from abcspec.runners.job import Runner


def runner_factory(host: Host, suite: Suite, allowed: Collection[str] = ()) -> Callable[[], Runner]:
    """`allowed` is what task folders may have of the host."""
    run = suite.grader.run
    if suite.runs_folders or (run and run.container):
        return _in_containers(host, suite, allowed)
    if run is None:
        return lambda: BuiltInRunner(suite)
    launch, function = host.launch(run), run.python
    if function:
        return lambda: FunctionRunner(launch, run, function, suite.grader.is_paid)
    return lambda: ChatRunner(launch, run, suite) if run.chat else CommandRunner(launch, run)


def _in_containers(host: Host, suite: Suite, allowed: Collection[str]) -> Callable[[], Runner]:
    # The Docker SDK is slow to import.
    from abcspec.runners.containers.command import ContainedCommandRunner
    from abcspec.runners.containers.folders import FolderRunner
    from abcspec.runners.containers.function import ContainedFunctionRunner
    from abcspec.runners.containers.images import Images
    from abcspec.runners.containers.place import GraderContainer

    images, run = Images(), suite.grader.run
    if not run or not (environment := host.container_of(run)):
        return lambda: FolderRunner(images, allowed)
    place, function = GraderContainer(images, environment, run, host.folder, host.variables(run)), run.python
    return lambda: ContainedFunctionRunner(place, function) if function else ContainedCommandRunner(place)
