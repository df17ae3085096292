"""What an image is made from: a recipe to build, or a name to pull."""

from pathlib import Path

from abcspec.importers.task_folders.folder import Service, TaskFolder
from abcspec.runners.containers.images import Recipe
from abcspec.spec.world import Environment


def source_of_environment(environment: Environment, folder: Path) -> Recipe | str:
    if not environment.dockerfile:
        return environment.image or ""
    dockerfile = folder / environment.dockerfile
    return Recipe(folder / environment.context if environment.context else dockerfile.parent, dockerfile)


def source_of_service(service: Service, task: TaskFolder) -> Recipe | str:
    if not (build := service.build):
        return service.image or ""
    context, dockerfile = task.files.path(build.context), task.files.path(build.dockerfile)
    return Recipe(context, dockerfile, build.args, build.target, task.build_timeout, build.platform)
