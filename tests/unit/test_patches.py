"""A translator's work follows its source through changes to the input, and outlives a lost project."""

import pytest

from lorelingo import LorelingoError
from tests.support.desk import draft
from tests.support.lines import GATE, KEY, KEYED, KING, PAIRS, PO, TEXT, TOR, rewrite


def test_a_draft_that_went_into_the_game_stays_one_through_patches(desk):
    filled = desk.fill("a.csv", KEYED)
    for source in (GATE, "Shut the gate.", "Bar the gate."):
        assert f"{source},{draft(source)}" in desk.fill(content=filled.replace(GATE, source))
        assert desk.states() == ["draft"] * 3


def test_a_draft_that_comes_back_under_another_key_is_not_learnt_from(desk):
    desk.fill("a.csv", KEYED)
    desk.fill(content=f"{KEYED}z,{GATE},{draft(GATE)}\n")
    assert desk.states()[-1] == "unreviewed"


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


def test_a_translation_that_the_input_gains_goes_before_an_edit(desk):
    desk.fill("a.csv", KEYED)
    desk.edit(draft(GATE), "Tor auf!")
    assert TOR in desk.fill(content=KEYED.replace(f"{GATE},", f"{GATE},{TOR}"))
    assert (desk.rows[0]["flags"], desk.rows[0]["draft"]) == ("conflict", TOR) and "Tor auf!" in desk.rows[0]["note"]
    assert "Tor auf!" in desk.fill(content=KEYED)
