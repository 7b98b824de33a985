"""The Files tab."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import gradio as gr

from lorelingo import pages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Entry, Reading
from lorelingo.localize.fill import Fill
from lorelingo.localize.review import Correction, Corrections, Row
from lorelingo.ui.studio import Visitor
from lorelingo.ui.widgets import Page, notes, words

_SHOWN = 200


def build(page: Page) -> None:
    studio = page.studio
    upload = gr.File(label=words("file_to_fill"), height=150, elem_id="fill-upload")
    with gr.Accordion(words("file_options"), open=False), gr.Row():
        columns, encoding = gr.Textbox(label=words("columns")), gr.Textbox(label=words("encoding"))
    with gr.Row():
        go = gr.Button(words("fill"), variant="primary", scale=2, elem_id="fill")
        cancel = gr.Button(words("cancel"), elem_id="fill-cancel")
    status = gr.HTML(elem_id="fill-status")
    with gr.Column(visible=False) as results:
        downloads = gr.File(label=words("download"), file_count="multiple", interactive=False, elem_id="fill-downloads")
        table = gr.Dataframe(
            label=words("review"),
            headers=["source", "translation", "flags", "place"],
            type="array",
            interactive=True,
            static_columns=[0, 2, 3],
            column_widths=[340, 340, 130, 140],
            wrap=True,
            elem_id="fill-rows",
        )
        apply = gr.Button(words("apply_edits"), elem_id="fill-apply")
    outputs = [status, results, downloads, table]

    def run(visitor: Visitor, job: Fill, corrections: Corrections) -> Iterator[list[Any]]:
        with closing(job.run(corrections)) as steps:
            for done, total in steps:
                studio.limits.check("lines", total)
                if visitor.fill is not job:
                    yield [notes(pages.phrase(visitor.locale, "cancelled")), *[gr.skip()] * 3]
                    return
                progress = pages.phrase(visitor.locale, "progress", done=done, total=total)
                yield [notes(progress, done=done / (total or 1)), *[gr.skip()] * 3]
        rows = [
            [
                _source(row, job),
                row.correction or row.draft,
                ", ".join(pages.phrase(visitor.locale, flag) for flag in row.flags),
                _place(row),
            ]
            for row in job.rows[:_SHOWN]
        ]
        files = [str(path) for path in (job.output.path, job.workbook) if path.is_file()]
        yield [notes(job.summary()), gr.update(visible=True), files, rows]

    @page.on(
        [go.click], [*page.choice, upload, columns, encoding], outputs, concurrency_limit=2, show_progress="hidden"
    )
    def fill(
        visitor: Visitor, name: str, source: str, target: str, file: str, columns: str, encoding: str
    ) -> Iterator[Any]:
        path, translator = studio.uploaded(file), studio.translator(visitor, name, source, target)
        yield [notes(done=0), gr.update(visible=False), None, []]
        reading = Reading.of(",".join((source, *translator.sources)), target, encoding or None, columns)
        output = visitor.folder / storage.digest(file) / reading.target / path.name
        visitor.fill = Fill(path, output, translator, reading)
        yield from run(visitor, visitor.fill, {})

    @page.on([apply.click], [table], outputs, show_progress="hidden")
    def correct(visitor: Visitor, cells: list[list[Any]]) -> Iterator[Any]:
        if not (job := visitor.fill):
            raise LorelingoError("Fill a file first.")
        edited = {str(row[3]): str(row[1] or "") for row in cells if len(row) > 3}
        corrections: Corrections = defaultdict(dict)
        for row in job.rows[:_SHOWN]:
            if (text := edited.get(_place(row), "")).strip() and text != (row.correction or row.draft):
                corrections[row.file][row.key] = Correction(_source(row, job), text)
        yield from run(visitor, job, corrections)

    @page.on([cancel.click], queue=False)
    def stop(visitor: Visitor) -> None:
        if visitor.fill and not visitor.fill.rows:
            visitor.fill = None


def _source(row: Row, job: Fill) -> str:
    return Entry("", dict(row.texts)).source(job.reading.sources)


def _place(row: Row) -> str:
    key = row.key if len(row.key) < 40 and row.key.isprintable() else storage.digest(row.key)[:12]
    return f"{row.file}: {key}"
