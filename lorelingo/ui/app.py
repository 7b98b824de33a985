"""Builds the interface, and launches it."""

import os
import sys
import threading
from typing import Any

import gradio as gr
from starlette.middleware import Middleware

from lorelingo import storage
from lorelingo.errors import LorelingoError, first_line
from lorelingo.ui import api, libre
from lorelingo.ui.guard import Guard
from lorelingo.ui.settings import Settings
from lorelingo.ui.studio import Studio, Visitor
from lorelingo.ui.tabs import adapters, compare, files, glossary, train, translate
from lorelingo.ui.widgets import Page, language_choices, locale_of, notes, words

_TABS = {
    "translate": translate,
    "files": files,
    "glossary": glossary,
    "compare": compare,
    "train": train,
    "adapters": adapters,
}
_FONTS = ["system-ui", "Segoe UI", "Noto Sans", "sans-serif"]


def build(studio: Studio) -> gr.Blocks:
    with gr.Blocks(title="Lorelingo", analytics_enabled=False, delete_cache=(600, 6 * 3600)) as app:
        gr.HTML(f'<div class="ll-title"><h1>Lorelingo</h1><span>{words("tagline")}</span></div>')
        with gr.Row():
            system = gr.Dropdown(
                list(studio.pool.offers),
                value=None,
                label=words("system"),
                allow_custom_value=True,
                scale=2,
                min_width=260,
                elem_id="system",
            )
            source, target = (
                gr.Dropdown(
                    language_choices(),
                    value=None,
                    label=words(side),
                    allow_custom_value=True,
                    min_width=110,
                    elem_id=side,
                )
                for side in ("from", "to")
            )
        page = Page(studio, gr.State(Visitor()), system, source, target, gr.HTML(elem_id="notice"), gr.State())
        with gr.Tabs(selected="compare" if studio.settings.compare_first else "translate"):
            for name, tab in _TABS.items():
                with gr.Tab(words(name), id=name, elem_id=f"tab-{name}"):
                    tab.build(page)

        @page.on([app.load], outputs=page.bar)
        def arrive(visitor: Visitor, request: gr.Request) -> list[Any]:
            visitor.locale = locale_of(request.headers.get("accept-language", ""))
            name, refusals = studio.pool.opening()
            if name:
                return page.choose(visitor, name, warnings=refusals)
            return [*[gr.skip()] * 3, notes(warnings=[studio.told(refusal) for refusal in refusals]), gr.skip()]

        page.on([system.input, source.input, target.input], page.choice, page.bar, trigger_mode="always_last")(
            page.choose
        )
        api.build(studio)
    return app.queue(max_size=studio.limits.queue, default_concurrency_limit=4)


def launch(settings: Settings, browser: bool = False, wait: bool = True) -> gr.Blocks:
    if os.environ.get("SPACES_ZERO_GPU"):
        import lorelingo.engines.pytorch  # noqa: F401  ZeroGPU must see its GPU function before the launch
    studio = Studio(settings)
    app = build(studio)
    user, _, password = (settings.auth or "").partition(":")
    try:
        app.launch(
            server_name=settings.host,
            server_port=settings.port,
            auth=(user, password) if settings.auth else None,
            app_kwargs={"routes": libre.routes(studio), "middleware": [Middleware(Guard, settings=settings)]},
            max_file_size=studio.limits.upload_bytes,
            max_threads=64,
            state_session_capacity=1000,
            theme=gr.themes.Default(
                primary_hue="teal", neutral_hue="slate", font=_FONTS, font_mono=["ui-monospace", "monospace"]
            ),
            css_paths=storage.DATA / "pages" / "style.css",
            i18n=words,
            footer_links=["api", "settings"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            share=False,
            quiet=True,
            inbrowser=browser,
            prevent_thread_lock=True,
        )
    except OSError as error:
        raise LorelingoError(f"Cannot listen on {settings.host}: {first_line(error).partition('. ')[0]}.") from error
    print(f"Lorelingo is at {app.local_url}", flush=True)
    threading.Thread(target=_warm, args=[studio], daemon=True).start()
    if wait:
        app.block_thread()
    return app


def _warm(studio: Studio) -> None:
    for refusal in studio.pool.opening()[1]:
        print(refusal, file=sys.stderr)
