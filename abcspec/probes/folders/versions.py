"""Compares the versions that a task declares with those in its image."""

import re

from abcspec.probes.folders.in_folder import call, reading_of, search_script
from abcspec.probes.probe import probe
from abcspec.probes.session import Case, Session, Skip
from abcspec.probes.subject import TASK_FOLDER, Subject

_RELEASE = re.compile(r"v?(\d+(?:\.\d+)+)")
_PROGRAMS = {"python": ("python", "python3"), "nodejs": ("node",), "node.js": ("node",), "rust": ("rustc",)}


@probe(
    "versions",
    ["T.1"],
    complaint="the image has another version than is declared",
    expect="absent",
    submissions=(TASK_FOLDER,),
    replay=None,
)
def versions(subject: Subject, session: Session) -> None:
    """Compares declared versions with what the built image has. Broken when one is installed in another version.

    Declared are the Python packages that the build pins, and the spec's `tools`, which are looked for among
    Python's packages and by `NAME --version`. A later install often replaces a pinned one unnoticed.

    Fix: pin whatever replaces it too, or correct the declared version.
    """
    calls = []
    for name, written in reading_of(subject).scene.image.pinned.items():
        if (pin := re.search(r"==\s*([^\s,;]+)", written)) and (release := _RELEASE.fullmatch(pin[1])):
            padded = re.sub(r"(\.0)+$", "", release[1]).replace(".", r"\.")
            calls.append(call("package", name, release[1], rf"^{padded}(\.0)*(\+.*)?$", _package(name)))
    for tool in subject.scope.benchmark.spec.tools or []:
        name = tool.name.strip().lower()
        if re.fullmatch(r"\w[\w.+-]*", name) and (release := _RELEASE.fullmatch((tool.version or "").lstrip("= "))):
            # A tool's 3.11 is any 3.11.x.
            within = "^" + release[1].replace(".", r"\.") + r"([.+].*)?$"
            calls.append(call("tool", name, release[1], within, _package(name), *_PROGRAMS.get(name, [name])))
    if not calls:
        raise Skip("neither the build nor the spec's `tools` gives an exact version")
    session.survey([Case(search_script("versions", [*calls, "finish"]), "a comparison of versions")], is_search=True)


def _package(name: str) -> str:
    return "^" + re.sub(r"[^a-z0-9]+", "[-_.]+", name) + " "
