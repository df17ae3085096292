import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from report_samples import HOSTILE, SHARED_FILES, hostile, outputs
from ruamel.yaml import YAML

from abcspec._util.phrases import one_line
from abcspec.checklist.items import ITEMS
from abcspec.engine.results import ProbeResult
from abcspec.render.audit.markdown import _prose
from abcspec.render.audit.task_map import task_map

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data.replace("\u200b", "")

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def read(project, name):
    return (project.folder / name).read_text()


def test_each_suffix_gives_its_format_and_every_format_says_what_is_only_declared(project):
    names = [*SHARED_FILES, "out/r.TXT", "r.json"]
    done = project.run("audit", "refund-desk", "--no-probe", *outputs(*names))
    assert done.code == 1
    expected = project.json("audit", "refund-desk", "--no-probe").json
    for name in names:
        text = read(project, name)
        assert str(expected["scores"]["overall"]) in text
        assert str(expected["declared_scores"]["overall"]) in text
        assert "declared" in text
    for name, own in zip(SHARED_FILES, ["html", "markdown", "latex", "badge", "assessment"], strict=True):
        assert "Probes were not run" in read(project, name)
        assert project.run("audit", "refund-desk", "--no-probe", "--format", own).out == read(project, name)


def test_tasks_that_two_graders_load_from_one_function_count_once(project):
    project.write("load.py", "def tasks():\n    return [{'prompt': f'{n} + 1?', 'answer': n + 1} for n in range(3)]")
    project.spec(graders=[{"type": kind, "tasks": {"python": "load.py:tasks"}} for kind in ("answer", "substring")])
    assert "<li>3 tasks</li>" in project.run("audit", "--no-probe", "--format", "html").out


def test_the_page_has_all_43_items_and_each_of_its_links_leads_somewhere(project):
    page = Page(project.run("audit", "refund-desk", "--format", "html").out)
    ids = page.values("id")
    assert set(ITEMS) <= set(ids)
    assert len(ids) == len(set(ids))
    assert {link[1:] for link in page.values("href") if link.startswith("#")} <= set(ids)
    fixes = page.text[page.text.index("What to fix first") :]
    assert fixes.index("a wrong submission passes") < fixes.index("a right submission fails") < fixes.index("sqlite")


def test_several_benchmarks_stand_side_by_side(project):
    both = ["audit", "--no-probe", "gaia", "osworld"]
    assert re.search(r"O\.h\.1 .* \+d +\. *\n", project.run(*both).out)
    project.run(*both, *outputs("r.html", "r.md", "r.tex"))
    assert "| ✅ met, declared | n/a |" in read(project, "r.md")
    assert r"O.h.1 & The task states the answer's format & $\bullet$\textsuperscript{d} &  \\" in read(project, "r.tex")
    page = Page(read(project, "r.html"))
    assert {link[1:] for link in page.values("href") if link.startswith("#")} <= set(page.values("id"))
    assert {"b1-T.1", "b2-T.1"} <= set(page.values("id"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "r.pdf"], "gives no format"),
        (["--output", "benchmark.abc.yaml"], "a file that this run reads"),
        (["--output", "tasks.json"], "a file that this run reads"),
        (["--format", "html", "--output", "grade.py"], "a file that this run reads"),
        (["--output", "grade.py/r.html"], "is not a folder"),
        (["--format", "html", *outputs("a", "b")], "goes with one --output"),
        ([".", "gaia", "--format", "badge"], "is for one benchmark"),
        ([".", "missing", "--output", "old.html"], "no such file"),
    ],
)
def test_a_bad_call_is_refused_before_any_grading_and_loses_nothing(project, arguments, cause):
    project.tasks([{"prompt": "Which tree?", "answer": "oak"}], "tasks.json")
    project.write("grade.py", f"open({str(project.folder / 'ran')!r}, 'w')\ngrade = max\n")
    project.write("old.html", "an earlier report")
    project.spec(tasks={"from": "tasks.json"}, graders=[{"type": "answer", "run": {"python": "grade.py:grade"}}])
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    done = project.run("audit", *arguments)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


def test_hostile_text_stays_text_in_every_format(project):
    hostile(project)
    done = project.run("audit", "--show-answers", *outputs(*SHARED_FILES, "r.txt"))
    shown = one_line(HOSTILE)
    for text in [done.out, *(read(project, name) for name in (*SHARED_FILES, "r.txt"))]:
        assert "\x1b" not in text
    page = Page(read(project, "r.html"))
    assert "script" not in page.tags
    assert shown in page.text
    assert [link for link in page.values("href") if not link.startswith(("#", "data:,"))] == []
    markdown = Page(GITHUB.render(read(project, "r.md")))
    assert not {"script", "a", "em", "s"} & set(markdown.tags)
    assert markdown.tags.count("h1") == 1
    assert f"{shown} has no version" in markdown.text
    assert shown in ElementTree.fromstring(read(project, "r.svg")).attrib["aria-label"]
    assert shown in YAML(typ="safe").load(read(project, "r.yaml"))["T.1"]["reason"]
    latex = read(project, "r.tex")
    assert latex.isascii()
    assert r"\input" not in latex
    assert not re.search(r"(?<!\\)%", latex.partition("\n")[2])


@given(st.text(st.sampled_from("a1 <>&|\\`*_[]()!~#@:;$/\n"), min_size=1))
def test_no_text_breaks_out_of_a_markdown_cell(text):
    page = Page(GITHUB.render(f"| a | b |\n| - | - |\n| {_prose(text)} | end |"))
    assert set(page.tags) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}
    assert re.sub(r"[\s`]", "", page.text) == re.sub(r"[\s`]", "", f"ab{text}end")


@given(st.integers(1, 5000), st.randoms(use_true_random=False))
def test_one_broken_task_shows_in_the_picture_however_many_there_are(number, dice):
    tasks = [str(n) for n in range(number)]
    broken = tasks.pop(dice.randrange(number))
    ((_, cells),) = task_map([ProbeResult("oracle", "g", [], "accept", held=tasks, broken=[broken])]).rows
    (cell,) = [cell for cell in cells if cell.state == "broken"]
    assert len(cells) == min(number, 100)
    assert cell.fill >= 40
    assert cell.title.endswith(f"task {broken}")


@pytest.mark.real
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
def test_the_latex_tables_compile_and_fit_the_page(project):
    hostile(project)
    project.run("audit", "--no-probe", "--output", "hostile.tex")
    project.run("audit", "--no-probe", "tau-bench", "--output", "one.tex")
    project.run("audit", "--no-probe", "gaia", "osworld", "bird", "cybench", "webarena", "--output", "many.tex")
    packages = re.search(r"\\usepackage\{.*?\}", read(project, "one.tex"))[0]
    body = r"\input{one}\input{many}\typeout{HOSTILE}\input{hostile}"
    project.write("paper.tex", rf"\documentclass{{article}}{packages}\begin{{document}}{body}\end{{document}}")
    for _ in range(2):  # longtable settles its widths on the second run.
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"],
            cwd=project.folder,
            env=os.environ | {"TEXMFVAR": str(project.folder)},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout.partition("HOSTILE")[0]
