"""Plain values over a socket, between abcspec and its supervisor. Both run the same Python."""

import marshal
import socket
from typing import Any

_LENGTH_BYTES = 4


def send(line: socket.socket, value: Any) -> None:
    data = marshal.dumps(value)
    line.sendall(len(data).to_bytes(_LENGTH_BYTES) + data)


def receive(line: socket.socket) -> Any:
    """Raises `ConnectionError` once the other end is gone."""
    return marshal.loads(_exactly(line, int.from_bytes(_exactly(line, _LENGTH_BYTES))))


def _exactly(line: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (chunk := line.recv(size - len(data))):
            raise ConnectionError("the process that starts the others has ended")
        data += chunk
    return data
