"""The work of `benchmarks.files` in Chromium, from choosing the file to seeing the result, and `compare` over HTTP."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gradio_client import Client
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.common import read, row, served, timed
from benchmarks.files import inputs, options_for
from tests.support.page import tab, upload


def steps(page: Page, dump: Path, test: Path) -> dict[str, Callable[[], None]]:
    def through(name: str, field: str, file: Path, button: str, result: str) -> None:
        tab(page, name)
        upload(page, field, file)
        page.locator(button).click()
        expect(page.locator(result).first).to_be_visible()

    def mine() -> None:
        tab(page, "Glossary")
        with page.expect_file_chooser() as chooser:
            page.locator("#term-mine").click()
        chooser.value.set_files(dump)
        expect(page.locator("#term-status")).to_contain_text("200 shown")
        page.locator("#term-clear").click()

    return {
        "prepare": partial(through, "Train", "corpus", dump, "#train-check", "#corpus-report svg"),
        "mine": mine,
        "fill": partial(through, "Files", "fill-upload", dump, "#fill", "#fill-downloads a[download]"),
        "compare": partial(through, "Compare", "test-set", test, "#compare", "#lines .ll-card"),
    }


def main() -> None:
    options = options_for(__doc__)
    expect.set_options(timeout=600_000 * max(1, options.times))
    with (
        tempfile.TemporaryDirectory() as scratch,
        served("--model", options.marian, "--from", "ja", "--to", "zh-Hant") as (url, _),
        sync_playwright() as playwright,
    ):
        dump, test = inputs(options.data, Path(scratch), options.times)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(locale="en-US")
        page.goto(url)
        expect(page.locator("#to input")).not_to_have_value("")
        row("Work", "Seconds")
        for name in options.only:
            row(name, timed(steps(page, dump, test)[name])[1])
        lines, client = read(test, "ja", "zh-Hant"), Client(url, verbose=False)
        given = lines.sources, lines.references, "ja", "zh-Hant", client.predict(api_name="/systems")
        row("compare over HTTP", timed(partial(client.predict, *given, api_name="/compare"))[1])


if __name__ == "__main__":
    main()
