"""The values that are never written anywhere."""

import os

from abcspec.spec.credentials import credentials_in, is_placeholder, may_be_password
from abcspec.spec.model import Spec
from abcspec.spec.variables import expanded


def secrets_of(spec: Spec) -> list[str]:
    """Those in `run.env`, and those in this process's environment, which the benchmark's code inherits."""
    runs = [grader.run for grader in spec.graders if grader.run]
    given = [(name, expanded(value)) for run in runs for name, value in run.env.items()]
    variables = [*os.environ.items(), *given]
    key_names = {api.key_env for api in spec.apis or []} | {run.chat.key_env for run in runs if run.chat}
    found = [value for name, value in variables if name in key_names and not is_placeholder(value)]
    found += [value for name, value in given if may_be_password(name, value)]
    found += [secret for name, value in variables for secret in credentials_in(name, value)]
    return list(dict.fromkeys(found))
