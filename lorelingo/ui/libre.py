"""LibreTranslate's `/translate` and `/languages`, for Weblate and for game translation plug-ins."""

import base64
import hmac
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from lorelingo import languages, translator
from lorelingo.errors import LorelingoError
from lorelingo.ui.studio import Studio, Visitor

Fields = dict[str, Any]


def routes(studio: Studio) -> list[Route]:
    def endpoint(answer: Callable[[Studio, Fields], Any]) -> Callable[[Request], Awaitable[JSONResponse]]:
        async def respond(request: Request) -> JSONResponse:
            try:
                fields = await _fields(request)
                if studio.settings.auth and not _admitted(request, fields, studio.settings.auth):
                    return JSONResponse({"error": "Give the server's password as api_key."}, 401)
                return JSONResponse(await run_in_threadpool(answer, studio, fields))
            except LorelingoError as error:
                return JSONResponse({"error": studio.told(error)}, 400)

        return respond

    return [
        Route(path + slash, endpoint(answer), methods=methods)
        for path, answer, methods in (("/translate", _translate, ["POST"]), ("/languages", _languages, ["GET", "POST"]))
        for slash in ("", "/")
    ]


async def _fields(request: Request) -> Fields:
    kind = request.headers.get("content-type", "")
    if "json" in kind and request.method == "POST":
        with suppress(ValueError, RecursionError):
            if isinstance(fields := await request.json(), dict):
                return {**request.query_params, **fields}
        raise LorelingoError("The request is not a JSON object.")
    form = await request.form(max_files=0)
    return {**request.query_params, **form} | ({"q": form.getlist("q")} if len(form.getlist("q")) > 1 else {})


def _admitted(request: Request, fields: Fields, auth: str) -> bool:
    password = auth.partition(":")[2]
    header = request.headers.get("authorization", "")
    trials = (
        (str(fields.get("api_key", "")), password),
        (header, f"Bearer {password}"),
        (header, f"Basic {base64.b64encode(auth.encode()).decode()}"),
    )
    return any(hmac.compare_digest(given.encode(errors="replace"), wanted.encode()) for given, wanted in trials)


def _served(studio: Studio) -> Iterator[tuple[str, str, str]]:
    """Each system with each of its pairs, in the owner's order."""
    pool = studio.pool
    for name, offer in pool.offers.items():
        with suppress(LorelingoError):
            yield from ((name, *pair) for pair in pool.directions(offer).pairs or [pool.direction(offer)])


def _languages(studio: Studio, _: Fields) -> list[Fields]:
    pairs = [pair for _, *pair in _served(studio)]
    return [
        {"code": code, "name": languages.name(code), "targets": sorted({b for a, b in pairs if a == code})}
        for code in sorted({code for pair in pairs for code in pair})
    ]


def _translate(studio: Studio, fields: Fields) -> Fields:
    texts: list[Any] = given if isinstance(given := fields.get("q"), list) else [given]
    source, target = fields.get("source") or "auto", fields.get("target")
    if not all(isinstance(value, str) for value in (*texts, source, target)):
        raise LorelingoError("Give q as text or a list of texts, with source and target.")
    studio.limits.check("characters", sum(len(text) + 1 for text in texts) - 1)
    target = {"zt": "zh-Hant"}.get(target or "") or languages.normalize(target or "")
    fits = [
        fit for fit in _served(studio) if languages.closeness(target, fit[2]) and fields.get("model", fit[0]) == fit[0]
    ]
    detected = source == "auto" and bool(fits)
    if detected:
        source = max((fit[1] for fit in fits), key=lambda code: languages.resemblance(" ".join(texts), code))
    source = {"zt": "zh-Hant", "auto": "auto"}.get(source) or languages.normalize(source)
    if not (fits := [fit for fit in fits if languages.closeness(source, fit[1])]):
        raise LorelingoError(f"No system here translates {source}→{target}. See /languages.")
    name, source, own = max(fits, key=lambda fit: languages.closeness(target, fit[2]))
    chosen = studio.translator(Visitor(), name, source, own if target == languages.base(target) else target)
    requests = [translator.Request({source: text}) for text in texts]
    answers: dict[str, list[Any]] = {"translatedText": [result.text for result in chosen.translate(requests)]}
    if detected:
        share = languages.resemblance(" ".join(texts), source)
        answers["detectedLanguage"] = [{"language": source, "confidence": round(100 * share)}] * len(texts)
    if (count := str(fields.get("alternatives", ""))).isdecimal() and int(count[:3]):
        answers["alternatives"] = [
            [other.text for other in chosen.alternatives(request) if other.text != best][: int(count[:3])]
            for request, best in zip(requests, answers["translatedText"], strict=True)
        ]
    return {key: values if isinstance(given, list) else values[0] for key, values in answers.items()}
