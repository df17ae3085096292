"""abcspec writes over its own files, and over no other unless forced."""

import pytest
from graders import EXACT, benchmark

from abcspec._util.errors import InputError
from abcspec.cli.own_files import check_replaceable

ENDINGS = ["html", "md", "tex", "svg", "yaml", "json", "txt"]
TABLE = "system,task,run,budget,score\n" + "".join(f"a,t,{r},{b},{(r + b) % 2}\n" for r in range(4) for b in (1, 2, 4))


@pytest.mark.parametrize(
    "words",
    [
        ["audit", "--no-probe", "-o", "README.md"],
        ["probe", "--probe", "oracle", "-o", "package.json"],
        ["probe", "--emit-pytest", "test_mine.py"],
        ["stats", "runs.csv", "--plot", "paper.pdf"],
        ["scaling", "runs.csv", "--plot", "logo.svg"],
    ],
    ids=lambda words: words[-1],
)
def test_a_users_file_is_replaced_only_by_force(project, words):
    benchmark(project, EXACT).write("runs.csv", TABLE)
    own = project.write(words[-1], '{"version": 1, "name": "mine"}\n')
    refused = project.run(*words)
    assert (refused.code, own.read_text()) == (2, '{"version": 1, "name": "mine"}\n')
    assert "--force" in refused.err
    assert project.run(*words, "--force").code != 2 and b"mine" not in own.read_bytes()
    assert project.run(*words).code != 2


@pytest.mark.parametrize("names", [["refund-desk"], ["gaia", "bird"], ["refund-desk-repaired"]], ids="+".join)
def test_each_report_is_known_as_abcspecs_own_and_a_page_that_quotes_it_is_not(project, names):
    paths = [project.folder / f"r.{end}" for end in ENDINGS if len(names) == 1 or end not in ("svg", "yaml")]
    project.run("audit", *names, "--no-probe", *(word for path in paths for word in ("-o", path)))
    for path in paths:
        check_replaceable(path)
        text = path.read_text()
        for page in (f"# My project\n\n{text}", *[f"{text}\nMy own notes.\n"] * (path.suffix != ".yaml")):
            path.write_text(page)
            with pytest.raises(InputError, match="--force"):
                check_replaceable(path)


def test_a_png_plot_is_known_too_and_an_empty_file_holds_nothing_to_lose(project):
    project.write("runs.csv", TABLE)
    plot = project.write("plot.png", "")
    assert project.run("stats", "runs.csv", "--plot", plot).code == 0
    check_replaceable(plot)
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_an_emitted_file_that_the_user_added_to_is_kept(project):
    benchmark(project, EXACT).run("probe", "--emit-pytest", "test_probes.py")
    path = project.folder / "test_probes.py"
    path.write_text(text := path.read_text() + "\n\ndef test_mine():\n    assert 1 + 1 == 2\n")
    assert (project.run("probe", "--emit-pytest", path).code, path.read_text()) == (2, text)


def test_not_even_force_replaces_what_the_run_reads(project):
    benchmark(project, EXACT)
    assert project.run("probe", "--emit-pytest", "grade.py", "--force").code == 2
    assert "def grade" in (project.folder / "grade.py").read_text()
