import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

expect.set_options(timeout=40_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        try:
            yield playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
        except Error:
            pytest.skip("There is no Chromium. Run `playwright install chromium`.")


@pytest.fixture
def visit(browser):
    """Opens the app as a new visitor, and waits until a system is ready."""
    contexts = []

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"locale": "en-US"} | options))
        page = contexts[-1].new_page()
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(url)
        expect(page.locator("#to input")).not_to_have_value("")
        return page

    yield open_page
    for context in contexts:
        context.close()
