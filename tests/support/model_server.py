"""A scripted OpenAI-compatible server on loopback. It tests our code, never a model's accuracy.

with ScriptedModel(keywords({"idiot": "C1"})) as model:
    client = ModelClient(model.settings(), MemoryLedger())

A script returns an Answer, a dict (the reply's JSON), a str (its content) or a Raw.
"""

import json
import math
import random
import re
import threading
import time
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from bot.items import Action
from bot.sandbox.model import Answer, completion, parse, values_of
from bot.settings import ModelSettings

FAULTS = ("429", "5xx", "timeout", "garbage")
_TOKEN = re.compile(r" ?[^\W\d_]{1,10}|\d{1,3}| ?[^\w\s]{1,3}|[\s_]")


@dataclass(frozen=True)
class Raw:
    """An HTTP response, exactly as given."""

    status: int
    body: bytes
    headers: tuple[tuple[str, str], ...] = ()
    missing: int = 0  # bytes that are promised, and never sent


def error(status, message, headers=()):
    return Raw(status, json.dumps({"error": {"message": message}}).encode(), tuple(headers))


def keywords(forbidden=None, borderline=None):
    """An honest script. Each argument maps words to a rule id; None means the first C rule."""
    forbidden = {"idiot": None, "buy now": None} if forbidden is None else forbidden

    def script(asked):
        first = min(asked.rule_ids, key=lambda id: not id.startswith("C"), default="none")
        for words, vague in ((forbidden, False), (borderline or {}, True)):
            for word, rule in words.items():
                if word.lower() in asked.text.lower():
                    level = 2 if vague else 3 if asked.proposed is Action.APPROVE else 1
                    return Answer(Action.REMOVE, rule or first, level, vague, evidence=word)
        return Answer(level=3 if asked.proposed is Action.REMOVE else 1, evidence="")

    return script


def agrees_with_everything(asked):
    """Proposes as `keywords()` does, but finds any decision clear."""
    honest = keywords()(asked)
    cited = asked.proposed is Action.REMOVE and honest.rule == "none"
    return Answer(honest.action, asked.rule_ids[0] if cited else honest.rule)


class ScriptedModel:
    """`script`, `delay`, `down`, `fault_rate`, `logprobs` and `name` may change while it runs."""

    def __init__(
        self,
        script=None,
        *,
        delay=0.0,
        rate_limit=None,  # requests in any `rate_window` seconds
        rate_window=60.0,
        fault_rate=0.0,
        faults=FAULTS,
        seed=0,
        logprobs=True,
        count_tokens=lambda text: math.ceil(len(text.encode()) / 4),
    ):
        self.script = script or keywords()
        self.delay = delay
        self.down = False  # while true, every request gets a 503
        self.fault_rate = fault_rate
        self.requests = []  # every Asked, answered or not
        self.usage = []  # of each completion
        self.rate_limited = 0
        self._rate = rate_limit, rate_window
        self._faults = faults
        self._random = random.Random(seed)
        self.logprobs = logprobs
        self.name = None  # in its replies; by default, the one asked for
        self._count = count_tokens
        self._admitted = deque()
        self._prefixes = set()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.down = True  # for connections that are kept alive
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **overrides):
        """Free of charge; pass name="gpt-4o-mini" for prices, and a short timeout with faults."""
        return ModelSettings(**{"name": "scripted", "base_url": self.url} | overrides)

    def respond(self, body, headers=None):
        """The Raw response to a request's JSON, or None for a time-out."""
        asked = parse(body, headers or {})
        with self._lock:
            self.requests.append(asked)
            faulty = self._random.random() < self.fault_rate
            fault = self._random.choice(self._faults) if faulty else None
            wait = self._admit()
        if self.down or fault == "5xx":
            return error(503, "Overloaded")
        if wait or fault == "429":
            return error(429, "Rate limit", [("retry-after-ms", str(math.ceil(wait * 1000) or 5))])
        if fault:
            return Raw(200, b"<html>Bad gateway") if fault == "garbage" else None
        self._closing.wait(self.delay)
        answer = self.script(asked)
        if isinstance(answer, Raw):
            return answer
        return Raw(200, json.dumps(self._completion(asked, answer)).encode())

    def _admit(self):
        """Zero, or the seconds until the rate limit would let this request in."""
        (limit, window), now = self._rate, time.monotonic()
        while self._admitted and self._admitted[0] <= now - window:
            self._admitted.popleft()
        if limit and len(self._admitted) >= limit:
            self.rate_limited += 1
            return self._admitted[0] + window - now
        self._admitted.append(now)
        return 0

    def _completion(self, asked, answer):
        manner = answer if isinstance(answer, Answer) else Answer()
        values = values_of(asked, answer) if isinstance(answer, Answer) else answer
        content = values if isinstance(values, str) else _compact(values)
        reply = completion(asked, manner, content) | {"usage": self._usage(asked, content)}
        reply["model"] = self.name or reply["model"]
        has_logprobs = self.logprobs and asked.body.get("logprobs") and not manner.refusal
        if has_logprobs and isinstance(values, dict):
            tokens = _tokens(values, asked.body, manner.confidence)
            reply["choices"][0]["logprobs"] = {"content": tokens}
        return reply

    def _usage(self, asked, content):
        """Caches as OpenAI does: schema and first message, from 1,024 tokens, in steps of 128."""
        first, *rest = (message["content"] for message in asked.body["messages"])
        prefix = _compact(asked.body["response_format"]["json_schema"]) + first
        stable = self._count(prefix)
        with self._lock:
            warm = prefix in self._prefixes and stable >= 1024
            self._prefixes.add(prefix)
        usage = {
            "prompt_tokens": stable + sum(self._count(part) + 10 for part in rest),
            "completion_tokens": self._count(content),
            "prompt_tokens_details": {"cached_tokens": stable // 128 * 128 if warm else 0},
        }
        self.usage.append(usage)
        return usage


def _compact(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _tokens(values, body, confidence):
    """Each label is one token with the other labels as its alternatives; the rest is certain."""
    fields = body["response_format"]["json_schema"]["schema"]["properties"]

    def entry(text, probability):
        logprob = math.log(probability) if probability else -9999.0
        return {"token": text, "logprob": logprob, "bytes": list(text.encode())}

    def certain(text):
        return [entry(piece, 1) | {"top_logprobs": []} for piece in _TOKEN.findall(text)]

    tokens = []
    for name, value in values.items():
        tokens += certain(f'{"," if tokens else "{"}"{name}":')
        labels = fields.get(name, {}).get("enum", ())
        if value not in labels:
            tokens += certain(_compact(value))
            continue
        others = [label for label in labels if label != value][: body["top_logprobs"] - 1]
        quote = '"' if isinstance(value, str) else ""
        chosen = entry(f"{value}{quote}", confidence)
        rest = [entry(f"{label}{quote}", (1 - confidence) / len(others)) for label in others]
        tokens += [*certain(quote), chosen | {"top_logprobs": [chosen, *rest]}]
    return tokens + certain("}")


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the client timed out, or was killed
            self.close_connection = True

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        if self.path == "/v1/chat/completions":
            headers = {name.lower(): value for name, value in self.headers.items()}
            response = self.server.model.respond(json.loads(body), headers)
        else:
            response = error(404, "No such path")
        if response is None:
            self.rfile.read()  # say nothing until the client hangs up
            raise ConnectionResetError
        self.answer(response)

    def answer(self, response):
        self.send_response(response.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(response.body) + response.missing))
        for name, value in response.headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)
        if response.missing:
            raise ConnectionResetError

    def log_message(self, *_):
        pass
