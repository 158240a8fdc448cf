"""Headless Chromium and Firefox behind the same few methods.

Playwright drives only its own build of Firefox, so the stock one is driven by Mozilla's Marionette.
"""

import os
import shutil
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest


def program(name, *others):
    found = os.environ.get(name.upper()) or next(filter(shutil.which, (*others, name)), None)
    return (
        os.path.realpath(shutil.which(found))
        if found
        else pytest.skip(f"needs {name}, or ${name.upper()}")
    )


@contextmanager
def chromium(*, reduced_motion=False):
    from playwright.sync_api import sync_playwright

    path, flags = program("chromium"), ["--force-prefers-reduced-motion"] * reduced_motion
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        page = browser.new_page(reduced_motion="null", offline=True)
        yield SimpleNamespace(
            driver=page,
            goto=page.goto,
            evaluate=page.evaluate,
            click=page.click,
            press=page.keyboard.press,
            screenshot=page.screenshot,
        )


@contextmanager
def firefox(*, reduced_motion=False):
    from marionette_driver.keys import Keys
    from marionette_driver.marionette import Marionette

    path, prefs = program("firefox", "firefox-esr"), {"ui.prefersReducedMotion": +reduced_motion}
    with TemporaryDirectory() as folder:
        page = Marionette(
            app="fxdesktop",
            bin=path,
            port=0,
            headless=True,
            prefs=prefs,
            workspace=folder,
            gecko_log=f"{folder}/log",
        )
        try:
            page.start_session()

            def press(name):
                key = getattr(Keys, name.upper())
                page.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()

            yield SimpleNamespace(
                driver=page,
                goto=page.navigate,
                evaluate=lambda code: page.execute_script(f"return {code}", sandbox=None),
                click=lambda selector: page.find_element("css selector", selector).click(),
                press=press,
                screenshot=lambda: page.screenshot(format="binary", full=False),
            )
        finally:
            page.quit(in_app=False)
            page.cleanup()
