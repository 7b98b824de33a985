"""What people write in an output stays with its source, and what tools do to it is no correction."""

import openpyxl
import polib
import pytest

from lorelingo import Glossary, LorelingoError, Term
from lorelingo.formats import workbooks
from tests.support.desk import Backwards, draft, table
from tests.support.lines import GATE, KEY, KEYED, KING, PAIRS, PO, SOURCES, TEXT, TOR, rewrite, trained_on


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


def test_an_older_draft_in_the_output_is_no_correction(desk):
    old = desk.fill("a.csv", KEYED)
    desk.translator = Backwards(glossary=Glossary([Term("gate", "Pforte")]))
    assert "Pforte" in (new := desk.fill()) and desk.job.account.translated == 1
    rewrite(desk, lambda _: old)
    assert desk.fill() == new and desk.states() == ["draft"] * 3
