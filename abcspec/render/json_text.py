"""The frame of every JSON document: its format's version, and any errors."""

import json
from collections.abc import Sequence
from typing import Any

from abcspec._util.errors import Complaint
from abcspec.spec.formats import JSON_VERSION


def json_text(document: dict[str, Any], complaints: Sequence[Complaint] = ()) -> str:
    errors = {"errors": [complaint._asdict() for complaint in complaints]} if complaints else {}
    return json.dumps({"version": JSON_VERSION, **document, **errors}, indent=2, allow_nan=False)
