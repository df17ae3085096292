"""The manual pages that `abcspec explain` prints."""

from collections.abc import Iterator, Sequence

from abcspec._util.phrases import series, shorten
from abcspec.checklist.items import ITEMS, SECTIONS, Item
from abcspec.lint.registry import all_rules
from abcspec.lint.rule import Rule
from abcspec.probes.probe import Probe
from abcspec.probes.registry import PROBES
from abcspec.render.terminal import bold, dim, width, wrapped
from abcspec.spec.schema import fields_by_item


def index_page() -> Iterator[str]:
    yield from _listing("Rules", [(rule.name, rule.summary) for rule in all_rules().values()])
    yield from _listing("Probes", [(probe.name, probe.summary) for probe in PROBES.values()])
    for section, title in SECTIONS.items():
        yield from _listing(title, [(item.id, item.title) for item in ITEMS.values() if item.section == section])


def rule_page(rule: Rule) -> Iterator[str]:
    yield f"{bold(rule.name)}: a lint rule ({rule.severity})"
    yield from _body(rule.page)
    yield from _items(rule.items)


def probe_page(probe: Probe) -> Iterator[str]:
    yield f"{bold(probe.name)}: a probe, for {series(probe.submissions, 6)} submissions"
    yield from _body(probe.page)
    yield from _items([*probe.items, *filter(None, [probe.otherwise])])


def item_page(item: Item) -> Iterator[str]:
    yield f"{bold(item.id)}: {item.title}"
    scope = (
        f"a benchmark with a {series(item.grader_types, last='or')} grader" if item.grader_types else "every benchmark"
    )
    yield f"{SECTIONS[item.section]}. It applies to {scope}."
    yield ""
    yield from _listing("Declared by", list(fields_by_item()[item.id].items()), whole=True)
    yield from _listing("Inspected by", [(r.name, r.summary) for r in all_rules().values() if item.id in r.items], True)
    probes = [probe for probe in PROBES.values() if item.id in (*probe.items, probe.otherwise)]
    yield from _listing("Probed by", [(probe.name, probe.summary) for probe in probes], whole=True)


def _body(page: str) -> Iterator[str]:
    for paragraph in page.split("\n\n"):
        yield ""
        is_example = any(line.startswith(" ") for line in paragraph.splitlines())
        yield from paragraph.splitlines() if is_example else wrapped(" ".join(paragraph.split()), "")
    yield ""


def _items(ids: Sequence[str]) -> Iterator[str]:
    yield from _listing("Checklist items", [(item, ITEMS[item].title) for item in ids])


def _listing(title: str, rows: Sequence[tuple[str, str]], whole: bool = False) -> Iterator[str]:
    if not rows:
        return
    yield dim(title)
    margin = max(len(name) for name, _ in rows) + 4
    for name, text in rows:
        yield from wrapped(text if whole else shorten(text, width() - margin), f"  {name}".ljust(margin))
    yield ""
