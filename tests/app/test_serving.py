"""`garden serve` as a real process: its guards over HTTP, and the app in a real browser."""

import asyncio
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import aiohttp
import psutil
import pytest
from playwright.sync_api import sync_playwright
from yarl import URL

from support import write_files

GARDEN = Path(sys.executable).with_name("garden")
AWKWARD_NAME = 'it\'s $(touch ran) `touch ran`; touch ran & "notes"'
PATIENCE = 60


@contextmanager
def serving(root, *options):
    command = [GARDEN, "serve", root, "--json", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=root.parent) as server:
        try:
            yield server, URL(json.loads(server.stdout.readline())["url"])
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_files(
        tmp_path_factory.mktemp("served") / AWKWARD_NAME, {"MEMORY.md": "- Herons nest here.\n"}
    )


@pytest.fixture(scope="module")
def url(root):
    with serving(root, "--now", "2031-05-06") as (_, url):
        yield url


async def drawn(session, words):
    seen = b""
    async with asyncio.timeout(PATIENCE):
        while words.encode() not in seen:
            seen += await session.receive_bytes()


async def status(url, **headers):
    async with aiohttp.ClientSession() as client, client.get(url, headers=headers) as response:
        return response.status


async def socket_status(url, **headers):
    async with aiohttp.ClientSession() as client:
        with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
            await client.ws_connect(url, headers=headers)
    return refusal.value.status


def test_it_listens_on_loopback_only(url):
    listening = [
        c.laddr.ip
        for p in psutil.Process().children()
        for c in p.net_connections()
        if c.status == "LISTEN" and c.laddr.port == url.port
    ]
    assert listening == ["127.0.0.1"]


async def test_the_page_needs_the_token_its_own_host_and_no_other_origin(url):
    assert await status(url) == await status(url, Host=f"localhost:{url.port}") == 200
    for path in ("/", "/ws", "/static/js/textual.js", url.path[:-2] + "/", "/é/"):
        assert await status(url.with_path(path)) == 403
    assert await status(url, Host=f"elsewhere.example:{url.port}") == 403
    assert await status(url, Origin="http://elsewhere.example") == 403
    assert await status(url.with_path("/download/guess")) == 404


async def test_the_socket_needs_the_token_its_own_host_and_its_own_origin(url):
    own, foreign = str(url.origin()), f"elsewhere.example:{url.port}"
    assert await socket_status(url.with_path("/ws"), Origin=own) == 403
    assert await socket_status(url / "ws") == 403
    for origin in ("null", f"http://{foreign}", f"http://127.0.0.1:{url.port + 1}", f"{own}.example"):
        assert await socket_status(url / "ws", Origin=origin) == 403
    assert await socket_status(url / "ws", Origin=f"http://{foreign}", Host=foreign) == 403


async def test_a_folder_name_is_no_command_and_stopping_ends_the_sessions(root, url):
    with serving(root) as (server, own):
        assert own.path != url.path
        async with aiohttp.ClientSession() as client:
            session = await client.ws_connect(own / "ws", origin=str(own.origin()))
            await drawn(session, "Herons")
            apps = [
                p
                for p in psutil.Process(server.pid).children(True)
                if "garden_app.browser.session" in p.cmdline()
            ]
            server.send_signal(signal.SIGINT)
            assert await asyncio.to_thread(server.wait, PATIENCE) == 0
    assert apps and not psutil.wait_procs(apps, timeout=PATIENCE)[1]
    assert not (root.parent / "ran").exists()


def test_a_taken_port_and_a_missing_folder_are_refused_in_one_line(root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        for arguments, cause in (
            ([root, "--port", port], "already in use"),
            ([root / "no"], "does not exist"),
        ):
            done = subprocess.run(
                [GARDEN, "serve", *arguments], capture_output=True, text=True, timeout=PATIENCE
            )
            assert done.returncode == 1 and re.fullmatch(f"garden: .*{cause}.*\n", done.stderr)


@pytest.mark.skipif(not shutil.which("chromium"), reason="Install chromium to test the app in a browser.")
def test_in_a_browser_a_memory_is_added_and_nothing_is_asked_of_another_host(root, url):
    asked, frames, complaints = [], [], []

    def until(condition):
        for _ in range(PATIENCE * 20):
            if condition():
                return
            page.wait_for_timeout(50)
        pytest.fail("It never happened.")

    def shown(words):
        until(lambda: any(isinstance(frame, bytes) and words.encode() in frame for frame in frames))

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("websocket", lambda opened: opened.on("framereceived", lambda frame: frames.append(frame)))
        page.goto(str(url))
        shown("Herons")
        page.keyboard.type("2nOtters swim here.")
        page.keyboard.press("Control+s")
        until((root / "2031-05-06.md").exists)
        page.keyboard.type("q")
        page.get_by_text("The garden is closed").wait_for()

    assert "Otters swim here." in (root / "2031-05-06.md").read_text()
    assert any(address.endswith(".ttf") for address in asked)
    assert [address for address in asked if not address.startswith(str(url))] == complaints == []
