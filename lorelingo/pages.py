"""HTML from the package's templates, with all values escaped, and the interface's words in each language."""

from functools import cache, partial
from typing import Any

import jinja2
import yaml

from lorelingo import storage

LOCALES = ("en", "zh-Hant", "zh-Hans", "ja")


@cache
def phrases() -> dict[str, dict[str, str]]:
    """By locale and key."""
    table = yaml.safe_load((storage.DATA / "phrases.yaml").read_bytes())
    return {locale: {key: texts[n] for key, texts in table.items()} for n, locale in enumerate(LOCALES)}


def phrase(locale: str, key: str, **values: object) -> str:
    return phrases()[locale][key].format(**values)


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(storage.DATA / "pages")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def render(template: str, whole_page: bool = False, locale: str = "en", **values: Any) -> str:
    """A fragment for the app or, with `whole_page`, a file that stands alone."""
    found = _environment().get_template("page.html" if whole_page else f"{template}.html")
    return found.render(part=f"{template}.html", _=partial(phrase, locale), locale=locale, **values)
