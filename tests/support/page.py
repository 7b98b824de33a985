"""What a visitor does in the app."""

from playwright.sync_api import expect


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def translated(page, text, expected):
    tab(page, "Translate")
    page.locator("#text textarea").fill(text)
    page.locator("#translate").click()
    expect(page.locator("#output textarea")).to_have_value(expected)


def type_in(page, name, text):
    page.locator(f"#{name} input, #{name} textarea").fill(text)


def choose(page, name, text):
    type_in(page, name, text)
    page.keyboard.press("Enter")


def upload(page, name, path):
    page.locator(f"#{name} input[type=file]").set_input_files(path)
    expect(page.locator(f"#{name} .file-preview")).to_contain_text(path.stem)


def edit_cell(page, table, old, new):
    page.locator(f"#{table}").get_by_role("gridcell").filter(has_text=old).last.dblclick()
    page.locator(f"#{table} textarea").fill(new)
    page.keyboard.press("Enter")


def downloaded(page, locator):
    with page.expect_download() as download:
        locator.click()
    return download.value.path().read_text(encoding="utf-8-sig")
