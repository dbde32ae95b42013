"""report.html in a real browser."""

import shutil
from dataclasses import replace

import pytest

from lemmata.core import Header
from lemmata.report import html_page
from lemmata.report.record import Report

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("neither Chromium nor Chrome is on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    page = browser.new_page()
    path, requests, faults = tmp_path / "report.html", [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))

    def open_report(report):
        path.write_text(html_page.render(report), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert requests == [path.as_uri()]
    assert faults == []


def shown(page):
    return page.locator("li.result:visible .badge").all_text_contents()


def test_findings_come_first_and_the_filters_work(visit, report):
    page = visit(report)
    assert page.locator("h2").first.text_content() == "Findings"
    above, below = (
        page.locator("mfrac").first.locator("> *").nth(k).bounding_box() for k in (0, 1)
    )
    assert above["y"] + above["height"] <= below["y"]
    assert "flip a sign" in page.locator("li.suspect .fix").text_content()
    assert page.locator("svg").count() == 2
    assert shown(page) == [result.verdict for result in report.results]
    page.click("button.open")
    assert shown(page) == ["open", "open"]
    page.click("button.open")
    page.fill("input", "CLAIMS.py")
    assert shown(page) == ["refuted", "tested"]


def test_users_text_makes_no_element(visit, awkward, monkeypatch):
    monkeypatch.setattr(html_page, "EAGER_RESULTS", 0)
    page = visit(awkward)
    assert page.locator("li .why").text_content().startswith('<script>alert("x")</script>')
    assert page.locator("main script, main a, main [href]").count() == 0


def test_a_long_report_unfolds_on_demand(visit, report, monkeypatch):
    monkeypatch.setattr(html_page, "EAGER_RESULTS", 50)
    proofs = [replace(report.results[1], header=Header(f"c{k}", "a.md")) for k in range(300)]
    page = visit(Report(0, [*proofs, report.results[0]]))
    assert page.locator("li").count() == 50
    page.click("button.given")
    page.wait_for_selector("li.given")
    assert shown(page) == ["given"]
