"""The base of every part of a spec, and the kinds of value that its fields take."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    PlainValidator,
    Tag,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import PydanticCustomError

from abcspec._util.phrases import shorten, suggest
from abcspec.spec.document import Pointer, WrittenFloat
from abcspec.spec.facts import read_fact
from abcspec.spec.files import matching_files


class Context(NamedTuple):
    """What field checks need from outside their own value. Checking there shows all errors at once."""

    folder: Path
    names: Mapping[str, Callable[[], Collection[str]]]
    suggest: Callable[[str, Collection[str]], str] = suggest


class Node(BaseModel):
    # Built on first use: start-up is most of a lint.
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)
    _pointer: Pointer = ()

    def at(self, *keys: str | int) -> Pointer:
        return (*self._pointer, *keys)

    @classmethod
    def omitted(cls) -> Self:
        """All defaults, without building a validator for this class alone."""
        return cls.model_construct()

    @classmethod
    def keys(cls) -> list[str]:
        return [info.alias or name for name, info in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _empty_means_omitted(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        known = cls.keys()
        # An unknown key carries the known ones, for the message to name the nearest.
        return {
            key: value if key in known else known
            for key, value in data.items()
            if value is not None or key not in known
        }

    def place(self, pointer: Pointer) -> None:
        self._pointer = pointer
        for name, info in type(self).model_fields.items():
            value, child = getattr(self, name), (*pointer, info.alias or name)
            if isinstance(value, Node):
                value.place(child)
            elif isinstance(value, list):
                for index, entry in enumerate(value):
                    if isinstance(entry, Node):
                        entry.place((*child, index))

    def only_one_of(self, *names: str, required: bool = False) -> None:
        fields = type(self).model_fields
        keys = [f"`{fields[name].alias or name}`" for name in names]
        given = [key for name, key in zip(names, keys, strict=True) if name in self.model_fields_set]
        if len(given) > 1:
            raise invalid(f"{' and '.join(given)} exclude each other")
        if required and not given:
            raise invalid(f"needs one of {', '.join(keys)}")


def field(description: str, *items: str, default: Any = None, **options: Any) -> Any:
    """A field, with its hover help and the checklist items that it bears on."""
    if "default_factory" not in options:
        options["default"] = default
    if items:
        description += f" Checklist: {', '.join(items)}."
        options["json_schema_extra"] = {"x-items": list(items)}
    return Field(description=description, **options)


def invalid(message: str) -> PydanticCustomError:
    return PydanticCustomError("abcspec", "{message}", {"message": message})


def as_written(value: Any) -> Any:
    if isinstance(value, WrittenFloat):
        return value.text
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _fact(value: Any, info: ValidationInfo) -> bool | str | None:
    value = as_written(value)
    if isinstance(value, bool):
        return value
    if not isinstance(value, str):
        raise invalid("must be true, false, or a sentence that says how")
    assert info.field_name
    return read_fact(info.field_name, value)


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise invalid("must be a number, not true or false")
    return value


def checked_selector(expression: str) -> str:
    if re.fullmatch(r"[A-Za-z_]\w*", expression, re.ASCII):
        return expression
    if re.fullmatch(r"\w[\w -]*", expression):
        return f'"{expression}"'  # A column name with a space, a hyphen or an accent.
    import jmespath

    try:
        jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError) as error:
        # The library's own message lists its parser's tokens.
        position = getattr(error, "lex_position", getattr(error, "lexer_position", None))
        rest = "" if position is None else shorten(expression[position:], 20)
        where = "" if position is None else f": it goes wrong at `{rest}`" if rest else ": it ends too early"
        advice = "write a field's name that has signs in it as '\"Answer (final)\"'"
        if position and re.search(r"[=<>]\s*$", expression[:position]):
            advice = "write a number as `1`, with the backticks, and a text as 'test'"
        raise invalid(f"is not a JMESPath expression{where}; {advice}") from None
    return expression


def missing_file(name: str, info: ValidationInfo) -> PydanticCustomError:
    path = info.context.folder / name  # type: ignore[union-attr]
    try:
        beside = os.listdir(path.parent)
    except (OSError, ValueError):
        beside = []
    hint = info.context.suggest(path.name, beside)  # type: ignore[union-attr]
    return invalid(f"no such file: {name} (paths are relative to the spec){hint if '?' in hint else ''}")


def existing_files(pattern: str, info: ValidationInfo) -> str:
    if info.context and not matching_files(info.context.folder, pattern):
        raise missing_file(pattern, info)
    return pattern


def existing_file(name: str, info: ValidationInfo) -> str:
    if info.context and not os.path.isfile(info.context.folder / name):
        raise missing_file(name, info)
    return name


def _function(reference: str, info: ValidationInfo) -> str:
    module, _, name = reference.rpartition(":")
    if not module or not all(part.isidentifier() for part in name.split(".")):
        raise invalid("must be `file.py:function` or `package.module:function`")
    if module.endswith(".py") or "/" in module:
        existing_file(module, info)
    return reference


def name_of(kind: str) -> AfterValidator:
    def check(name: str, info: ValidationInfo) -> str:
        if info.context and name not in (known := info.context.names[kind]()):
            raise invalid(f"no {kind} is named `{name}`{info.context.suggest(name, known)}")
        return name

    return AfterValidator(check)


def _one_or_many(entry: dict[str, Any]) -> tuple[BeforeValidator, WithJsonSchema]:
    return (
        BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
        WithJsonSchema({"anyOf": [entry, {"type": "array", "items": entry}]}),
    )


_TEXT_SCHEMA = {"type": ["string", "number"]}
ONE_OR_MANY = _one_or_many({"type": "string"})

Text = Annotated[str, BeforeValidator(as_written), WithJsonSchema(_TEXT_SCHEMA)]
"""Text that YAML may take for a number: a version, an id, a commit."""
Texts = Annotated[list[Text], *_one_or_many(_TEXT_SCHEMA)]
Fact = Annotated[bool | str | None, PlainValidator(_fact), WithJsonSchema({"type": ["boolean", "string", "number"]})]
"""True, or a sentence that says how; False for a known lack; None when undeclared; or an `Unconfirmed` sentence."""
Number = Annotated[float, BeforeValidator(_number)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(_number)]
Size = Annotated[float, Field(ge=0), BeforeValidator(_number)]
Seconds = Annotated[float, Field(gt=0, le=86_400), BeforeValidator(_number)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_number)]
Selector = Annotated[str, AfterValidator(checked_selector)]
File = Annotated[str, AfterValidator(existing_file)]
Function = Annotated[str, AfterValidator(_function)]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class FromTask(Node):
    """A value that each task gives for itself."""

    field: Selector = Field(description="JMESPath into the task's record.")


UNION_TAGS = ("<value>", "<field>")
T = TypeVar("T")
PerTask = Annotated[
    Annotated[T, Tag("<value>")] | Annotated[FromTask, Tag("<field>")],
    Discriminator(lambda value: "<field>" if isinstance(value, dict) else "<value>"),
]
