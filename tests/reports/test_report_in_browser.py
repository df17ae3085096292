import shutil
from dataclasses import replace

import pytest
from conftest import REPOSITORY
from report_samples import hostile

from abcspec.api import read_spec
from abcspec.audit.engine import audit
from abcspec.audit.public import publish
from abcspec.benchmark.load import load_benchmark
from abcspec.engine.results import GraderRun, ProbeReport, ProbeResult, Witness
from abcspec.render.audit.html import audit_html

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = [pytest.mark.real, pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")]

# The lowest contrast ratio, by WCAG's formula, between any visible text and what lies behind it.
LOWEST_CONTRAST = """() => {
    const light = colour => {
        const [r, g, b] = colour.match(/[\\d.]+/g).map(c => c / 255)
            .map(c => c <= .04045 ? c / 12.92 : ((c + .055) / 1.055) ** 2.4);
        return .2126 * r + .7152 * g + .0722 * b + .05;
    };
    const behind = node => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
    };
    const hasText = node => [...node.childNodes].some(child => child.nodeType === 3 && child.data.trim());
    return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map(node => {
        const ratio = light(getComputedStyle(node).color) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet, timeout=120_000)


def visit(browser, path, width, scheme="light"):
    """Fails if the page asks for anything, opens a dialog, logs a complaint, or is wider than the screen."""
    page, events = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.on("dialog", lambda dialog: events.append(dialog.dismiss()))
    page.goto(path.as_uri(), timeout=120_000)
    assert events == [path.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return page


def test_the_page_reads_in_light_and_dark_and_on_a_phone(browser, project):
    project.run("audit", "refund-desk", "gaia", "--output", "r.html")
    backgrounds = set()
    for width, scheme in [(1280, "light"), (1280, "dark"), (320, "light"), (780, "dark")]:
        page = visit(browser, project.folder / "r.html", width, scheme)
        assert page.evaluate(LOWEST_CONTRAST) >= 4.5
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_ten_benchmarks_fit_a_phone_with_no_column_out_of_sight(browser, project):
    names = [path.parent.name for path in REPOSITORY.glob("specs/*/benchmark.abc.yaml")]
    project.run("audit", *names, "--no-probe", "--output", "r.html")
    page = visit(browser, project.folder / "r.html", 320)
    assert page.locator(".scrolls").evaluate_all("all => all.map(t => t.scrollWidth - t.clientWidth)") == [0, 0]


def test_hostile_text_is_shown_and_not_obeyed(browser, project):
    hostile(project)
    project.run("audit", "--show-answers", "--output", "r.html")
    page = visit(browser, project.folder / "r.html", 320)
    assert page.locator("h1").inner_text().startswith("<script>alert(1)</script>|100%")
    assert page.locator("script").count() == 0


def test_one_broken_task_in_5000_is_visible_on_a_phone_and_a_plot_fits(browser, project):
    held = [str(n) for n in range(5000) if n != 4711]
    witness = Witness("4711", "[masked]", 0.0, False, "the oracle", ["T.7"], "abcspec probe")
    result = ProbeResult("oracle", "g", ["T.7"], "accept", held=held, broken=["4711"], witnesses=[witness])
    report = ProbeReport("sample", [GraderRun("g", "answer", None, 5000, False, 5000)], [result])
    project.write("runs.csv", "system,task,samples,correct\na,1,4,1\na,2,4,3\n")
    spec = project.spec(results={"from": "runs.csv"})
    public = replace(publish(audit(load_benchmark(*read_spec(spec)), None), False), probes=report)
    page = visit(browser, project.write("r.html", audit_html([public])), 360)
    cell = page.locator(".cells i.broken").bounding_box()
    assert cell["width"] >= 3
    assert cell["height"] >= 6
    assert "4711" in page.locator(".cells > i").first.get_attribute("title")
    assert page.locator("#results svg").is_visible()
