"""The supervisor starts without the slow imports, and so makes and removes its folder by itself."""

import stat
import subprocess
import sys
from pathlib import Path

from abcspec.runners.supervisor import client, private_folder


def test_it_does_without_the_slow_imports():
    program = client._START.replace("; main()", "; print(*sys.modules)")
    words = [sys.executable, "-I", "-S", "-c", program, client._PACKAGE, *sys.path]
    imported = set(subprocess.run(words, capture_output=True, text=True, check=True).stdout.split())
    assert "abcspec.runners.supervisor.server" in imported
    assert imported.isdisjoint({"typing", "tempfile", "shutil", "socket"})


def test_its_folder_is_private_and_goes_with_all_in_it_but_what_a_link_leads_to(tmp_path):
    (kept := tmp_path / "kept").mkdir()
    (kept / "file").touch()
    kept.chmod(0o500)
    folder = Path(private_folder.make(str(tmp_path)))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    (locked := folder / "a/locked").mkdir(parents=True)
    (locked / "link").symlink_to(kept)
    locked.chmod(0)
    private_folder.remove(str(folder))
    assert sorted(tmp_path.rglob("*")) == [kept, kept / "file"]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o500
