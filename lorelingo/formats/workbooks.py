"""xlsx. openpyxl reads the values, but would drop much on saving, so cells are written into the sheets' own XML."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from xml.sax.saxutils import escape

import openpyxl
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.escape import unescape

from lorelingo.errors import LorelingoError, first_line
from lorelingo.formats.document import Skip
from lorelingo.formats.files import File, Splice, open_zip
from lorelingo.formats.grids import Added, Cells
from lorelingo.formats.rules import Rules
from lorelingo.formats.xmltext import Element, XmlText

MOST_ROWS, LONGEST_CELL = 1_048_576, 32_767
"""Excel's limits."""
_SCHEMAS, _STRICT = "http://schemas.openxmlformats.org", "http://purl.oclc.org/ooxml"
_MAIN, _RELATION = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_UNSTORABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MAY_HAVE_OBSTACLES = re.compile(rb"<(?:\w+:)?(?:f|mergeCell)[\s/>]")


class Sheet:
    separator = ""
    rules = Rules(longest=LONGEST_CELL)

    def __init__(self, file: File, name: str, part: str, rows: list[list[str]]) -> None:
        self.file, self.name, self.part, self._rows = file, name, part, rows

    def rows(self) -> Iterator[list[str]]:
        return iter(self._rows)

    @cached_property
    def _content(self) -> bytes:
        with zipfile.ZipFile(io.BytesIO(self.file.read())) as archive:
            return archive.read(self.part)

    @cached_property
    def _xml(self) -> XmlText:
        return XmlText(File.of(f"{self.file.name} ({self.name})", self._content))

    def _elements(self) -> Iterator[tuple[int, Element]]:
        """Rows and cells need not state their places."""
        number = -1
        for row in self._xml.root.iterfind("{*}sheetData/{*}row"):
            number = int(float(row.get("r", number + 2))) - 1
            yield number, row

    def obstacles(self, column: int) -> Mapping[int, Skip]:
        if not _MAY_HAVE_OBSTACLES.search(self._content):
            return {}
        found: dict[int, Skip] = {}
        for merged in self._xml.root.iterfind("{*}mergeCells/{*}mergeCell"):
            rows, columns = self._range(merged.get("ref"))
            found |= dict.fromkeys(rows[column == columns.start :] if column in columns else (), Skip.MERGED)
        for number, row in self._elements():
            for place, cell in _cells(row).items():
                if (formula := cell.find("{*}f")) is not None:
                    # An array formula stands in its first cell alone.
                    spread = formula.get("t") in ("array", "dataTable") and formula.get("ref")
                    rows, columns = (
                        self._range(spread) if spread else (range(number, number + 1), range(place, place + 1))
                    )
                    found |= dict.fromkeys(rows if column in columns else (), Skip.FORMULA)
        return found

    def _range(self, reference: str) -> tuple[range, range]:
        left, top, right, bottom = range_boundaries(reference)
        return range((top or 1) - 1, min(bottom or MOST_ROWS, len(self._rows))), range(
            (left or 1) - 1, right or 1 << 14
        )

    def write(self, cells: Cells, added: Added) -> bytes:
        return write_sheets(self.file, {self: (cells, added)})

    def changed(self, cells: Cells, added: Added) -> bytes:
        """Its XML. New rows go at the end, because moving rows would break what refers to them."""
        xml, rows = self._xml, dict(self._elements())
        data, first_free = xml.root.find("{*}sheetData"), max(rows, default=-1) + 1
        new = {
            first_free + n: dict(enumerate(row)) for n, row in enumerate(row for one in added.values() for row in one)
        }
        new |= {number: dict(values) for number, values in cells.items()}
        splices, last = [], ""
        for number, values in sorted(new.items()):
            if number in rows:
                splices += self._row_splices(number, rows[number], values)
                continue
            content = "".join(self._cell(number, column, text) for column, text in sorted(values.items()))
            row = xml.new("row", data, content, {"r": str(number + 1)})
            if number >= first_free:
                last += row
            else:
                start = xml.spans[rows[min(other for other in rows if other > number)]].start
                splices.append(Splice(start, start, row))
        splices += [xml.append(data, last)] if last else []
        if (size := xml.root.find("{*}dimension")) is not None and new:
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(size.get("ref")))
            widest = max(column for values in new.values() for column in values) + 1
            if widest > right or max(new) >= bottom:
                corners = f"{_address(top - 1, left - 1)}:{_address(max(bottom - 1, *new), max(right, widest) - 1)}"
                splices += xml.set_attributes(size, {"ref": corners})
        return xml.splice(splices)

    def _row_splices(self, number: int, row: Element, values: Mapping[int, str]) -> list[Splice]:
        xml, cells, splices, last = self._xml, _cells(row), [], ""
        for column, text in sorted(values.items()):
            following = min((place for place in cells if place >= column), default=None)
            own = cells.get(column, row if row.get("customFormat") in ("1", "true") else None)
            cell = self._cell(number, column, text, None if own is None else own.get("s", ""))
            if following is None:
                last += cell
            else:
                span = xml.spans[cells[following]]
                splices.append(Splice(span.start, span.end if following == column else span.start, cell))
        if values.keys() - cells.keys():
            splices += xml.set_attributes(row, {"spans": None})  # an optional hint, which may no longer hold
        return splices + ([xml.append(row, last)] if last else [])

    def _cell(self, row: int, column: int, text: str, style: str | None = None) -> str:
        """With no style of its own, it takes its column's, as when a person types there."""
        root = self._xml.root
        for one in root.iterfind("{*}cols/{*}col") if style is None else ():
            style = one.get("style") if int(one.get("min")) <= column + 1 <= int(one.get("max")) else style
        return _text_cell(row, column, text, style or "", f"{root.prefix}:" if root.prefix else "")


def _cells(row: Element) -> dict[int, Element]:
    cells, column = {}, -1
    for cell in row.iterchildren("{*}c"):
        column = coordinate_to_tuple(cell.get("r"))[1] - 1 if cell.get("r") else column + 1
        cells[column] = cell
    return cells


def _address(row: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{row + 1}"


def _text_cell(row: int, column: int, text: str, style: str, prefix: str = "") -> str:
    """An inline string, so that `=1+1` and `007` stay text, and the table of shared strings stays as it is."""
    opening = f'<{prefix}c r="{_address(row, column)}"' + (f' s="{style}"' if style else "")
    if not text:
        return opening + "/>"
    stored = escape(_UNSTORABLE.sub(lambda char: f"_x{ord(char[0]):04X}_", text[:LONGEST_CELL]))
    string = f'<{prefix}is><{prefix}t xml:space="preserve">{stored}</{prefix}t></{prefix}is>'
    return f'{opening} t="inlineStr">{string}</{prefix}c>'


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else unescape(str(value))


def _transitional(part: bytes) -> bytes:
    """Excel's "Strict" workbooks have other namespaces, in which openpyxl finds no sheet."""
    for strict, usual in (("spreadsheetml/main", _MAIN), ("officeDocument/relationships", _RELATION)):
        part = part.replace(f"{_STRICT}/{strict}".encode(), usual.encode())
    return part


def _rezipped(archive: zipfile.ZipFile, change: Callable[[str, bytes], bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as new:
        for member in archive.infolist():
            new.writestr(member, change(member.filename, archive.read(member)))
    return content.getvalue()


def open_sheets(file: File) -> list[Sheet]:
    """Those that have rows. A formula gives its stored result."""
    content = io.BytesIO(file.read())
    archive, sheets = open_zip(content, file.name, file.size), []
    try:
        if "xl/workbook.xml" in archive.NameToInfo and _STRICT.encode() in archive.read("xl/workbook.xml"):
            content = io.BytesIO(_rezipped(archive, lambda _, part: _transitional(part)))
        with warnings.catch_warnings(action="ignore"):  # about what openpyxl would drop if it saved
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                if rows := [list(map(_shown, row)) for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)]:
                    sheets.append(Sheet(file, sheet.title, sheet._worksheet_path, rows))
    except Exception as error:  # openpyxl lets its parsers' errors through
        raise LorelingoError(f"{file.name} is not a workbook that can be read: {first_line(error)}") from error
    return sheets


def write_sheets(file: File, changes: Mapping[Sheet, tuple[Cells, Added]]) -> bytes:
    parts = {sheet.part: sheet.changed(*change) for sheet, change in changes.items()}
    with zipfile.ZipFile(io.BytesIO(file.read())) as archive:
        return _rezipped(archive, parts.get)


_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_EMPTY_BOOK = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATION}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="rId2" Type="{_RELATION}/styles" Target="styles.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    # Style 1 is text (format 49), wrapped and at the top of its cell.
    "xl/styles.xml": f'<styleSheet xmlns="{_MAIN}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font>'
    '</fonts><fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/>'
    '</fill></fills><borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="2">'
    '<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/><xf numFmtId="49" fontId="0" fillId="0" '
    'borderId="0" xfId="0" applyNumberFormat="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>'
    '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}


def new_workbook(header: Sequence[str], rows: Iterable[Sequence[str]], widths: Sequence[int] = ()) -> bytes:
    """One sheet of text cells under a frozen header."""
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1" style="1"/>'
        for n, width in enumerate(widths or [20] * len(header), 1)
    )
    data = [
        f'<row r="{n + 1}">{"".join(_text_cell(n, column, text, "1") for column, text in enumerate(row))}</row>'
        for n, row in enumerate([header, *rows])
    ]
    sheet = (
        f'<worksheet xmlns="{_MAIN}"><dimension ref="A1:{_address(len(data) - 1, len(header) - 1)}"/><sheetViews>'
        '<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>{columns}</cols><sheetData>{''.join(data)}</sheetData></worksheet>"
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, xml in {**_EMPTY_BOOK, "xl/worksheets/sheet1.xml": sheet}.items():
            declared = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n' + xml
            archive.writestr(zipfile.ZipInfo(name), declared, zipfile.ZIP_DEFLATED)
    return content.getvalue()
