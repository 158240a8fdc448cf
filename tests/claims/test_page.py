"""The HTML report, in headless Chromium."""

import os
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

import exactperc as ep
from exactperc.claims.catalogue import CLAIMS
from exactperc.claims.findings import Finding
from exactperc.claims.report import Report

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="needs chromium on PATH, or $CHROMIUM"
)
def test_the_page_works_offline_on_a_phone_and_in_print(run, tmp_path):
    path, requests, errors = tmp_path / "report.html", [], []
    assert run("verify", "--all", "--html", path).status == 0
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport={"width": 360, "height": 740}, offline=True)
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(path.as_uri())
        assert page.locator("summary .verified").count() == len(CLAIMS)
        assert page.locator("#half-at-capacity summary").bounding_box()["y"] < 740
        formula = page.locator("#cover-recursion .formula")
        assert not formula.is_visible()
        page.emulate_media(media="print")
        assert formula.evaluate("formula => formula.checkVisibility()")
        page.emulate_media(media="screen")
        for claim in CLAIMS:
            page.click(f"#{claim} summary")
            assert page.locator(f"#{claim} .formula").first.is_visible()
            assert page.locator(f"#{claim} figure svg").first.is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        ids = page.evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
        assert len(ids) == len(set(ids))
        animation, frames = page.locator("#greedy-training figure"), set()
        for _ in range(50):
            frames.add(animation.screenshot(animations="allow"))
            if len(frames) > 1:
                break
            page.wait_for_timeout(100)
        assert len(frames) > 1
    assert (requests, errors) == ([path.as_uri()], [])


def test_text_stays_text_and_a_failure_is_shown_open():
    claim = replace(CLAIMS["threshold-gap"], statement="<b>bold</b>")
    html = Report([Finding(claim, failures=["<script>alert(1)</script>"])])._repr_html_()
    assert "<script>" not in html and "<b>bold" not in html
    assert '<details id="threshold-gap" open>' in html


def test_results_render_in_a_notebook():
    assert "hard-sign-gradient" in ep.verify("hard-sign-gradient")._repr_html_()
    assert "x^2 &gt;= 0" in ep.claim("x^2 >= 0")._repr_html_()
    assert ep.derive("N,1")._repr_latex_().startswith("$$\\begin{aligned}")
