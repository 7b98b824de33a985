"""tests/format1/fill was written by `fill` at format 1, with some edits taken in and some still waiting."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import polib
import pytest

from lorelingo import LorelingoError


@pytest.fixture(autouse=True)
def frozen(desk):
    shutil.copytree(Path(__file__).parents[1] / "format1/fill", desk.folder, dirs_exist_ok=True)


def test_a_table(desk):
    before = (desk.folder / "game.de.csv").read_text(encoding="utf-8")
    for _ in range(2):
        assert desk.fill("game.csv", output="game.de.csv") == before.replace("tuhS eht rood.", "Schließ die Tür.")
        assert desk.job.account.translated == 0
        assert {row["key"]: (row["state"], row["de"], row["flags"]) for row in desk.rows} == {
            "gate": ("edited", "Öffne das Tor.", ""),
            "key": ("draft", "", "source_changed"),
            "boat": ("edited", "Das Boot liegt bereit.", ""),
            "gold": ("draft", "Nimm Gold.", "broken_markup"),
            "wind": ("stale", "", "source_changed"),
            "sea": ("edited", "Die See ist ruhig.", ""),
            "door": ("edited", "Schließ die Tür.", ""),
            "tower": ("draft", "", ""),
            "": ("removed", "Geh zur Mühle.", ""),
        }
        assert desk.row("Find the iron key.")["note"] == "Before the source changed: Finde den Schlüssel."


def test_an_edit_whose_source_the_journal_knew_only_by_its_hash_comes_back(desk):
    desk.fill("game.csv", output="game.de.csv")
    assert "Go to the mill.,Geh zur Mühle." in desk.fill(
        content=desk.input.read_text("utf-8") + "mill,Go to the mill.,\n"
    )


def test_with_a_renamed_and_patched_input_and_no_workbook(desk):
    (desk.folder / "game.de.csv.review.xlsx").unlink()
    patched = "id,en,de\nsea,The sea is wild.,\ntower,Climb the tower.,\ngate,Open the gate.,\n"
    assert desk.fill("v2.csv", patched, "game.de.csv").splitlines()[1:] == [
        "sea,The sea is wild.,ehT aes si dliw.",
        "tower,Climb the tower.,bmilC eht rewot.",
        "gate,Open the gate.,Öffne das Tor.",
    ]
    assert (
        desk.states() == ["draft", "draft", "edited"] and "Die See ist ruhig." in desk.row("The sea is wild.")["note"]
    )


def test_po(desk):
    assert [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(desk.fill("menu.po", output="menu.de.po"))] == [
        ("Neues Spiel", False),
        ("daoL emag", False),
        ("tiuQ", True),
        ("Optionen\n", False),
    ]
    assert desk.states() == ["edited", "approved", "draft", "edited"]


def test_a_tree(desk):
    desk.fill("book", output="de")
    assert desk.text("one.txt") == "Es war spät.\n\nydoboN emac.\nDie Lampe erlosch.\n"
    assert desk.states() == ["edited", "draft", "edited", "draft", "locked"] and not desk.job.account.flagged


def test_a_migration_that_fails_leaves_the_journal_as_it_was(desk):
    before = (desk.folder / "game.de.csv.journal").read_bytes()
    with pytest.raises(LorelingoError, match="quote"):
        desk.fill("game.csv", 'id,en,de\na,"Open,\n', "game.de.csv")
    assert (desk.folder / "game.de.csv.journal").read_bytes() == before


def test_a_later_format_is_refused(desk):
    with closing(sqlite3.connect(desk.folder / "game.de.csv.journal")) as database, database:
        database.execute("UPDATE about SET format = 3")
    with pytest.raises(LorelingoError, match=r"format 3.*Upgrade"):
        desk.fill("game.csv", output="game.de.csv")
