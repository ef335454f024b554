"""Ways to bring about faults."""

import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from scenebase.lexicon import wordnet
from scenebase.support.cache import cache_folder
from tests import processes


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@contextmanager
def without_write_access(store, cache):
    """Runs commands that may not write to the store, and checks that they did not."""

    def files():
        return {file: file.read_bytes() for file in store.rglob("*") if file.is_file()}

    def run(*arguments, fails=False):
        # Permissions bind root only once it has given up the right to override them.
        unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        command = [*unprivileged, *processes.COMMAND, *map(str, arguments), "--store", store]
        result = subprocess.run(command, capture_output=True, text=True, env=environment)
        assert (result.returncode != 0) == fails and "Traceback" not in result.stderr, result.stderr
        return result

    wordnet.find("dog.n.01")
    cache.mkdir()
    for shared in filter(os.path.isfile, cache_folder().iterdir()):
        (cache / shared.name).symlink_to(shared)
    environment, before = os.environ | {"SCENEBASE_CACHE": str(cache)}, files()
    subprocess.run(["chmod", "-R", "a-w", store], check=True)
    try:
        yield run
    finally:
        subprocess.run(["chmod", "-R", "u+w", store], check=True)
    assert files() == before


class Relay:
    """Stands between a store and the tests' Neo4j, and loses what it is told to."""

    _COMMIT = b"\x00\x02\xb0\x12\x00\x00"

    def __init__(self, url):
        parts = urlsplit(url)
        self._server = parts.hostname, parts.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(parts.netloc, f"127.0.0.1:{self._listener.getsockname()[1]}")
        self.mode = "up"
        """Or `down`, which hangs up, or `silent`, which passes nothing on."""
        self.replies_to_lose = 0
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self.mode = "down"
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(self._server)
                committing = threading.Event()
                for direction in (ends, ends[::-1]):
                    threading.Thread(
                        target=self._pass, args=[*direction, committing], daemon=True
                    ).start()

    def _pass(self, source, target, committing):
        with source, suppress(OSError):
            while (data := source.recv(1 << 16)) and self.mode != "down":
                if committing.is_set():
                    break
                if data == self._COMMIT and self.replies_to_lose:
                    self.replies_to_lose -= 1
                    committing.set()
                if self.mode == "up":
                    target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
