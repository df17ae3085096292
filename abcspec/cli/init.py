import os
import shlex
from pathlib import Path

import click

from abcspec._util.errors import Complaint, InputError, refusing_os_errors
from abcspec._util.phrases import one_line, series, suggest
from abcspec._util.resources import SPEC_FILE, shipped_specs
from abcspec.cli import common
from abcspec.importers.harness_files.recognise import harness_of, split_task
from abcspec.init.engine import draft_spec
from abcspec.init.text import spec_text


@click.command("init")
@click.argument("given", metavar="[PATH]", default=".", type=click.Path(path_type=Path))
@click.option("--from", "like", metavar="NAME", help="Take the kinds of grader, and no claims, from a shipped spec.")
@click.option("--load", is_flag=True, help="Run an Inspect or lm-eval task's code, to write its scorers as graders.")
@click.option("--interpreter", metavar="PYTHON", help="With --load: the Python that has the harness.")
@common.reports_errors
def command(given: Path, like: str | None, load: bool, interpreter: str | None) -> None:
    """Write a first spec, filled in from the files in a folder, or from one task file of another harness.

    Runs no code, unless --load is given, and never overwrites a file.
    """
    task_file = given if os.path.isfile(split_task(given)[0]) else None
    if task_file and not harness_of(task_file):
        raise InputError(Complaint("is neither a folder nor a harness's task file; give its folder", str(given)))
    if interpreter and not load:
        raise InputError("--interpreter goes with --load")
    folder = given.parent if task_file else given
    path, shipped = folder / SPEC_FILE, shipped_specs()
    if like is not None and like.lower() not in shipped:
        raise InputError(f"--from: no shipped spec is named `{like}`{suggest(like, shipped)}")
    if os.path.lexists(path):
        raise InputError(Complaint("already exists, and `init` never overwrites; move it away first", str(path)))
    draft = draft_spec(folder, shipped[like.lower()] if like else None, task_file)
    if load:
        from abcspec.init.loading import load_graders

        load_graders(draft, interpreter)
    data = spec_text(draft).encode()
    with refusing_os_errors("written", str(path)):
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as stream:
            stream.write(data)
    filled = [key for key, section in draft.sections.items() if section.is_active and section.note]
    notes = [f"  {key}: {one_line(section.note)}" for key, section in draft.sections.items() if section.note]
    if "tasks" not in draft.sections:
        notes.insert(0, "  tasks: No task file was recognised. Name yours under `tasks.from`.")
    audit = shlex.join(["abcspec", "audit", *([] if folder == Path() else [str(folder)])])
    wrote = f"Wrote {path}" + (f", with {series(filled, len(filled))} filled in." if filled else ".")
    common.print_lines([one_line(wrote), *notes, one_line(f"Check it, then run `{audit}`.")])
