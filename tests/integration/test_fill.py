import json
import shutil
import subprocess
import zipfile

import openpyxl
import polib
import pytest

from lorelingo import LorelingoError
from lorelingo.corpus.sources import entries
from lorelingo.formats import Reading
from lorelingo.formats.files import files_in
from lorelingo.project import drafting
from lorelingo.project.fill import Fill
from lorelingo.project.store import Query
from tests.support import toy


@pytest.fixture
def fill(translator, tmp_path):
    def run(name, content=None, output=None):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode())
        job = Fill(tmp_path / name, tmp_path / (output or f"out-{name}"), translator)
        list(job.run())
        return job

    return run


def text(job):
    return job.output.path.read_bytes().decode()


def most_doubtful(job):
    with job.project() as project:
        return project.units(Query(for_review=True), "doubt")[0]


def edit(job, old, new):
    assert old in text(job)
    job.output.path.write_bytes(text(job).replace(old, new, 1).encode())


def test_other_cells_stay_as_they_are(fill):
    whole = '\ufeffid,en,zh-Hant,x\r\n007,N/A,nan,-5 HP\r\n8,"@hero","二\r\n行",=1\r\n'
    assert text(fill("a.csv", whole)) == whole
    assert text(fill("b.csv", whole + '9,"red wolf.",,1.0\r\n')) == whole + '9,"red wolf.",紅狼。,1.0\r\n'


def test_lines_are_translated_once_and_reused(fill):
    job = fill("a.csv", "en,tw\nred wolf.,赤犬\nred wolf.,\nold king.,\nold king.,\n")
    assert text(job) == "en,tw\nred wolf.,赤犬\nred wolf.,赤犬\nold king.,老王。\nold king.,老王。\n"
    assert (job.account.translated, job.account.counts["reused"]) == (1, 1)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.txt", "red wolf.\r\n\r\n42", "紅狼。\r\n\r\n42"),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\n<i>red wolf.</i>\n\n",
            "1\n00:00:01,000 --> 00:00:02,000\n<i>紅狼。</i>\n\n",
        ),
        (
            "a.json",
            '{\n  "a": {\n    "b": "red wolf.",\n    "n": 1\n  }\n}\n',
            '{\n  "a": {\n    "b": "紅狼。",\n    "n": 1\n  }\n}\n',
        ),
        ("a.jsonl", '{"en": "red wolf.", "n": 1}\n', '{"en": "red wolf.", "n": 1, "zh-Hant": "紅狼。"}\n'),
        ("a.csv", 'en, note, tw\nred wolf., "a, b",\n', 'en, note, tw\nred wolf., "a, b", 紅狼。\n'),
        ("a.csv", "key,en\na,red wolf.\n", "key,en,zh-Hant\na,red wolf.,紅狼。\n"),
    ],
)
def test_formats_and_edits_to_them(fill, name, before, after):
    job = fill(name, before)
    assert text(job) == after
    edit(job, "紅狼", "赤犬")
    assert text(fill(name)) == after.replace("紅狼", "赤犬")


PO = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\n"
"Language: zh_TW\n"
"Plural-Forms: nplurals=1; plural=0;\n"

# A comment
msgctxt "menu"
msgid "old gate."
msgstr "舊門"

msgctxt "map"
msgid " old gate.\n"
msgstr ""

#, c-format
msgid "%d red wolf."
msgid_plural "%d red wolf and king."
msgstr[0] ""
"""


def test_po(fill):
    job = fill("a.po", PO)
    human, spaced, plural = polib.pofile(text(job))
    assert (human.msgstr, human.tcomment, human.fuzzy) == ("舊門", "A comment", False)
    assert (spaced.msgstr, spaced.msgctxt, spaced.fuzzy) == (" 老門。\n", "map", True)
    assert list(plural.msgstr_plural) == [0] and "%d" in plural.msgstr_plural[0]
    if shutil.which("msgfmt"):
        subprocess.run(
            ["msgfmt", "--check-format", "--use-fuzzy", "-o", "-", job.output.path], check=True, capture_output=True
        )
    edit(job, "#, fuzzy\n", "")
    assert [entry.fuzzy for entry in polib.pofile(text(fill("a.po")))] == [False, False, True]


def sheet(*rows):
    return "\ufeffkey,0,1\r\n#,,\r\nint32,str,str\r\n" + "".join(
        f'{n},"TEXT_{key}","{line}"\r\n' for n, key, line in rows
    )


@pytest.mark.parametrize("output", ["tw", "tw.zip"])
def test_a_tree_gets_its_missing_rows_and_files(fill, tmp_path, output):
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.writestr("game/en/q/a.csv", sheet((0, "A", "red wolf."), (1, "B", "old king."), (2, "C", "big gate.")))
        archive.writestr("game/tw/q/a.csv", sheet((0, "A", "赤犬"), (2, "C", "巨門")))
        archive.writestr("game/en/new.csv", sheet((0, "D", "cold river.")))
        archive.writestr("game/tw/font.bin", b"\xff")
    for _ in range(2):
        files = {file.name: file.read() for file in files_in(fill("game.zip", output=output).output.path)}
        assert files == {
            "font.bin": b"\xff",
            "new.csv": sheet((0, "D", "冷河。")).encode(),
            "q/a.csv": sheet((0, "A", "赤犬"), (1, "B", "老王。"), (2, "C", "巨門")).encode(),
        }


def test_a_patch_redoes_only_what_changed(fill):
    job = fill("a.csv", "id,en,tw\na,red wolf.,\nb,old king.,\nc,big gate.,\nd,cold river.,寒江\n")
    for old, new in (("紅狼。", "赤犬"), ("老王。", "先王"), ("寒江", "冰河")):
        edit(job, old, new)
    job = fill("a.csv", "id,en,tw\na,red wolf.,\nb,old tower.,\nc,big gate.,\nd,cold river.,寒江\n")
    assert text(job) == "id,en,tw\na,red wolf.,赤犬\nb,old tower.,老塔。\nc,big gate.,大門。\nd,cold river.,冰河\n"
    assert job.account.translated == 1 and most_doubtful(job).asides[0].text == "先王"


def test_an_edit_follows_its_line_where_rows_have_no_key(fill):
    edit(fill("a.csv", "en,tw\nred wolf.,\n"), "紅狼。", "赤犬")
    assert text(fill("a.csv", "en,tw\nold king.,\nred wolf.,\n")) == "en,tw\nold king.,老王。\nred wolf.,赤犬\n"


def test_a_draft_that_went_into_the_game_is_redone(fill):
    filled = text(fill("a.csv", "id,en,tw\na,red wolf.,\n"))
    assert text(fill("a.csv", filled)) == filled
    assert text(fill("a.csv", filled.replace("wolf", "king"))) == "id,en,tw\na,red king.,紅王。\n"


def test_corrections_go_back_in_and_serve_as_data(fill):
    job = fill("a.csv", "en,tw\nred wolf.,\n=old king %s.,\nbig gate.,\n")
    book = openpyxl.load_workbook(job.workbook)
    assert {cell.data_type for row in book.active for cell in row if cell.value} == {"s"}
    rows = {row[2].value: row for row in book.active}
    rows["red wolf."][4].value, rows["=old king %s."][4].value = "赤犬", "沒有代碼"
    book.save(job.workbook)
    for _ in range(2):
        job = fill("a.csv")
        assert (
            "red wolf.,赤犬" in text(job)
            and "沒有代碼" not in text(job)
            and "broken_markup" in most_doubtful(job).flags
        )
    pairs = {
        entry.texts["en"]: entry.texts["zh-Hant"] for entry in entries([job.workbook], Reading(("en",), "zh-Hant"))
    }
    assert pairs["red wolf."] == "赤犬" and not pairs["big gate."]


def test_a_run_that_was_cut_off_resumes(fill, translator, tmp_path, monkeypatch):
    monkeypatch.setattr(drafting, "_CHUNK", 40)
    whole = fill("a.jsonl", "".join(json.dumps({"en": line}) + "\n" for line in toy.lines(200, 3)))
    steps = Fill(tmp_path / "a.jsonl", tmp_path / "cut.jsonl", translator).run()
    assert [next(steps)[0] for _ in range(3)] == [0, 40, 80]
    with pytest.raises(LorelingoError, match="in use"):
        fill("a.jsonl", output="cut.jsonl")
    steps.close()
    assert not (tmp_path / "cut.jsonl").exists()
    resumed = fill("a.jsonl", output="cut.jsonl")
    assert text(resumed) == text(whole) and resumed.account.translated == whole.account.translated - 80


def test_another_file_is_not_overwritten(fill, tmp_path):
    (tmp_path / "mine.csv").write_text("en,tw\nbig gate.,巨門\n", encoding="utf-8")
    with pytest.raises(LorelingoError, match="did not write"):
        fill("a.csv", "en,tw\nred wolf.,\n", "mine.csv")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "mine.csv"]
