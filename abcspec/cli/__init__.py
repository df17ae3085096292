"""The command line. Start-up is most of a lint, so this file imports next to nothing."""

import gc
import sys


def main() -> None:
    gc.disable()  # Until the command is imported: see `group.py`.
    from abcspec.cli.group import abcspec

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        abcspec(prog_name="abcspec")
    finally:
        gc.freeze()  # Spares the collections that Python makes as it exits.
