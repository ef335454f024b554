"""Real nginx on loopback, set up as its own manual suggests."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

NGINX = shutil.which("nginx", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
needs_nginx = pytest.mark.skipif(not NGINX and not os.environ.get("CI"), reason="no nginx on PATH")

_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 "
    "-subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
)
_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
  upstream replicas {{ {replicas} }}
  server {{
    listen 127.0.0.1:{port} {tls};
    location / {{ proxy_pass http://replicas; proxy_set_header Host $host; }}
  }}
}}
"""


@contextmanager
def proxied(addresses, folder, tls=False):
    """The address of a proxy that sends each request to the next of these servers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    if tls:
        subprocess.run(_CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(
        _CONFIGURATION.format(
            replicas=" ".join(f"server {urlsplit(each).netloc};" for each in addresses),
            port=port,
            tls="ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem" * tls,
        )
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            while not _listens(port):
                assert nginx.poll() is None, "nginx did not start"
                time.sleep(0.02)
            yield f"http{'s' * tls}://127.0.0.1:{port}/"
        finally:
            nginx.terminate()


def _listens(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
