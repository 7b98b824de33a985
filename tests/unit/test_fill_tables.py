"""`fill` on tables, workbooks, JSON, subtitles and trees: only the gaps change."""

import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lorelingo import LorelingoError
from lorelingo.formats import File, workbooks
from lorelingo.formats.files import spliced
from lorelingo.formats.jsontext import JsonText
from tests.support.desk import Backwards, zipped


def sheet(*rows):
    return "\ufeffkey,0,1\r\n#,,\r\nint32,str,str\r\n" + "".join(f'{n},"{key}","{line}"\r\n' for n, key, line in rows)


def test_a_games_blank_rows_are_filled_under_their_own_numbers(desk):
    source = sheet((0, "TEXT_A", "Go"), (1, "TEXT_B", ""), (2, "TEXT_C", "Run"), (3, "TEXT_D", "Hide"))
    desk.fill("game.zip", zipped({"en/q.csv": source, "de/q.csv": sheet((0, "", ""), (1, "", ""), (2, "", ""))}), "de")
    assert desk.text("q.csv") == sheet(
        (0, "TEXT_A", "oG"), (1, "TEXT_B", ""), (2, "TEXT_C", "nuR"), (3, "TEXT_D", "ediH")
    )


def test_an_added_row_has_the_targets_columns(desk):
    target = "key,0,1,2\n#,Name,Note,Rare\nint32,str,str,bool\n"
    desk.fill(
        "game", {"en/a.csv": 'key,0,1,2\n#,Icon,Name,Note\nint32,byte,str,byte\n1,7,"Axe",9\n', "de/a.csv": target}
    )
    assert desk.text("a.csv") == target + '1,"exA","",False\n'


def test_a_line_whose_number_is_taken_is_reported_and_not_renumbered(desk):
    target = sheet((0, "TEXT_B", "Lauf"), (2, "TEXT_C", " "))
    desk.fill(
        "game", {"en/q.csv": sheet((0, "TEXT_A", "Go"), (1, "TEXT_B", "Run"), (2, "TEXT_C", "pcs")), "de/q.csv": target}
    )
    assert (
        desk.text("q.csv") == target and "belongs to another line in the target's file): q.csv: TEXT_A" in desk.summary
    )


@pytest.mark.parametrize(
    ("source", "target", "added"),
    [
        ("id,speaker,text\nk1,Bob,Go\nk2,Ann,Run\n", "id,text,speaker\nk1,Geh,Bob\n", "k2,nuR,Ann\n"),
        (
            "ID,Speaker,Dialogue\n1,Hunter,Go\n2,Hunter,Run\n3,Ann,Hide\n",
            "ID,Speaker,Dialogue\n1,Jäger,Geh\n",
            "2,Jäger,nuR\n3,Ann,ediH\n",
        ),
        ("a,Bob,Go\nb,Ann,Go\nc,Bob,Go\nd,Cy,Run\n", "a,Bob,Geh\nb,Ann,Geh\nc,Bob,Geh\n", "d,Cy,nuR\n"),
        ("id,name,description,icon\n1,Axe,Sharp,axe_1\n", "id,description,name,icon\n", "1,prahS,exA,axe_1\n"),
        ("title,Hello\nname,Your name\n", "title,Hallo\n", "name,ruoY eman\n"),
    ],
)
def test_added_rows_are_like_the_targets_others(desk, source, target, added):
    desk.fill("game", {"en/ui.csv": source, "de/ui.csv": target})
    assert desk.text("ui.csv") == target + added


def test_a_tree_in_any_language(desk):
    desk.translator = Backwards(target="fi")
    desk.fill(
        "game",
        {
            f"{code}/ui.csv": f"id,text\na,{text}\n"
            for code, text in (("en", "Go\nb,Run"), ("fi", "Mene"), ("hu", "Menj"))
        },
    )
    assert desk.text("ui.csv") == "id,text\na,Mene\nb,nuR\n" and "(in another language): hu/ui.csv" in desk.summary


def test_a_short_name_with_no_language_beside_it_is_only_a_name(desk):
    names = ("bg/a.csv", "se/a.csv", "story-nr.csv", "story-ch.csv")
    desk.fill("game", dict.fromkeys(names, "en,de\nGo,\n"))
    assert [desk.text(name) for name in names] == ["en,de\nGo,oG\n"] * 4


def test_keys_are_not_taken_for_the_source(desk):
    with pytest.raises(LorelingoError, match="No column is headed English"):
        desk.fill("a.csv", "key,de\nboat,Das Boot liegt bereit.\ndoor,\n")


@pytest.mark.parametrize("label", ["Deutsch final", "Final", ""])
def test_a_target_column_is_known_by_its_text(desk, label):
    rows = [["The king is dead.", "Der König ist tot.", "Said by the guard."], ["Go home.", "", ""]]
    desk.fill("a.xlsx", workbooks.new_workbook(["Source", label, "Comment"], rows))
    assert list(openpyxl.load_workbook(desk.output).active.values)[2] == ("Go home.", "oG emoh.", None)
    assert "en in column 1 (Source), de in column 2" in desk.summary


def test_shift_jis_keeps_the_bytes_of_a_character_that_has_two(desk):
    desk.translator = Backwards(("ja",), "en", render=lambda _: "Gate")
    content = "ja,en,note\n門は閉じている。かぎをさがしてください。,{},".encode("cp932") + b"\x87\x90\n"
    desk.fill("a.csv", content.replace(b"{}", b""))
    assert desk.output.read_bytes() == content.replace(b"{}", b"Gate")


def book(rows, after=""):
    """A workbook with a part that no library models."""
    with zipfile.ZipFile(io.BytesIO(workbooks.new_workbook(["en", "de"], []))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    part = "xl/worksheets/sheet1.xml"
    return parts | {
        part: parts[part].replace("</sheetData>", f"{rows}</sheetData>{after}"),
        "xl/diagrams/data1.xml": "<art/>",
    }


def text_cell(place, text):
    return f'<c r="{place}" t="inlineStr"><is><t>{text}</t><rPh sb="0" eb="1"><t>よみ</t></rPh></is></c>'


def test_only_the_filled_cells_of_a_workbook_change(desk):
    rows = (
        f'<row r="2">{text_cell("A2", "Go")}<c r="B2" s="1"/><c r="C2"><f>1+1</f><v>2</v></c></row>'
        f'<row r="3">{text_cell("A3", "Run")}<c r="B3" t="str"><f>D3</f><v></v></c></row>'
    )
    parts = book(rows, "<extLst><ext uri='sparklines'/></extLst>")
    for _ in range(2):
        desk.fill("a.xlsx", zipped(parts))
        filled = '<c r="B2" s="1" t="inlineStr"><is><t xml:space="preserve">oG</t></is></c>'
        expected = {
            name: text.replace('<c r="B2" s="1"/>', filled).replace("A1:B1", "A1:B2") for name, text in parts.items()
        }
        with zipfile.ZipFile(desk.output) as archive:
            assert {name: archive.read(name).decode() for name in archive.namelist()} == expected
    assert "Skipped 1 row (a formula)" in desk.summary


def test_a_strict_workbook(desk):
    usual, strict = "schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"
    parts = {name: text.replace(usual, strict) for name, text in book(f"<row>{text_cell('A2', 'Go')}</row>").items()}
    desk.fill("a.xlsx", zipped(parts))
    with zipfile.ZipFile(desk.output) as archive:
        written = archive.read("xl/worksheets/sheet1.xml").decode()
    assert ">oG<" in written and strict in written


def test_a_merged_cell_is_filled_once(desk):
    rows = "".join(f"<row>{text_cell(f'A{n}', 'Go')}</row>" for n in (2, 3))
    desk.fill("a.xlsx", zipped(book(rows, '<mergeCells><mergeCell ref="B2:B3"/></mergeCells>')))
    assert [row[1] for row in openpyxl.load_workbook(desk.output).active.values] == ["de", "oG", None]
    assert "part of a merged cell" in desk.summary


@given(
    st.dictionaries(
        st.tuples(st.integers(0, 5), st.integers(0, 4)), st.text("狼a0 <&\r\n\x01_x=", min_size=1), max_size=6
    )
)
def test_cells_read_back(cells):
    [grid] = workbooks.open_sheets(
        File.of("a.xlsx", zipped(book(f'<row r="2"/><row r="4">{text_cell("C4", "kept")}</row>')))
    )
    changes = {row: {column: text for (n, column), text in cells.items() if n == row} for row, _ in cells}
    [written] = workbooks.open_sheets(File.of("a.xlsx", grid.write(changes, {})))
    found = {(n, column): text for n, row in enumerate(written.rows()) for column, text in enumerate(row) if text}
    assert found == {(0, 0): "en", (0, 1): "de", (3, 2): "kept"} | cells


@pytest.mark.parametrize(
    ("content", "old", "new"),
    [
        (
            '{"a": {"message": "Go", "description": "Hint.", "placeholders": {"x": {"example": "Bob"}}}, "n": 1.50}',
            "Go",
            "oG",
        ),
        ('{"switch":"On/Off","icon":"ui/go","n":1e3}', "On/Off", "nO/ffO"),
        ('{"a": {"type": "Pick one"}, "b": {"type": "weapon"}}', "Pick one", "kciP eno"),
        ('{\r\n  // "x": "y"\r\n  "url_1": "Go", /* , */\r\n}', "Go", "oG"),
        ('{"en": {"a": "Go", "b": "Run"}, "de": {\n\t"a" : "Geh"\n}}', '"Geh"', '"Geh",\n\t"b" : "nuR"'),
        ('{"en": {"a": ["Go", 1.0]}}', "]}", ']}, "de": {"a": ["oG", 1.0]}'),
        ('[{"id": 1.0, "en": "Go", "de": null}]', "null", '"oG"'),
    ],
)
def test_only_the_messages_of_json_change(desk, content, old, new):
    assert desk.fill("a.json", content) == content.replace(old, new, 1)


def test_what_json_skips_is_reported_and_can_be_overruled(desk):
    desk.fill("a.json", '{"a": "Go", "b": {"type": "weapon"}}')
    assert "Skipped 1 row (an id or a placeholder): b/type." in desk.summary
    desk.review("weapon", de="Waffe")
    assert desk.fill() == '{"a": "oG", "b": {"type": "Waffe"}}'


def test_a_json_tree_gains_whole_messages(desk):
    source = '{\n "a": {"message": "Go"},\n "b": {"message": "Run", "description": "Fast."}\n}'
    desk.fill("game", {"en/m.json": source, "de/m.json": '{\n "a": {"message": "Geh"}\n}'})
    assert desk.text("m.json") == source.replace("Go", "Geh").replace("Run", "nuR")


def test_records_in_a_json_tree_are_joined_by_their_ids(desk):
    def records(**texts):
        return json.dumps([{"id": key, "text": text} for key, text in texts.items()])

    desk.fill("game", {"en/a.json": records(a="Go", n="Hide", b="Run"), "de/a.json": records(a="Geh", b="Lauf")})
    assert desk.text("a.json") == records(a="Geh", b="Lauf", n="ediH")


def test_records_whose_ids_count_their_places_keep_them(desk):
    source = '[null, {"id": 1, "name": "Axe"}, {"id": 2, "name": ""}, {"id": 3, "name": "Bow"}]'
    desk.fill("game", {"en/a.json": source, "de/a.json": '[null, {"id": 1, "name": "Axt"}]'})
    assert desk.text("a.json") == source.replace("Axe", "Axt").replace("Bow", "woB")


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": '[{"en": "Go", "de": ["Geh", "Geht"]}]'},
        {"a.json": '{"en": {"a": "Go"}, "de": {"a": {"one": "Geh"}}}'},
        {"en/a.json": '{"a": "Go"}', "de/a.json": '{"a": {"one": "Geh", "other": "Geht"}}'},
    ],
)
def test_a_translation_with_another_structure_is_left_and_reported(desk, files):
    desk.fill("game", files)
    assert desk.text("a.json") == [*files.values()][-1] and "Skipped 1 row (a list or another structure" in desk.summary


KEYS = st.text('a"\\/{[,:', max_size=3)
VALUES = st.recursive(
    st.none() | st.floats(allow_nan=False) | KEYS,
    lambda one: st.lists(one, max_size=3) | st.dictionaries(KEYS, one, max_size=3),
)


@given(st.dictionaries(KEYS, VALUES, max_size=4), KEYS, st.text(max_size=5), st.sampled_from([None, 0, 2]))
def test_a_json_member_is_set_and_nothing_else(value, key, text, indent):
    before = json.dumps([value], indent=indent)
    assert json.loads(spliced(before, JsonText(before).splices({(0, key): text}))) == [value | {key: text}]


def cues(*rows):
    return "".join(f"{n}\r\n00:00:0{second},000 --> 00:00:09,000 X1:4\r\n{text}\r\n\r\n" for n, second, text in rows)


def test_subtitles_keep_their_numbers_and_order(desk):
    assert desk.fill("a.srt", cues((7, 5, "Go\r\non"), (3, 1, "Run"))) == cues((7, 5, "oG\r\nno"), (3, 1, "nuR"))


def test_missing_cues_go_in_at_their_times(desk):
    desk.fill(
        "film",
        {"en/a.srt": cues((1, 1, "Go"), (2, 2, "Run"), (3, 3, "Hide")), "de/a.srt": cues((1, 2, "Lauf")).rstrip()},
    )
    assert desk.text("a.srt") == cues((1, 1, "oG"), (2, 2, "Lauf"), (3, 3, "ediH"))
