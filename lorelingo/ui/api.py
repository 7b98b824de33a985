"""Named Gradio endpoints. They keep nothing between calls."""

from typing import Any

import gradio as gr

from lorelingo.errors import LorelingoError
from lorelingo.evaluation.compare import Comparison, Output, run
from lorelingo.evaluation.testset import TestSet
from lorelingo.formats import Entry, Reading
from lorelingo.terms import files
from lorelingo.translator import Request, Translator
from lorelingo.ui.studio import Studio, Visitor
from lorelingo.ui.widgets import explaining


def build(studio: Studio) -> None:
    def chosen(model: str, source: str, target: str, glossary: object) -> tuple[Translator, str]:
        if not isinstance(glossary, dict | None) or not all(
            isinstance(text, str | None) for text in (model, source, target)
        ):
            raise LorelingoError('Give the model and languages as text, and the glossary as {"source": "target"}.')
        studio.limits.check("terms", len(glossary or ()))
        own = files.from_rows(("", {"source": one, "target": other}) for one, other in (glossary or {}).items())
        visitor = Visitor(glossary=own.glossary + studio.glossary)
        model = model or studio.pool.opening()[0] or ""
        usual = studio.pool.direction(studio.offer(visitor, model), source, target)
        source = Reading.of(source or usual[0], None).sources[0]
        return studio.translator(visitor, model, source, target or usual[1]), source

    def checked(*lists: Any) -> None:
        if not all(isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in lists):
            raise LorelingoError("Each text must be a string.")
        studio.limits.check("characters", max(sum(len(text) + 1 for text in texts) - 1 for texts in lists))

    def translate(
        text: str, model: str = "", source: str = "", target: str = "", glossary: dict | None = None, second: str = ""
    ) -> dict:
        """Translate one text. `second` is the same line in an adapter's other source language."""
        checked([text], [second or ""])
        translator, source = chosen(model, source, target, glossary)
        beside = {code: second for code in translator.sources if second and code != source}
        return translator.translate(Request({source: text, **beside})).to_json()

    def translate_batch(
        texts: list[str], model: str = "", source: str = "", target: str = "", glossary: dict | None = None
    ) -> list[dict]:
        """Translate several texts at once."""
        checked(texts)
        translator, source = chosen(model, source, target, glossary)
        return [result.to_json() for result in translator.translate([Request({source: text}) for text in texts])]

    def compare(
        sources: list[str],
        references: list[str],
        source: str,
        target: str,
        models: list[str] | None = None,
        hypotheses: list[list[str]] | None = None,
    ) -> dict:
        """Score up to four models and lists of translations, as `lorelingo compare --json` does."""
        checked(sources, references, models or [], *(hypotheses or ()))
        if len(sources) != len(references) or len(models or ()) + len(hypotheses or ()) > 4:
            raise LorelingoError("Give as many references as sources, and at most four systems.")
        reading = Reading.of(source or "?", target or "?")
        codes = reading.sources[0], reading.target
        pairs = zip(sources, references, strict=True)
        test = TestSet.of([Entry("", dict(zip(codes, pair, strict=True))) for pair in pairs], reading)
        outputs = [run(chosen(model, *codes, None)[0], test, model) for model in models or ()]
        for number, lines in enumerate(hypotheses or (), 1):
            outputs.append(Output(f"hypothesis {number}", test.outputs(lines, f"Hypothesis {number}")))
        return Comparison(test, outputs, studio.glossary).to_json()

    def systems() -> list[str]:
        """The models that this server offers."""
        return list(studio.pool.offers)

    for endpoint in (translate, translate_batch, compare, systems):
        gr.api(
            explaining(studio, endpoint), api_name=endpoint.__name__, concurrency_limit=1 if endpoint is compare else 32
        )
