"""Grades while a declared API is a stand-in on loopback that fails every request."""

import contextlib
import socketserver
import threading
from collections.abc import Collection, Iterator

from abcspec.benchmark.model import Suite
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip, Unjudged
from abcspec.probes.stability import real_grader
from abcspec.probes.subject import Scope, Subject

_TASKS = 3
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


def _unfit(scope: Scope) -> str | None:
    run = scope.suite.grader.run
    if run and run.chat:
        return "abcspec makes a `run.chat` judge's requests itself"
    if scope.suite.runs_folders or (run and run.container):
        return "a container cannot reach the failing stand-in on loopback"
    return real_grader(scope) or (None if scope.schemes else "no API declares its `address_env`")


def _measures(scope: Scope, called: Collection[str]) -> dict[str, object]:
    return {"every_api": all(api.address_env in called for api in scope.benchmark.spec.apis or [])}


def _proves(suite: Suite, measures: dict[str, object]) -> list[str]:
    return ["T.3"] if measures.get("every_api") else []


@probe("outage", ["T.3"], expect="error", unfit=_unfit, proves=_proves, measures=_measures, replay=None)
def outage(subject: Subject, session: Session) -> None:
    """Points an API's `address_env` at a failing stand-in on loopback. Broken when a score still comes back.

    It runs on three tasks. Where the grader never calls the stand-in, the task is skipped.

    Fix: let the failure raise, so that the run stops or the task is excluded, instead of returning a score.
    """
    schemes = subject.scope.schemes
    if subject.task.id not in subject.scope.task_ids[:_TASKS]:
        raise Skip(f"it runs on {_TASKS} tasks")
    cases, unheard = subject.oracles[:1] or [Case(subject.nothing, "an empty submission")], []
    for variable, scheme in schemes.items():
        with _stand_in() as server:
            env = {variable: f"{scheme}127.0.0.1:{server.server_address[1]}", "no_proxy": "*", "NO_PROXY": "*"}
            (call,) = session.in_order(cases, fresh=True, anew=True, env=env)
        if not server.was_called:
            unheard.append(call.result)
            continue
        session.note(variable)
        if call.result.score is not None:
            session.accuse(call, f"it returned a score while {variable} was failing")
            return
    if len(unheard) == len(schemes):
        for grade in (grade for grade in unheard if grade.failure):
            raise (Skip if grade.failure == "cap" else Unjudged)(grade.detail)
        raise Skip(f"the grader did not call the address in {' or '.join(schemes)}")
