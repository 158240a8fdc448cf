"""The HTML report, in headless Chromium and Firefox."""

import re
from base64 import b64decode
from dataclasses import replace
from html import unescape
from io import BytesIO
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

import exactperc as ep
from exactperc.claims.catalogue import CLAIMS
from exactperc.claims.findings import Finding
from exactperc.claims.page.typesetting import Typesetter
from exactperc.claims.report import Report
from exactperc.kernel.logic.abbreviations import Abbreviations
from exactperc.kernel.logic.printing import Printer
from tests.logic.notation import formula
from tests.plots.browsers import chromium, firefox


@pytest.fixture(scope="module")
def report():
    return ep.verify(all=True)


@pytest.fixture(scope="module")
def path(report, tmp_path_factory):
    saved = tmp_path_factory.mktemp("page") / "report.html"
    saved.write_text(report.to_html(), encoding="utf-8")
    return saved


def test_the_page(report, path):
    """One test, so that parallel workers do not each check every claim."""
    check_the_wording(report, path.read_text(encoding="utf-8"))
    with chromium() as browser:
        check_on_a_phone(browser.driver, path)
        check_links(browser, path)
        check_print(browser.driver.pdf())
    with firefox() as browser:
        check_links(browser, path)
        check_print(b64decode(browser.driver._send_message("WebDriver:Print", {}, key="value")))


def check_the_wording(report, html):
    needing = [finding for finding in report.claims if finding.needs_caveat]
    top = html[: html.index("<details")]
    assert (
        f"{27 - len(needing)} hold as stated" in top and f"{len(needing)} need their caveat" in top
    )
    assert (
        html.count('class="verdict verified caveat"') == html.count("<h3>Caveats") == len(needing)
    )
    assert html.index("C(P,N) is Cover") < html.index("C(P+1,N)")
    assert html.count("<figure") == html.count("<figcaption") > len(CLAIMS)


def check_on_a_phone(page, path):
    requests, errors = [], []
    page.set_viewport_size({"width": 360, "height": 740})
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(path.as_uri())
    assert page.locator("summary .verified").count() == len(CLAIMS)
    assert page.locator("#half-at-capacity summary").bounding_box()["y"] < 740
    assert not page.locator("#cover-recursion .formula").first.is_visible()
    for name, claim in CLAIMS.items():
        page.click(f"#{name} summary")
        assert page.locator(f"#{name} figure svg").first.is_visible()
        assert page.locator(f"#{name} math").first.is_visible() == bool(
            claim.theorems or claim.related
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert len(ids) == len(set(ids))
    links = page.evaluate("[...document.querySelectorAll('a')].map(link => link.hash.slice(1))")
    assert set(links) <= set(ids)
    assert (requests, errors) == ([path.as_uri()], [])


def check_links(browser, path):
    def is_open(name):
        state = f"document.getElementById('{name}').open"
        return browser.evaluate(f"new Promise(done => setTimeout(() => done({state}), 100))")

    browser.goto("about:blank")
    browser.goto(f"{path.as_uri()}#linear-only")
    assert is_open("linear-only") and not is_open("two-layer-gradients")
    for _ in range(2):  # The second time, the address does not change.
        browser.click("#figures a")
        assert is_open("two-layer-gradients")
        browser.click("#two-layer-gradients summary")
        assert not is_open("two-layer-gradients")


def check_print(pdf):
    pages = PdfReader(BytesIO(pdf)).pages
    first, rest = pages[0].extract_text(), "".join(page.extract_text() for page in pages[1:4])
    assert first.count("verified") + first.count("veri\N{LATIN SMALL LIGATURE FI}ed") > len(CLAIMS)
    assert "Evidence" not in first and "Evidence" in rest


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("(x + y)*k == -(x - y)", "(x+y)⋅k=-(x-y)"),
        ("x - (y + 1) <= (-2)^n", "x-(y+1)≤(-2)n"),
        ("2*3 != x*exp(y)", "2⋅3≠x⋅exp(y)"),
        ("Sum(f[k] + 1, (k, 1, n))*x > Sum(k, (k, 1, n))^2", "(∑k=1n(fk+1))⋅x>(∑k=1nk)2"),
        (
            "not exists k in 1..n: k > x",
            "it is false that there exists integer k with 1≤k and k≤n and k>x",
        ),
        ("Integral(abs(x), (x, 0, 1)) < limit(1/x, x, oo)", "∫01|x|dx<limx→∞1x"),
    ],
)
def test_typesetting_keeps_the_brackets_that_matter(text, reading):
    html = Typesetter(Printer(Abbreviations())).statement(formula(text))
    ElementTree.fromstring(f"<p>{re.sub('&[a-z]+;', '', html)}</p>")
    assert unescape(re.sub("<[^>]*>", "", html)).replace("\N{MINUS SIGN}", "-") == reading


def test_text_stays_text_and_a_failure_is_shown_open():
    claim = replace(CLAIMS["threshold-gap"], statement="<b>bold</b>")
    html = Report([Finding(claim, failures=["<script>alert(1)</script>"])])._repr_html_()
    assert "<script>" not in html and "<b>bold" not in html
    assert '<details id="threshold-gap" open>' in html


def test_results_render_in_a_notebook():
    assert "hard-sign-gradient" in ep.verify("hard-sign-gradient")._repr_html_()
    assert "x^2 &gt;= 0" in ep.claim("x^2 >= 0")._repr_html_()
    assert ep.derive("N,1")._repr_latex_().startswith("$$\\begin{aligned}")
