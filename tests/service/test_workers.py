"""Slow requests stop, and hold up no others. A stand-in computation makes the order certain."""

import asyncio
import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection

import httpx
import pytest
import uvicorn

import scenebase
from scenebase.library.api import Library
from scenebase.service import convoy
from scenebase.service.app import create_app
from scenebase.service.limits import Limits
from scenebase.support.affinity import core_count
from scenebase.support.deadline import check_deadline

SLOW = json.dumps({"query": '{ agreement(dataset: "a") { documents } }'})
INFO = {"query": "{ info { documents } }"}
PATIENCE = 60


class Endless:
    def __init__(self):
        self.started, self.stopped = threading.Semaphore(0), threading.Semaphore(0)

    def __call__(self, *_, **__):
        self.started.release()
        try:
            while True:
                check_deadline()
                time.sleep(0.01)
        finally:
            self.stopped.release()


@pytest.fixture
def endless(monkeypatch):
    monkeypatch.setattr(Library, "agreement", work := Endless())
    return work


@contextmanager
def running(folder, seconds):
    with scenebase.open(folder) as library:
        app = create_app(library, Limits(seconds=seconds))
        server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None, ws="none"))
        thread = threading.Thread(target=lambda: asyncio.run(server.serve()), daemon=True)
        thread.start()
        while not server.started:
            time.sleep(0.01)
        port = server.servers[0].sockets[0].getsockname()[1]
        address = f"http://127.0.0.1:{port}"
        with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join(PATIENCE)


def test_work_stops_at_the_time_limit(tmp_path, endless):
    with running(tmp_path, seconds=1) as client:
        [error] = client.post("/graphql", json=json.loads(SLOW)).json()["errors"]
        assert error["extensions"] == {"code": "LIMIT"} and "`seconds`" in error["message"]
        assert endless.stopped.acquire(timeout=PATIENCE)


def test_heavy_work_leaves_reads_alone_and_stops_when_its_clients_leave(tmp_path, endless):
    with running(tmp_path, seconds=3600) as client:
        heavy = [HTTPConnection("127.0.0.1", client.base_url.port) for _ in range(50)]
        for connection in heavy:
            connection.request("POST", "/graphql", SLOW, {"Content-Type": "application/json"})
        assert endless.started.acquire(timeout=PATIENCE)
        assert client.post("/graphql", json=INFO).json()["data"] == {"info": {"documents": 0}}
        assert client.get("/health/ready").status_code == 200
        assert not endless.stopped.acquire(blocking=False)
        for connection in heavy:
            connection.close()
        assert endless.stopped.acquire(timeout=PATIENCE)
        parsed = client.post("/graphql", json={"query": '{ parse(text: "a dog") { nodeCount } }'})
        assert parsed.json()["data"] == {"parse": {"nodeCount": 1}}


@pytest.mark.skipif(sys.platform != "linux" or core_count() < 2, reason="needs Linux and two cores")
def test_a_crowded_server_keeps_to_one_core_until_heavy_work_comes(tmp_path, endless, monkeypatch):
    monkeypatch.setattr(convoy, "_LEAST_SHARE", 0)
    monkeypatch.setattr(convoy, "_LEAST_REQUESTS", 1)
    cores, stop = core_count(), threading.Event()

    def crowd():
        while not stop.is_set():
            assert client.post("/graphql", json=INFO).json()["data"]

    def wait_for_cores(count):
        until = time.monotonic() + PATIENCE
        while len(os.sched_getaffinity(0)) != count:
            assert time.monotonic() < until
            time.sleep(0.01)

    with running(tmp_path, seconds=3600) as client, ThreadPoolExecutor(6) as pool:
        clients = [pool.submit(crowd) for _ in range(6)]
        heavy = HTTPConnection("127.0.0.1", client.base_url.port)
        try:
            wait_for_cores(1)
            assert core_count() == cores
            assert scenebase.parse("a dog").nodes[0].name == "dog"
            heavy.request("POST", "/graphql", SLOW, {"Content-Type": "application/json"})
            wait_for_cores(cores)
        finally:
            stop.set()
            heavy.close()
        for each in clients:
            each.result()
    wait_for_cores(cores)
