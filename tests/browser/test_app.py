import re

from playwright.sync_api import expect

from tests.support import toy
from tests.support.page import choose, downloaded, edit_cell, tab, translated, type_in, upload

LINE = "red wolf sees old king."


def test_a_pushed_adapter_is_pulled_used_and_compared(cli, hub, serve, visit, base, adapter, corpora):
    hub.add("them/toy", base)
    cli("push", adapter, "me/lore")
    repo = hub.repos["me/lore"]
    repo.commit(repo.files | {"README.md": b"base_model: them/toy\n<img src=x id=planted>"})
    page = visit(serve("--model", "them/gone", "--model", "them/toy"))
    expect(page.locator("#notice")).to_contain_text("them/gone")
    translated(page, LINE, toy.render(LINE))

    tab(page, "Adapters")
    choose(page, "adapter-base", "them/toy")
    page.locator("#adapter-list").click()
    expect(page.locator("#adapter-status")).to_contain_text("me/lore")
    choose(page, "adapter", "me/lore")
    page.locator("#adapter-read").click()
    expect(page.locator("#card textarea")).to_have_value(re.compile("<img"))
    page.locator("#adapter-load").click()
    expect(page.locator("#system input")).to_have_value("me/lore")
    translated(page, LINE, toy.render(LINE, toy.LORE))
    translated(page, "Zorn sees wolf. <img src=x id=planted>", re.compile("佐恩"))
    expect(page.locator("#marks mark.ll-applied")).to_have_text(["Zorn", "佐恩"])
    assert not page.locator("#planted").count()

    tab(page, "Compare")
    upload(page, "test-set", corpora.test)
    page.locator("#compare").click()
    expect(page.locator("#scores")).to_contain_text("Better: me/lore beats toy")
    page.locator("#order-random").click()
    expect(page.locator("#lines .ll-card")).to_have_count(1)
    assert "chrF++" in downloaded(page, page.locator("#report"))


def test_glossaries_and_files_are_each_visitors_own(serve, visit, base, corpora, tmp_path):
    url = serve("--model", base, "--shared")
    page, other = visit(url), visit(url)
    tab(page, "Glossary")
    type_in(page, "term-source", "wolf")
    type_in(page, "term-target", "犬神")
    page.locator("#term-add").click()
    expect(page.locator("#term-status")).to_contain_text("1 terms")
    edit_cell(page, "terms", "犬神", "天狗")
    with page.expect_file_chooser() as chooser:
        page.locator("#term-upload").click()
    chooser.value.set_files(corpora.terms)
    expect(page.locator("#term-status")).to_contain_text("2 terms")
    type_in(page, "term-search", "zorn")
    expect(page.locator("#term-status")).to_contain_text("1 shown")
    page.locator("#term-download").click()
    assert "wolf,天狗" in downloaded(page, page.locator("#term-file a[download='glossary.csv']"))
    translated(page, LINE, re.compile("天狗"))
    translated(other, LINE, toy.render(LINE))

    tab(page, "Files")
    (tmp_path / "game.csv").write_text("en,tw\nold king.,\nbig gate.,巨門\n", encoding="utf-8")
    upload(page, "fill-upload", tmp_path / "game.csv")
    page.locator("#fill").click()
    edit_cell(page, "fill-rows", "老王。", "先王")
    page.locator("#fill-apply").click()
    expect(page.locator("#fill-status")).to_contain_text("1 kept edits")
    assert (
        downloaded(page, page.locator("#fill-downloads a[download='game.csv']"))
        == "en,tw\nold king.,先王\nbig gate.,巨門\n"
    )

    for locale, label in (("zh-TW", "術語表"), ("zh-CN", "术语表"), ("ja-JP", "用語集")):
        expect(visit(url, locale=locale).get_by_role("tab", name=label)).to_be_visible()


def test_training(hub, serve, visit, base, corpora):
    page = visit(serve("--model", base))
    tab(page, "Train")
    upload(page, "corpus", corpora.lore)
    page.locator("#train-check").click()
    expect(page.locator("#corpus-report")).to_contain_text("獒")
    page.locator("#train-start").click()
    expect(page.locator("#train-status circle").nth(3)).to_be_visible(timeout=120_000)
    page.locator("#train-stop").click()
    expect(page.locator("#train-status")).to_contain_text("Finished", timeout=120_000)
    expect(page.locator("#train-status polyline").first).to_have_attribute("points", re.compile(r"\d,\d"))
    type_in(page, "train-repo", "me/new")
    page.locator("#train-push").click()
    expect(page.locator("#train-pushed")).to_contain_text("me/new@")
    page.locator("#train-use").click()
    expect(page.locator("#system input")).to_have_value("my-adapter")
    translated(page, LINE, re.compile("[獒帝]"))
