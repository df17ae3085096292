"""The values that are never written anywhere."""

import os

from abcspec.spec.model import Spec
from abcspec.spec.variables import VARIABLE, expanded


def secrets_of(spec: Spec) -> list[str]:
    runs = [grader.run for grader in spec.graders if grader.run]
    names = [api.key_env for api in spec.apis or []] + [run.chat.key_env for run in runs if run.chat]
    written = [value for run in runs for value in run.env.values()]
    names += [name for value in written for name in VARIABLE.findall(value)]
    return [*written, *map(expanded, written), *(os.environ.get(name, "") for name in names if name)]
