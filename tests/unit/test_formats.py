import csv
import io
import json
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import LorelingoError, sample
from lorelingo.corpus.sources import entries
from lorelingo.formats import File, Reading, open_document, workbooks

READING = Reading(("en",), "zh-Hant")
ROWS = [(row.texts["en"], row.texts["zh-Hant"]) for row in sample.test_rows(READING)]


def delimited(rows, separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


def read(path, reading=READING):
    return [tuple(entry.texts.get(code, "") for code in reading.languages) for entry in entries([path], reading)]


def escaped(text):
    return text.replace("<", "&lt;")


UNIT = '<tu><tuv xml:lang="en-US"><seg>{}</seg></tuv><tuv xml:lang="zh-TW"><seg>{}</seg></tuv></tu>'
SAVED = {
    "plain.csv": delimited([("en", "zh-Hant"), *ROWS]),
    "headless.csv": delimited([row[::-1] for row in ROWS]),
    "excel.CSV": delimited([("Chapter 1", ""), ("", ""), ("ENGLISH", "繁體中文"), *ROWS, ("", "")], ";", "\r\n").encode(
        "utf-8-sig"
    ),
    "big5.csv": delimited([("en", "zh_TW"), *ROWS]).encode("cp950"),
    "gbk.csv": delimited([("en", "zh_TW"), *ROWS]).encode("gbk"),
    "unicode.txt": delimited([("en", "tw"), *ROWS], "\t", "\r\n").encode("utf-16"),
    "tatoeba.txt": "".join(f"{a}\t{b}\tCC-BY 2.0 Attribution: #{n}\n" for n, (a, b) in enumerate(ROWS)),
    "novel.csv": delimited([("小说名称", "中文原句", "英文翻译"), *(("霧", b, a) for a, b in ROWS)]),
    "book.xlsx": workbooks.new_workbook(["id", "source", "target"], [(str(n), *row) for n, row in enumerate(ROWS)]),
    "pairs.json": json.dumps(ROWS),
    "map.json": json.dumps(dict(ROWS)),
    "records.json": json.dumps({"data": [{"english": a, "zh-TW": b} for a, b in ROWS]}),
    "rows.jsonl": "".join(json.dumps({"translation": {"en": a, "zh": b}}) + "\r\n" for a, b in ROWS),
    "game.po": "".join(f'msgid "{a}"\nmsgstr "{b}"\n\n' for a, b in ROWS),
    "memory.tmx": "<tmx><body>" + "".join(UNIT.format(*map(escaped, row)) for row in ROWS) + "</body></tmx>",
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(tmp_path, name):
    content = SAVED[name]
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    assert read(tmp_path / name) == ROWS


def test_valid_utf8_is_utf8_however_odd_it_looks(tmp_path):
    rows = [("What?", "§§ ÄÖÜ ¶¶ »«"), ("Would like", "möchten")]
    (tmp_path / "a.csv").write_text(delimited([("en", "de"), *rows]), encoding="utf-8")
    assert read(tmp_path / "a.csv", Reading(("en",), "de")) == rows


@pytest.mark.parametrize(
    ("target", "name", "content"),
    [
        ("fi", "a.jsonl", '{"en": "wolf", "hu": "farkas", "fi": "X"}'),
        ("fil", "a.csv", "en,fi,fil\nwolf,susi,X"),
        ("fi", "a.csv", "English,Hungarian,suomi\nwolf,farkas,X"),
        ("id", "a.csv", "id,en,id\n1,wolf,X"),
        ("no", "a.csv", "No.,en,no\n1,wolf,X"),
        ("sr-Latn", "a.csv", "en,sr,sr@latin\nwolf,вук,X"),
        ("he", "a.po", 'msgid ""\nmsgstr "Language: iw_IL\\n"\n\nmsgid "wolf"\nmsgstr "X"'),
    ],
)
def test_any_language_is_found(tmp_path, target, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read(tmp_path / name, Reading(("en",), target)) == [("wolf", "X")]


def test_another_languages_column_is_not_taken_for_the_target(tmp_path):
    (tmp_path / "a.csv").write_text("en,fi\nwolf,susi")
    with pytest.raises(LorelingoError, match="No column is headed German"):
        read(tmp_path / "a.csv", Reading(("en",), "de"))


def test_shift_jis(tmp_path):
    reading = Reading(("ja",), "en")
    rows = [(row.texts["ja"], row.texts["en"]) for row in sample.test_rows(reading) if "蝋" not in row.texts["ja"]]
    (tmp_path / "a.csv").write_bytes(delimited([("日本語", "英語"), *rows]).encode("cp932"))
    assert read(tmp_path / "a.csv", reading) == rows


def test_unclear_columns_are_listed(tmp_path):
    (tmp_path / "a.csv").write_text(delimited([("en", "zh_TW", "tw"), ("wolf", "狼", "犬")]), encoding="utf-8")
    with pytest.raises(LorelingoError, match=r"1 'en', 2 'zh_TW', 3 'tw'.*--columns"):
        read(tmp_path / "a.csv")
    assert read(tmp_path / "a.csv", Reading.of("en", "tw", columns="en,3")) == [("wolf", "犬")]


def test_trees_join_by_key(tmp_path):
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.writestr("en/a.csv", "key,text\nA,wolf\nB,king\nC,gate\n")
        archive.writestr("tw/a.csv", "key,text\nC,門\nA,狼\n")
    assert read(tmp_path / "game.zip") == [("wolf", "狼"), ("king", ""), ("gate", "門")]


def test_aligned_files_must_be_equally_long(tmp_path):
    (tmp_path / "en.txt").write_text("one\ntwo\n")
    (tmp_path / "tw.txt").write_text("一\n", encoding="utf-8")
    with pytest.raises(LorelingoError, match=r"en\.txt has 2 and tw\.txt has 1"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("name", "size", "cause"), [("../a.csv", 1, "leaves its folder"), ("a.csv", 40 << 20, "limit")]
)
def test_unsafe_zips_are_refused(tmp_path, name, size, cause):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, b"a" * size)
    with pytest.raises(LorelingoError, match=cause):
        read(tmp_path / "a.zip")


def test_external_entities_are_refused(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    (tmp_path / "a.tmx").write_text(f'<!DOCTYPE tmx [<!ENTITY e SYSTEM "{secret.as_uri()}">]><tmx>&e;</tmx>')
    with pytest.raises(LorelingoError, match="entities"):
        read(tmp_path / "a.tmx")


EMPTY = {
    "a.csv": "en,zh-Hant\nwolf,\n",
    "a.tsv": "en\tzh-Hant\nwolf\t\n",
    "a.json": '[{"en": "wolf"}]',
    "a.jsonl": '{"en": "wolf"}\n',
    "a.po": 'msgid "wolf"\nmsgstr ""\n',
    "a.tmx": '<tmx><body><tu><tuv xml:lang="en"><seg>wolf</seg></tuv></tu></body></tmx>',
    "a.xlf": '<xliff version="1.2"><file><trans-unit id="1"><source>wolf</source></trans-unit></file></xliff>',
    "a.xlsx": workbooks.new_workbook(["en", "zh-Hant"], [["wolf", ""]]),
}


@pytest.mark.parametrize("name", EMPTY)
@given(text=st.text("狼a0 ,;\"'\\\n<>&=", min_size=1, max_size=12).filter(str.strip))
def test_what_is_written_reads_back(name, text):
    def document(content):
        file = File(name, lambda: io.BytesIO(content), len(content))
        return open_document(file, replace(READING, filling=True))

    empty = document(EMPTY[name].encode() if isinstance(EMPTY[name], str) else EMPTY[name])
    [entry] = empty.entries()
    [written] = document(empty.write({entry.key: text}, None)).entries()
    assert written.texts == {"en": "wolf", "zh-Hant": text}
