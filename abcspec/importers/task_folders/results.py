"""Reading a verdict from the output of a Terminal-Bench task's tests, as its harness does."""

import re

_SUMMARY = re.compile(r"=+\s*short test summary info\s*=+", re.IGNORECASE)
_PASSES = {"PASSED": True, "XFAIL": True, "SKIPPED": True, "FAILED": False, "XPASS": False, "ERROR": False}


def pytest_verdict(output: str) -> bool | None:
    """None without pytest's summary, which the harness counts as an error. A summary that lists nothing passes."""
    _, *summary = _SUMMARY.split(output, maxsplit=1)
    if not summary:
        return None
    results = {}
    for line in summary[0].splitlines():
        status, *test = (line.rpartition(" - ")[0] or line if line.startswith("FAILED") else line).split(
            maxsplit=1
        ) or [""]
        if test and status.strip(":") in _PASSES:
            results[test[0].strip().split("::", 1)[-1]] = _PASSES[status.strip(":")]
    return all(results.values())
