"""Limits that hold for every route, Gradio's own included."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from gradio.utils import get_upload_folder
from gradio_client import utils
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lorelingo.ui.settings import LOOPBACK, Settings

_BODY = 4 << 20
_CLOSED = ("/gradio_api/proxy=", "/gradio_api/file=http", "/gradio_api/process_recording")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings, self.limits = app, settings, settings.limits
        self._busy = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope, receive)
        if refusal := await self._refusal(request):
            return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send)
        if request.method != "POST":
            return await self.app(scope, receive, send)
        waiting: list[Message] = []
        if not _is_upload(request):
            if _names_a_url(body := await request.body()):
                return await JSONResponse({"error": "Upload the file. Links are not fetched."}, 400)(
                    scope, receive, send
                )
            waiting.append({"type": "http.request", "body": body})

        async def again() -> Message:
            return waiting.pop() if waiting else await receive()

        self._busy += 1
        try:
            return await self.app(scope, again, send)
        finally:
            self._busy -= 1

    async def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        if not self.settings.public:
            # A visitor here has the owner's rights, so neither another site's page nor a proxy may be one.
            origin = headers.get("origin", "")
            hosts = [
                request.url.hostname,
                *([urlsplit(origin).hostname] if origin.startswith(("http", "null")) else []),
            ]
            if "x-forwarded-for" in headers or any(host not in LOOPBACK for host in hosts):
                return 403, "This server is only for its own machine. To let others in, start it with --shared."
        if request.scope["path"].lower().startswith(_CLOSED):
            return 404, "Not found."
        if request.method != "POST":
            return None
        if "transfer-encoding" in headers and (self.settings.public or not _is_upload(request)):
            return 411, "The request must state its length."
        size, most = int(headers.get("content-length", 0)), self.limits.upload_bytes if _is_upload(request) else _BODY
        if size > most:
            return 413, f"The request is larger than the limit of {most >> 20} MB."
        if self._busy >= 2 * self.limits.queue:
            return 429, "The server is busy. Try again in a moment."
        if (
            _is_upload(request)
            and self.settings.public
            and size + await run_in_threadpool(_held) > self.limits.disk_bytes
        ):
            return 507, "The server has no room for uploads now. Try again later."
        return None


def _is_upload(request: Request) -> bool:
    return bool(request.scope["path"] == "/gradio_api/upload")


def _held() -> int:
    return sum(file.stat().st_size for file in Path(get_upload_folder()).glob("*/*") if file.is_file())


def _names_a_url(body: bytes) -> bool:
    """Gradio would download a file that is given as a link, whatever its size."""
    found: list[bool] = []

    def look(fields: dict[str, object]) -> None:
        found.append(utils.is_http_url_like(fields.get("path")) and "meta" in fields)

    try:
        json.loads(body, object_hook=look)
    except (ValueError, RecursionError):
        return False
    return any(found)
