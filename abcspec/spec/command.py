"""`run.command`: a shell line, or a list of words."""

from typing import Annotated, Any

from pydantic import PlainValidator, WithJsonSchema

from abcspec.spec.fields import as_written, invalid


def _command(value: Any) -> str | list[str]:
    words = [as_written(word) for word in value] if isinstance(value, list) else [value]
    if not words or not all(isinstance(word, str) for word in words) or not words[0].strip():
        raise invalid("must be a command line, or a list of its words; quote a word that starts with `{`")
    command = words if isinstance(value, list) else words[0]
    if any("{id}" in word or "{task." in word for word in words):
        _check_placeholders(command)
    return command


def _check_placeholders(command: str | list[str]) -> None:
    from abcspec.spec.placeholders.marks import Unsafe
    from abcspec.spec.placeholders.template import template

    try:
        template(command)
    except Unsafe as error:
        raise invalid(str(error)) from None


Command = Annotated[
    str | list[str],
    PlainValidator(_command),
    WithJsonSchema({"type": ["string", "array"], "items": {"type": ["string", "number"]}}),
]
