"""`serve` and `demo`"""

from argparse import Namespace
from typing import Any

from lorelingo.ui.settings import Settings


def _given(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name))}


def serve(options: Namespace) -> None:
    given = _given(options, "source", "target", "glossary", "auth", "shared", "allow_training", "adapters", "memory")
    settings = Settings(tuple(options.model), **given, **_given(options, "host", "port"))

    from lorelingo.ui.app import launch

    launch(settings)


def demo(options: Namespace) -> None:
    from lorelingo.training.demo import train_demo
    from lorelingo.ui.app import launch

    recipe = train_demo(options.base, options.output, options.max_minutes)
    models = str(recipe.base), str(recipe.output)
    settings = Settings(models, recipe.source, recipe.target, compare_first=True, **_given(options, "host", "port"))
    launch(settings, browser=not options.no_browser)
