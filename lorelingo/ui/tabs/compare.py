"""The Compare tab."""

from pathlib import Path
from typing import Any

import gradio as gr

from lorelingo import languages, manifest, sample, storage
from lorelingo.errors import LorelingoError
from lorelingo.evaluation import report
from lorelingo.evaluation.compare import Comparison, Output, run
from lorelingo.evaluation.testset import TestSet
from lorelingo.formats import Reading
from lorelingo.terms.glossary import Glossary
from lorelingo.ui.pool import Offer
from lorelingo.ui.studio import Studio, Visitor
from lorelingo.ui.widgets import Page, words

_WITH_GLOSSARY = " + glossary"
_SAMPLE, _HELD_OUT = "Sample game (model-written)", "Held-out lines of "
_MOST = 4


def build(page: Page) -> None:
    studio = page.studio
    with gr.Row():
        with gr.Column(scale=2, min_width=280):
            systems = gr.Dropdown([], label=words("systems"), multiselect=True, max_choices=_MOST, elem_id="systems")
            built_in = gr.Dropdown([_SAMPLE], label=words("test_set"), elem_id="built-in")
        upload = gr.File(
            label=words("own_test_set"), file_count="multiple", height=165, min_width=280, elem_id="test-set"
        )
    with gr.Accordion(words("other_engine"), open=False, elem_id="other-engine"), gr.Row():
        pasted = gr.Textbox(label=words("pasted"), lines=5, max_lines=10, scale=2, elem_id="pasted")
        files = gr.File(label=words("output_files"), file_count="multiple", height=165, elem_id="hypotheses")
    go = gr.Button(words("compare"), variant="primary", elem_id="compare")
    scores = gr.HTML(elem_id="scores")
    with gr.Column(visible=False) as results:
        with gr.Row():
            orders = {order: gr.Button(words(order), size="md", elem_id=f"order-{order}") for order in report.ORDERS}
            download = gr.DownloadButton(words("report"), size="md", elem_id="report")
        lines = gr.HTML(elem_id="lines")

    @page.on([page.chosen.change], page.choice, [systems, built_in], show_progress="hidden")
    def fit(visitor: Visitor, name: str, source: str, target: str) -> tuple[Any, Any]:
        names = studio.names(visitor)
        if (base := _base_of(studio, visitor, name, source, target)) and base not in names:
            names.insert(0, base)
        chosen = [base, name] if base else [name]
        if not base or studio.translator(visitor, name, source, target).glossary:
            chosen.append(name + _WITH_GLOSSARY)
        own = [_HELD_OUT + name] if not studio.settings.compare_first and _held_out(studio, visitor, name) else []
        return (
            gr.update(choices=[one + suffix for one in names for suffix in ("", _WITH_GLOSSARY)], value=chosen),
            gr.update(choices=[*own, _SAMPLE], value=[*own, _SAMPLE][0]),
        )

    inputs = [page.source, page.target, systems, built_in, upload, pasted, files]

    @page.on([go.click], inputs, [scores, results, lines, download], concurrency_limit=1, show_progress_on=[scores])
    def compare(visitor: Visitor, *values: Any) -> list[Any]:
        comparison = visitor.comparison = _compare(studio, visitor, *values)
        storage.write_file(path := visitor.folder / "comparison.html", report.page(comparison))
        shown = report.lines(comparison, "gain", visitor.locale)
        return [report.scores(comparison, visitor.locale), gr.update(visible=True), shown, str(path)]

    for order, button in orders.items():

        @page.on([button.click], [gr.State(order)], [lines], show_progress="hidden")
        def sort(visitor: Visitor, order: str) -> str:
            return report.lines(visitor.comparison, order, visitor.locale) if visitor.comparison else ""


def _base_of(studio: Studio, visitor: Visitor, name: str, source: str, target: str) -> str | None:
    """An adapter's base, if that translates the pair by itself."""
    pool, offer = studio.pool, studio.offer(visitor, name)
    if not (found := pool.adapter(offer)):
        return None
    base = found.spec.name
    if base not in studio.names(visitor) and found.manifest and found.manifest.base and not found.manifest.base.commit:
        if not offer.trusted:
            return None
        visitor.offers[base] = Offer(str(found.spec.folder))
    try:
        if not (pairs := pool.directions(studio.offer(visitor, base)).pairs):
            return base if studio.translator(visitor, base, source, target) else None
    except LorelingoError:
        return None
    return base if any(languages.closeness(source, a) and languages.closeness(target, b) for a, b in pairs) else None


def _held_out(studio: Studio, visitor: Visitor, name: str) -> Path | None:
    """They are the owner's text, so visitors do not get them."""
    path = Path(studio.offer(visitor, name).model) / manifest.HELD_OUT
    return path if not studio.settings.public and path.is_file() and path.stat().st_size else None


def _compare(studio: Studio, visitor: Visitor, *values: Any) -> Comparison:
    source, target, systems, built_in, uploads, pasted, files = values
    if not 0 < len(systems or ()) + len(files or ()) + bool((pasted or "").strip()) <= _MOST:
        raise LorelingoError(f"Choose from one to {_MOST} systems, counting other engines' output.")
    names = {label: label.removesuffix(_WITH_GLOSSARY) for label in systems or ()}
    translators = {label: studio.translator(visitor, name, source, target) for label, name in names.items()}
    sources = [source or "?", *(code for translator in translators.values() for code in translator.sources)]
    reading = Reading.of(",".join(sources), target or "?")
    glossary = studio.glossary_of(visitor)
    if uploads:
        test = TestSet.read([studio.uploaded(file) for file in uploads], reading)
    elif built_in != _SAMPLE and (path := _held_out(studio, visitor, (built_in or "").removeprefix(_HELD_OUT))):
        test = TestSet.read([path], reading)
    else:
        test = TestSet.of(sample.test_rows(reading), reading)
        glossary += Glossary(sample.terms(reading))
    studio.limits.check("lines", len(test.rows))
    others = [Output(path.name, test.read_outputs(path)) for path in map(studio.uploaded, files or ())]
    if (pasted or "").strip():
        others.insert(0, Output("pasted", test.outputs(pasted.replace("\r\n", "\n").split("\n"), "The pasted output")))
    for texts in (test.sources, test.references, *(other.texts for other in others)):
        studio.limits.check("characters", max(map(len, texts)))
    outputs = []
    for label, translator in translators.items():
        translator = translator.using(glossary + translator.glossary)
        outputs.append(run(translator, test, label, use_terms=label != names[label]))
    return Comparison(test, outputs + others, sum((one.glossary for one in translators.values()), glossary))
