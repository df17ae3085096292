"""The language server's answer to an edit, against a cold `abcspec lint`.

An edit is timed from sending it until the diagnostics arrive that show it.
"""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from timing import ABCSPEC, Command, Cost, Row, timed

from abcspec._util.resources import shipped_specs

LINES = 300


def rows(folder: Path) -> Iterator[Row]:
    original, valid, broken = shipped_specs()["webarena"], [], []
    spec = shutil.copytree(original.parent, folder / "benchmark") / original.name
    text = spec.read_text(encoding="utf-8")
    missing = range(LINES - text.count("\n"))
    text = with_tools(text, "".join(f'  - {{name: library-{n}, version: "1.{n}.0"}}\n' for n in missing))
    spec.write_text(text, encoding="utf-8")
    lint: Command = [ABCSPEC, "lint", spec]
    timed(lint)  # Compiles every module that lint imports.
    with subprocess.Popen([ABCSPEC, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server, spec)
        for number in range(21):
            # Each text is new, and moves the lines below it.
            added, cold = "\n" * number + f"  - {{name: typed-{number}", timed(lint)
            broken.append((editor.edit(with_tools(text, added + "\n"), "invalid YAML"), cold))
            valid.append((editor.edit(with_tools(text, added + "}\n"), f"typed-{number} has no"), cold))
    yield Row(f"an edit to a {LINES}-line spec, in the editor", "a cold `lint`", 0.2, valid)
    yield Row("an edit that leaves broken YAML", "a cold `lint`", 0.2, broken)


def with_tools(text: str, lines: str) -> str:
    return text.replace("\ntools:\n", f"\ntools:\n{lines}")


class Editor:
    def __init__(self, server: "subprocess.Popen[bytes]", spec: Path) -> None:
        assert server.stdin and server.stdout
        self._out, self._in = server.stdin, server.stdout
        self._document: dict[str, Any] = {"uri": spec.as_uri(), "version": 0}
        self._send("initialize", {"capabilities": {}, "processId": None, "rootUri": None}, id=0)
        self._receive()
        opened = self._document | {"languageId": "yaml", "text": spec.read_text(encoding="utf-8")}
        self._send("textDocument/didOpen", {"textDocument": opened})
        self._receive()

    def edit(self, text: str, expected: str) -> Cost:
        self._document["version"] += 1
        start = time.perf_counter()
        self._send("textDocument/didChange", {"textDocument": self._document, "contentChanges": [{"text": text}]})
        diagnostics = self._receive()["params"]["diagnostics"]
        cost = Cost(time.perf_counter() - start)
        if not any(expected in diagnostic["message"] for diagnostic in diagnostics):
            sys.exit(f"no diagnostic says `{expected}`: {diagnostics[:3]}")
        return cost

    def _send(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self._out.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._out.flush()

    def _receive(self) -> Any:
        headers = dict(line.split(b": ") for line in iter(self._in.readline, b"\r\n"))
        return json.loads(self._in.read(int(headers[b"Content-Length"])))
