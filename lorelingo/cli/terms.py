"""`terms check` and `terms mine`"""

from argparse import Namespace
from collections import Counter

from lorelingo.cli import options as shared
from lorelingo.errors import LorelingoError
from lorelingo.terms import files


def check(options: Namespace) -> int:
    from lorelingo.terms.check import check

    if bool(options.source) != bool(options.target):
        raise LorelingoError("Give both --from and --to, or neither.")
    loaded = files.read(options.file, shared.reading(options))
    problems = check(loaded)
    for problem in problems:
        print(f"{problem.place}: {problem.kind}: {problem.detail}")
    counts = Counter(problem.kind for problem in problems)
    print(
        f"{len(loaded.terms)} terms: "
        + ", ".join(f"{counts[kind]} {kind}" for kind in ("duplicate", "conflict", "suspect", "skipped"))
        + "."
    )
    return int(options.strict and bool(problems))


def mine(options: Namespace) -> None:
    from lorelingo.corpus.sources import mined_terms

    if options.output.exists() and options.output.stat().st_size and not options.overwrite:
        raise LorelingoError(f"{options.output} exists. Choose another file, or replace it with --overwrite.")
    terms = mined_terms(options.inputs, shared.reading(options), options.min_count)
    files.write(terms, options.output)
    shared.say(f"Wrote {len(terms):,} terms to {options.output}. Read them before you rely on them.")
