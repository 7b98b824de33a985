"""The Glossary tab."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import gradio as gr

from lorelingo import pages
from lorelingo.corpus.sources import mined_terms
from lorelingo.errors import LorelingoError
from lorelingo.formats import Reading
from lorelingo.terms import files
from lorelingo.terms.check import check
from lorelingo.terms.glossary import Glossary, Term, fold
from lorelingo.ui.studio import Visitor
from lorelingo.ui.widgets import Page, notes, words

_SHOWN, _PROBLEMS = 200, 8


def build(page: Page) -> None:
    studio = page.studio
    with gr.Row(equal_height=True):
        new_source = gr.Textbox(label=words("term"), scale=2, min_width=120, elem_id="term-source")
        new_target = gr.Textbox(label=words("term_target"), scale=2, min_width=120, elem_id="term-target")
        add = gr.Button(words("add"), variant="primary", elem_id="term-add")
    with gr.Row(equal_height=True):
        upload = gr.UploadButton(words("upload_glossary"), size="md", elem_id="term-upload")
        mine = gr.UploadButton(words("mine"), size="md", file_count="multiple", elem_id="term-mine")
        copy = gr.Button(words("copy_terms"), size="md", elem_id="term-copy")
        download = gr.Button(words("download"), size="md", elem_id="term-download")
        clear = gr.Button(words("clear"), size="md", elem_id="term-clear")
    saved = gr.File(
        label=words("download"), file_count="multiple", visible=False, interactive=False, elem_id="term-file"
    )
    status = gr.HTML(elem_id="term-status")
    search = gr.Textbox(label=words("search"), elem_id="term-search")
    table = gr.Dataframe(headers=list(files.FIELDS), type="array", interactive=True, elem_id="terms")
    shown = [table, status, saved]

    def counted(visitor: Visitor, warnings: Sequence[str] = ()) -> str:
        count, shown = len(studio.glossary_of(visitor)), len(visitor.shown_terms)
        return notes(pages.phrase(visitor.locale, "term_count", count=count, shown=shown), warnings=warnings)

    def show(visitor: Visitor, query: str, warnings: Sequence[str] = ()) -> list[Any]:
        query = fold(query or "").strip()
        terms = (
            term for term in studio.glossary_of(visitor) if query in fold(f"{term.source} {term.target} {term.note}")
        )
        visitor.shown_terms = list(islice(terms, _SHOWN))
        return [list(map(files.to_row, visitor.shown_terms)), counted(visitor, warnings), gr.update(visible=False)]

    def keep(visitor: Visitor, terms: list[Term]) -> None:
        studio.limits.check("terms", len(terms))
        visitor.glossary = Glossary(dict.fromkeys(terms))

    page.on([search.change, page.chosen.change], [search], shown, show_progress="hidden", trigger_mode="always_last")(
        show
    )

    @page.on([add.click, new_target.submit], [search, new_source, new_target], [*shown, new_source, new_target])
    def add_term(visitor: Visitor, query: str, source: str, target: str) -> list[Any]:
        studio.limits.check("characters", len(f"{source}{target}"))
        if not (new := files.from_rows([("", {"source": source, "target": target})]).terms):
            raise LorelingoError("Type a term and its translation.")
        keep(visitor, new + [term for term in studio.glossary_of(visitor) if term.source != new[0].source])
        return [*show(visitor, query), "", ""]

    @page.on([table.input], [table], [status, saved], show_progress="hidden", trigger_mode="always_last")
    def edit(visitor: Visitor, rows: list[list[Any]]) -> tuple[str, Any]:
        edited = files.from_rows(("", dict(zip(files.FIELDS, row, strict=False))) for row in rows).terms
        before = set(visitor.shown_terms)
        keep(visitor, edited + [term for term in studio.glossary_of(visitor) if term not in before])
        visitor.shown_terms = edited
        return counted(visitor), gr.update(visible=False)

    @page.on([upload.upload], [search, upload, page.source, page.target], shown)
    def read(visitor: Visitor, query: str, file: str, source: str, target: str) -> list[Any]:
        loaded = files.read(studio.uploaded(file), Reading.of(source, target))
        keep(visitor, loaded.terms + studio.glossary_of(visitor).terms)
        problems = [f"{problem.place}: {problem.kind}: {problem.detail}" for problem in check(loaded)]
        more = [f"… and {len(problems) - _PROBLEMS:,} more."] * (len(problems) > _PROBLEMS)
        return show(visitor, query, problems[:_PROBLEMS] + more)

    @page.on([mine.upload], [search, mine, page.source, page.target], shown, concurrency_limit=1)
    def propose(visitor: Visitor, query: str, uploads: list[str], source: str, target: str) -> list[Any]:
        terms = mined_terms([studio.uploaded(file) for file in uploads], Reading.of(source or "?", target or "?"))
        known = {term.source for term in studio.glossary_of(visitor)}
        keep(visitor, studio.glossary_of(visitor).terms + [term for term in terms if term.source not in known])
        return show(visitor, query)

    @page.on([copy.click], [search, *page.choice], shown)
    def take(visitor: Visitor, query: str, name: str, source: str, target: str) -> list[Any]:
        keep(visitor, studio.translator(visitor, name, source, target).glossary.terms)
        return show(visitor, query)

    @page.on([clear.click], [search], shown)
    def empty(visitor: Visitor, query: str) -> list[Any]:
        keep(visitor, [])
        return show(visitor, query)

    @page.on([download.click], outputs=[saved])
    def save(visitor: Visitor) -> Any:
        paths = [visitor.folder / f"glossary.{suffix}" for suffix in ("csv", "json")]
        for path in paths:
            files.write(studio.glossary_of(visitor), path)
        return gr.update(value=list(map(str, paths)), visible=True)
