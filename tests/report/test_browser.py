"""report.html in a real browser."""

import shutil
from dataclasses import replace

import pytest

from lemmata.core import Fix, Header, Place, Premise, Result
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


@pytest.fixture(params=[1200, 380], ids=["desktop", "phone"])
def visit(browser, tmp_path, request):
    page = browser.new_page(viewport={"width": request.param, "height": 800})
    page.set_default_timeout(20_000)
    path, requests, faults = tmp_path / "report.html", set(), []
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))

    def open_report(report):
        path.write_text(html_page.render(report), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_report
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param
    page.close()
    assert requests == {path.as_uri()}
    assert faults == []


def shown(page):
    return page.locator("li.result:visible .badge").all_text_contents()


def in_view(locator):
    playwright.expect(locator).to_be_in_viewport()
    return True


@pytest.fixture
def paper():
    def step(id, line, verdict, statement, *section, **fields):
        header = Header(id, "paper.tex", line, None, section=section)
        return Result(header, verdict, statement=statement, **fields)

    proof = "Rates", "Proof of Lemma 1"
    rule = Premise(Place("paper.tex", 3), r"y = x - \eta g")
    fix = Fix(
        "restore a 2",
        "(a + b)^2 = a^2 + 2ab + b^2",
        "proved",
        (),
        "term",
        (18, 20),
        (18, 21),
        r"\sq{a + b} = a^2 + 2ab + b^2",
    )
    long = " + ".join(f"c_{{{k}}} z^{{{k}}}" for k in range(30))
    return Report(
        0,
        [
            step("rule", 3, "given", rule.statement, "Setting"),
            step("lone", 5, "open", f"p(z) = {long}", "Setting", reason="Nothing is known of p."),
            step("descent/1", 9, "proved", r"y^2 = (x - \eta g)^2", *proof, rests_on=(rule,)),
            step(
                "descent/2",
                10,
                "open",
                r"(x - \eta g)^2 \le x^2",
                *proof,
                residue=r"\eta g \le 2x",
                details={"paste": ["% audit: assume x > 0"]},
            ),
            step("square", 14, "suspect", "(a + b)^2 = a^2 + ab + b^2", "Rates", fixes=(fix,)),
        ],
    )


def test_how_much_was_checked_and_where_to_look(visit, paper):
    page = visit(paper)
    assert page.locator("h1").text_content() == "1 finding in the 2 of 5 steps checked"
    assert "nothing is known" in page.locator("#meanings").text_content()
    assert page.locator("#outline .row").all_text_contents() == [
        "paper.tex1 finding 2 of 5 checked",
        "Setting0 of 2 checked",
        "Rates1 finding 2 of 3 checked",
        "Proof of Lemma 11 of 2 checked",
    ]
    assert page.locator(".card.open h3 a").all_text_contents() == ["descent/2"]
    page.click("#outline >> text=Rates")
    assert in_view(page.locator("h3.heading", has_text="Rates"))
    assert page.locator(".continued").inner_text().split()[0] == "≤"
    page.click("li >> text=go there")
    assert in_view(page.locator("li.target.given"))
    wide = page.locator("li.open .formula").first
    assert wide.evaluate("e => e.scrollWidth <= e.clientWidth")


def test_what_is_wrong_and_how_to_mend_it(visit, paper):
    page = visit(paper)
    assert page.locator("h2").first.text_content() == "Findings"
    assert page.locator(".card.suspect .changed").all_text_contents() == ["ab", "2ab"]
    page.evaluate("addEventListener('copy', () => (window.copied = String(getSelection())))")
    for card, copied in (
        ("suspect", paper.results[4].fixes[0].typed),
        ("open", "% audit: assume x > 0"),
    ):
        page.click(f".card.{card} .copy")
        assert page.evaluate("copied") == copied


def test_find_it_and_send_it(visit, paper):
    page = visit(paper)
    page.fill("input", "KNOWN nothing")
    assert shown(page) == ["open"]
    page.fill("input", "lemma 1")
    assert page.locator("nav b").all_text_contents() == ["2", "1", "0", "1", "0"]
    page.click("button.proved")
    page.reload()
    assert shown(page) == ["proved"]
    assert page.input_value("input") == "lemma 1"
    assert page.locator("#matches").text_content() == "Showing 1 of 5 results"
    assert page.locator(".card:visible").count() == 0
    page.click("li.proved .gutter a")
    assert in_view(page.locator("li.target.proved"))
    page.evaluate("scrollTo(0, 0)")
    page.reload()
    assert page.url.endswith("#result=descent/1")
    assert in_view(page.locator("li.target.proved")) and len(shown(page)) == 5


def test_every_kind_of_result_is_drawn(visit, report):
    page = visit(report)
    above, below = (
        page.locator("mfrac").first.locator("> *").nth(k).bounding_box() for k in (0, 1)
    )
    assert above["y"] + above["height"] <= below["y"]
    assert page.locator("svg").count() == 2
    assert shown(page) == [result.verdict for result in report.results]


def test_users_text_makes_no_element(visit, awkward, monkeypatch):
    monkeypatch.setattr(html_page, "EAGER_RESULTS", 0)
    page = visit(awkward)
    page.click(".card h3 a")
    assert page.locator("li.target .why").text_content().startswith('<script>alert("x")</script>')
    assert page.locator('main script, main [href]:not([href^="#"])').count() == 0


def test_a_long_report_unfolds_on_demand(visit, report, monkeypatch):
    monkeypatch.setattr(html_page, "EAGER_RESULTS", 50)
    proofs = [replace(report.results[1], header=Header(f"c{k}", "a.md")) for k in range(400)]
    page = visit(Report(0, [*proofs, report.results[0]]))
    assert page.locator("li").count() == 50
    page.goto(page.url + "#result=c222")
    assert in_view(page.locator(".chain:has(.target)", has_text="c222"))
    page.click("button.given")
    page.wait_for_selector("li.given")
    assert shown(page) == ["given"]
