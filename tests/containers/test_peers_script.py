"""`.ci/peers`, in a copy of its own with a stand-in for micromamba."""

import os
import shutil
import subprocess
from pathlib import Path

MICROMAMBA = """#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
mkdir -p "$2" && echo "$*" >"$2/asked"
[ -z "$KILLED" ] || kill -9 $PPID
"""


def test_a_peer_is_installed_again_if_it_is_stale_or_unfinished(tmp_path):
    (tmp_path / ".ci").mkdir()
    script = Path(shutil.copy(Path(__file__).parents[2] / ".ci" / "peers", tmp_path / ".ci"))
    (tmp_path / "micromamba").write_text(MICROMAMBA)
    (tmp_path / "micromamba").chmod(0o755)

    def installs(killed=""):
        env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KILLED": killed}
        return "installing" in subprocess.run([script, "python38"], env=env, capture_output=True, text=True).stdout

    assert [installs(killed="yes"), installs(), installs()] == [True, True, False]
    script.write_text(script.read_text().replace("python=3.8", "python=3.8.20"))
    assert [installs(), installs()] == [True, False]
    assert "3.8.20" in (tmp_path / ".peers" / "python38" / "asked").read_text()
