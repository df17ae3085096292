"""Reading a command's verdict from its exit status, a reward file or a JUnit report."""

import json
import math
import re
from collections.abc import Callable
from xml.etree import ElementTree

from abcspec.runners.job import Reply
from abcspec.runners.processes import describe_exit
from abcspec.spec.run import Run

_LAST_ORDINARY_STATUS = 125
# `python -m pytest` without pytest exits with 1, as if a test had failed.
_NO_SUCH_PROGRAM = re.compile(r"/.*python[\d.]*: No module named [\w.]+")


def command_reply(run: Run, status: int, said: str, read: Callable[[str], bytes | None]) -> Reply:
    """`said` is the last line of output; `read` gives a file of the scratch folder."""
    ending = f"the command {describe_exit(status)}" + (f": {said}" if said else "")
    ordinary = 0 <= status <= _LAST_ORDINARY_STATUS
    if status == 1 and _NO_SUCH_PROGRAM.fullmatch(said):
        return Reply(None, "start", said)
    if run.reward_file:
        reward = read(run.reward_file)
        if reward is None:
            return Reply(None, "error", f"no {run.reward_file} was written; {ending}")
        return reward_reply(run.reward_file, reward, said)
    if run.junit_file and ordinary:
        return Reply(status == 0 and _all_passed(read(run.junit_file)), None, said)
    if status == 0 or (status in run.fail_codes if run.fail_codes else ordinary):
        return Reply(status == 0, None, said)
    return Reply(None, "error", ending)


def reward_reply(name: str, content: bytes, said: str) -> Reply:
    try:
        value = json.loads(content)
    except ValueError:
        try:
            value = float(content)
        except ValueError:
            value = None
    if isinstance(value, dict):
        if len(value) > 1 and "reward" not in value:
            return Reply(None, "error", f"{name} holds several rewards, and none of them is named `reward`")
        value = next(iter(value.values())) if len(value) == 1 else value.get("reward")
    if isinstance(value, bool):
        return Reply(value, None, said)
    if isinstance(value, int | float) and abs(value) < math.inf:
        return Reply(float(value), None, said)
    return Reply(None, "error", f"{name} holds no finite number: {content[:80].decode(errors='replace')!r}")


def harbor_reply(name: str, content: bytes, said: str) -> Reply:
    """Harbor is stricter: reward.txt holds a number, and reward.json an object that has nothing but numbers."""
    is_json = name.endswith(".json")
    try:
        rewards = json.loads(content.decode()) if is_json else {"reward": float(content.decode())}
        is_valid = all(math.isfinite(reward) for reward in rewards.values()) and bool(rewards)
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        is_valid = False
    if not is_valid:
        wanted = "must hold an object with only finite numbers" if is_json else "holds no finite number"
        return Reply(None, "error", f"{name} {wanted}: {content[:80].decode(errors='replace')!r}")
    return reward_reply(name, json.dumps({key: float(reward) for key, reward in rewards.items()}).encode(), said)


def _all_passed(report: bytes | None) -> bool:
    """A submission that ends or breaks the test run leaves no report, and that is a failure of its own."""
    try:
        tests = list(ElementTree.fromstring(report or b"").iter("testcase"))
    except ElementTree.ParseError:
        return False
    return bool(tests) and not any(child.tag in ("failure", "error", "skipped") for test in tests for child in test)
