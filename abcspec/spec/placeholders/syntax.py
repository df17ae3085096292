"""Reading tree-sitter's trees of shell code."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

EXPANSIONS = {"simple_expansion", "expansion", "command_substitution", "arithmetic_expansion", "process_substitution"}


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


def parse(source: bytes) -> Node:
    return Parser(_language()).parse(source).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def descendants(node: Node) -> Iterator[Node]:
    """The node itself, and then all below it in the order of the source."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def unescaped(text: str, special: str | None = None) -> str:
    """Without the backslashes that quote one of these characters, or by default any."""
    kept, characters = [], iter(text)
    for character in characters:
        if character != "\\":
            kept.append(character)
        elif (following := next(characters, "")) != "\n":
            kept.append(following if following and (special is None or following in special) else f"\\{following}")
    return "".join(kept)


def unquoted_positions(text: str) -> Iterator[int]:
    """Of the characters that are no backslash, and follow none that quotes them."""
    positions = iter(range(len(text)))
    for position in positions:
        if text[position] == "\\":
            next(positions, None)
        else:
            yield position


def is_misread(node: Node) -> bool:
    """The grammar reads on into the next line after an open `[`, and where that line starts with a backslash."""
    if node.type == "test_command" and node.children[0].type == "[":
        return "\n" in text_of(node).replace("\\\n", "")
    if node.type == "heredoc_redirect":
        source, start = node.text or b"", node.start_byte
        for before, after in pairwise(node.children):
            gap = source[before.end_byte - start : after.start_byte - start]
            if after.type == "heredoc_body":
                return bool(gap.strip())
            if b"\n" in gap.replace(b"\\\n", b""):
                return True
    return node.type == "word" and text_of(node).startswith("\n")


def may_be_several_words(word: Node) -> bool:
    if word.type in ("concatenation", "command_name"):
        return any(map(may_be_several_words, word.children))
    if word.type == "string":
        return any(part.type in EXPANSIONS and "@" in text_of(part) for part in word.children)
    return word.type != "raw_string" and not set("*?[{$`").isdisjoint(text_of(word))


def redirects_of(command: Node) -> list[Node]:
    """The grammar hangs them on the list or pipeline that the command ends."""
    found, node = [child for child in command.children if child.type.endswith("_redirect")], command
    while (parent := node.parent) and parent.type in ("redirected_statement", "list", "pipeline", "negated_command"):
        if parent.type == "redirected_statement":
            found += [child for child in parent.children if child.type.endswith("_redirect") and child != node]
        if parent.type != "redirected_statement" and parent.children[-1] != node:
            break
        node = parent
    for redirect in found:
        found += [child for child in redirect.children if child.type.endswith("_redirect")]
    return found


def words_of(command: Node, source: bytes) -> list[list[Node]]:
    """Each word as its nodes: the grammar splits one at a line's continuation."""
    nodes = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    for redirect in redirects_of(command):
        # The grammar takes the arguments after a redirection for a part of it.
        nodes += [*redirect.children_by_field_name("destination")[1:], *redirect.children_by_field_name("argument")]
    words: list[list[Node]] = []
    for node in sorted(nodes, key=lambda node: node.start_byte):
        if words and not source[words[-1][-1].end_byte : node.start_byte].replace(b"\\\n", b""):
            words[-1].append(node)
        else:
            words.append([node])
    return words


def feeders_of(node: Node) -> Iterator[Node]:
    """What may end up on this command's standard input: earlier stages of a pipeline, and redirections."""
    if node.type == "command":
        yield from redirects_of(node)
    for parent in ancestors(node):
        if parent.type == "pipeline":
            yield from (stage for stage in parent.named_children if stage.end_byte <= node.start_byte)
            # In `cat <<END | sh`, the grammar puts the rest of the pipeline inside the redirection.
            if parent.children[0].type in ("|", "|&") and parent.parent and parent.parent.parent:
                yield parent.parent.parent
        elif parent.type == "redirected_statement" and parent.children[0].type not in ("command", "list", "pipeline"):
            yield from parent.children[1:]
