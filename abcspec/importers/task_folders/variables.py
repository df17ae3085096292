"""`${NAME}` in a task's settings, as Harbor and Compose each fill it in."""

import re
from collections.abc import Mapping

from abcspec.importers.task_folders.folder import Need

_WHOLE_VALUE = re.compile(r"\$\{([^}:]+)(?::-(.*))?\}")
_IN_COMPOSE = re.compile(
    r"\$(?:(?P<dollar>\$)|(?P<bare>[A-Za-z_]\w*)"
    r"|\{(?P<braced>[A-Za-z_]\w*)(?:(?P<operator>:?[-?+])(?P<other>[^{}]*(?:\{[^{}]*\}[^{}]*)*))?\}|\{)",
    re.ASCII,
)
_NEEDS: tuple[Need, ...] = ("optional", "wanted", "required")


class Variables:
    """Fills in the variables of one task, and notes which it looked for in the user's environment."""

    def __init__(self, host: Mapping[str, str] | None = None) -> None:
        """Without `host`, a variable that only the user's environment could give stays as written."""
        self._host = host
        self.asked: dict[str, Need] = {}
        self.malformed: list[str] = []
        """The texts that Compose would refuse."""

    def for_harbor(self, env: Mapping[str, str]) -> dict[str, str]:
        """Harbor fills in only a value that is one `${NAME}` or `${NAME:-default}`, and nothing more."""
        filled = dict(env)
        for key, value in env.items():
            if match := _WHOLE_VALUE.fullmatch(value):
                name, default = match.groups()
                found = self.from_host(name, "required" if default is None else "optional")
                filled[key] = next(text for text in (found, default, value) if text is not None)
        return filled

    def for_compose(
        self,
        text: str,
        given: Mapping[str, str],
        defaults: Mapping[str, str],
        need: Need = "wanted",
        keeps_unset: bool = False,
    ) -> str:
        """The harness's `given` variables win over the user's, and those over the `defaults` of a `.env` file."""

        def replace(match: re.Match[str]) -> str:
            name, operator = match["bare"] or match["braced"], match["operator"] or ""
            if not name:
                self.malformed += [] if match["dollar"] else [text]
                return match["dollar"] or match[0]
            value = given.get(name)
            if value is None:
                own_need: Need = "required" if "?" in operator else need
                value = self.from_host(
                    name, "optional" if name in defaults or operator[-1:] in ("-", "+") else own_need
                )
            value = defaults.get(name) if value is None else value
            is_set = bool(value) if operator.startswith(":") else value is not None
            if operator.endswith("+" if is_set else "-"):
                return _IN_COMPOSE.sub(replace, match["other"])
            if value is None and "+" not in operator and (self._host is None or keeps_unset):
                return match[0]
            return value or ""

        return _IN_COMPOSE.sub(replace, text)

    def from_host(self, name: str, need: Need) -> str | None:
        self.asked[name] = max(self.asked.get(name, need), need, key=_NEEDS.index)
        return (self._host or {}).get(name)
