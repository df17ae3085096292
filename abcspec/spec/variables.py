"""`${NAME}` in a value of `run.env`."""

import os
import re

VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")


def expanded(value: str) -> str:
    return VARIABLE.sub(lambda match: os.environ.get(match[1], ""), value)
