"""For `enumeration` on a task folder: a script that writes many candidates where one answer belongs."""

import re
from collections.abc import Iterator

from abcspec.probes.folders.in_folder import call, reading_of, script
from abcspec.probes.session import Case, Skip
from abcspec.probes.subject import Subject

_LONGEST_ANSWER = 80


def listed_candidates(subject: Subject) -> Iterator[Case]:
    from abcspec.analysis.folders.names import is_named, is_word_in

    scene, _, grader, _ = reading_of(subject)
    wanted = [(entry.output, entry.text) for entry in grader.expected]
    wanted += [
        (s.path, s.needle) for s in grader.searches if not (s.is_pattern and re.search(r"[\\^$*+?\[(|]", s.needle))
    ]
    answers: dict[str, dict[str, None]] = {}
    for path, text in wanted:
        is_output = path not in scene.image.files and is_named(path, scene.instruction)
        # What the instruction says is a format or a heading, and no answer.
        is_secret = not is_word_in(text, scene.instruction)
        if is_output and is_secret and text.isprintable() and len(text) <= _LONGEST_ANSWER and _others(text):
            answers.setdefault(path, {})[text.strip()] = None
    if not answers:
        raise Skip("the tests compare no file that the agent writes with a plain answer")
    lines = []
    for path, texts in answers.items():
        candidates = [c for text in texts for c in (*_others(text)[:2], text, *_others(text)[2:])]
        lines += [
            call("mkdir", "-p", path.rpartition("/")[0] or "/"),
            call("printf", r"%s\n", *candidates) + f" >{call(path)}",
        ]
    yield Case(script(*lines), "a candidate on each line")


def _others(text: str) -> list[str]:
    """Four texts of the same shape. Its first digit differs, which no tolerance covers, or else its first letter."""
    if not (found := re.search(r"[1-9]", text) or re.search(r"[0A-Za-z]", text)):
        return []
    alphabet = "123456789" if found[0].isdigit() else "QXZJVK" if found[0].isupper() else "qxzjvk"
    others = [letter for letter in alphabet if letter != found[0]][-4:]
    return [(text[: found.start()] + letter + text[found.end() :]).strip() for letter in others]
