"""Where a shell line passes a task's value on: to a variable, to its output, or to a file that it runs."""

import posixpath

from tree_sitter import Node

from abcspec.spec.placeholders.arguments import uses_of
from abcspec.spec.placeholders.marks import Marks
from abcspec.spec.placeholders.programs import Use, program_name, script_files
from abcspec.spec.placeholders.syntax import descendants, feeders_of, redirects_of, text_of


def holds_value(node: Node, marks: Marks) -> bool:
    """Whether this word, or part of one, expands to a text with a task's value in it."""
    if node.type in ("command_substitution", "process_substitution"):
        return prints_value(node, marks)
    if node.type in ("variable_name", "special_variable_name"):
        return text_of(node) in marks.holders
    if node.type == "heredoc_body":
        text = text_of(node)
        return bool(marks.from_task(text)) or any(f"${name}" in text or f"${{{name}" in text for name in marks.holders)
    if not node.children:
        return bool(marks.from_task(text_of(node)))
    marks.spend(0)
    return any(holds_value(child, marks) for child in node.children)


def prints_value(node: Node, marks: Marks) -> bool:
    """What other programs make of their arguments is their own text."""
    marks.spend(node.descendant_count)
    for inner in descendants(node):
        if inner.type in ("heredoc_body", "herestring_redirect") and holds_value(inner, marks):
            return True
        is_printer = inner.type == "command" and _name(inner) in ("echo", "printf", "yes", "basename", "dirname")
        if is_printer and any(holds_value(word, marks) for word in inner.children_by_field_name("argument")):
            return True
    return False


def is_fed_value(command: Node, marks: Marks) -> bool:
    return any(prints_value(feeder, marks) for feeder in feeders_of(command))


def note_holders(root: Node, marks: Marks) -> None:
    """Adds the variables that are given a value, wherever in the script that happens."""
    nodes = list(descendants(root))
    functions = {text_of(node.child_by_field_name("name")) for node in nodes if node.type == "function_definition"}
    known = -1
    while known < len(marks.holders):
        known = len(marks.holders)
        marks.spend(len(nodes))
        for node in nodes:
            if node.type in ("variable_assignment", "for_statement"):
                if any(holds_value(value, marks) for value in node.children_by_field_name("value")):
                    marks.holders.add(text_of(node.named_children[0]).partition("[")[0])
            elif node.type == "command":
                words = node.children_by_field_name("argument")
                if _name(node) in ("read", "mapfile", "readarray") and is_fed_value(node, marks):
                    marks.holders |= {"REPLY", "MAPFILE", *map(text_of, words)}
                elif _name(node) in ("set", *functions):
                    words = [word for word in words if text_of(word) != "--"]
                    if given := {str(number) for number, word in enumerate(words, 1) if holds_value(word, marks)}:
                        marks.holders |= {*given, "@", "*"}


def files_run(root: Node, marks: Marks) -> dict[str, Use]:
    found: dict[str, Use] = {}
    for command in (node for node in descendants(root) if node.type == "command"):
        nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
        words = list(map(_bare, nodes))
        found |= script_files(words, uses_of(words, marks))
    return found


def files_written(command: Node) -> list[str]:
    redirects = (node for node in redirects_of(command) if any(part.type in (">", ">>") for part in node.children))
    return [posixpath.normpath(_bare(node.child_by_field_name("destination"))) for node in redirects]


def _bare(word: Node | None) -> str:
    return text_of(word).replace('"', "").replace("'", "")


def _name(command: Node) -> str:
    return program_name(text_of(command.child_by_field_name("name")))
