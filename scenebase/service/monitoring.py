"""Prometheus metrics and JSON logs. Neither holds a query, a header or a token."""

import json
import logging
import time
from datetime import UTC, datetime

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from scenebase.service.jobs import Jobs
from scenebase.store import Store

_ROUTES = {
    "/graphql",
    "/picture",
    "/login",
    "/logout",
    "/session",
    "/metrics",
    "/health/live",
    "/health/ready",
}
_requests = logging.getLogger("scenebase.requests")


class Metrics:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.seconds = Histogram(
            "scenebase_request_seconds", "Time to answer", ["route", "status"], registry=registry
        )
        self.errors = Counter(
            "scenebase_graphql_errors", "Errors in GraphQL answers", ["code"], registry=registry
        )
        waiting = Gauge("scenebase_jobs", "Jobs that wait or run", registry=registry)
        waiting.set_function(lambda: len(jobs.unfinished()))
        reads = Gauge("scenebase_database_reads", "Queries since the start", registry=registry)
        reads.set_function(lambda: store.engine.queries)


class Observer:
    """Times and logs each request."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def send_observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = scope["path"] if scope["path"] in _ROUTES else "other"
                seconds, status = time.perf_counter() - started, message["status"]
                self._metrics.seconds.labels(route, status).observe(seconds)
                facts = {"route": route, "status": status, "seconds": round(seconds, 4)}
                _requests.info("request", extra={"facts": {"method": scope["method"], **facts}})
            await send(message)

        await self._app(scope, receive, send_observed)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def log_as_json(*, requests: bool) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    _requests.setLevel(logging.INFO if requests else logging.WARNING)
