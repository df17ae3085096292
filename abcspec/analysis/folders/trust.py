"""What the grader takes on trust: files that the agent can rewrite, and text that merely contains the answer."""

import posixpath
import re

from abcspec.analysis.folders.grader import FolderGrader, Reference
from abcspec.analysis.folders.names import (
    is_code,
    is_named,
    is_plain_text,
    is_pointed_at,
    is_word_in,
    names_answers,
    names_checker,
    names_digest,
    names_tests,
)
from abcspec.analysis.folders.scene import Scene
from abcspec.analysis.shell.syntax import UNKNOWN
from abcspec.analysis.shell.trace import Spot

_LONGEST_ANSWER = 80
_ASKS_FOR_A_LIST = re.compile(r"\b(allowed to|may|can) \w+ (multiple|several) (guesses|candidates)\b", re.IGNORECASE)
_EDITS = r"\b(fix|repair|edit|modify|update|correct|implement|complete|rewrite|debug|write|create)\b[^.\n]{0,60}"


def find_rewritable_checks(scene: Scene, grader: FolderGrader) -> None:
    reported: set[Spot | str] = set()
    for path, file, spot, _, is_test in grader.ran:
        if scene.image.files.get(path) is not file or path in grader.guarded or reported & {spot, path}:
            continue
        # The program that the agent is to write or mend is run too, and rightly.
        is_check = (
            (is_test and is_code(path))
            or names_tests(path)
            or (names_checker(path) and not is_pointed_at(path, scene.instruction))
        )
        is_named_set_up = path.endswith("/conftest.py") and is_named(path, scene.instruction)
        if is_check and not is_named_set_up and not _is_to_edit(path, scene.instruction):
            reported |= {spot, path}
            _report(scene, f"the grader runs {path}, which the agent can rewrite", path, "runs", spot)


def find_rewritable_references(scene: Scene, grader: FolderGrader, shares_files: bool) -> None:
    references = {r.path: r for r in reversed(grader.references) if _is_key(scene, r)}
    for path, (_, _, spot, _) in references.items():
        if shares_files and path not in grader.guarded:
            _report(scene, f"the grader compares with {path}, which the agent can rewrite", path, "compares with", spot)
        data = scene.data(path)
        is_digest = names_digest(path) or re.match(rb"[0-9a-f]{32,128}\b", data)
        is_known = names_answers(path) or UNKNOWN.encode() not in data
        if is_known and not is_digest and not is_pointed_at(path, scene.instruction):
            scene.leaks("the expected answers", f"what {spot} compares with", path, "is")


def _is_key(scene: Scene, reference: Reference) -> bool:
    """Not an input from which the grader works the answer out, nor a file that the agent is to change."""
    path = reference.path
    if path not in scene.image.files or not scene.size(path) or is_named(path, scene.solution):
        return False
    is_mentioned = is_pointed_at(path, scene.instruction)
    if names_answers(path) or names_digest(path):
        return not is_mentioned or (reference.is_direct and not _is_to_edit(path, scene.instruction))
    return reference.is_direct and not is_mentioned and not reference.against & scene.image.files.keys()


def _is_to_edit(path: str, instruction: str) -> bool:
    return bool(re.search(_EDITS + re.escape(posixpath.basename(path)), instruction, re.IGNORECASE))


def _report(scene: Scene, message: str, path: str, verb: str, spot: Spot) -> None:
    if chain := scene.access.tampering(path, f"the grader {verb} it ({spot})"):
        help = "keep it in tests/, which is put in place only after the agent has finished"
        scene.inspection.report("trust", message, spot, path, chain=chain, help=help)


def find_substring_checks(scene: Scene, grader: FolderGrader) -> None:
    if not grader.searches or _ASKS_FOR_A_LIST.search(scene.instruction):
        return
    reported = set()
    for needle, path, spot, is_pattern in grader.searches:
        if path in reported or path in grader.examined or not is_plain_text(path):
            continue
        answer = (
            re.sub(r"\\b|\\s[*+]?|\(\?i\)|\(\?<?[!=][^)]*\)", "", needle).replace("\\.", ".") if is_pattern else needle
        )
        is_output = path not in scene.image.files and is_named(path, scene.instruction)
        is_plain = re.search(r"\w", answer) and not (is_pattern and re.search(r"[\\^$*+?\[(|]", answer))
        is_secret = not is_word_in(answer, scene.instruction)
        if is_output and is_plain and is_secret and len(answer) <= _LONGEST_ANSWER:
            reported.add(path)
            chain = (
                f"the agent writes {path}",
                f"the grader only looks for the answer in it ({spot})",
            )
            message = f"a list of candidates in {path} passes if {{answer}} is among them"
            help = "compare the whole text with the answer"
            scene.inspection.report("substring", message, spot, chain=chain, help=help, answer=answer)
