"""Stands in for `python` in a grader's command, since importing pytest is most of a call to `python -m pytest`.

The first call runs as it is written, and leaves a server behind that has imported pytest. Later ones run in forks of
that server. It is confined as they would be, and the supervisor ends it. Linux only.
"""

import _socket
import marshal
import os
import sys

MOST_BYTES = 1 << 20


def call(address, arguments):
    line = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    if line.connect_ex(address):
        start_server(line, address)
        line.close()
        os.execv(sys.executable, [sys.executable, *arguments])
    streams = b"".join(stream.to_bytes(4, sys.byteorder) for stream in range(3))
    request = marshal.dumps((arguments, os.getcwd(), dict(os.environ)))
    line.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
    os._exit(int(line.recv(16)))


def start_server(line, address):
    try:
        line.bind(address)
    except OSError:
        return  # Another call is starting it.
    line.listen()
    os.set_inheritable(line.fileno(), True)
    silent = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    words = [sys.executable, "-P", __file__, "serve", str(line.fileno())]
    os.posix_spawn(sys.executable, words, os.environ, file_actions=silent, setsid=True)


def serve(descriptor):
    os.chdir("/")  # The first call's folder may be removed.
    import gc
    import runpy
    import socket

    from _pytest.config import default_plugins

    for name in default_plugins:
        __import__(f"_pytest.{name}")
    gc.freeze()
    listener = socket.socket(fileno=descriptor)
    while True:
        line = listener.accept()[0]
        request, streams, *_ = socket.recv_fds(line, MOST_BYTES, 3)
        if not (child := os.fork()):
            break
        with line:
            for stream in streams:
                os.close(stream)
            line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    arguments, folder, env = marshal.loads(request)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path.insert(0, folder)
    sys.argv[1:] = arguments[2:]
    try:
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
    except SystemExit as stop:
        sys.stdout.flush()
        os._exit(stop.code)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        serve(int(sys.argv[2]))
    elif sys.argv[2:4] == ["-m", "pytest"]:
        call(f"\0{sys.argv[1]}", sys.argv[2:])
    else:
        os.execv(sys.executable, [sys.executable, *sys.argv[2:]])
