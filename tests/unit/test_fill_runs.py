"""A run of `fill` accounts for everything, and when it cannot go on it says why and damages nothing."""

import errno
import os
from pathlib import Path

import pytest

from lorelingo import LorelingoError
from lorelingo.formats.tables import Parallel
from lorelingo.project.database import Database
from tests.support.desk import table

CSV = "en,de\nGo,\n"


def test_everything_is_accounted_for(desk):
    files = {
        "a.csv": "id,English,de\na,Go,Geh\nb,Go,\nc,Run,\n",
        "b.json": '{"icon": "a/b"}',
        "font.ttf": "x",
        "README.txt": "Hi",
    }
    desk.fill("game", files)
    assert desk.summary.splitlines() == [
        "Wrote out-game: 1 drafts (1 lines newly translated), 1 reused translations, 0 kept edits, "
        "1 translations kept from the input and 1 skipped.",
        "0 rows are flagged in out-game.review.xlsx.",
        "Read a.csv: en in column 2 (English), de in column 3 (de).",
        "Skipped 1 row (an id or a placeholder): b.json: icon.",
        "Skipped 1 file (a notice or a review workbook): README.txt.",
        "Skipped 1 file (a type that Lorelingo does not read): font.ttf.",
    ]
    assert desk.text("font.ttf") == "x"


def test_copied_files_follow_the_input_unless_a_person_has_changed_them(desk):
    desk.fill("game", {"a.csv": CSV, "font.ttf": "old", "logo.png": "old"})
    desk.edit("old", "mine", "logo.png")
    desk.fill(content={"font.ttf": "new", "logo.png": "new"})
    assert (desk.text("font.ttf"), desk.text("logo.png")) == ("new", "mine")


@pytest.mark.parametrize("line", ["<b>" * 50 + "Deep" + "</b>" * 50, "Long. " * 90_000], ids=["nested", "long"])
def test_a_row_past_a_limit_is_flagged_and_the_rest_are_filled(desk, line):
    assert desk.fill("a.csv", table([("en", "de"), (line, ""), ("Go", "")])) == f"en,de\n{line},\nGo,oG\n"
    assert (desk.rows[0]["key"], desk.rows[0]["flags"]) == ("row 2", "untranslated")


def test_half_a_character_in_json(desk):
    with pytest.raises(LorelingoError, match=r'a\.json holds "\\ud83d", which is half of a character'):
        desk.fill("a.json", '{"a": "Go \\ud83d", "b": "Fine \\ud83d\\ude00"}')


def test_a_full_disk_under_the_output(desk, monkeypatch):
    def full(path, _):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    before = desk.fill("a.csv", CSV)
    desk.put("a.csv", CSV + "Run,\n")
    with monkeypatch.context() as patch, pytest.raises(LorelingoError, match=r"out-a\.csv cannot be .* No space"):
        patch.setattr(Path, "write_bytes", full)
        desk.fill()
    assert desk.text() == before and not list(desk.folder.glob(".*")) and desk.fill() == before + "Run,nuR\n"


def test_a_full_disk_under_the_project(desk, monkeypatch):
    def cramped(database):
        database.execute("PRAGMA max_page_count = 1")
        return 2

    before = desk.fill("a.csv", CSV)
    monkeypatch.setattr(Database, "stored_format", cramped)
    with pytest.raises(LorelingoError, match="journal cannot be written: database or disk is full"):
        desk.fill(content=CSV + "Run,\n" * 500)
    assert desk.text() == before


@pytest.mark.skipif(os.name == "nt", reason="POSIX pipes")
def test_a_pipe_or_a_device_is_not_replaced(desk):
    os.mkfifo(desk.folder / "pipe")
    with pytest.raises(LorelingoError, match="no ordinary file"):
        desk.fill("a.csv", CSV, "pipe")


def test_a_read_only_output(desk):
    before = desk.fill("a.csv", CSV)
    desk.output.chmod(0o444)
    with pytest.raises(LorelingoError, match=r"out-a\.csv is read-only"):
        desk.fill(content=CSV + "Run,\n")
    assert desk.text() == before


@pytest.mark.skipif(os.name == "nt", reason="POSIX modes")
def test_modes_and_links_stay(desk):
    desk.fill("game", {"a.csv": CSV})
    kept = (desk.output / "a.csv").rename(desk.folder / "kept.csv")
    (desk.output / "a.csv").symlink_to(kept)
    for path in (kept, desk.job.workbook):
        path.chmod(0o600)
    desk.fill(content={"a.csv": CSV + "Run,\n"})
    assert "nuR" in kept.read_text() and len(desk.rows) == 2
    assert {path.stat().st_mode & 0o777 for path in (kept, desk.job.workbook)} == {0o600}


@pytest.mark.parametrize("share", [0, 0.3, 0.6])
def test_a_damaged_project_is_named_and_its_work_recovered(desk, share):
    desk.fill("a.csv", CSV + "".join(f"Line {n},\n" for n in range(300)))
    desk.edit("oG", "Geh")
    expected, project = desk.fill(), desk.folder / "out-a.csv.journal"
    content = project.read_bytes()
    project.write_bytes(content[: int(share * len(content))].ljust(len(content), b"\xff"))
    with pytest.raises(LorelingoError, match=r"journal is damaged\. Move it away"):
        desk.fill()
    project.unlink()
    assert desk.fill() == expected and desk.states() == ["edited", *["draft"] * 300]


def test_an_output_that_cannot_be_read_is_not_overwritten(desk):
    desk.fill("a.csv", CSV)
    desk.edit("oG", '"Geh')
    with pytest.raises(LorelingoError, match=r"out-a\.csv, line 2: a quote"):
        desk.fill()
    assert "Geh" in desk.text()


def test_a_file_that_would_read_back_wrongly_is_not_written(desk, monkeypatch):
    monkeypatch.setattr(Parallel, "write", lambda *_: b"en,de\nGo,oG\nRun,Geh\n")
    with pytest.raises(LorelingoError, match="'row 3' does not read back"):
        desk.fill("a.csv", CSV + "Run,Lauf\n")
    assert not desk.output.exists()


def test_an_output_filled_again_elsewhere_keeps_its_drafts_apart(desk):
    desk.fill("a.csv", CSV + "Run,Lauf\n")
    desk.fill("out-a.csv", output="second.csv")
    assert desk.states() == ["unreviewed", "translated"]
