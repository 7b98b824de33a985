"""`compare`"""

import json
from argparse import Namespace
from pathlib import Path

from lorelingo import storage
from lorelingo.cli import options as shared
from lorelingo.errors import LorelingoError
from lorelingo.evaluation import report
from lorelingo.evaluation.compare import Comparison, Output, run
from lorelingo.evaluation.testset import TestSet
from lorelingo.hub.pull import locate

_COLUMNS = {"bleu": "BLEU", "bleu_interval": "±", "chrf": "chrF", "chrf++": "chrF++", "ter": "TER"}
_COLUMNS |= {"rougeL": "ROUGE-L", "exact_match": "Exact", "term_rate": "Terms", "lines_per_second": "Lines/s"}


def compare(options: Namespace) -> None:
    inputs = [Path(name).resolve() for name in (*options.testset, *options.hypothesis, options.glossary) if name]
    if options.report and options.report.resolve() in inputs:
        raise LorelingoError("The report would overwrite an input. Choose another file.")
    _complete_languages(options)
    reading = shared.reading(options)
    test = TestSet.read(options.testset, reading)
    pasted = [Output(str(path), test.read_outputs(path)) for path in options.hypothesis]
    glossary = shared.glossary(options)
    outputs = []
    for model in options.model:
        translator = shared.translator(options, model)
        shared.say(f"Translating {len(test.rows):,} lines with {translator.name}.")
        outputs.append(run(translator, test, model, not options.no_glossary, options.beams))
        glossary += translator.system.own_glossary()
    comparison = Comparison(test, outputs + pasted, glossary)
    for warning in comparison.warnings:
        shared.say(f"Warning: {warning}")
    print(json.dumps(comparison.to_json(), ensure_ascii=False) if options.json else _table(comparison))
    if options.report:
        storage.write_file(options.report, report.page(comparison))


def _complete_languages(options: Namespace) -> None:
    """From the first model that was trained here."""
    if options.source and options.target:
        return
    if not (described := next(filter(None, (locate(model).manifest for model in options.model)), None)):
        raise LorelingoError("Say which languages the test set has, with --from and --to.")
    options.source, options.target = options.source or ",".join(described.sources), options.target or described.target


def _table(comparison: Comparison) -> str:
    systems = comparison.systems
    lines = ["".join(f"{label:>8}" for label in _COLUMNS.values()) + "  System"]
    for scores in systems:
        cells = ("-" if scores[key] is None else f"{scores[key]:.1f}" for key in _COLUMNS)
        lines.append("".join(f"{cell:>8}" for cell in cells) + f"  {scores['name']}")
    lines += ["", *(verdict.words() for verdict in comparison.verdicts)]
    return "\n".join(lines + [f"{metric}: {signature}" for metric, signature in systems[0]["signatures"].items()])
