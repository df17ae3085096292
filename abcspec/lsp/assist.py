"""Hover help and completion."""

from collections.abc import Iterator

from lsprotocol import types

from abcspec.checklist.items import ITEMS
from abcspec.lint.fixes.splices import scalar
from abcspec.lint.fixes.vocabulary import Schema, Vocabulary
from abcspec.lint.registry import all_rules
from abcspec.lsp.cursor import Cursor, find_cursor
from abcspec.lsp.positions import Positions
from abcspec.spec.document import Pointer
from abcspec.spec.load import Names


def hover(positions: Positions, position: types.Position, names: Names) -> types.Hover | None:
    cursor = find_cursor(positions.text, positions.offset(position))
    if cursor is None or not cursor.word:
        return None
    vocabulary, pointer = Vocabulary(cursor.root, names), cursor.entry.pointer
    if cursor.in_key:
        pointer = (*pointer[:-1], cursor.word)
    text = None if cursor.in_key else _name_help(vocabulary, pointer, cursor.word)
    while pointer and isinstance(pointer[-1], int):
        pointer = pointer[:-1]
    if not text and pointer and (field := vocabulary.keys(pointer[:-1]).get(str(pointer[-1]))):
        text = f"**{pointer[-1]}**\n\n{_field_help(field)}"
    return types.Hover(_markdown(text), positions.range(cursor.start, cursor.end)) if text else None


def completions(positions: Positions, position: types.Position, names: Names) -> list[types.CompletionItem]:
    cursor = find_cursor(positions.text, positions.offset(position))
    if cursor is None:
        return []
    place = positions.range(cursor.start, cursor.end)
    items: list[types.CompletionItem] = []
    has_colon = positions.text.startswith(":", cursor.end)
    is_quoted = positions.text.endswith(("'", '"'), 0, cursor.start)
    for label, is_key, meaning in _offers(cursor, Vocabulary(cursor.root, names)):
        if is_key:
            written = label if has_colon or is_quoted else f"{label}: "
        else:
            written = label if is_quoted or label in ("true", "false") or label.isdecimal() else scalar(label)
        items.append(
            types.CompletionItem(
                label,
                kind=types.CompletionItemKind.Property if is_key else types.CompletionItemKind.EnumMember,
                documentation=_markdown(meaning) if meaning else None,
                sort_text=f"{len(items):03}",
                text_edit=types.TextEdit(place, written),
            )
        )
    return items


def _offers(cursor: Cursor, vocabulary: Vocabulary) -> Iterator[tuple[str, bool, str | None]]:
    """Each word, whether it is a key, and what it means."""
    holder, pointer = cursor.entry.parent, cursor.entry.pointer
    if cursor.in_key and holder:
        pointer = holder.pointer
        yield from ((k, True, _field_help(f)) for k, f in vocabulary.keys(pointer).items() if not holder.get(k))
        # After a dash, a first word may as well be a whole value.
        if holder.is_flow or len(holder.children) > 1:
            return
    for value in vocabulary.values(pointer):
        yield value, False, _name_help(vocabulary, pointer, value)


def _field_help(field: Schema) -> str:
    meaning = field.get("description", "").partition(" Checklist: ")[0]
    return "\n".join([meaning, "", *map(_item_help, field.get("x-items", []))]).strip()


def _name_help(vocabulary: Vocabulary, pointer: Pointer, name: str) -> str | None:
    kind = vocabulary.kind_of_name(pointer)
    if kind == "rule" and (rule := all_rules().get(name)):
        return "\n".join([rule.summary, "", *map(_item_help, rule.items)]).strip()
    if kind == "checklist item" and name in ITEMS:
        return _item_help(name)
    if pointer[:1] == ("graders",) and pointer[2:] == ("type",):
        items = [_item_help(item.id) for item in ITEMS.values() if name in item.grader_types]
        return "\n".join([f"A grader of type `{name}` is held to:", "", *items]) if items else None
    return None


def _item_help(item: str) -> str:
    return f"- **{item}** {ITEMS[item].title}"


def _markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)
