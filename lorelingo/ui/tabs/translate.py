"""The Translate tab."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from lorelingo import pages, sample
from lorelingo.translator import Request, Translator
from lorelingo.ui import highlight
from lorelingo.ui.studio import Visitor
from lorelingo.ui.widgets import Page, notes, words


def build(page: Page) -> None:
    studio = page.studio
    with gr.Row(equal_height=True):
        with gr.Column(min_width=280):
            text = gr.Textbox(label=words("source"), lines=5, max_lines=18, elem_id="text")
            second = gr.Textbox(label=words("second_source"), lines=2, visible=False, elem_id="second")
        with gr.Column(min_width=280):
            output = gr.Textbox(
                label=words("translation"), lines=5, max_lines=18, interactive=False, buttons=["copy"], elem_id="output"
            )
    with gr.Row(equal_height=True):
        go = gr.Button(words("translate"), variant="primary", scale=2, elem_id="translate")
        more = gr.Button(words("alternatives"), elem_id="alternatives")
        use_glossary = gr.Checkbox(True, label=words("use_glossary"), elem_id="use-glossary")
    marks, others = gr.HTML(elem_id="marks"), gr.HTML(elem_id="others")
    examples = gr.Dataset(
        components=["textbox"], samples=[[""]], label=words("examples"), type="index", elem_id="examples"
    )
    inputs = [*page.choice, text, second, use_glossary]

    def prepared(visitor: Visitor, *values: Any) -> tuple[Translator, Request]:
        name, source, target, text, second, use_glossary = values
        studio.limits.check("characters", len(text or "") + len(second or ""))
        translator = studio.translator(visitor, name, source, target, use_glossary)
        beside = {code: second for code in translator.sources if code != source and second}
        return translator, Request({source: text or "", **beside})

    @page.on([go.click, text.submit], inputs, [output, marks, others], concurrency_limit=32)
    def translate(visitor: Visitor, *values: Any) -> Iterator[tuple[str, str, str]]:
        translator, request = prepared(visitor, *values)
        texts = request.texts
        language = next((code for code in translator.sources if texts.get(code, "").strip()), next(iter(texts)))
        for result in translator.stream(request):
            pair = language, translator.target
            yield result.text, highlight.render(texts[language], result, pair, translator.markup, visitor.locale), ""

    @page.on([more.click], [output, *inputs], [others])
    def alternatives(visitor: Visitor, shown: str, *values: Any) -> str:
        translator, request = prepared(visitor, *values)
        found = [result.text for result in translator.alternatives(request) if result.text != shown]
        return notes(*found or [pages.phrase(visitor.locale, "no_alternatives")])

    @page.on([page.chosen.change], [page.system, page.source], [second, examples], show_progress="hidden")
    def fit(visitor: Visitor, name: str, source: str) -> tuple[Any, Any]:
        together = studio.pool.directions(studio.offer(visitor, name)).together
        lines = [[line] for line in sample.examples(source)]
        return gr.update(visible=len(together) > 1, value=""), gr.update(samples=lines, visible=bool(lines))

    @page.on([examples.click], [examples, page.source], [text], show_progress="hidden")
    def example(_: Visitor, number: int, source: str) -> str:
        return "".join(sample.examples(source)[number : number + 1])
