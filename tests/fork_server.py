"""Imports abcspec once, then runs each command that `launcher.py` asks for in a fork, as `python -m abcspec` would."""

import atexit
import gc
import importlib
import os
import pickle
import runpy
import signal
import socket
import sys
import tempfile
import threading
from pathlib import Path

# Run by other interpreters, or needed by few commands and slow to import.
NOT_PRELOADED = {"__main__", "worker", "cluster", "lsp"}
LIBRARIES = ("jmespath", "tree_sitter_bash", "packaging.requirements", "docker_image.reference", "networkx", "sqlglot")
# Cached functions whose result depends on neither the folder nor the environment.
CONSTANTS = {"all_rules", "own_code", "_language", "_parser", "_built_in_functions"}


def preload():
    import abcspec
    from abcspec._util.patterns import lazy_pattern
    from abcspec.render.audit.html import _templates

    package = Path(abcspec.__file__).parent
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        if NOT_PRELOADED.isdisjoint(parts):
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    for name in LIBRARIES:
        importlib.import_module(name)
    for module in [module for name, module in sys.modules.items() if name.startswith("abcspec.")]:
        for name, value in list(vars(module).items()):
            if name in CONSTANTS and hasattr(value, "cache_info"):
                value()
    for name in _templates().list_templates(["html"]):
        _templates().get_template(name)
    lazy = type(lazy_pattern(""))
    for pattern in [found for found in gc.get_objects() if type(found) is lazy]:
        pattern.search("")


def build_models():
    import pydantic

    models = pydantic.BaseModel.__subclasses__()
    for model in models:
        models += model.__subclasses__()
        if model.__module__.startswith("abcspec."):
            model.model_rebuild()


def serve(control):
    """Returns the request and its standard streams in each fork, and never in the server."""
    requests = control.makefile("rb")
    while streams := socket.recv_fds(control, 1, 3)[1]:
        request = pickle.load(requests)
        if not (pid := os.fork()):
            requests.close()
            control.close()
            return request, streams
        for stream in streams:
            os.close(stream)
        control.sendall(pid.to_bytes(4))
        control.sendall(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]).to_bytes(4, signed=True))
    os._exit(0)


def run(request, streams):
    arguments, folder, env = request
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(folder)
    for name in os.environ.keys() - env.keys():
        del os.environ[name]
    os.environ.update(env)
    tempfile.tempdir = None
    sys.argv[1:] = arguments
    if not sys.flags.safe_path:
        sys.path.insert(0, os.getcwd())
    try:
        runpy.run_module("abcspec", run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        if not isinstance(stop.code, int):
            raise
        # An ordinary exit, but for freeing every object, which would copy all of the server's memory.
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(stop.code)


if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # This file's folder.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for pytest, which then closes the socket.
    gc.disable()
    for name in sys.argv[2:]:
        importlib.import_module(name)
    if not sys.argv[2:]:
        preload()
    build_models()
    gc.freeze()
    gc.enable()
    run(*serve(socket.socket(fileno=int(sys.argv[1]))))
