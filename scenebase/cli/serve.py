"""The `serve` command."""

import socket
from contextlib import suppress

import click

from scenebase.cli.data import note_load
from scenebase.cli.options import note, opened, store_option
from scenebase.schema import ScenebaseError
from scenebase.service.limits import Limits


def _limits(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Limits:
    values = {name: value for name, _, value in (each.partition("=") for each in given)}
    if not all(name in Limits.meanings() and value.isdecimal() for name, value in values.items()):
        raise click.BadParameter(f"write NAME=NUMBER, with one of {', '.join(Limits.meanings())}")
    return Limits(**{name: int(value) for name, value in values.items()})


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH...]")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--open", "browse", is_flag=True, help="Open the page in a browser.")
@click.option(
    "--limit", "limits", multiple=True, metavar="NAME=N", callback=_limits, help="Change a limit."
)
@store_option
def serve(
    paths: tuple[str, ...], port: int, browse: bool, limits: Limits, store: str | None
) -> None:
    """Load the paths, then serve the web app and /graphql on 127.0.0.1."""
    import uvicorn

    from scenebase.service.app import create_app

    with opened(store, create=True) as library, _listen(port) as listener:
        if paths:
            note_load(library.load(*paths))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            create_app(library, limits), log_level="warning", server_header=False
        )
        note(f"Serving {address}/ and {address}/graphql. Ctrl+C stops.")
        if browse:
            click.launch(address)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise ScenebaseError(f"Port {port} is not free: {error.strerror}. Try --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
