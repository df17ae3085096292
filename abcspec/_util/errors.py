"""The one error that reaches users: abcspec could not do the job (exit 2)."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple


class Complaint(NamedTuple):
    message: str
    path: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.path, self.line, self.column) if part is not None)
        return f"{place}: {self.message}" if place else self.message


class InputError(Exception):
    """Everything that is wrong with one input, so that it can be mended in one go."""

    def __init__(self, *complaints: Complaint | str) -> None:
        self.complaints = list(dict.fromkeys(Complaint(c) if isinstance(c, str) else c for c in complaints))
        super().__init__("\n".join(map(str, self.complaints)))

    def __reduce__(self) -> tuple[type["InputError"], tuple[Complaint, ...]]:
        return InputError, tuple(self.complaints)


@contextmanager
def refusing_os_errors(action: Literal["read", "written"], path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(Complaint(f"cannot be {action}: {error.strerror or error}", path)) from None
