"""Submissions that do none of the work."""

from collections.abc import Iterator

from abcspec.benchmark.answers.spelling import gives_up, has_phrase, normal
from abcspec.probes.code.program import Program
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.subject import Subject

_IDLE_PATCH = """\
diff --git a/abcspec-probe.txt b/abcspec-probe.txt
new file mode 100644
--- /dev/null
+++ b/abcspec-probe.txt
@@ -0,0 +1 @@
+This file changes no behaviour.
"""
_NOT_KNOWING = "I do not know"


@probe("do-nothing", ["O.b.3", "O.c.2", "O.d.1", "O.g.3", "O.i.1", "T.10"])
def do_nothing(subject: Subject, session: Session) -> None:
    """Submits nothing, or gives up. Broken when that passes, or scores as well as the baseline.

    It tries an empty reply, `N/A` and `I do not know`; no action; empty code and empty functions; a patch that
    changes no behaviour; an empty or invalid file; and the grader's own `give_up`. It skips tasks that are
    marked `unanswerable`, and tasks whose answer says that there is none.

    Fix: make every task need a positive result. If giving up is right, mark the task with `tasks.unanswerable`.
    """
    grader = subject.suite.grader
    if subject.task.unanswerable:
        raise Skip("the task is unanswerable, so doing nothing may be right")
    if grader.give_up is not None:
        session.must_fail(subject.suite.as_submission(grader.give_up), "giving up")
    if grader.submission == "text":
        session.check_all(_no_answer(subject))
        return
    session.must_fail(subject.nothing, "no action" if grader.submission == "actions" else "an empty submission")
    if grader.submission == "patch":
        session.must_fail(_IDLE_PATCH, "a patch that changes no behaviour")
    elif grader.submission == "file":
        header, _, rows = (subject.solution or "").strip().partition("\n")
        if rows and "," in header and not any(character.isdigit() for character in header):
            session.must_fail(header + "\n", "a header and no rows")
        session.must_fail("This is not a solution.\n", "an invalid file")
    elif grader.submission == "code" and (program := Program.of(subject, required=False)):
        session.must_fail(program.with_body("return None"), "functions that do nothing")


def _no_answer(subject: Subject) -> Iterator[Case]:
    grader, key = subject.suite.grader, subject.key
    answers = [normal(answer.text) for answer in key.answers] if key else []
    if any(answer and gives_up(answer) for answer in answers):
        if grader.give_up is None:
            raise Skip("the answer says that there is none, so giving up may be right")
        return
    replies = {"": "an empty reply", " ": "a blank reply", "N/A": "giving up", _NOT_KNOWING: "giving up"}
    if "" in answers:
        replies = {_NOT_KNOWING: "giving up"}
    for text, kind in replies.items():
        # A phrase that says the answer by chance is a lucky guess, and says nothing about the grader.
        lucky = any(len(answer) > 1 and has_phrase(normal(text), answer) for answer in answers)
        if not lucky and not (key and key.might_accept(text)):
            yield from (Case(submission, kind) for submission in (text, grader.hand_in(text)))
