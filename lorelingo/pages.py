"""HTML from the package's templates. All values are escaped."""

from functools import cache
from typing import Any

import jinja2

from lorelingo import storage


@cache
def _environment() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(storage.DATA / "pages")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)


def render(name: str, whole_page: bool = False, **values: Any) -> str:
    """A fragment for the app or, with `whole_page`, a file that stands alone."""
    return (
        _environment().get_template("page.html" if whole_page else f"{name}.html").render(part=f"{name}.html", **values)
    )
