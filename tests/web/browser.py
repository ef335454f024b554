"""Real Chromium, and a server on a thread."""

import os
import shutil
import socket
import threading
from contextlib import contextmanager

import uvicorn
from playwright.sync_api import sync_playwright

from scenebase.service.app import create_app

CHROMIUM = os.environ.get("SCENEBASE_CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def chromium():
    assert CHROMIUM, "put Chromium on PATH, or name it in SCENEBASE_CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@contextmanager
def served(library, tokens=None):
    """The address of the app."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(create_app(library, tokens=tokens), log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def settle(page):
    """Wait until the page shows the view in its address, and nothing in it is loading."""
    page.evaluate("new Promise(requestAnimationFrame)")
    page.wait_for_function(
        "() => document.querySelector('main[data-page]') && !document.querySelector('[aria-busy]')"
    )
