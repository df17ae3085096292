"""What the shell offers for arguments that are more than file names."""

import glob

import click
from click.shell_completion import CompletionItem

from abcspec._util.resources import shipped_specs
from abcspec.checklist.items import ITEMS
from abcspec.lint.registry import all_rules


def complete_path(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    """A shell cannot mix files with words, and a path that exists wins over a shipped name."""
    shipped = [] if glob.glob(glob.escape(typed) + "*") else [n for n in shipped_specs() if n.startswith(typed)]
    return [CompletionItem(name) for name in shipped] or [CompletionItem(typed, type="file")]


def complete_rules(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    before, comma, last = typed.rpartition(",")
    meanings = {name: rule.summary for name, rule in all_rules().items()} | {i.id: i.title for i in ITEMS.values()}
    return [
        CompletionItem(before + comma + name, help=meaning)
        for name, meaning in meanings.items()
        if name.startswith(last)
    ]
