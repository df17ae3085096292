"""Requests to a judge's server, repeated while it is busy."""

import contextlib
import json
import math
import time
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import TIMEOUT_MAX, Event, Thread
from typing import NamedTuple
from urllib.parse import unquote
from weakref import WeakValueDictionary

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader, LocationParseError, ReadTimeoutError
from urllib3.util import Url, parse_url

from abcspec import __version__
from abcspec.runners.job import Aborted, CallCount
from abcspec.runners.judge.completion import NoVerdict, error_text
from abcspec.spec.files import MIB
from abcspec.spec.run import Chat

BACK_OFF = (0.5, 1.0, 2.0, 4.0)
"""Seconds before each retry, where the server names none."""
MOST_RETRIES = 7
LONGEST_WAIT = 120
_LARGEST_BODY = 16 * MIB


class _Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass
class _Pause:
    """The wait that a server has asked for. It holds for every runner that calls there."""

    until: float = 0
    said: str = ""


_PAUSES = WeakValueDictionary[tuple[str, str], _Pause]()


class ChatEndpoint:
    def __init__(self, chat: Chat, env: Mapping[str, str], timeout: float) -> None:
        self.key = env.get(chat.key_env, "").strip() if chat.key_env else ""
        self._url = _completions_url(env.get(chat.url_env, ""))
        self.fault: str | None = None
        """Why no request can be made. It quotes neither value: an address may hold a password too."""
        if not self._url:
            self.fault = f"{chat.url_env} must hold an address that starts with http:// or https://"
        elif not (self.key.isascii() and self.key.isprintable()):
            self.fault = f"{chat.key_env} holds a line break, or another character that no key has"
        self._env, self._timeout = env, timeout
        self._pause = _PAUSES.setdefault((str(self._url), self.key), _Pause())
        self._failures = 0
        """Busy responses in a row, over all calls, so that a server that stays down is waited for only once."""
        self._aborted = Event()
        self._inbox = SimpleQueue[_Response | Exception]()

    def ask(self, request: Mapping[str, object], count: CallCount | None) -> bytes:
        """Raises `NoVerdict`, or `TimeoutError` if one request takes too long. Waits are no part of that time."""
        if not self._can_wait():
            if count:
                count.give_back()
            raise NoVerdict("the judge was not called, since its server asked for a wait", self._pause.said)
        delay = 0.0
        while True:
            self._wait(delay)
            response = self._post(json.dumps(request).encode())
            if response.status != 429 and response.status < 500:
                self._failures = 0
                return _body_of(response)
            delay = self._before_retry(response, count)

    def abort(self) -> None:
        self._aborted.set()
        self._inbox.put(Aborted())

    def _before_retry(self, response: _Response, count: CallCount | None) -> float:
        """Counts a retry and returns its back-off, or raises why there is none."""
        self._failures += 1
        cause, said = f"the judge's server answered {response.status}", error_text(response.body)
        if (asked := retry_after(response.headers.get("Retry-After", ""))) is not None:
            self._pause.until, self._pause.said = max(self._pause.until, time.monotonic() + asked), said
        if self._failures > (len(BACK_OFF) if asked is None else MOST_RETRIES):
            raise NoVerdict(f"{cause}, and retries did not help", said)
        if not self._can_wait():
            raise NoVerdict(f"{cause}, and asks for a wait of more than {LONGEST_WAIT} s", said)
        if not (count and count.take()):
            raise NoVerdict(f"{cause}, and `--max-calls` leaves no call for a retry", said)
        return BACK_OFF[self._failures - 1] if asked is None else 0

    def _can_wait(self) -> bool:
        return self._pause.until - time.monotonic() <= (LONGEST_WAIT if self._failures <= MOST_RETRIES else 0)

    def _wait(self, seconds: float) -> None:
        self._aborted.wait(max(seconds, min(self._pause.until - time.monotonic(), LONGEST_WAIT)))

    def _post(self, body: bytes) -> _Response:
        """In a thread of its own, since a socket that is being read heeds neither Ctrl-C nor a deadline."""
        inbox = self._inbox = SimpleQueue()
        if self._aborted.is_set():
            raise Aborted

        def send() -> None:
            try:
                inbox.put(self._exchange(body))
            except Exception as error:
                inbox.put(error)

        Thread(target=send, daemon=True).start()
        try:
            result = inbox.get(timeout=min(self._timeout, TIMEOUT_MAX))
        except Empty:
            raise TimeoutError from None
        if isinstance(result, ReadTimeoutError):
            raise TimeoutError
        if isinstance(result, HTTPError | OSError):
            raise NoVerdict("the request to the judge's server failed", str(result.__cause__ or result))
        if isinstance(result, Exception):
            raise result
        return result

    def _exchange(self, body: bytes) -> _Response:
        headers = {"Content-Type": "application/json", "User-Agent": f"abcspec/{__version__}"}
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        assert self._url
        # The client repeats nothing by itself: each request must be counted, and the key must go nowhere else.
        with (
            _client(self._url, self._env) as client,
            client.request(
                "POST",
                self._url.url,
                body=body,
                headers=headers,
                retries=False,
                redirect=False,
                timeout=self._timeout,
                preload_content=False,
            ) as response,
        ):
            return _Response(response.status, response.headers, response.read(_LARGEST_BODY + 1))


def retry_after(header: str) -> float | None:
    """The seconds that a `Retry-After` header asks for, by a number or a date."""
    with contextlib.suppress(ValueError):
        return seconds if 0 <= (seconds := float(header)) < math.inf else None
    with contextlib.suppress(InvalidHeader, ValueError, OverflowError):
        return urllib3.Retry().parse_retry_after(header)
    return None


def _body_of(response: _Response) -> bytes:
    cause = f"the judge's server answered {response.status}"
    if 300 <= response.status < 400:
        place = response.headers.get("Location", "").partition("?")[0]
        raise NoVerdict(f"{cause}, a redirect, which is never followed; give the final address", place)
    if response.status >= 400:
        raise NoVerdict(cause, error_text(response.body))
    if len(response.body) > _LARGEST_BODY:
        raise NoVerdict(f"the judge's reply is larger than {_LARGEST_BODY // MIB} MiB")
    return response.body


def _completions_url(base: str) -> Url | None:
    with contextlib.suppress(LocationParseError):
        if (url := parse_url(base.strip())).scheme in ("http", "https") and url.host:
            return url._replace(path=f"{(url.path or '').rstrip('/')}/chat/completions")
    return None


def _client(url: Url, env: Mapping[str, str]) -> urllib3.PoolManager:
    """With the proxy and the certificates that the grader's variables name, `run.env` among them."""

    def setting(name: str) -> str:
        return env.get(name, env.get(name.upper(), ""))

    file, folder, proxy = env.get("SSL_CERT_FILE"), env.get("SSL_CERT_DIR"), setting(f"{url.scheme}_proxy")
    if not proxy or urllib.request.proxy_bypass_environment(url.netloc, {"no": setting("no_proxy")}):  # type: ignore[attr-defined]
        return urllib3.PoolManager(ca_certs=file, ca_cert_dir=folder)
    try:
        address = parse_url(proxy if "://" in proxy else f"http://{proxy}")
    except LocationParseError:
        raise NoVerdict(f"{url.scheme}_proxy does not hold an address") from None
    login = urllib3.make_headers(proxy_basic_auth=address.auth and unquote(address.auth))
    return urllib3.ProxyManager(address._replace(auth=None).url, proxy_headers=login, ca_certs=file, ca_cert_dir=folder)
