"""HTTP on the loopback interface, with keep-alive and an immediate stop."""

import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qsl, unquote

from bot.errors import ModgateError

HOST = "127.0.0.1"
MAX_BODY_BYTES = 1_000_000


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    params: dict[str, str]
    authorization: str
    body: bytes


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


class Silence(Enum):
    HANG = auto()
    DROP = auto()


class _Handler(BaseHTTPRequestHandler):
    server: "Server"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        try:
            with suppress(ConnectionError):  # clients get killed on purpose here
                super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        length = self.headers.get("content-length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            self.send_error(413)
            return
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(length))
        if len(body) < int(length):  # the client died mid-request
            self.close_connection = True
            return
        params = dict(parse_qsl(f"{query}&{body.decode(errors='replace')}", keep_blank_values=True))
        authorization = self.headers.get("authorization", "")
        reply = self.server.answer(
            Request(self.command, unquote(path).rstrip("/"), params, authorization, body)
        )
        if isinstance(reply, Reply):
            self._send(reply)
            return
        if reply is Silence.HANG:
            self.rfile.read(1)  # returns when the client gives up or the server stops
        self.close_connection = True

    do_POST = do_DELETE = do_GET

    def _send(self, reply: Reply) -> None:
        headers = {
            "content-type": "application/json; charset=UTF-8",
            "content-length": len(reply.body),
            # prawcore asks to close after a login, yet reuses the socket unless told of it.
            "connection": "close" if self.close_connection else "keep-alive",
            **reply.headers,
        }
        lines = [f"HTTP/1.1 {reply.status} {self.responses[reply.status][0]}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + reply.body)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are recorded, not printed."""


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, port: int, answer: Callable[[Request], Reply | Silence]) -> None:
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise ModgateError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another port."
            ) from None
        self.answer = answer
        self.port: int = self.socket.getsockname()[1]
        self.connections: set[socket.socket] = set()
        self._crash: BaseException | None = None
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, name="practice-reddit", daemon=True)
        self._thread.start()

    def _accept(self) -> None:
        while True:
            connection, address = self.get_request()
            if self._stopping:
                connection.close()
                return
            self.connections.add(connection)
            self.process_request(connection, address)

    def handle_error(self, request: object, client_address: object) -> None:
        """Keep a crash for `stop`: to the client, a failed hook is only a dropped connection."""
        self._crash = self._crash or sys.exception()

    def stop(self) -> None:
        self._stopping = True
        # A last connection wakes the accepting thread, where serve_forever would poll.
        with suppress(ConnectionError), socket.create_connection((HOST, self.port)):
            self._thread.join()
        self.server_close()
        for connection in self.connections.copy():
            with suppress(OSError):  # already closed by its own thread
                connection.shutdown(socket.SHUT_RDWR)
        if self._crash:
            raise self._crash
