"""The engine is the one that the `docker` command would use. Every address here is a file or a port of the test's."""

import contextlib
import hashlib
import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer, ThreadingUnixStreamServer

import pytest

from abcspec.runners.containers.engine import ContainerError, connect

real = pytest.mark.real


class NamedEngine(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.dumps({"ApiVersion": "1.44", "Version": self.server.name}).encode()
        self.wfile.write(b"HTTP/1.0 200 OK\r\nApi-Version: 1.44\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))


class Relay(BaseRequestHandler):
    """Puts TLS in front of an engine's socket."""

    def handle(self):
        with (
            contextlib.suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as client,
            socket.socket(socket.AF_UNIX) as engine,
        ):
            engine.connect(self.server.engine)
            while True:
                source = client if client.pending() else select([client, engine], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (engine if source is client else client).sendall(data)


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def serve(server, **attributes):
            vars(server).update(attributes, daemon_threads=True)
            threading.Thread(target=stack.enter_context(server).serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield serve


@pytest.fixture
def home(tmp_path_factory, monkeypatch):
    """Docker's settings, with no variable that names an engine. The machine's own engine is out of reach."""
    reach = socket.socket.connect

    def guarded(self, address):
        if address == "/var/run/docker.sock":
            pytest.fail("it turned to the machine's own engine")
        reach(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)
    for name in [name for name in os.environ if name.startswith("DOCKER_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DOCKER_CONFIG", str(folder := tmp_path_factory.mktemp("d")))
    return folder


def add_context(home, name, address):
    folder = hashlib.sha256(name.encode()).hexdigest()
    (meta := home / "contexts" / "meta" / folder).mkdir(parents=True)
    endpoints = {"docker": {"Host": address, "SkipTLSVerify": False}}
    (meta / "meta.json").write_text(json.dumps({"Name": name, "Metadata": {}, "Endpoints": endpoints}))
    return home / "contexts" / "tls" / folder / "docker"


def add_ssh(home, monkeypatch, script):
    (home / "ssh").write_text(f"#!/bin/sh\n{script}\n")
    (home / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{home}:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("current", "variables", "expected"),
    [
        ("first", {}, "first"),
        (None, {"DOCKER_CONTEXT": "second"}, "second"),
        ("first", {"DOCKER_CONTEXT": "second"}, "second"),
        ("first", {"DOCKER_CONTEXT": "", "DOCKER_HOST": ""}, "first"),
        ("first", {"DOCKER_HOST": "unix://{}/third"}, "third"),
        ("first", {"DOCKER_HOST": "unix://{}/third", "DOCKER_CONTEXT": "second"}, "third"),
        (None, {"DOCKER_HOST": "unix://{}/third", "DOCKER_CERT_PATH": "{}/nowhere"}, "third"),
    ],
)
def test_which_setting_wins(home, serve, monkeypatch, current, variables, expected):
    for name in ("first", "second", "third"):
        serve(ThreadingUnixStreamServer(str(home / name), NamedEngine), name=name)
        add_context(home, name, f"unix://{home / name}")
    if current:
        (home / "config.json").write_text(json.dumps({"currentContext": current}))
    for name, value in variables.items():
        monkeypatch.setenv(name, value.format(home))
    with connect() as api:
        assert api.version()["Version"] == expected
    # To an old `docker`, an empty DOCKER_HOST means the machine's own engine.
    if shutil.which("docker") and all(variables.values()):
        asked = subprocess.run(["docker", "version", "--format={{.Server.Version}}"], capture_output=True, text=True)
        assert asked.stdout.strip() == expected


def test_a_context_that_does_not_exist_is_not_replaced_by_another_engine(home, monkeypatch):
    monkeypatch.setenv("DOCKER_CONTEXT", "gone")
    with pytest.raises(ContainerError, match="there is no Docker context `gone`"):
        connect()


def test_the_error_names_the_context_and_its_address(home, monkeypatch):
    add_context(home, "asleep", f"unix://{home}/none")
    (home / "config.json").write_text('{"currentContext": "asleep"}')
    with pytest.raises(ContainerError, match=f"answers at unix://{home}/none, the Docker context `asleep`"):
        connect()


def test_the_error_has_what_ssh_said(home, monkeypatch):
    add_ssh(home, monkeypatch, 'echo "Permission denied (publickey)." >&2; exit 255')
    monkeypatch.setenv("DOCKER_HOST", "ssh://builder@127.0.0.1:1")
    with pytest.raises(ContainerError, match=r"ssh://builder@127.0.0.1:1 \(Permission denied"):
        connect()


@real
def test_a_task_is_built_and_run_over_ssh(engine, buildx, home, tasks, monkeypatch):
    (home / "cli-plugins").symlink_to(buildx)
    address = engine.env["DOCKER_HOST"]
    script = f'echo "$*" >{home}/asked; while [ "$1" != -- ]; do shift; done; shift 2'
    add_ssh(home, monkeypatch, f'{script}; DOCKER_HOST={address} exec sh -c "$*"')
    add_context(home, "far", "ssh://builder@127.0.0.1:1")
    monkeypatch.setenv("DOCKER_CONTEXT", "far")
    tasks.harbor("sound")
    assert tasks.rewards()["sound"] == {"reward": 1, "said": ""}
    asked = (home / "asked").read_text()
    assert "-l builder -p 1" in asked
    assert asked.endswith("-- 127.0.0.1 docker system dial-stdio\n")


@real
@pytest.mark.parametrize("way", ["variables", "context"])
def test_a_task_runs_over_tls(engine, home, tasks, serve, monkeypatch, way):
    subject = ["-subj", "/CN=engine", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", "key.pem"]
    subprocess.run(["openssl", "req", "-x509", *subject, *key, "-out", "cert.pem"], cwd=home, check=True)
    shutil.copy(home / "cert.pem", home / "ca.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=home / "ca.pem")
    tls.load_cert_chain(home / "cert.pem", home / "key.pem")
    tls.verify_mode = ssl.CERT_REQUIRED
    path = engine.env["DOCKER_HOST"].removeprefix("unix://")
    relay = serve(ThreadingTCPServer(("127.0.0.1", 0), Relay), tls=tls, engine=path)
    address = f"tcp://127.0.0.1:{relay.server_address[1]}"
    if way == "context":
        (certificates := add_context(home, "secure", address)).mkdir(parents=True)
        for file in home.glob("*.pem"):
            file.rename(certificates / file.name)
    variables = {"DOCKER_CONTEXT": "secure"} if way == "context" else {"DOCKER_HOST": address, "DOCKER_TLS_VERIFY": "1"}
    with monkeypatch.context() as changed:
        for name, value in variables.items():
            changed.setenv(name, value)
        tasks.harbor("sound")
        assert tasks.rewards()["sound"] == {"reward": 1, "said": ""}
