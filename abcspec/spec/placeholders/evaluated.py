"""The shell's own constructs that read a word again after they have expanded it."""

from tree_sitter import Node

from abcspec.spec.placeholders.syntax import ancestors, text_of

ARITHMETIC = "would be evaluated as arithmetic, which can run commands; use `expr`, or `[ {id} -eq 1 ]`"
NAME = "would name a variable or a function; write it as a value, as in `NAME={id}`"
_TEXT_OPERATORS = {":-", "-", ":=", "=", ":+", "+", ":?", "?", "#", "##", "%", "%%", "/", "//", "/#", "/%"}
_EVALUATING_TESTS = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}


def _opens_with(node: Node, token: str) -> bool:
    return bool(node.children) and node.children[0].type == token


def evaluated_parts(node: Node) -> list[tuple[Node, str]]:
    """Each with the cause for refusing a value there."""
    kind, children = node.type, node.children
    if kind in ("arithmetic_expansion", "subscript") or _opens_with(node, "(("):
        return [(part, ARITHMETIC) for part in children[kind == "subscript" :]]
    if kind == "c_style_for_statement":
        return [(part, ARITHMETIC) for part in children[:-1]]
    if kind == "expansion":
        operators = [index for index, part in enumerate(children) if index > 1 and not part.is_named]
        operator = children[operators[0]].type if operators else "}"
        if children[1].type == "!" or operator == "@":
            return [(node, NAME)]
        return [] if operator in _TEXT_OPERATORS else [(part, ARITHMETIC) for part in children[2:]]
    if kind in ("binary_expression", "unary_expression"):
        operator = text_of(node.child_by_field_name("operator"))
        test = next((above for above in ancestors(node) if above.type == "test_command"), node)
        if operator == "-v" or (operator in _EVALUATING_TESTS and _opens_with(test, "[[")):
            return [(part, NAME if operator == "-v" else ARITHMETIC) for part in children]
    if kind in ("declaration_command", "unset_command"):
        flags = "".join(text_of(part) for part in children if text_of(part).startswith("-"))
        if set(flags) & set("inaA"):
            return [(part, ARITHMETIC) for part in children if part.type == "variable_assignment"]
        return [(part, NAME) for part in children if part.type != "variable_name" and not _is_assignment(part)]
    if kind == "function_definition":
        return [(part, NAME) for part in node.children_by_field_name("name")]
    if kind == "file_redirect" and any(part.type in (">&", "<&") for part in children):
        targets = node.children_by_field_name("destination")[:1]
        return [(part, "would name a file descriptor; redirect with `>`") for part in targets]
    return []


def _is_assignment(node: Node) -> bool:
    name, equals, _ = text_of(node).lstrip("\"'").partition("=")
    return node.type == "variable_assignment" or bool(equals and name.isidentifier())
