"""Corrections are checked, conflicts are shown, and the review workbook keeps what people add."""

import shutil
import subprocess

import openpyxl
import polib
import pytest
from openpyxl.comments import Comment

from tests.support.desk import draft
from tests.support.lines import GATE, HEADER, KEY, KEYED, KING, TEXT, TOR


def test_a_workbook_without_its_seals_still_corrects(desk):
    desk.fill("a.csv", KEYED)
    desk.review(GATE, draft=TOR, seal=None)
    desk.review(KING, de="Tot.", seal=None)
    desk.review(KEY, seal=None)
    desk.fill()
    assert desk.states() == ["edited", "edited", "draft"]


def test_an_edit_in_both_places_shows_both(desk):
    desk.fill("a.csv", KEYED)
    desk.edit(draft(GATE), "Tor auf!")
    desk.review(GATE, de=TOR)
    for _ in range(2):
        assert TOR in desk.fill()
        assert (desk.rows[0]["flags"], desk.rows[0]["note"]) == (
            "conflict",
            "The output had another translation: Tor auf!",
        )
    desk.review(GATE, state="approved")
    desk.fill()
    assert (desk.row(GATE)["flags"], desk.row(GATE)["history"]) == ("", "Tor auf!")


def test_an_old_copy_of_the_workbook_undoes_nothing(desk):
    desk.fill("a.csv", KEYED)
    desk.review(GATE, de="Tor auf!")
    old = desk.job.workbook.read_bytes()
    desk.fill()
    desk.edit("Tor auf!", TOR)
    desk.fill()
    desk.job.workbook.write_bytes(old)
    assert TOR in desk.fill() and not desk.job.account.flagged


@pytest.mark.parametrize("column", ["de", "draft"])
def test_a_correction_of_spaces_alone_counts(desk, column):
    desk.fill("a.csv", KEYED)
    for text in (draft(GATE).replace(" ", "  "), draft(GATE).replace(" ", "\u00a0") + " "):
        desk.review(GATE, **{column: text})
        assert text in desk.fill()


@pytest.mark.parametrize("place", ["workbook", "output"])
def test_a_broken_code_is_refused_and_stays_on_show(desk, place):
    drafts = desk.fill("a.csv", "en,de\nTake {0} gold.,\n")
    if place == "output":
        desk.edit("ekaT {0} dlog.", "Nimm {0 Gold.")
    else:
        desk.review("Take {0} gold.", de="Nimm {0 Gold.")
    for _ in range(3):
        assert desk.fill() == drafts and (desk.rows[0]["de"], desk.rows[0]["flags"]) == (
            "Nimm {0 Gold.",
            "broken_markup",
        )
    desk.review("Take {0} gold.", de="Nimm Gold.", state="approved")
    assert "Nimm Gold." in desk.fill() and not desk.job.account.flagged


@pytest.mark.parametrize(
    ("flag", "source", "correction", "written"),
    [
        ("c-format", "%d of %s\n", "%d von %s", "%d von %s\n"),
        ("c-format", "%d of %s", "\n%d von %s\n", "%d von %s"),
        ("c-format", "%d of %s", "%2$s hat %1$d", "%2$s hat %1$d"),
        ("c-format", "%d of %s", "%s hat %d", None),
        ("c-format", "%d of %s", "%d% von %s", None),
        ("c-format", "%d of %s", "%2$s hat %d", None),
        ("python-format", "%d of %s", "%2$s hat %1$d", None),
        ("python-format", "%(n)d of %(all)s", "%(all)s hat %(n)d", "%(all)s hat %(n)d"),
        ("python-brace-format", "{n} left", "noch {zahl}", None),
        ("no-c-format", "%d of %s", "%s hat %d", None),
        ("no-c-format", "%d of %s", "%2$s hat %1$d", "%2$s hat %1$d"),
    ],
)
def test_po_corrections_are_checked_as_msgfmt_would(desk, flag, source, correction, written):
    desk.fill("a.po", f'{HEADER}\n#, {flag}\nmsgid "{polib.escape(source)}"\nmsgstr ""\n')
    desk.review(source, de=correction)
    [entry] = polib.pofile(desk.fill())
    assert (entry.msgstr, entry.fuzzy) == (written or draft(source), not written)
    assert desk.rows[0]["flags"] == ("" if written else "broken_markup")
    if shutil.which("msgfmt"):
        subprocess.run(["msgfmt", "-c", "--use-fuzzy", "-o", "-", desk.output], check=True, capture_output=True)


def test_approval_does_not_force_a_text_that_the_file_cannot_hold(desk):
    drafts = desk.fill("a.txt", TEXT)
    desk.review(GATE, de="Öffne\ndas Tor.", state="approved")
    assert desk.fill() == drafts and desk.rows[0]["note"] == "Not used: this file cannot hold a line break there."


@pytest.mark.parametrize("place", ["workbook", "output"])
def test_a_correction_can_be_taken_back(desk, place):
    drafts = desk.fill("a.csv", KEYED)
    desk.edit(draft(GATE), TOR)
    desk.fill()
    if place == "output":
        desk.edit(TOR, draft(GATE))
    else:
        desk.review(GATE, state="draft")
    assert desk.fill() == drafts and (desk.row(GATE)["state"], desk.row(GATE)["history"]) == ("draft", TOR)


def test_a_note_stays_with_its_row(desk):
    desk.fill("a.csv", KEYED)
    desk.edit(draft(KEY), "Wo ist er?")
    desk.fill(content=KEYED.replace("my key", "the key"))
    desk.review("Where is the key?", note="Ask Ann. " + desk.rows[0]["note"])
    desk.fill()
    desk.review("Where is the key?", de="Wo ist der Schlüssel?")
    desk.fill()
    assert desk.rows[-1]["note"] == "Ask Ann."


def test_columns_sheets_and_comments_stay_in_the_workbook(desk):
    desk.fill("a.csv", KEYED)
    book = openpyxl.load_workbook(desk.job.workbook)
    sheet = book.active
    sheet.insert_cols(4)
    sheet["D1"], sheet["D3"], sheet["C3"].comment, sheet["F3"] = (
        "checked by",
        "Ann",
        Comment("Which king?", "Ann"),
        "Tot.",
    )
    book.create_sheet("Names", 0)["A1"] = "=1+1"
    book.save(desk.job.workbook)
    for _ in range(2):
        assert f"{KING},Tot." in desk.fill(content=KEYED + "d,Run!,\n")
    book = openpyxl.load_workbook(desk.job.workbook)
    assert (book["Names"]["A1"].value, book["Sheet1"]["C3"].comment.text) == ("=1+1", "Which king?")
    assert [(row["en"], row["checked by"], row["state"]) for row in desk.rows] == [
        (GATE, "", "draft"),
        (KING, "Ann", "edited"),
        (KEY, "", "draft"),
        ("Run!", "", "draft"),
    ]


@pytest.mark.parametrize("columns", [range(10), range(6), [3]], ids=["rows", "all but the seals", "the drafts"])
def test_sorting_the_workbook_makes_no_correction(desk, columns):
    drafts = desk.fill("a.csv", KEYED)
    book = openpyxl.load_workbook(desk.job.workbook)
    for first, last in ((book.active[2][n], book.active[4][n]) for n in columns):
        first.value, last.value = last.value, first.value
    book.save(desk.job.workbook)
    assert desk.fill() == drafts and desk.states() == ["draft"] * 3
