"""What every tab uses: its words, its notes, the bar that picks a system, and the wiring of events."""

import html
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from typing import Any

import gradio as gr

from lorelingo import languages, pages
from lorelingo.errors import LorelingoError
from lorelingo.ui.studio import Studio, Visitor

_BROWSER_LOCALES = {"en": "en", "zh-TW": "zh-Hant", "zh-HK": "zh-Hant", "zh": "zh-Hans", "zh-CN": "zh-Hans", "ja": "ja"}
words = gr.I18n(**{browser: pages.phrases()[locale] for browser, locale in _BROWSER_LOCALES.items()})


def locale_of(accepted: str) -> str:
    """From an Accept-Language header."""
    first = accepted.partition(",")[0].partition(";")[0].strip()
    return _BROWSER_LOCALES.get(first) or _BROWSER_LOCALES.get(languages.base(first), "en")


def notes(*texts: str, warnings: Sequence[str] = (), done: float | None = None) -> str:
    return pages.render("notes", notes=list(filter(None, texts)), warnings=warnings, done=done)


def language_choices(codes: Sequence[str] = ()) -> list[tuple[str, str]]:
    return [(languages.name(code), code) for code in dict.fromkeys(codes or languages.COMMON)]


def explaining(studio: Studio, handler: Callable[..., Any]) -> Callable[..., Any]:
    """The handler, with our errors shown to the visitor. Gradio renders a message as HTML."""

    @contextmanager
    def shown() -> Iterator[None]:
        try:
            yield
        except LorelingoError as error:
            raise gr.Error(html.escape(studio.told(error), quote=False), duration=20, print_exception=False) from None

    @wraps(handler)
    def stream(*arguments: Any) -> Iterator[Any]:
        with shown():
            yield from handler(*arguments)

    return stream if inspect.isgeneratorfunction(handler) else shown()(handler)


@dataclass
class Page:
    """The parts that stand above the tabs."""

    studio: Studio
    visitor: gr.State
    system: gr.Dropdown
    source: gr.Dropdown
    target: gr.Dropdown
    notice: gr.HTML
    chosen: gr.State
    """Changes once the system and its languages are settled."""

    @property
    def choice(self) -> list[Any]:
        return [self.system, self.source, self.target]

    @property
    def bar(self) -> list[Any]:
        return [*self.choice, self.notice, self.chosen]

    def on(self, triggers: Any, inputs: Sequence[Any] = (), outputs: Sequence[Any] = (), **options: Any) -> Any:
        """A decorator. The handler gets the visitor first."""
        options = {"api_visibility": "private", "show_progress": "minimal", "api_name": False} | options

        def wire(handler: Callable[..., Any]) -> Any:
            return gr.on(triggers, explaining(self.studio, handler), [self.visitor, *inputs], list(outputs), **options)

        return wire

    def choose(
        self,
        visitor: Visitor,
        name: str,
        source: str | None = None,
        target: str | None = None,
        warnings: Sequence[str] = (),
    ) -> list[Any]:
        """New values for the `bar`, once the system has loaded."""
        studio, offer = self.studio, self.studio.offer(visitor, name)
        source, target = studio.pool.direction(offer, source, target)
        pairs = studio.pool.directions(offer).pairs
        note = ""
        if pairs:
            note = studio.pool.translator(offer, source, target).system.note
        visitor.offers[name] = offer
        return [
            gr.update(choices=studio.names(visitor), value=name),
            gr.update(choices=language_choices([a for a, _ in pairs]), value=source),
            gr.update(choices=language_choices([b for _, b in pairs]), value=target),
            notes(note, warnings=[studio.told(warning) for warning in warnings]),
            (name, source, target),
        ]
