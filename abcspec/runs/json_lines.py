"""JSON Lines, one record at a time."""

import json
from collections.abc import Iterator

from abcspec._util.errors import Complaint, InputError
from abcspec._util.phrases import quote
from abcspec.benchmark.strict_json import DECODER, RepeatedKey, json_cause
from abcspec.runs.columns import Record
from abcspec.spec.files import check_utf8, lines_of


class TornLine(InputError):
    """The last line is not JSON, as when its writer was killed."""


def json_records(path: str, data: bytes) -> Iterator[Record]:
    check_utf8(data, path)
    for line, text in enumerate(lines := lines_of(data), 1):
        if text.isspace():
            continue
        try:
            record = DECODER.decode(text.rstrip("\r\n"))
        except json.JSONDecodeError as error:
            message = f"invalid JSON: {json_cause(error)}; each line must hold one whole object"
            kind = InputError if any(rest.replace("\0", "").strip() for rest in lines) else TornLine
            raise kind(Complaint(message, path, line, error.colno)) from None
        except RepeatedKey as error:
            raise InputError(Complaint(str(error), path, line)) from None
        except (RecursionError, ValueError):
            raise InputError(Complaint("is nested too deeply, or has a number too long", path, line)) from None
        if not isinstance(record, dict):
            raise InputError(Complaint(f"a row must be a JSON object, not {quote(record, 30)}", path, line))
        yield line, record
