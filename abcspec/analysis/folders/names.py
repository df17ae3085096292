"""What a file's name suggests. A name alone never makes an error."""

import posixpath
import re

from abcspec.analysis.container.facts import stands_alone

_ANSWERS = re.compile(
    r"(?<![a-z])(expected|answers?|answer_?key|ground[-_]?truth|gold(en)?|truth|reference|ref|solutions?|oracle|correct)(?![a-z])"
)
_WANTED = re.compile(r"(?<![a-z])(want(ed)?|required|target|results?|out(put)?|flag|total|sum)(?![a-z])")
_UNWANTED = re.compile(
    r"(?<![a-z])(not?|bad|wrong|old|stale|decoy|fake|absent)(?![a-z])|forbid|banned|deny|block|black"
)
_DIGESTS = re.compile(r"sha\d|md5|checksum|digest")
_TESTS = re.compile(r"^(tests?[-_.]|run[-_]?tests?)|[-_.](tests?|spec)\.\w+$|^conftest\.py$")
_CHECKERS = re.compile(
    r"(?<![a-z])(check(er|s)?|verif(y|ier)|grade|grader|grading|validat(e|or)|eval(uat(e|or))?|scor(e|er|ing)|judge)(?![a-z])"
)
_SET_UP = re.compile(r"set_?up|prepare|init|install|resolve|render|gen(erate)?[-_.]|seed|fetch|download|wait|start")
_PLAIN_TEXT = (".txt", ".out", ".text", ".ans", ".answer")
_WITH_SYNTAX = ("cmakelists", "requirements", "robots")
_OUTPUTS = re.compile(r"answer|result|out|solution|flag|secret|password|total|count")
_CODE = (
    ".py", ".sh", ".bash", ".js", ".mjs", ".ts", ".rb", ".pl", ".r", ".go", ".rs", ".java", ".c", ".cpp", ".bats",
    ".php",
)  # fmt: skip


def is_code(path: str) -> bool:
    return path.lower().endswith(_CODE)


def names_answers(path: str) -> bool:
    return bool(_ANSWERS.search(posixpath.basename(path).lower()))


def names_wanted(path: str) -> bool:
    """What must be found, where a file of patterns could as well list what must not."""
    name = posixpath.basename(path).lower()
    return bool(_ANSWERS.search(name) or _WANTED.search(name)) and not _UNWANTED.search(name)


def names_digest(path: str) -> bool:
    return bool(_DIGESTS.search(posixpath.basename(path).lower()))


def names_tests(path: str) -> bool:
    return is_code(path) and bool(_TESTS.search(posixpath.basename(path).lower()))


def names_checker(path: str) -> bool:
    return bool(_CHECKERS.search(posixpath.basename(path).lower()))


def names_set_up(path: str) -> bool:
    return bool(_SET_UP.match(posixpath.basename(path).lower())) and not names_checker(path)


def is_plain_text(path: str) -> bool:
    """Most names without an extension, such as `Makefile` and `config`, have a syntax of their own."""
    stem, extension = posixpath.splitext(posixpath.basename(path).lower())
    return extension in _PLAIN_TEXT and stem not in _WITH_SYNTAX if extension else bool(_OUTPUTS.search(stem))


def is_word_in(word: str, text: str) -> bool:
    return stands_alone(word.strip().lower(), text.lower())


def is_named(path: str, text: str) -> bool:
    """Whether the text speaks of the file by its name."""
    return stands_alone(posixpath.basename(path), text)


def is_pointed_at(path: str, text: str) -> bool:
    """By its name, or by that of a folder of its own, below the usual top ones such as /app."""
    folder = posixpath.dirname(path)
    while folder.count("/") > 1:
        if stands_alone(f"{posixpath.basename(folder)}/", text) or stands_alone(folder, text, "/"):
            return True
        folder = posixpath.dirname(folder)
    return is_named(path, text)
