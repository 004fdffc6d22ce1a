"""Signed webhooks in, and threads that work off the queue."""

import hashlib
import json
import socket
import sys
import threading
import time
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from triage.bot.service import Bot, log
from triage.model.errors import MachineFault

LARGEST_DELIVERY = 2 * 10**6
_BETWEEN_LOOKS = 0.2
_BETWEEN_FOLLOW_UPS = 60
_BETWEEN_POLLS = 900


def application(bot: Bot, secret: str) -> Starlette:
    def answer(status: int, text: str) -> JSONResponse:
        return JSONResponse({"status": text}, status)

    async def webhook(request: Request) -> JSONResponse:
        body = bytearray()
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > LARGEST_DELIVERY:
            return answer(413, "too large")
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_DELIVERY:
                return answer(413, "too large")
        if not bot.tracker.is_authentic(request.headers, bytes(body), secret):
            return answer(401, "not signed with the secret")
        try:
            event = bot.tracker.event(json.loads(body))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return answer(400, "not an event in JSON")
        delivery = bot.tracker.delivery(request.headers) or hashlib.sha256(body).hexdigest()
        try:
            queued = await run_in_threadpool(bot.accept, delivery, event)
        except MachineFault as fault:
            log.error("%s", fault)
            return answer(503, "could not be stored")
        return answer(202, "queued") if queued else answer(200, "ignored")

    def health(request: Request) -> JSONResponse:
        return JSONResponse({"status": "ok", "events": bot.queue.counts()})

    return Starlette(routes=[Route("/webhook", webhook, methods=["POST"]), Route("/health", health)])


def _repeat(work: Callable[[], None], pause: float) -> None:
    def loop() -> None:
        while True:
            try:
                work()
            except Exception:
                log.exception("The queue or the tracker could not be read.")
                time.sleep(5)
            time.sleep(pause)

    # What a daemon thread leaves unfinished is still pending at the next start.
    threading.Thread(target=loop, daemon=True).start()


def serve(bot: Bot, secret: str, host: str, port: int) -> None:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Without it, each small response waits 40 ms for the sender's delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    log.info("Listening at http://%s:%d/webhook", host, listener.getsockname()[1])
    # An acknowledgement needs the interpreter several times, and would wait 5 ms for a busy lane each time.
    sys.setswitchinterval(0.0005)
    _repeat(lambda: bot.drain("answer"), _BETWEEN_LOOKS)
    _repeat(lambda: bot.drain("bisect"), _BETWEEN_LOOKS)
    # Trackers do not send again what arrived while the server was down.
    _repeat(bot.catch_up, _BETWEEN_POLLS)
    _repeat(bot.follow_findings, _BETWEEN_FOLLOW_UPS)
    config = uvicorn.Config(
        application(bot, secret), log_level="warning", lifespan="off", timeout_graceful_shutdown=5
    )
    uvicorn.Server(config).run([listener])
