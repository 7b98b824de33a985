"""The Files tab."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import gradio as gr

from lorelingo import pages, storage
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.project.fill import Fill
from lorelingo.project.sheet import correction
from lorelingo.project.store import Query
from lorelingo.project.units import Unit, unix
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

    def run(visitor: Visitor, job: Fill) -> Iterator[list[Any]]:
        with closing(job.run()) as steps:
            for done, total in steps:
                studio.limits.check("lines", total)
                if visitor.fill is not job:
                    yield [notes(pages.phrase(visitor.locale, "cancelled")), *[gr.skip()] * 3]
                    return
                progress = pages.phrase(visitor.locale, "progress", done=done, total=total)
                yield [notes(progress, done=done / (total or 1)), *[gr.skip()] * 3]
        with job.project() as project:
            visitor.shown_units = project.units(Query(for_review=True), "doubt", limit=_SHOWN)
        rows = [
            [
                unit.source,
                _text(unit),
                ", ".join(pages.phrase(visitor.locale, flag) for flag in unit.flags),
                _place(unit),
            ]
            for unit in visitor.shown_units
        ]
        files = [str(path) for path in (job.output.path, job.workbook) if path.is_file()]
        yield [notes(*job.summary()), gr.update(visible=True), files, rows]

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
        yield from run(visitor, visitor.fill)

    @page.on([apply.click], [table], outputs, show_progress="hidden")
    def correct(visitor: Visitor, cells: list[list[Any]]) -> Iterator[Any]:
        if not (job := visitor.fill):
            raise LorelingoError("Fill a file first.")
        edited = {str(row[3]): str(row[1] or "") for row in cells if len(row) > 3}
        with job.project() as project:
            for unit in visitor.shown_units:
                if (text := edited.get(_place(unit), "")).strip() and unix(text) != unix(_text(unit)):
                    project.correct(unit.id, text, seen=unit.revision)
        yield from run(visitor, job)

    @page.on([cancel.click], queue=False)
    def stop(visitor: Visitor) -> None:
        if visitor.fill and not visitor.fill.account:
            visitor.fill = None


def _text(unit: Unit) -> str:
    return correction(unit) or unit.text


def _place(unit: Unit) -> str:
    key = unit.key if len(unit.key) < 40 and unit.key.isprintable() and unit.position is not None else f"#{unit.id}"
    return f"{unit.file}: {key}" if unit.file else key
