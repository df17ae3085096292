"""Grades while a declared API is a stand-in on loopback that fails every request."""

import contextlib
import socketserver
import threading
from collections.abc import Iterator

from abcspec.engine.records import Assignment, Outcome, first_failure, outcome
from abcspec.engine.task_calls import TaskCalls
from abcspec.probes.state import outage
from abcspec.runners.job import Runner

_UNAVAILABLE = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


class _Refusal(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        with contextlib.suppress(OSError):
            self.request.settimeout(1)
            self.request.recv(1 << 16)
            self.request.sendall(_UNAVAILABLE)
            while self.request.recv(1 << 16):  # Closing on unread data would reset the connection.
                pass


class _StandIn(socketserver.ThreadingTCPServer):
    daemon_threads = True
    was_called = False

    def verify_request(self, request: object, client_address: object) -> bool:
        self.was_called = True
        return True


@contextlib.contextmanager
def _stand_in() -> Iterator[_StandIn]:
    with _StandIn(("127.0.0.1", 0), _Refusal) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def check_outage(runner: Runner, assignment: Assignment) -> tuple[Outcome, tuple[str, ...]]:
    """It also returns the variables whose stand-in was called."""
    calls, (case,) = TaskCalls(runner, assignment), assignment.cases[outage.name]
    called: tuple[str, ...] = ()
    failures = []
    for variable, scheme in assignment.addresses:
        with _stand_in() as server:
            env = {variable: f"{scheme}127.0.0.1:{server.server_address[1]}", "no_proxy": "*", "NO_PROXY": "*"}
            (grade,) = calls.fresh([case], env)
        if not server.was_called:
            failures.append(grade)
            continue
        called += (variable,)
        if grade.score is not None:
            reason = f"it returned a score while {variable} was failing"
            return Outcome("held", reason, (calls.graded(case, grade),)), called
    variables = " or ".join(variable for variable, _ in assignment.addresses)
    never_called = outcome("skipped", f"the grader did not call the address in {variables}")
    return (outcome("held") if called else first_failure(failures) or never_called), called
