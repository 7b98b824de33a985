"""`prepare` and `fill`"""

import sys
from argparse import Namespace

from tqdm import tqdm

from lorelingo.cli import options as shared


def prepare(options: Namespace) -> None:
    from lorelingo.corpus.cleaning import Filters
    from lorelingo.corpus.prepare import REPORT, prepare
    from lorelingo.hub.pull import locate

    names = ("max_length", "max_ratio", "expand_contractions", "min_similarity")
    given = {name: value for name in names if (value := getattr(options, name)) is not None}
    base = locate(options.base).tokenizer() if options.base else None
    filters = Filters(**given, markup=shared.markup(options))
    report = prepare(options.inputs, shared.reading(options), options.output, filters, options.seed, base)
    print(report.summary(), f"See {options.output / REPORT}.")


def fill(options: Namespace) -> None:
    from lorelingo.project.fill import Fill

    translator = shared.translator(options, options.model)
    job = Fill(options.input, options.output, translator, shared.reading(options, translator), options.beams)
    with tqdm(
        desc="Translating", unit=" lines", leave=False, mininterval=0.5 if sys.stderr.isatty() else 20, delay=1
    ) as bar:
        for done, bar.total in job.run():
            bar.update(done - bar.n)
    print(*job.summary(), sep="\n")
