"""The Adapters tab."""

from typing import Any

import gradio as gr

from lorelingo import pages
from lorelingo.backends import catalog
from lorelingo.errors import LorelingoError
from lorelingo.hub.pull import CARD, adapters_of
from lorelingo.ui.pool import Offer
from lorelingo.ui.studio import Visitor
from lorelingo.ui.widgets import Page, notes, words

_LONGEST_CARD = 50_000


def build(page: Page) -> None:
    studio, pool = page.studio, page.studio.pool
    bases = [name for name, listing in catalog.CATALOG.items() if not listing.steps]
    with gr.Row(equal_height=True):
        base = gr.Dropdown(bases, label=words("base"), allow_custom_value=True, scale=3, elem_id="adapter-base")
        find = gr.Button(words("list_adapters"), elem_id="adapter-list")
    with gr.Row():
        adapter = gr.Dropdown([], label=words("adapter"), allow_custom_value=True, scale=3, elem_id="adapter")
        revision = gr.Textbox(label=words("revision"), elem_id="revision")
    with gr.Row():
        load = gr.Button(words("load"), variant="primary", elem_id="adapter-load")
        read = gr.Button(words("read_card"), elem_id="adapter-read")
    status = gr.HTML(elem_id="adapter-status")
    card = gr.Textbox(
        label=words("card"), max_lines=30, interactive=False, visible=False, autoscroll=False, elem_id="card"
    )

    def listed(visitor: Visitor, names: list[str]) -> tuple[Any, str]:
        found = pages.phrase(visitor.locale, "found", count=len(names), names=", ".join(names))
        return gr.update(choices=names), notes(found)

    @page.on([page.chosen.change], outputs=[adapter], show_progress="hidden")
    def local(visitor: Visitor) -> Any:
        return listed(visitor, pool.local_adapters())[0]

    @page.on([find.click], [base], [adapter, status])
    def search(visitor: Visitor, base: str) -> tuple[Any, str]:
        access = pool.access(Offer(base, trusted=not studio.settings.public))
        return listed(visitor, pool.local_adapters() + adapters_of(base or "", access))

    @page.on([read.click], [adapter, revision], [card])
    def show(visitor: Visitor, name: str, revision: str) -> Any:
        path = pool.locate(studio.offer(visitor, _named(name, revision))).folder / CARD
        if not path.is_file():
            raise LorelingoError(f"{name} has no card.")
        with path.open(encoding="utf-8", errors="replace") as file:
            return gr.update(value=file.read(_LONGEST_CARD), visible=True)

    @page.on([load.click], [adapter, revision, page.source, page.target], [*page.bar, status])
    def take(visitor: Visitor, name: str, revision: str, source: str, target: str) -> list[Any]:
        name = _named(name, revision)
        if not studio.settings.public:
            pool.forget(studio.offer(visitor, name))
        return [
            *page.choose(visitor, name, source, target),
            notes(pages.phrase(visitor.locale, "now_using", name=name)),
        ]


def _named(name: str | None, revision: str | None) -> str:
    name, revision = (name or "").strip().removeprefix("https://huggingface.co/"), (revision or "").strip()
    return f"{name.partition('@')[0]}@{revision}" if name and revision else name
