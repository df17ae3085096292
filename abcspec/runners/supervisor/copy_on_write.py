"""Moves this process into a view of the machine's files in which every write goes to a private copy. Linux 5.12+.

The view starts wholly read-only, and overlays then make as much of it writable as the kernel allows. So whatever goes
wrong with an overlay refuses a write, and never lets one through.
"""

import contextlib
import os
import re
import stat
import struct
import threading
import time

from abcspec.runners.supervisor.channels import channels
from abcspec.runners.supervisor.limits import WriteLimits, libc

_NEW_MOUNTS, _NEW_USERS = 0x20000, 0x10000000
_REMOUNT, _BIND, _RECURSIVE, _UNBINDABLE, _PRIVATE = 0x20, 0x1000, 0x4000, 1 << 17, 1 << 18
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE, _READ_ONLY = 442, -100, 0x8000, struct.pack("4Q", 1, 0, 0, 0)
_DETACH = 2
_KERNELS_OWN = ("/proc", "/sys")
_MOST_OVERLAYS = 200
_REFRESH_SECONDS = 0.2


def confine(limits: WriteLimits) -> None:
    """Raises `OSError` where the system does not allow it, and may then have left the process unusable."""
    servers = channels(limits.expected)
    in_user_namespace = _enter_namespace()
    view = _View(limits, in_user_namespace)
    view.cover("/")
    for path in [*_KERNELS_OWN, *servers]:
        with contextlib.suppress(OSError):
            view.show(path)
    for path in limits.writable:
        view.show(path)
    if not any(_holds(path, limits.private) for path in limits.writable):
        _mount("tmpfs", view.root + limits.private, "tmpfs", 0, "mode=700")  # The copies cannot be seen from within.
        os.mkdir(view.root + limits.scratch)
        view.show(limits.scratch)
    _mount(None, view.root, None, _PRIVATE)
    os.chdir(view.root)
    libc("pivot_root", ".", ".")
    libc("umount2", ".", _DETACH)
    os.chdir("/")
    threading.Thread(target=_refresh, args=(view.overlays,), daemon=True).start()


def _refresh(overlays: list[int]) -> None:
    """An overlay remembers which names exist. Remounting makes it look again, and see what other programs wrote."""
    while True:
        time.sleep(_REFRESH_SECONDS)
        for handle in overlays:
            with contextlib.suppress(OSError):
                _mount(None, f"/proc/self/fd/{handle}", None, _REMOUNT)


def _enter_namespace() -> bool:
    """Whether it took a user namespace, as it does without root."""
    user, group, is_new = os.geteuid(), os.getegid(), False
    try:
        libc("unshare", _NEW_MOUNTS)
    except PermissionError:
        libc("unshare", _NEW_USERS | _NEW_MOUNTS)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as setting:
                setting.write(text)
        is_new = True
    _mount(None, "/", None, _RECURSIVE | _PRIVATE)
    return is_new


class _View:
    def __init__(self, limits: WriteLimits, in_user_namespace: bool) -> None:
        self.root, self._expected, self._layers = f"{limits.private}/view", limits.expected, 0
        self.overlays: list[int] = []
        """Descriptors, since a path may come to name a real file system that is shown over the overlay."""
        # A volatile overlay does not flush the whole disk when it ends.
        self._options = "volatile," + ("userxattr" if in_user_namespace else "redirect_dir=on")
        with open("/proc/self/mountinfo", "rb") as table:
            self._mounts = sorted({_unescaped(line.split()[4]) for line in table})
        os.mkdir(self.root)
        self.show("/", read_only=True)
        self._keep_copies_in(f"{limits.private}/copies")

    def show(self, path: str, read_only: bool = False) -> None:
        """Puts the real file or folder in its place."""
        _mount(path, self.root + path, None, _BIND | _RECURSIVE)
        if read_only:
            libc("syscall", _MOUNT_SETATTR, _AT_CWD, self.root + path, _AT_RECURSIVE, _READ_ONLY, len(_READ_ONLY))
        self._keep_out_of_itself(path)

    def cover(self, path: str) -> None:
        """Makes a folder that is shown read-only writable, as far as it can be."""
        if path in _KERNELS_OWN or not os.path.isdir(path) or self._layers >= _MOST_OVERLAYS:
            return
        inner = self._mounts_under(path)
        # No device works through an overlay.
        is_kept = path == "/dev" or path.startswith("/dev/") != path.startswith("/dev/shm") or _is_read_only(path)
        if not is_kept and self._overlay(path):
            self.overlays.append(os.open(self.root + path, os.O_PATH))
            for mount in inner:
                with contextlib.suppress(OSError):
                    self.show(mount, read_only=True)
        elif inner and not is_kept:
            # Without root, a folder that has mounts in it takes no overlay. Those beside the mounts do.
            inner = _subfolders(path)
        for folder in sorted(inner, key=lambda folder: not any(_holds(folder, own) for own in self._expected)):
            self.cover(folder)

    def _keep_out_of_itself(self, shown: str) -> None:
        if shown == "/":
            _mount(None, self.root, None, _UNBINDABLE)

    def _keep_copies_in(self, folder: str) -> None:
        """On the disk, since a database may be large; in memory where that file system cannot hold them."""
        os.mkdir(folder)
        os.chdir(folder)
        os.mkdir("trial")
        if self._overlay(f"{folder}/trial"):
            libc("umount2", f"{self.root}{folder}/trial", _DETACH)
            return
        _mount("tmpfs", folder, "tmpfs", 0, "mode=700")
        os.chdir(folder)
        os.mkdir("trial")
        if not self._overlay(f"{folder}/trial", at=f"{folder}/trial"):
            raise OSError("this kernel makes no overlays")

    def _overlay(self, path: str, at: str | None = None) -> bool:
        self._layers += 1
        upper, work = f"upper{self._layers}", f"work{self._layers}"
        try:
            os.mkdir(work)
            # Without root, the kernel cannot copy another user's folder, even on the way to one's own.
            for folder in sorted({path, *(f for own in self._expected for f in _ancestry(own) if _holds(path, f))}):
                _mkdir_like(os.path.normpath(f"{upper}/{os.path.relpath(folder, path)}"), folder)
            lower = os.open(path, os.O_PATH)  # Its name may hold the marks that separate options.
            try:
                options = f"lowerdir=/proc/self/fd/{lower},upperdir={upper},workdir={work},{self._options}"
                _mount("overlay", at or self.root + path, "overlay", 0, options)
            finally:
                os.close(lower)
        except OSError:
            return False
        self._keep_out_of_itself(path)
        return not _is_read_only(at or self.root + path)

    def _mounts_under(self, path: str) -> list[str]:
        """The outermost ones."""
        found: list[str] = []
        for mount in self._mounts:
            if mount != path and _holds(path, mount) and not any(_holds(outer, mount) for outer in found):
                found.append(mount)
        return found


def _mount(source: str | None, target: str, kind: str | None, flags: int, options: str | None = None) -> None:
    libc("mount", source, target, kind, flags, options)


def _mkdir_like(path: str, model: str) -> None:
    status = os.stat(model)
    os.mkdir(path)
    with contextlib.suppress(OSError):
        os.chown(path, status.st_uid, status.st_gid)
    os.chmod(path, stat.S_IMODE(status.st_mode) | stat.S_IRWXU)


def _subfolders(path: str) -> list[str]:
    try:
        return [entry.path for entry in os.scandir(path) if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _is_read_only(path: str) -> bool:
    try:
        return bool(os.statvfs(path).f_flag & os.ST_RDONLY)
    except OSError:
        return True


def _holds(folder: str, path: str) -> bool:
    return f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _ancestry(path: str) -> list[str]:
    return [path] if path == "/" else [*_ancestry(os.path.dirname(path)), path]


def _unescaped(field: bytes) -> str:
    return os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda match: bytes([int(match[1], 8)]), field))
