"""Tells a variable's secrets from plain settings, by its name and by the look of its value."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from abcspec._util.patterns import lazy_pattern

_SECRET_NAME = lazy_pattern(
    r"(?:PASSWORD|PASSWD|PASSPHRASE|PASSCODE|SECRET|TOKEN|CREDENTIAL|(?:API|ACCESS|PRIVATE|AUTH)_?KEY)S?_"
    r"|_(?:PASS|PW|PSK|PIN|CREDS|AUTHORIZATION|BEARER|COOKIES?|JWT)_|._PWD_"
)
# These also name settings, as in `SORT_KEY=name` and `AUTH=basic`.
_MAYBE_SECRET_NAME = lazy_pattern(r"KEYS?_|_(?:AUTH|PAT|SALT|SIG|SIGNATURE|WEBHOOK)_")
_SETTING_NAME = lazy_pattern(
    r"_(?:FILE|PATH|DIR|SOCK|URL|URI|HOST|ENDPOINT|NAME|USER|USERNAME|ENV|VAR|FIELD|COLUMN|HEADER|MODE|TYPE|METHOD"
    r"|PROVIDER|BACKEND|FORMAT|LIMIT|BUDGET|COUNT|LENGTH|SIZE|TTL|RATE|SCORE|MARK|THRESHOLD|ENABLED)_$"
    r"|_(?:MAX|MIN|NUM|USE|PASS_AT)_|_(?:EOS|BOS|PAD|STOP|UNK)_TOKEN"
    r"|_(?:ANSWER|SORT|PRIMARY|CACHE|PUBLIC|ID|INPUT|OUTPUT|TARGET|LABEL|SCORE|REWARD|METRIC|RESULT|PROMPT)_KEYS?_"
)
_DIGEST_NAME = lazy_pattern(r"_(?:SHA\d*|COMMIT|REV|REVISION|REF|DIGEST|CHECKSUM|VERSION|IMAGE)_")
_CHOICE_NAME = lazy_pattern(r"_(?:MODEL|JUDGE|TOKENIZER|DATASET|SPLIT|SUITE|TASK|GRADER|DEVICE|DTYPE|ENGINE|DB)_$")
_PLACEHOLDER = lazy_pattern(
    r"true|false|none|null|empty|test|bearer|basic|dummy|fake|mock|local|unset|unused|default", re.IGNORECASE
)
_WORD_OR_NUMBER = lazy_pattern(r"[A-Za-z][a-z]{0,7}|[\d.]{1,7}")

_URL_PASSWORD = lazy_pattern(r"://[^\s:/@]*:([^\s/]+|[^\s@:]+)@")
_SCHEME_TOKEN = lazy_pattern(r"\b(?:Bearer|Basic) +([\w.~+/=-]{8,})")
_PAIR = lazy_pattern(
    r"""(?<![\w-])(?:([\w-]{2,60})["']? ?[=:] ?|--([\w-]{2,60}) )(?=(?:"([^"]*)"|'([^']*)'|([^\s;&,"']+)))"""
)
_ISSUED_TOKEN = lazy_pattern(
    r"(?<![\w-])(?:[sprg]k[-_](?=[\w-]*\d|[\w-]{16})|(?:gh[pousr]|github_pat|hf|gsk|npm|whsec)_(?=\w*\d|[^\W_]{16})"
    r"|(?:glpat|xox[a-z]|xai|pplx|nvapi|pypi)-(?=[\w-]*\d)|A[KS]IA|AIza|ya29\.|eyJ)[\w.+/=-]{6,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY(?s:.*)"
)
_CALLS_ITSELF_SECRET = lazy_pattern(r"(?=[\w!-]{10,}$).*(?:secret|passw)", re.IGNORECASE)
_MADE_UP_WORD = lazy_pattern(r"(?=.*?(?:[A-Za-z]{4}\d|(?<!\d)(?!20\d\d)\d{4}|\w[!#$%^]))(?=.*?[A-Za-z])[^\s/.,]{8,200}")
_UUID = lazy_pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_RUN = lazy_pattern(r"[A-Za-z0-9]{8,}")
_PIECE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_HEX = lazy_pattern(r"[0-9a-f]+")
_PART_OF_ADDRESS = lazy_pattern(r"""[^\s/:@?&=;,"']+""")


@lru_cache(maxsize=4096)
def credentials_in(name: str, value: str) -> tuple[str, ...]:
    """The whole value, or the parts of it that are secret, such as the password in a URL."""
    value = value.strip()
    found = [*_by_name(name, value), *_by_look(name, value), *_URL_PASSWORD.findall(value)]
    found += [*_SCHEME_TOKEN.findall(value), *_ISSUED_TOKEN.findall(value)]
    # A query, a connection string, JSON, or a command's options.
    for key, option, *spellings in _PAIR.findall(value):
        found += _by_name(key or option, "".join(spellings))
    return tuple(secret for secret in dict.fromkeys(found) if not is_placeholder(secret))


def may_be_password(name: str, value: str) -> bool:
    """Such as `hunter2-own`. That is too slight a sign for a whole environment, but enough in `run.env`."""
    words = _words(name)
    is_setting = _SETTING_NAME.search(words) or _DIGEST_NAME.search(words) or _CHOICE_NAME.search(words)
    return bool(_MADE_UP_WORD.fullmatch(value) and not is_setting)


def is_placeholder(value: str) -> bool:
    """What stands in for a key that a local server does not ask for."""
    return not value or bool(_PLACEHOLDER.fullmatch(value))


def _by_name(name: str, value: str) -> Iterator[str]:
    words = _words(name)
    is_likely = _SECRET_NAME.search(words) or (
        _MAYBE_SECRET_NAME.search(words) and not _WORD_OR_NUMBER.fullmatch(value)
    )
    if is_likely and not _SETTING_NAME.search(words) and not _is_path(value):
        yield value


def _by_look(name: str, value: str) -> Iterator[str]:
    if _is_path(value):
        return
    if _CALLS_ITSELF_SECRET.match(value) or _UUID.fullmatch(value):
        yield value
    may_be_digest = bool(_DIGEST_NAME.search(_words(name)))
    for part in _PART_OF_ADDRESS.findall(value) if re.search(r"[\s:;,]", value) else [value]:
        if any(_is_random(run) and not (may_be_digest and _HEX.fullmatch(run)) for run in _RUN.findall(part)):
            yield part


def _is_random(run: str) -> bool:
    """Chance changes between digits, capitals and small letters more often than a name like `Qwen2ForCausalLM`."""
    pieces = _PIECE.findall(run)
    has_both = not run.isalpha() and not run.isdigit()
    is_long = has_both and (len(run) >= 24 or (len(run) >= 12 and bool(_HEX.fullmatch(run))))
    return is_long or (len(pieces) >= 5 and len(run) < 3 * len(pieces))


def _is_path(value: str) -> bool:
    """A key in Base64 may start with a slash too, but not with a folder that is there."""
    top = re.match(r"/[^/:]+", value)
    return value.startswith(("./", "../", "~/")) or bool(top and os.path.isdir(top[0]))


def _words(name: str) -> str:
    """`_API_KEY_`, for `apiKey` or `api-key`."""
    return "_" + re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+|(?=\d+$)(?<!\d)", "_", name).upper().strip("_") + "_"
