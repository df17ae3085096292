"""The manual: its commands run, its reference matches the code, and its links lead somewhere."""

import re
import runpy
import shutil
import sys
from itertools import pairwise
from urllib.parse import unquote

from conftest import REPOSITORY
from markdown_it import MarkdownIt

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", *sorted(DOCS.rglob("*.md"))]
_END_OF_BLOCK = "-- end of block --"


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def follow(page, program):
    """Runs the `sh` blocks in one shell. The lines of a `text` block must be in the output of the one before it."""
    script, excerpts = "set -e\n", []
    for block in (token for token in tokens(DOCS / page) if token.type == "fence"):
        if block.info == "sh":
            script += re.sub(r"(?m)^(.*?) +# exits with 1$", r'code=0; \1 || code=$?; [ "$code" = 1 ]', block.content)
            script += f"echo '{_END_OF_BLOCK}'\n"
            excerpts.append([])
        elif block.info == "text":
            excerpts[-1] += block.content.splitlines()
    done = program("bash", "-c", script, env={"COLUMNS": "120"})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    outputs = done.stdout.split(_END_OF_BLOCK)[:-1]
    for excerpt, output in zip(excerpts, outputs, strict=True):
        assert [line for line in excerpt if line not in output.splitlines()] == [], output


def test_the_tutorial_leads_from_an_empty_folder_to_a_clean_audit(project, program):
    follow("tutorial.md", program)
    assert "FINAL: 408" not in (project.folder / "stock-sums/audit.html").read_text(encoding="utf-8")


def test_the_conversion_works_as_described(project, program, example):
    project.write("data/dev.json", example("converting.md", "json"))
    project.write("harness/metrics.py", example("converting.md", "python"))
    project.write("adapter.py", example("converting.md", "python", 1))
    project.write("benchmark.abc.yaml", example("converting.md", "yaml"))
    follow("converting.md", program)


def test_the_contributed_rule_needs_only_its_file(project, program, example):
    for name in ("abcspec", "lint_rules"):
        shutil.copytree(REPOSITORY / name, project.folder / name)
    project.write("lint_rules/blank_prompt.py", rule := example("contributing-rules.md", "python"))
    for label, section in re.findall(r"(Bad|Good):\n +(.*)", rule):
        project.write(f"{label}.abc.yaml", f"abcspec: 1\nname: example\n{section}")
    words = ["lint", "Bad.abc.yaml", "Good.abc.yaml", "--select", "blank-prompt"]
    done = program(sys.executable, "-m", "abcspec", *words)
    assert re.findall(r"--> (\w+)", done.stdout) == ["Bad"], done.stderr


def test_the_reference_is_what_the_code_says():
    files = runpy.run_path(DOCS / "reference/renew.py")["files"]()
    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run `python docs/reference/renew.py`"


def anchors(page):
    """As GitHub makes them."""
    found = []
    for before, token in pairwise(tokens(page)):
        if before.type == "heading_open":
            text = "".join(child.content for child in token.children)
            found.append(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if (n := found[:index].count(name)) else name for index, name in enumerate(found)}


def links(page):
    targets = (child.attrs.get("href") or child.attrs.get("src") for t in tokens(page) for child in t.children or ())
    for target in targets:
        if target and not re.match(r"\w+:", target):
            file, _, anchor = unquote(target).partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    known = {page: anchors(page) for page in PAGES}
    dead = [
        f"{page.name}: {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in links(page)
        if not file.exists() or (anchor and file in known and anchor not in known[file])
    ]
    assert dead == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in links(PAGES[0])}
    assert [page.name for page in PAGES[1:] if page not in listed] == []


def test_the_readmes_reward_function_gives_what_it_shows(project):
    blocks = {token.info: token.content for token in tokens(PAGES[0]) if token.type == "fence"}
    project.write("rewards.py", blocks["python"])
    project.tasks([{"prompt": f"What is 6 times {n}?", "solution": str(6 * n)} for n in range(7, 11)])
    command, *shown = blocks["console"].splitlines()
    assert set(shown) <= set(project.run(*command.split()[2:]).out.splitlines())
