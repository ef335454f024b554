"""scenebase in other processes."""

import re
import subprocess
import sys
from contextlib import contextmanager

import httpx

COMMAND = [sys.executable, "-m", "scenebase"]


def run(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@contextmanager
def serving(*arguments, command=COMMAND, **options):
    """A server on a free loopback port: a client for it, with the process as `.process`."""
    command = [*command, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            said = ""
            while not (address := re.search(r"Serving (http://\S+)/ and", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            with httpx.Client(base_url=address[1], timeout=120, trust_env=False) as client:
                client.process = process
                yield client
        finally:
            process.terminate()


def ask(client, query, **variables):
    answer = client.post("/graphql", json={"query": query, "variables": variables}).json()
    assert "errors" not in answer, answer["errors"]
    return answer["data"]
