"""textual-serve behind a door. By itself it would open the app to any page in the person's browser."""

import os
import secrets
import shlex
import socket
import sys
from collections.abc import Callable, Sequence
from importlib.resources import files
from string import Template

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from textual_serve.server import Server

from garden_core.errors import GardenError

_LOOPBACK = "127.0.0.1"
_CLOSING_SECONDS = 0.3
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'"
    ),
    # The address holds the token, and a link in a memory can be clicked.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def serve(session: Sequence[str], port: int, announce: Callable[[str], None]) -> None:
    """Run this module and its arguments for each page, until interrupted. Port 0 is any free one."""
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise GardenError(f"Port {port} cannot be used: {cause}. Choose another, or leave it out.") from error
    port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
    # textual-serve gives this to a shell.
    server = Server(shlex.join([sys.executable, "-P", "-m", *session]))
    site = web.Application(middlewares=[_door(port, token)])
    site.add_routes(
        [
            web.get(f"/{token}/", _page),
            web.get(f"/{token}/ws", server.handle_websocket, name="socket"),
            web.get(f"/{token}/focus.js", _focus),
            web.static(f"/{token}/static", server.statics_path),
            # The page's script asks here for a screenshot, by a random key that only its session knows.
            web.get("/download/{key}", server.handle_download, name="download"),
        ]
    )
    address = f"http://{_LOOPBACK}:{port}/{token}/"
    web.run_app(site, sock=listener, shutdown_timeout=_CLOSING_SECONDS, print=lambda _: announce(address))


def _door(port: int, token: str) -> Middleware:
    hosts = {name if port == 80 else f"{name}:{port}" for name in (_LOOPBACK, "localhost")}

    @web.middleware
    async def door(request: web.Request, handler: Handler) -> web.StreamResponse:
        route, own_origin = request.match_info.route.name, f"http://{request.host}"
        # Another host's name can be made to point here, and a socket is open to pages of every origin.
        origin = request.headers.get("Origin", None if route == "socket" else own_origin)
        if request.headers.get("Host") not in hosts or origin != own_origin:
            raise web.HTTPForbidden(text="The garden answers only its own page on this machine.")
        given = request.rel_url.raw_parts[1] if request.rel_url.raw_parts[1:] else ""
        if route != "download" and not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `garden serve` printed.")
        return await handler(request)

    return door


async def _page(request: web.Request) -> web.Response:
    page = Template(files(__package__).joinpath("page.html").read_text("utf-8"))
    socket_url = f"ws://{request.host}{request.app.router['socket'].url_for()}"
    return web.Response(text=page.substitute(socket=socket_url), content_type="text/html", headers=_HEADERS)


async def _focus(_: web.Request) -> web.Response:
    """Keys would otherwise go nowhere until the first click."""
    script = 'addEventListener("load", () => document.querySelector("textarea").focus());'
    return web.Response(text=script, content_type="text/javascript")
