import os
import shlex
from pathlib import Path

import click

from abcspec._util.errors import Complaint, InputError, refusing_os_errors
from abcspec._util.phrases import one_line, series, suggest
from abcspec._util.resources import SPEC_FILE, shipped_specs
from abcspec.benchmark.find import is_library, names_functions, one_spec
from abcspec.benchmark.spec_options import SpecOptions
from abcspec.cli import common
from abcspec.cli.spec_options import spec_options
from abcspec.importers.harness_files.recognise import harness_of, split_task
from abcspec.init.engine import draft_spec
from abcspec.init.loading import function_sections, load_graders, write_options
from abcspec.init.text import spec_text
from abcspec.spec.libraries import library_of
from abcspec.spec.named_functions import named_functions


@click.command("init")
@click.argument("argument", metavar="[PATH]", default=".")
@click.option("--from", "like", metavar="NAME", help="Take the kinds of grader, and no claims, from a shipped spec.")
@click.option("--load", is_flag=True, help="Run a harness's task or a reward function, to write what only that shows.")
@click.option("--interpreter", metavar="PYTHON", help="The Python for the benchmark's code.")
@spec_options
@common.reports_errors
def command(argument: str, like: str | None, load: bool, interpreter: str | None, given: SpecOptions) -> None:
    """Write a first spec: from the files in a folder, or for a task file, a function or a data set that `probe` takes.

    Runs no code, unless a function is named or --load is given, and never overwrites a file.
    """
    named = Path(argument)
    if named_functions(argument) or is_library(argument):
        named = one_spec(argument)
    is_function = names_functions(named)
    task_file = named if library_of(str(named)) or os.path.isfile(split_task(named)[0]) else None
    if task_file and not library_of(str(named)) and not harness_of(task_file):
        raise InputError(Complaint("is neither a folder nor a harness's task file; give its folder", argument))
    folder = Path() if is_function or library_of(str(named)) else named.parent if task_file else named
    path, shipped = folder / SPEC_FILE, shipped_specs()
    if like is not None and like.lower() not in shipped:
        raise InputError(f"--from: no shipped spec is named `{like}`{suggest(like, shipped)}")
    if os.path.lexists(path):
        raise InputError(Complaint("already exists, and `init` never overwrites; move it away first", str(path)))
    known = function_sections(str(named), given, interpreter) if is_function else []
    draft = draft_spec(folder, shipped[like.lower()] if like else None, task_file, known)
    if not is_function:
        write_options(draft, given, interpreter)
    if load and not is_function:
        load_graders(draft)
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
