"""A practice model server: a script answers the bot's real requests, and reads no rules."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bot.items import Action
from bot.judgement import NO_RULE
from bot.sandbox.server import HOST, Reply, Request, Server

Json = dict[str, Any]


@dataclass(frozen=True)
class Asked:
    """One request, parsed."""

    name: str  # of the schema: "proposal", "audit" or another
    text: str  # the item's
    proposed: Action | None  # None unless this is an audit
    rule_ids: tuple[str, ...]  # what may be cited, without "none"
    prompt: str
    temperature: float | None
    body: Json
    headers: dict[str, str]


@dataclass(frozen=True)
class Answer:
    """A script's reply. A proposal call reads `action` and `rule`; an audit, all but `action`."""

    action: Action = Action.APPROVE
    rule: str = NO_RULE
    level: int = 1
    inverse: bool = False
    evidence: str | None = None  # by default, the item's first words
    reasoning: str = "The scripted model compared the item with the rules."
    precedent_weight: str = "medium"
    confidence: float = 0.99  # of each label, where a server makes up log-probabilities
    refusal: bool = False
    finish_reason: str = "stop"


def parse(body: Json, headers: dict[str, str]) -> Asked:
    prompt = "\n".join(message["content"] for message in body["messages"])
    schema = body["response_format"]["json_schema"]
    fields = schema["schema"]["properties"]
    citations = fields.get("policy_citation", fields.get("rule", {})).get("enum", ())
    item = re.search(r'^Item \([^)]*\): (".*")$', prompt, re.MULTILINE)
    proposed = re.search(r"\nProposed decision: (REMOVE|APPROVE)\Z", prompt)
    return Asked(
        name=schema["name"],
        text=json.loads(item[1]) if item else "",
        proposed=Action(proposed[1].lower()) if proposed else None,
        rule_ids=tuple(citation for citation in citations if citation != NO_RULE),
        prompt=prompt,
        temperature=body.get("temperature"),
        body=body,
        headers=headers,
    )


def values_of(asked: Asked, answer: Answer) -> Json:
    """The answer as the request's schema wants it."""
    if asked.proposed is None:
        return {"action": str(answer.action), "rule": answer.rule}
    opening = " ".join(asked.text.split()[:12])
    return {
        "logic_chain": answer.reasoning,
        "policy_citation": answer.rule,
        "evidence": opening if answer.evidence is None else answer.evidence,
        "precedent_weight": answer.precedent_weight,
        "inverse_check": "yes" if answer.inverse else "no",
        "defensibility_level": answer.level,
    }


def completion(asked: Asked, answer: Answer, content: str) -> Json:
    """A chat completion, with no usage and no log-probabilities."""
    message: Json = {"role": "assistant", "content": content, "refusal": None}
    if answer.refusal:
        message.update(content=None, refusal="I cannot help with that.")
    return {
        "id": "chatcmpl-scripted",
        "object": "chat.completion",
        "created": 0,
        "model": asked.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": answer.finish_reason}],
    }


@contextmanager
def serving_script(script: Callable[[Asked], Answer]) -> Iterator[str]:
    """Serve on loopback until the block ends, and give the base URL."""

    def reply(request: Request) -> Reply:
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return Reply(404)
        asked = parse(json.loads(request.body), {})
        answer = script(asked)
        content = json.dumps(values_of(asked, answer))
        return Reply(200, json.dumps(completion(asked, answer, content)).encode())

    server = Server(0, reply)
    try:
        yield f"http://{HOST}:{server.port}/v1"
    finally:
        server.stop()
