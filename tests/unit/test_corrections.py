"""What people write in an output or a workbook is kept, checked, and stays with its source."""

import shutil
import subprocess

import openpyxl
import polib
import pytest
from openpyxl.comments import Comment

from lorelingo import Glossary, LorelingoError, Term
from lorelingo.corpus.sources import entries
from lorelingo.formats import Reading, workbooks
from tests.support.desk import Backwards, draft, table

GATE, KING, KEY = SOURCES = "Open the gate.", "The king is dead.", "Where is my key?"
PAIRS = table([("en", "de"), *((source, "") for source in SOURCES)])
KEYED = table([("id", "en", "de"), *zip("abc", SOURCES, ["", "", ""], strict=True)])
TEXT = "".join(f"{source}\n" for source in SOURCES)
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: nplurals=2; plural=(n != 1);\\n"\n'
PO = HEADER + "".join(f'\nmsgid "{source}"\nmsgstr ""\n' for source in SOURCES)
TOR = "Öffne das Tor."


def rewrite(desk, change):
    desk.output.write_text("".join(change(desk.text().splitlines(keepends=True))), encoding="utf-8")


def trained_on(path):
    return {entry.texts["en"]: text for entry in entries([path], Reading(("en",), "de")) if (text := entry.texts["de"])}


@pytest.mark.parametrize(
    "change",
    [
        lambda lines: lines[:1] + lines[:0:-1],
        lambda lines: lines[::-1],
        lambda lines: lines[:2] + lines[3:],
        lambda lines: [f"{n or 'mine'},{line}" for n, line in enumerate(lines)],
        lambda lines: ["\ufeff", *(line.replace(",", ";").replace("\n", "\r\n") for line in lines)],
    ],
    ids=["sorted", "sorted with its header", "a row deleted", "a column added", "saved by Excel"],
)
def test_an_edit_survives_what_is_done_to_a_table(desk, change):
    expected = desk.fill("a.csv", PAIRS).replace(draft(GATE), TOR)
    desk.edit(draft(GATE), TOR)
    rewrite(desk, change)
    assert desk.fill() == expected and desk.states() == ["edited", "draft", "draft"]
    assert trained_on(desk.job.workbook) == trained_on(desk.output) == {GATE: TOR}


def test_a_reused_translation_is_still_data_where_a_person_wrote_it(desk):
    desk.fill("a.csv", f"{PAIRS}{GATE},{TOR}\n")
    assert trained_on(desk.output) == {GATE: TOR}


def test_a_draft_that_went_into_the_game_stays_one_through_patches(desk):
    filled = desk.fill("a.csv", KEYED)
    for source in (GATE, "Shut the gate.", "Bar the gate."):
        assert f"{source},{draft(source)}" in desk.fill(content=filled.replace(GATE, source))
        assert desk.states() == ["draft"] * 3


def test_a_workbook_without_its_seals_still_corrects(desk):
    desk.fill("a.csv", KEYED)
    desk.review(GATE, draft=TOR, seal=None)
    desk.review(KING, de="Tot.", seal=None)
    desk.review(KEY, seal=None)
    desk.fill()
    assert desk.states() == ["edited", "edited", "draft"]


@pytest.mark.parametrize(
    ("content", "change", "cause"),
    [
        (KEYED, lambda cells: cells[::2], "one column headed 'en'"),
        (KEYED, lambda cells: [*cells, cells[-1]], "one column headed 'de'"),
        (PAIRS.partition("\n")[2], lambda cells: [str(len(cells[0])), *cells], "no longer has its sources"),
    ],
)
def test_an_output_whose_columns_cannot_be_told_is_not_overwritten(desk, content, change, cause):
    desk.fill("a.csv", content)
    rewrite(desk, lambda lines: table(change(line.strip().split(",")) for line in lines))
    with pytest.raises(LorelingoError, match=cause):
        desk.fill()


def test_an_output_saved_in_a_foreign_encoding_is_not_taken_for_edits(desk):
    desk.translator = Backwards(target="zh-Hant", render=lambda _: "大門已經打開了。")
    drafts = desk.fill("a.csv", "en,tw\nGo,\n")
    desk.output.write_bytes(drafts.encode("cp932"))
    with pytest.raises(LorelingoError, match="encoding"):
        desk.fill()


def test_a_correction_on_a_copied_sheet_is_shown(desk):
    desk.fill("a.xlsx", workbooks.new_workbook(["en", "de"], [[GATE]]))
    book = openpyxl.load_workbook(desk.output)
    book.copy_worksheet(book.active)["B2"] = TOR
    book.save(desk.output)
    desk.fill()
    assert (desk.rows[0]["de"], desk.rows[0]["flags"]) == (TOR, "unplaced")


def test_a_cell_that_slipped_up_is_no_correction(desk):
    drafts = desk.fill("a.csv", KEYED)
    rewrite(desk, lambda _: drafts.replace(draft(KEY), "").replace(draft(KING), draft(KEY)))
    assert desk.fill() == drafts and desk.states() == ["draft"] * 3 and desk.rows[0]["flags"] == "unplaced"


def test_rows_that_share_a_key_may_be_deleted(desk):
    desk.fill("game", {"en/a.csv": table([("id", "text"), *(("k", one) for one in SOURCES)]), "de/a.csv": ""})
    drafts = desk.text("a.csv")
    desk.edit(f"k,{draft(GATE)}\n", "", "a.csv")
    desk.fill()
    assert desk.text("a.csv") == drafts and drafts.startswith("id,text\n") and desk.states() == ["draft"] * 3


def test_a_text_beside_another_source_is_not_put_on_the_old_one(desk):
    drafts = desk.fill("a.csv", KEYED)
    desk.edit(f"{GATE},{draft(GATE)}", "Open the gates.,Öffne die Tore.")
    assert desk.fill() == drafts and "Öffne die Tore." in desk.fill(content=KEYED.replace("gate.", "gates."))


def test_msgmerges_guess_is_no_correction(desk):
    desk.fill("a.po", PO)
    desk.review(GATE, de=TOR)
    desk.fill()
    desk.edit(f'msgid "{GATE}"', '#, fuzzy\nmsgid "Shut the gate."')
    assert TOR not in desk.fill(content=PO.replace(GATE, "Shut the gate.")) and desk.states() == ["draft"] * 3


def test_a_reviewer_may_mark_a_finished_entry_fuzzy(desk):
    desk.fill("a.po", PO.replace('msgstr ""', f'msgstr "{TOR}"', 1))
    desk.edit(f'msgid "{GATE}"', f'#, fuzzy\nmsgid "{GATE}"')
    assert polib.pofile(desk.fill())[0].fuzzy and desk.states()[0] == "unreviewed"


@pytest.mark.parametrize(
    ("name", "content", "old", "new"),
    [
        ("a.txt", "Name: \n", ": ", ":"),
        ("a.csv", "en,de\n- Go,\n", "- oG", "#NAME?"),
        ("a.tmx", '<tmx><tu><tuv lang="en"><seg><hi>Go</hi></seg></tuv></tu></tmx>', "<hi>oG</hi>", "\n <hi>oG</hi>\n"),
    ],
)
def test_what_tools_change_by_themselves_is_no_correction(desk, name, content, old, new):
    drafts = desk.fill(name, content)
    desk.edit(old, new)
    assert desk.fill() == drafts and desk.states() == ["draft"]


def test_a_draft_that_comes_back_under_another_key_is_not_learnt_from(desk):
    desk.fill("a.csv", KEYED)
    desk.fill(content=f"{KEYED}z,{GATE},{draft(GATE)}\n")
    assert desk.states()[-1] == "unreviewed"


def test_a_line_added_to_a_text_moves_no_translation(desk):
    expected = desk.fill("a.txt", TEXT).replace(draft(KEY), "Wo ist mein Schlüssel?")
    rewrite(desk, lambda lines: ["Kapitel 1\n", *lines[:2], "Wo ist mein Schlüssel?\n"])
    assert desk.fill() == expected and desk.states() == ["draft", "draft", "edited"]
    assert (desk.rows[0]["de"], desk.rows[0]["flags"]) == ("Kapitel 1", "unplaced")


def test_lines_that_could_be_either_source_are_shown_and_not_guessed(desk):
    drafts = desk.fill("a.txt", TEXT)
    rewrite(desk, lambda lines: ["Etwas Neues.\n", lines[2]])
    assert desk.fill() == drafts and desk.rows[0]["de"] == "Etwas Neues."


def test_an_added_row_waits_for_its_source(desk):
    desk.fill("a.csv", PAIRS)
    rewrite(desk, lambda lines: [*lines, "Run!,Lauf!\n"])
    assert "Lauf!" not in desk.fill() and desk.row("Run!")["flags"] == "unplaced"
    assert desk.fill(content=PAIRS + "Run!,\n").endswith("Run!,Lauf!\n") and not desk.job.account.flagged


def test_twins_keep_their_own_edits(desk):
    rows = [("speaker", "en", "de"), ("Ann", "Yes.", ""), ("Bob", "Yes.", "")]
    desk.fill("a.csv", table(rows))
    rewrite(desk, lambda lines: [lines[0], "Bob,Yes.,Jawohl.\n", "Ann,Yes.,Ja.\n"])
    assert desk.fill(content=table([rows[0], rows[2], rows[1]])) == "speaker,en,de\nBob,Yes.,Jawohl.\nAnn,Yes.,Ja.\n"


def test_a_column_that_was_sorted_alone_is_no_correction(desk):
    drafts = desk.fill("a.csv", PAIRS)
    rewrite(desk, lambda _: table([("en", "de"), *zip(SOURCES, map(draft, (KING, KEY, GATE)), strict=True)]))
    assert desk.fill() == drafts and desk.states() == ["draft"] * 3


@pytest.mark.parametrize(
    "mangle", [lambda text: text.encode("ascii", "replace"), lambda text: text.encode().decode("cp1252").encode()]
)
def test_what_a_spreadsheet_garbles_is_no_correction(desk, mangle):
    desk.translator = Backwards(render=lambda text: "Öl für " + draft(text))
    drafts = desk.fill("a.csv", PAIRS)
    desk.output.write_bytes(mangle(drafts))
    assert desk.fill() == drafts and desk.states() == ["draft"] * 3


@pytest.mark.parametrize("moment", ["drafting", "staging"])
def test_edits_saved_during_a_run_are_merged(desk, monkeypatch, moment):
    def save():
        desk.edit(draft(GATE), TOR)
        desk.review(KING, de="Der König ist tot.")

    desk.fill("a.csv", PAIRS)
    steps = desk.start(content=PAIRS + "Run!,\n")
    next(steps)
    stage, saves = desk.job.output.stage, [save]
    if moment == "staging":
        monkeypatch.setattr(desk.job.output, "stage", lambda files: (stage(files), saves and saves.pop()()))
    else:
        save()
    list(steps)
    assert desk.text() == table(
        [("en", "de"), (GATE, TOR), (KING, "Der König ist tot."), (KEY, draft(KEY)), ("Run!", "nuR!")]
    )


def test_the_input_may_not_change_during_a_run(desk):
    next(steps := desk.start("a.txt", TEXT))
    desk.put("a.txt", "Run!\n" + TEXT)
    with pytest.raises(LorelingoError, match="input changed"):
        list(steps)
    assert not desk.output.exists()


def test_the_input_may_be_renamed(desk):
    desk.fill("a.csv", KEYED)
    desk.edit(draft(GATE), TOR)
    assert desk.fill() == desk.fill("renamed.csv", KEYED) and desk.states() == ["edited", "draft", "draft"]


def test_an_edit_follows_its_source_to_another_key_and_file(desk):
    desk.fill("game", {"en/a.csv": f"id,text\na,{GATE}\nb,{KING}\n", "de/a.csv": "id,text\n"})
    desk.edit(draft(GATE), TOR, "a.csv")
    desk.fill(content={"en/a.csv": f"id,text\na,{KING}\n", "en/b.csv": f"id,text\nz,{GATE}\n"})
    assert (desk.text("a.csv"), desk.text("b.csv")) == (f"id,text\na,{draft(KING)}\n", f"id,text\nz,{TOR}\n")
    assert desk.states() == ["draft", "edited"]


@pytest.mark.parametrize(("name", "content"), [("a.po", PO), ("a.csv", KEYED), ("b.csv", PAIRS), ("a.txt", TEXT)])
def test_patches_show_the_old_text_and_a_patch_back_restores_it(desk, name, content):
    desk.fill(name, content)
    desk.edit(draft(GATE), TOR)
    for patched in ("Open the gate!", "Open the gates!"):
        assert TOR not in desk.fill(content=content.replace(GATE, patched))
        assert desk.row(patched)["flags"] == "source_changed" and TOR in desk.row(patched)["note"]
    assert TOR in desk.fill(content=content) and not desk.job.account.flagged


def test_an_editor_that_was_open_during_a_patch_puts_no_old_edit_on_the_new_source(desk):
    desk.fill("a.txt", TEXT)
    desk.edit(draft(GATE), TOR)
    buffer = desk.fill()
    desk.fill(content=TEXT.replace(GATE, "Shut the gate."))
    rewrite(desk, lambda _: buffer.replace(draft(KING), "Der König ist tot."))
    assert desk.fill() == f"{draft('Shut the gate.')}\nDer König ist tot.\n{draft(KEY)}\n"


def test_the_inputs_translation_of_a_patched_source_is_stale(desk):
    given = KEYED.replace(f"{GATE},", f"{GATE},{TOR}")
    desk.fill("a.csv", given)
    for _ in range(2):
        assert f"Shut it.,{TOR}" in desk.fill(content=given.replace(GATE, "Shut it."))
        assert (desk.rows[0]["state"], desk.rows[0]["flags"]) == ("stale", "source_changed")
    desk.review("Shut it.", state="approved")
    desk.fill()
    assert desk.states()[0] == "approved" and not desk.job.account.flagged


@pytest.mark.parametrize("keeps_workbook", [True, False])
@pytest.mark.parametrize(("name", "content"), [("a.po", PO), ("a.csv", PAIRS), ("a.txt", TEXT)])
def test_without_its_project_no_draft_becomes_human(desk, name, content, keeps_workbook):
    desk.fill(name, content)
    desk.review(GATE, de=TOR)
    expected = desk.fill()
    (desk.folder / f"out-{name}.journal").unlink()
    if not keeps_workbook:
        desk.job.workbook.unlink()
    assert desk.fill() == desk.fill() == expected
    known = "edited" if keeps_workbook or name == "a.po" else "unreviewed"
    assert desk.states() == [known, *["draft" if keeps_workbook else "unreviewed"] * 2]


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


def test_a_translation_that_the_input_gains_goes_before_an_edit(desk):
    desk.fill("a.csv", KEYED)
    desk.edit(draft(GATE), "Tor auf!")
    assert TOR in desk.fill(content=KEYED.replace(f"{GATE},", f"{GATE},{TOR}"))
    assert (desk.rows[0]["flags"], desk.rows[0]["draft"]) == ("conflict", TOR) and "Tor auf!" in desk.rows[0]["note"]
    assert "Tor auf!" in desk.fill(content=KEYED)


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


def test_an_older_draft_in_the_output_is_no_correction(desk):
    old = desk.fill("a.csv", KEYED)
    desk.translator = Backwards(glossary=Glossary([Term("gate", "Pforte")]))
    assert "Pforte" in (new := desk.fill()) and desk.job.account.translated == 1
    rewrite(desk, lambda _: old)
    assert desk.fill() == new and desk.states() == ["draft"] * 3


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
