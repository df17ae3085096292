import click

from abcspec._util.errors import InputError
from abcspec._util.phrases import suggest
from abcspec.benchmark.plugins import require_plugins
from abcspec.checklist.items import ITEMS, items_under
from abcspec.cli import common
from abcspec.lint.registry import all_rules
from abcspec.probes.registry import PROBES
from abcspec.render.explain import index_page, item_page, probe_page, rule_page


@click.command("explain")
@click.argument("name", required=False)
@common.reports_errors
def command(name: str | None) -> None:
    """Explain a rule, a probe or a checklist item, such as T.5. With no name, list them all."""
    require_plugins()
    word = (name or "").strip().lower().replace("_", "-")
    if not word:
        lines = list(index_page())
    elif word in all_rules():
        lines = list(rule_page(all_rules()[word]))
    elif word in PROBES:
        lines = list(probe_page(PROBES[word]))
    elif items := items_under(word):
        lines = [line for item in items for line in item_page(ITEMS[item])]
    else:
        hint = suggest(word, [*all_rules(), *PROBES, *ITEMS])
        raise InputError(f"no rule, probe or checklist item is named `{name}`{hint}")
    common.print_lines(lines[:-1])
