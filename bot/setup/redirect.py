"""Catch the browser when Reddit sends it back to this machine."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import Any
from urllib.parse import parse_qs, urlsplit

_POLL_SECONDS = 0.05


class _Handler(BaseHTTPRequestHandler):
    server: "Listener"

    def do_GET(self) -> None:
        # Browsers also ask for an icon, and an old tab may bring another attempt's state.
        if parse_qs(self.path.partition("?")[2]).get("state") != [self.server.state]:
            self.send_error(404, "This is not the address that modgate is waiting for")
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"modgate has Reddit's answer. Go back to the terminal.\n")
        self.server.address = self.path
        self.server.arrived.set()

    def log_message(self, format: str, *args: Any) -> None:
        """The address holds the code, so it is not printed."""


class Listener(ThreadingHTTPServer):
    def __init__(self, port: int, state: str) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.state = state
        self.address = ""
        self.arrived = Event()

    def wait(self, seconds: float) -> str | None:
        """The address that the browser came with, or None if it did not come in time."""
        with self:
            Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
            try:
                return self.address if self.arrived.wait(seconds) else None
            finally:
                self.shutdown()


def listen(redirect_uri: str, state: str) -> Listener | None:
    """None where the address is not plain HTTP on this machine, or its port cannot be had."""
    try:
        target = urlsplit(redirect_uri)
        if target.scheme != "http" or target.hostname not in ("localhost", "127.0.0.1"):
            return None
        return Listener(target.port or 80, state)
    except (OSError, ValueError):
        return None
