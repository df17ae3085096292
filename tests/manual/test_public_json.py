"""A key that reaches the JSON can never be withdrawn, so none may get there without a line in the manual."""

import re

import pytest
from conftest import REPOSITORY

# Keyed by task or by k, the benchmark's own data, or private.
_NOT_ENTERED = {"reasons", "waived", "pass_at_k", "pass_hat_k", "submission", "fingerprint", "shard"}
_TRIAL = ["trial", "circle-packing", "--local", "--agent", "true", "--budget", "1submissions", "--runs", "1"]


def keys(value):
    if isinstance(value, list):
        for entry in value:
            yield from keys(entry)
    elif isinstance(value, dict):
        for key, entry in value.items():
            yield key
            yield from () if key in _NOT_ENTERED else keys(entry)


@pytest.mark.parametrize(
    ("arguments", "pages"),
    [
        (["lint", "refund-desk", "missing"], ["lint"]),
        (["audit", "refund-desk"], ["audit", "lint", "probes"]),
        (["probe", "refund-desk", "--plan"], ["probes"]),
        (["specs"], ["init"]),
        (["stats", "runs.csv"], ["stats"]),
        (["scaling", "runs.csv"], ["scaling"]),
        (_TRIAL, ["trial"]),
    ],
)
def test_every_key_is_on_its_commands_page(project, arguments, pages):
    rows = (f"{s},{t},{r},{b},{t * r * b % 7 / 7}" for s in "ab" for t in (1, 2) for r in range(6) for b in (1, 2, 4))
    project.write("runs.csv", "\n".join(["system,task,run,budget,score", *rows]))
    manual = "".join((REPOSITORY / "docs" / f"{page}.md").read_text(encoding="utf-8") for page in pages)
    result = project.json(*arguments, fresh=True)  # Each command once, with only what it imports itself.
    printed = {key for key in keys(result.json) if not re.match(r"[OTR]\.|version$", key)}
    assert printed - {"errors", "message", "path", "line", "column"}
    assert {key for key in printed if not re.search(rf'[`".]{key}[`".]', manual)} == set()
