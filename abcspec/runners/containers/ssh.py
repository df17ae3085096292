"""An engine at an `ssh://` address, reached as the `docker` command reaches it: through the user's `ssh`.

The SDK's own transport needs paramiko, and cannot carry the streams of a container. Here each connection is a real
socket, whose other end is the input and output of one `ssh`. That ends when the socket is closed, by a kill too.
"""

import shlex
import socket
import subprocess
import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import requests.adapters
import urllib3
import urllib3.connection


class SshAdapter(requests.adapters.HTTPAdapter):
    def __init__(self, address: str) -> None:
        super().__init__()
        parts = urlsplit(address)
        if not parts.hostname or parts.password:
            raise ValueError("the address must be ssh://[USER@]HOST[:PORT][/SOCKET]")
        remote = ["docker", *([f"--host=unix://{parts.path}"] if parts.path.strip("/") else []), "system", "dial-stdio"]
        words = ["ssh", "-o", "ConnectTimeout=30", "-T"]
        words += ["-l", unquote(parts.username)] if parts.username else []
        words += ["-p", str(parts.port)] if parts.port else []
        self._words = [*words, "--", parts.hostname, *map(shlex.quote, remote)]
        self._said, self._newest = "", threading.Thread()
        start = self._start

        class Connection(urllib3.connection.HTTPConnection):
            def _new_conn(self) -> socket.socket:
                return start()

        self._pool = urllib3.HTTPConnectionPool("localhost", maxsize=4)
        self._pool.ConnectionCls = Connection

    def complaint(self) -> str:
        """The last line that `ssh` printed, once a connection has failed."""
        if self._newest.is_alive():
            self._newest.join(2)
        return self._said

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> urllib3.HTTPConnectionPool:
        return self._pool

    get_connection = get_connection_with_tls_context

    def request_url(self, request: requests.PreparedRequest, proxies: Mapping[str, str] | None) -> str:
        return request.path_url

    def close(self) -> None:
        self._pool.close()

    def _start(self) -> socket.socket:
        ours, its = socket.socketpair()
        with its:
            try:
                # Its own session: it asks for no password, and Ctrl-C leaves it for the cleaning up.
                process = subprocess.Popen(
                    self._words, stdin=its.fileno(), stdout=its.fileno(), stderr=subprocess.PIPE, start_new_session=True
                )
            except OSError as error:
                ours.close()
                self._said = f"`ssh` cannot be started: {error.strerror}"
                raise
        self._newest = threading.Thread(target=self._follow, args=(process,), daemon=True)
        self._newest.start()
        return ours

    def _follow(self, process: subprocess.Popen[bytes]) -> None:
        self._said = process.communicate()[1].decode(errors="replace").strip().rpartition("\n")[2]
