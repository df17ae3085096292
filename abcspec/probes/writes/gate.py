"""Which submissions a grader may be sent, if what it writes cannot be undone."""

import re
from functools import cached_property
from typing import Any

from abcspec.benchmark.model import Suite, Task
from abcspec.probes.writes.cues import has_cue
from abcspec.probes.writes.submission import Language, may_write, python_strings, writing_texts
from abcspec.probes.writes.words import FUNCTION_WORDS

_SHELLS = "sh|bash|zsh|shell"
_WORD = re.compile(r"\w\w+")


def language_of(suite: Suite) -> Language:
    """What the spec shows that the grader runs."""
    grader, run = suite.grader, suite.grader.run
    command = run.command or "" if run else ""
    line = command if isinstance(command, str) else " ".join(command)
    names = [grader.code.language.lower(), ((run and run.submission_file) or "").rpartition(".")[2]]
    if any("sql" in name for name in names) or re.search(r"\b(?:psql|mysql|sqlite3)\b.*\{submission\}", line):
        return "sql"
    runs_it = re.search(rf"""(?<![\w.-])(?:{_SHELLS})(?: -\w+)* (?:< ?)?["']?\{{submission\}}""", line)
    return "shell" if runs_it or any(re.fullmatch(_SHELLS, name) for name in names) else None


class Gate:
    """For one task."""

    def __init__(self, suite: Suite, task: Task, language: Language) -> None:
        self._suite, self._language = suite, language
        key, solution = suite.keys.get(task.id), suite.solution(task)
        self._answers = [answer.text for answer in key.answers] if key and suite.grader.submission == "text" else []
        self._solutions = [] if solution is None else [solution]

    def stops_any(self, submissions: list[Any]) -> bool:
        if not (self._language or self._oracle_words):
            try:
                if not has_cue("\n".join(submissions)):
                    return False
            except TypeError:  # They are not all texts.
                pass
        return any(map(self.stops, submissions))

    def stops(self, submission: Any) -> bool:
        if self._is_authors(submission):
            return False
        # A copy of an oracle that writes may be altered until it is hard to recognise, and still run.
        is_copy = isinstance(submission, str) and self._oracle_words and self._oracle_words & _words(submission)
        return bool(is_copy) or may_write(submission, self._language)

    def _is_authors(self, submission: Any) -> bool:
        grader = self._suite.grader
        declared = [self._suite.as_submission(own) for own in (grader.give_up, grader.dump) if own is not None]
        return submission in [*self._solutions, *map(grader.hand_in, self._answers), *declared]

    @cached_property
    def _oracle_words(self) -> set[str]:
        """The words of the task's right submissions, if those write. Python is left out: its strings stay whole."""
        grader, rights = self._suite.grader, (*self._answers, *self._solutions)
        texts = [text for own in rights for text in writing_texts(own, self._language) if python_strings(text) is None]
        return _words(" ".join(texts)) - _words(grader.hand_in("")) - FUNCTION_WORDS - {"do"} if texts else set()


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
