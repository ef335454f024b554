"""Which user of this machine is at the other end of a loopback connection. Linux only."""

import os
import socket
import struct
from asyncio import BaseTransport
from contextlib import suppress
from pathlib import Path

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

OTHER_USER = "other_user"
"""A key of the request's `state`."""

_ESTABLISHED = "01"
# The kernel lists sockets in pieces, and may skip one while others open and close.
_TRIES = 3

Address = tuple[str, int]


class OwnerCheckingProtocol(HttpToolsProtocol):
    """Marks the requests of any user but the one who started the server."""

    def connection_made(self, transport: BaseTransport) -> None:
        super().connection_made(transport)  # type: ignore[arg-type]
        client, server = map(transport.get_extra_info, ("peername", "sockname"))
        is_owner = client and _user_of(client[:2], server[:2]) == os.geteuid()
        self.app_state = self.app_state | {OTHER_USER: not is_owner}


def _user_of(client: Address, server: Address) -> int | None:
    tables = {"tcp6": (client, server)}
    if ":" not in client[0]:
        # Java, for one, reaches an IPv4 address through an IPv6 socket.
        mapped = (f"::ffff:{client[0]}", client[1]), (f"::ffff:{server[0]}", server[1])
        tables = {"tcp": (client, server), "tcp6": mapped}
    for table, (local, remote) in [*tables.items()] * _TRIES:
        # A socket that was closed is listed as root's, so only an open one counts.
        wanted = f" {_listed(local)} {_listed(remote)} {_ESTABLISHED} "
        with suppress(FileNotFoundError), Path("/proc/net", table).open() as rows:
            for row in rows:
                if wanted in row:
                    return int(row.split()[7])
    return None


def _listed(address: Address) -> str:
    host, port = address
    packed = socket.inet_pton(socket.AF_INET6 if ":" in host else socket.AF_INET, host)
    return "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", packed)) + f":{port:04X}"
