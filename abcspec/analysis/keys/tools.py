"""The tools that a task's record offers, in the shapes of OpenAI, Anthropic, MCP, Gemini and BFCL."""

from typing import Any, NamedTuple

from abcspec.analysis.keys.literals import literal

_SCHEMA_FIELDS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema")
_WRAPPERS = ("tools", "function_declarations", "functionDeclarations")


class Toolbox(NamedTuple):
    schemas: dict[str, dict[str, Any]]
    """Each tool's schema of arguments, by its `plain_name`. It is empty where the record gives none."""
    is_whole: bool
    """Whether every entry could be read, so that any other name is no tool."""


def plain_name(name: str) -> str:
    """Some APIs allow no dot in a name, and some put `functions.` before it."""
    return name.removeprefix("functions.").replace(".", "_")


def toolbox(listed: Any) -> Toolbox | None:
    entries = _entries(literal(listed) if isinstance(listed, str) else listed)
    schemas: dict[str, dict[str, Any]] = {}
    is_whole = True
    for entry in entries:
        tool = entry["function"] if isinstance(entry, dict) and isinstance(entry.get("function"), dict) else entry
        if isinstance(tool, dict) and isinstance(tool.get("name"), str):
            name = plain_name(tool["name"])
            # Of two tools with one name, either may be meant.
            schema = _schema(tool)
            schemas[name] = schema if schemas.get(name, schema) == schema else {}
        else:
            is_whole = False
    return Toolbox(schemas, is_whole) if any(schemas.values()) else None


def _entries(value: Any, depth: int = 0) -> list[Any]:
    if depth > 4:
        return [value]
    if isinstance(value, list):
        return [entry for item in value for entry in _entries(item, depth + 1)]
    if isinstance(value, str):
        return [literal(value) if value.startswith("{") else value]
    if not isinstance(value, dict) or "name" in value or "function" in value:
        return [value]
    if wrapper := next((name for name in _WRAPPERS if name in value), None):
        return _entries(value[wrapper], depth + 1)
    if all(isinstance(tool, dict) for tool in value.values()):
        return [{"name": name} | tool for name, tool in value.items()]
    return [value]


def _schema(tool: dict[str, Any]) -> dict[str, Any]:
    schema = next((tool[name] for name in _SCHEMA_FIELDS if name in tool), None)
    schema = literal(schema) if isinstance(schema, str) else schema
    if not isinstance(schema, dict):
        return {}
    is_bare = all(isinstance(entry, dict) and isinstance(entry.get("type"), str) for entry in schema.values())
    return {"properties": schema} if schema and is_bare else schema
