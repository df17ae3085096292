import gc
from pathlib import Path

import click

from abcspec import api
from abcspec.cli.settings import read_settings
from abcspec.lint.findings import Finding
from abcspec.lint.registry import expand_names


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it unasked.
def command() -> None:
    """Serve an editor over standard input and output, as a language server.

    Like lint, it runs none of the benchmark's code and opens no connection.
    """
    from abcspec.lsp.server import SpecServer

    server = SpecServer(api.NAMES, _as_lint_would)
    gc.freeze()
    server.start_io()


def _as_lint_would(path: Path, findings: list[Finding]) -> list[Finding]:
    from abcspec.lint.baseline import Baseline

    settings = read_settings(path.parent)
    selected, ignored = (expand_names(settings.get(name, ())) for name in ("select", "ignore"))
    findings = [finding for finding in findings if finding.is_chosen(selected, ignored)]
    return Baseline(settings["baseline"]).sift(path, findings).findings if "baseline" in settings else findings
