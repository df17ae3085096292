"""A Dockerfile, which may build the agent's environment."""

from collections.abc import Iterator

from abcspec.init.draft import FirstSpec, Section

_AGENT_FOLDERS = {"agent", "env", "environment", "sandbox"}


def dockerfile(draft: FirstSpec) -> Iterator[Section]:
    names = [name for name in draft.files if name.name.lower() == "dockerfile"]
    agents = [name for name in names if name.parent.name.lower() in _AGENT_FOLDERS]
    if names:
        # One at the top is as likely to build the harness, which may rightly hold the answers.
        note = "Check that the agent works here." if agents else "Uncomment this if the agent works in this image."
        yield Section("environments", [{"name": "agent", "dockerfile": str((agents or names)[0])}], note, bool(agents))
