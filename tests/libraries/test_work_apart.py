"""One data set that fails, hangs or crashes stops no other."""

import json
import sys

from abcspec.importers.harness_files.model import ADAPTERS

PROGRAM = f"""
import json, os, sys, time
sys.path.insert(0, {str(ADAPTERS)!r})
from apart import each_apart

work = {{"hangs": lambda: time.sleep(600), "crashes": lambda: os._exit(1), "fails": lambda: 1 / 0, "works": lambda: 7}}
print(json.dumps(dict(each_apart(lambda name: work[name](), list(work), 2))))
"""


def test_each_piece_ends_by_itself(program):
    assert json.loads(program(sys.executable, "-c", PROGRAM).stdout) == {
        "hangs": ["it took more than 2 s"],
        "crashes": ["its process ended"],
        "fails": ["ZeroDivisionError: division by zero"],
        "works": 7,
    }
