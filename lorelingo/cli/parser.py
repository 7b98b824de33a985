"""Every command and option."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from lorelingo import __version__

_MODEL = "a Hub id (owner/name[@revision]) or a folder, with a base model or an adapter"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def _command(commands: Any, name: str, run: str, summary: str) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    command.set_defaults(run=run)
    return command


def _languages(command: argparse.ArgumentParser, required: bool = False) -> None:
    command.add_argument(
        "--from", dest="source", metavar="LANG", required=required, help="such as en, or ja,en for two"
    )
    command.add_argument("--to", dest="target", metavar="LANG", required=required, help="such as zh-Hant")


def _files(command: argparse.ArgumentParser) -> None:
    command.add_argument("--encoding", help="of the input, if it is not found rightly")
    command.add_argument(
        "--columns", metavar="A,B", help="headers or numbers of the sources' columns, then the target's"
    )


def _markup(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--pattern", dest="patterns", action="append", metavar="REGEX", help="another kind of code to protect"
    )
    command.add_argument(
        "--dialect", dest="dialects", action="append", metavar="NAME", help="the game's engine, such as renpy"
    )


def _translating(command: argparse.ArgumentParser) -> None:
    command.add_argument("--glossary", type=Path, metavar="FILE", help="terms, which go before an adapter's own")
    command.add_argument("--engine", default="auto", help="auto, onnx or torch")
    command.add_argument(
        "--beams", type=int, metavar="N", help="a fixed width (default: 2 where the model is unsure, else 1)"
    )
    _markup(command)


def _serving(command: argparse.ArgumentParser) -> None:
    command.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    command.add_argument("--port", type=int, help="(default: the first free one from 7860)")


def build() -> argparse.ArgumentParser:
    parser = _Parser(prog="lorelingo", description="Teach a small translation model one world's language.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = _command(commands, "translate", "translate.translate", "Translate TEXT, or each line of stdin.")
    command.add_argument("text", nargs="*", metavar="TEXT", help="once for each source language")
    command.add_argument("--model", metavar="M", help=_MODEL)
    _languages(command)
    command.add_argument("--jsonl", action="store_true", help="read and write JSON Lines, with terms and flags")
    _translating(command)

    command = _command(commands, "fill", "files.fill", "Translate what is missing in a file, folder or zip.")
    command.add_argument("input", type=Path, metavar="INPUT")
    command.add_argument("-o", "--output", type=Path, required=True)
    command.add_argument("--model", metavar="M", help=_MODEL)
    _languages(command)
    _translating(command)
    _files(command)

    command = _command(commands, "check", "check.check", "Find faults in translations. Exits with 1 if there are any.")
    command.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="bilingual files, folders or zips")
    _languages(command, required=True)
    command.add_argument("--glossary", type=Path, metavar="FILE", help="terms that the translations must use")
    command.add_argument(
        "--ignore", action="append", default=[], metavar="FLAG", help="a flag not to report, such as inconsistent"
    )
    command.add_argument("--json", action="store_true")
    _markup(command)
    _files(command)

    command = _command(commands, "prepare", "files.prepare", "Clean a corpus and split it for training.")
    command.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders, zips or Hub datasets")
    command.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    _languages(command, required=True)
    command.add_argument("--base", metavar="M", help="report the characters that this model cannot spell")
    command.add_argument("--seed", type=int, default=0)
    command.add_argument("--max-length", type=int, metavar="N", help="in characters (default: 2000)")
    command.add_argument("--max-ratio", type=float, metavar="R", help="of the two sides' lengths (default: 3)")
    command.add_argument("--expand-contractions", action="store_true", help="in English text")
    command.add_argument(
        "--min-similarity", type=float, metavar="S", help="drop pairs whose meanings are less alike; try 0.5"
    )
    _markup(command)
    _files(command)

    command = _command(
        commands, "train", "models.train", "Train an adapter. The same command resumes a run that was cut off."
    )
    command.add_argument(
        "recipe", nargs="?", metavar="RECIPE", help="a YAML file or a built-in recipe; options override it"
    )
    command.add_argument("--base", metavar="M", help="a base model, scratch:transformer or scratch:lstm")
    command.add_argument(
        "--data", nargs="+", action="extend", metavar="PATH", help="a prepared folder, or what `prepare` takes"
    )
    _languages(command)
    command.add_argument("-o", "--output", metavar="DIR")
    command.add_argument("--glossary", metavar="FILE", help="is marked in training, and stays with the adapter")
    command.add_argument("--max-minutes", type=float, metavar="N", help="fit the schedule to this time")
    command.add_argument("--max-steps", type=int, metavar="N")
    command.add_argument("--seed", type=int)
    command.add_argument("--push", metavar="REPO", help="upload it if it beats its base")
    command.add_argument("--public", action="store_true", default=None, help="make a new repo public")
    command.add_argument("--overwrite", action="store_true", default=None, help="replace another model or run in DIR")
    command.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any setting of a recipe")
    _markup(command)
    _files(command)

    command = _command(
        commands, "compare", "compare.compare", "Score systems on a test set. The first is the baseline."
    )
    command.add_argument("testset", nargs="+", metavar="TESTSET")
    _languages(command)
    command.add_argument("--model", action="append", default=[], metavar="M", help=_MODEL)
    command.add_argument(
        "--hypothesis", action="append", default=[], type=Path, metavar="FILE", help="another engine's output"
    )
    command.add_argument("--no-glossary", action="store_true", help="measure terms, but do not give them to the models")
    command.add_argument("--json", action="store_true")
    command.add_argument("--report", type=Path, metavar="FILE", help="write an HTML report")
    _translating(command)
    _files(command)

    terms = commands.add_parser("terms", help="Check or mine a glossary.").add_subparsers(
        required=True, metavar="COMMAND"
    )
    command = _command(terms, "check", "terms.check", "Report a glossary's duplicates, conflicts and suspect entries.")
    command.add_argument("file", type=Path, metavar="FILE")
    _languages(command)
    command.add_argument("--encoding")
    command.add_argument("--strict", action="store_true", help="exit with 1 if there is anything to report")
    command = _command(terms, "mine", "terms.mine", "Propose a glossary from a parallel corpus and its name sheets.")
    command.add_argument("inputs", nargs="+", metavar="PATH")
    _languages(command, required=True)
    command.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help=".tsv, .csv, .xlsx or .json")
    command.add_argument("--min-count", type=int, default=3, metavar="N")
    command.add_argument("--overwrite", action="store_true")
    _files(command)

    command = _command(commands, "push", "models.push", "Upload a trained folder to the Hub, in one commit.")
    command.add_argument("folder", type=Path, metavar="DIR")
    command.add_argument("repo", metavar="REPO")
    command.add_argument("--public", action="store_true", help="make a new repo public")

    command = _command(commands, "serve", "serve.serve", "Run the app and its API.")
    command.add_argument("--model", action="append", default=[], metavar="M", help=_MODEL + " (default: the catalog)")
    _languages(command)
    command.add_argument("--glossary", type=Path, metavar="FILE", help="the glossary that each visitor starts with")
    _serving(command)
    command.add_argument("--auth", metavar="USER:PASSWORD", help="guards every route (or set LORELINGO_AUTH)")
    command.add_argument("--shared", action="store_true", help="treat visitors as strangers, as behind a proxy")
    command.add_argument("--allow-training", action="store_true", help="show the Train tab on a public address too")
    command.add_argument(
        "--adapters", type=Path, metavar="DIR", help="where the app lists and trains adapters (default: ./adapters)"
    )
    command.add_argument(
        "--memory", type=int, metavar="MB", help="for loaded models (default: a quarter of the machine's, up to 4096)"
    )

    command = _command(commands, "deploy", "models.deploy", "Create a Space that serves these models.")
    command.add_argument("space", metavar="SPACE", help="owner/name")
    command.add_argument("--model", action="append", default=[], metavar="M", help="a Hub id (default: the catalog)")
    command.add_argument("--public", action="store_true", help="make a new Space public")
    command.add_argument("--hardware", metavar="KIND", help="such as zero-a10g or t4-small")
    command.add_argument("--folder", type=Path, metavar="DIR", help="write the files here, and upload nothing")

    command = _command(
        commands, "demo", "serve.demo", "Train on a small sample game, then open the app on base against adapter."
    )
    command.add_argument("--base", metavar="M", help="(default: the first catalog model for the sample that loads)")
    command.add_argument("--max-minutes", type=float, default=2.0, metavar="N")
    command.add_argument("-o", "--output", type=Path, metavar="DIR", help="(default: in the cache)")
    command.add_argument("--no-browser", action="store_true")
    _serving(command)
    return parser
