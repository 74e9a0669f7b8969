"""Serving the console from a thread."""

import os
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

import uvicorn

from bot.console.access import address_of
from bot.console.app import create_app
from bot.errors import ModgateError
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import real_time


@contextmanager
def serving(
    settings: Settings,
    store: Store,
    *,
    port: int | None = None,
    clock: Callable[[], datetime] = real_time,
) -> Iterator[str]:
    """Serve until the block ends, and give the address. Port 0 takes any free one."""
    with _listen(
        settings.console.host, settings.console.port if port is None else port
    ) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each page waits 40 ms
        config = uvicorn.Config(
            create_app(settings, store, clock),
            access_log=False,  # addresses hold invitations and search text
            log_config=None,
            log_level="error",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=3,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(
            target=server.run, args=([listener],), name="console", daemon=True
        )
        thread.start()
        try:
            yield address_of(settings.console, listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ModgateError(
            f"The console cannot listen on {host}, port {port}: {cause}. "
            "Choose another with --port or console.port, or check console.host."
        ) from None
