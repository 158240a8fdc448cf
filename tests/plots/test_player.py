"""The animation, in headless Chromium and Firefox."""

import time

import pytest

import exactperc as ep
from exactperc import plots
from exactperc.plots.animation import FRAME_MS, SCRIPT_SOURCE
from tests.plots.browsers import chromium, firefox

X, Y = [[1, 3], [2, 5], [4, 1], [5, 2], [3, 4], [3, 0]], [1, 1, -1, -1, 1, -1]
LAST = 3
VISIBLE = """[...new Set([...document.querySelectorAll('[data-frame]')]
  .filter(part => getComputedStyle(part).visibility == 'visible')
  .map(part => Number(part.dataset.frame)))]"""
TOGGLE, REPLAY = "button:first-child", "button:last-child"
each_browser = pytest.mark.parametrize("browser", [chromium, firefox])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("player")
    result = ep.train(X, Y, bias=True, start=[1, -1, 0])
    animation = plots.animate_training(X, Y, result, frames=LAST + 1)
    plots.save(animation, folder / "player.html")
    (folder / "svg.html").write_text(plots.to_svg(animation))
    (folder / "closed.html").write_text(
        f'<meta http-equiv="Content-Security-Policy" content="script-src {SCRIPT_SOURCE}">'
        f"<details><summary>Open</summary>{animation.to_html()}</details>"
    )
    return {path.stem: path.as_uri() for path in folder.iterdir()}


def state(page):
    return page.evaluate(VISIBLE), page.evaluate(f"document.querySelector('{TOGGLE}').textContent")


def reaches(page, label):
    deadline = time.monotonic() + 20
    while state(page)[1] != label:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def stays_at_the_end(page):
    assert state(page) == ([LAST], "Play")
    time.sleep(1.5 * FRAME_MS / 1000)
    assert state(page) == ([LAST], "Play")


@each_browser
def test_it_plays_once_when_seen(browser, files):
    with browser() as page:
        page.goto(files["closed"])
        stays_at_the_end(page)
        page.click("summary")
        reaches(page, "Pause")
        reaches(page, "Play")
        stays_at_the_end(page)

        page.goto(files["svg"])
        page.evaluate("(window.all = document.getAnimations()).forEach(each => each.pause())")
        for frame in range(LAST + 3):
            page.evaluate(f"all.forEach(each => each.currentTime = {(frame + 0.5) * FRAME_MS})")
            assert page.evaluate(VISIBLE) == [min(frame, LAST)]


@each_browser
def test_with_reduced_motion_it_waits_for_the_pointer_or_the_keyboard(browser, files):
    with browser(reduced_motion=True) as page:
        page.goto(files["svg"])
        assert page.evaluate("document.getAnimations().length") == 0
        assert page.evaluate(VISIBLE) == [LAST]
        page.goto(files["player"])
        stays_at_the_end(page)
        # On a busy machine the animation could end between two presses, so its clock is ours.
        page.evaluate("""void Object.assign(window, {
            setTimeout: (call, _, frame) => (window.tick = () => call(frame), 1),
            clearTimeout: () => { window.tick = () => {} },
        })""")

        def after(action, *arguments):
            for argument in arguments:
                action(argument)
            page.evaluate("tick()")
            return state(page)

        assert after(page.press, "Tab", "Enter") == ([1], "Pause")
        assert after(page.press, "Space") == ([1], "Play")
        assert after(page.press, "Space") == ([2], "Pause")
        assert after(page.press, "Tab", "Enter") == ([1], "Pause")
        assert after(page.click, TOGGLE) == ([1], "Play")
        assert after(page.click, TOGGLE) == ([2], "Pause")
        assert after(page.click, TOGGLE) == ([2], "Play")
        assert after(page.click, REPLAY) == ([1], "Pause")
        if browser is chromium:
            page.driver.emulate_media(media="print")
            assert page.evaluate(VISIBLE) == [LAST]
            assert not page.driver.is_visible(REPLAY)
