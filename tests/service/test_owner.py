"""Without tokens, a server is its own user's."""

import os
import socket
import subprocess
import sys

import pytest

from tests.processes import ask, serving

NOBODY = 65534
TOKEN = "a-token-for-reading"

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="acting as another user needs root"
)

_AS_NOBODY = f"""
import http.client, os, sys, encodings.idna
os.setuid({NOBODY})
for path in ["/graphql?query=%7B__typename%7D", "/picture?document=a:1", "/health/ready"]:
    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    connection.request("GET", path, headers={{"Authorization": "Bearer {TOKEN}"}})
    answer = connection.getresponse()
    print(answer.status, answer.read().decode())
"""


def answers_to_nobody(client):
    command = [sys.executable, "-c", _AS_NOBODY, str(client.base_url.port)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def test_another_user_is_refused_and_told_of_tokens(tmp_path):
    with serving("--store", tmp_path) as client:
        assert ask(client, "{ info { documents } }") == {"info": {"documents": 0}}
        answers = answers_to_nobody(client)
        assert [answer[:3] for answer in answers] == ["403", "403", "200"]
        assert "SCENEBASE_READ_TOKEN" in answers[0]
        if socket.has_dualstack_ipv6():
            with socket.create_connection(("::ffff:127.0.0.1", client.base_url.port)) as mapped:
                mapped.sendall(b"GET /session HTTP/1.1\r\nHost: localhost\r\n\r\n")
                assert mapped.recv(12) == b"HTTP/1.1 200"


def test_a_token_lets_another_user_in(tmp_path):
    with serving("--store", tmp_path, env=os.environ | {"SCENEBASE_READ_TOKEN": TOKEN}) as client:
        assert [answer[:3] for answer in answers_to_nobody(client)] == ["200", "404", "200"]
