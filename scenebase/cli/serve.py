"""The `serve` command."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import suppress
from ipaddress import ip_address

import click

from scenebase.cli.data import note_load
from scenebase.cli.options import note, opened, store_option
from scenebase.cli.predict import look_or_offer, vision_option
from scenebase.schema import ScenebaseError
from scenebase.service.limits import Limits

_STOP_WITHIN_SECONDS = 30


def _limits(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Limits:
    values = {name: value for name, _, value in (each.partition("=") for each in given)}
    if not all(name in Limits.meanings() and value.isdecimal() for name, value in values.items()):
        raise click.BadParameter(f"write NAME=NUMBER, with one of {', '.join(Limits.meanings())}")
    return Limits(**{name: int(value) for name, value in values.items()})


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Off loopback, set SCENEBASE_READ_TOKEN or SCENEBASE_WRITE_TOKEN.",
)
@click.option("--open", "browse", is_flag=True, help="Open the page in a browser.")
@click.option(
    "--limit", "limits", multiple=True, metavar="NAME=N", callback=_limits, help="Change a limit."
)
@click.option(
    "--allow-origin",
    "origins",
    multiple=True,
    metavar="URL",
    help="Let the pages of this site, such as http://localhost:5173, use the API.",
)
@click.option("--log-requests", is_flag=True, help="Log each request, not only faults.")
@vision_option
@store_option
def serve(
    paths: tuple[str, ...],
    port: int,
    host: str,
    browse: bool,
    limits: Limits,
    origins: tuple[str, ...],
    log_requests: bool,
    vision: bool,
    store: str | None,
) -> None:
    """Load the paths, then serve the web app and /graphql.

    Other commands can use the store meanwhile.
    """
    # Before NumPy loads: its idle threads spin, which takes a core from the requests.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    import uvicorn

    from scenebase.service.access import Tokens
    from scenebase.service.app import create_app
    from scenebase.service.guard import origin_of
    from scenebase.service.monitoring import log_as_json
    from scenebase.service.peers import OwnerCheckingProtocol
    from scenebase.service.warming import warm_up
    from scenebase.support.allocator import keep_freed_memory, share_one_heap

    tokens = Tokens.from_environment()
    allowed = [origin_of(each) for each in origins]
    owner_only = not tokens.required and sys.platform == "linux"
    share_one_heap()
    # A search's arrays are then used again, and those of a merged index go back at once.
    keep_freed_memory(largest_block=1 << 24, total=1 << 25)
    # An answer makes thousands of short-lived objects, and few cycles.
    gc.set_threshold(50_000)
    # SIGTERM unwinds as Ctrl+C does, so that the store is closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listen(host, port, tokens.required) as listener,
        opened(store, create=True) as library,
    ):
        if paths:
            note_load(report := library.load(*paths))
        if paths or vision:
            look_or_offer(library, report if paths else None, vision)
        log_as_json(requests=log_requests)
        app = create_app(library, limits, tokens, allowed)
        threading.Thread(target=warm_up, args=[library], daemon=True).start()
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        note(f"Serving {address}/ and {address}/graphql. Ctrl+C stops.")
        if browse:
            click.launch(address)
        config = uvicorn.Config(
            app,
            http=OwnerCheckingProtocol if owner_only else "httptools",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_STOP_WITHIN_SECONDS,
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int, has_token: bool) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host, port, family)[0][4]
        if not has_token and not ip_address(address[0]).is_loopback:
            raise ScenebaseError(
                f"On {host} anyone could use the store. Set SCENEBASE_WRITE_TOKEN or "
                "SCENEBASE_READ_TOKEN, for instance to the output of `openssl rand -hex 24`."
            )
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise ScenebaseError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
