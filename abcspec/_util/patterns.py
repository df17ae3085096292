"""Regular expressions that are compiled on first use, for modules that every lint imports and few need all of."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, text: str, flags: int) -> None:
        self._source = text, flags

    def __getattr__(self, name: str) -> Any:
        # Kept on the instance, so that later calls go straight to the compiled pattern.
        value = vars(self)[name] = getattr(re.compile(*self._source), name)
        return value


def lazy_pattern(text: str, flags: int = 0) -> re.Pattern[str]:
    """Has a pattern's methods. The functions of `re` do not take it."""
    return cast(re.Pattern[str], _LazyPattern(text, flags))
