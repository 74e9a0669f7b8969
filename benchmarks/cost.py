"""What the model calls of real replays would cost, and how much of them a real server caches."""

import os
import random
import statistics
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import openai
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.baseline import model_at
from benchmarks.inputs import NO_DATA, real_logs, real_rows, rules_of
from benchmarks.processes import started
from benchmarks.replays import replay
from benchmarks.table import Row, Sizes
from bot.items import Action
from bot.judgement import NO_RULE
from bot.model.prices import LIST_PRICES
from bot.sandbox.model import Answer, Asked
from bot.settings import Settings
from tests.support.data import DATA
from tests.support.model_server import ScriptedModel
from tests.support.process import free_port

_PRICED_AS = "gpt-4o-mini"
_SERVE_SMALL_MODEL = DATA.parent / "tools" / "serve-small-model"
_FORTY_WORDS = "The rule about civility forbids personal attacks on other users. " * 4


def cost(sizes: Sizes, folder: Path) -> Iterator[Row]:
    work = "Model cost, all calls counted, with a warm prefix cache"
    target = f"at most $0.50 per 1,000 decisions at {_PRICED_AS}'s prices"
    if not (logs := real_logs()):
        yield Row(work, target, NO_DATA, None, "")
        return
    step = len(logs) // sizes.cost_logs
    logs = logs[step // 2 :: step]
    tokenizer = Tokenizer.from_file(
        hf_hub_download("openai-community/gpt2", "tokenizer.json")
    ).compile()
    count = lru_cache(64)(lambda text: len(tokenizer.encode(text).ids))
    costs, calls, samples = [], [], []
    for log in logs:
        rows = real_rows(log)[: sizes.cost_rows]
        with ScriptedModel(_costly_answer, logprobs=False, count_tokens=count) as model:
            replay(Settings(model=model.settings()), folder, rows, rules_of(log))
        costs.append(1000 * sum(map(_price, model.usage)) / len(rows))
        calls.append(len(model.usage) / len(rows))
        samples.append(random.Random(0).sample(model.requests, sizes.small_model_calls + 1))
    mean = statistics.fmean(costs)
    with _small_model(folder) as client:
        share = f"{_cached_share(client, samples[len(logs) // 2]):.0%}" if client else "unmeasured"
    yield Row(
        work,
        target,
        f"${mean:.2f} (${min(costs):.2f} to ${max(costs):.2f} by subreddit); "
        f"cached share on llama.cpp {share}",
        mean <= 0.50,
        f"Replays of {len(logs)} real logs, at {statistics.fmean(calls):.2f} calls a decision; "
        "a scripted model writes the longest replies asked for and differs from half the verdicts",
    )


def _costly_answer(asked: Asked) -> Answer:
    """A coin toss, and sure of it, so that decisions are probed and moderators' are audited."""
    action = list(Action)[zlib.crc32(asked.text.encode()) % 2]
    rule = asked.rule_ids[0] if (asked.proposed or action) is Action.REMOVE else NO_RULE
    evidence = " ".join(asked.text.split()[:20])[:160]
    return Answer(action, rule, reasoning=_FORTY_WORDS, evidence=evidence)


def _price(usage: dict) -> float:
    cached = usage["prompt_tokens_details"]["cached_tokens"]
    return LIST_PRICES[_PRICED_AS].cost(usage["prompt_tokens"], cached, usage["completion_tokens"])


def _cached_share(client: openai.OpenAI, requests: Sequence[Asked]) -> float:
    """The first request warms the cache. Only prompts matter, so replies stop at one token."""
    short = {"max_tokens": 1, "max_completion_tokens": 1}
    _, *later = [client.chat.completions.create(**each.body | short).usage for each in requests]
    cached = sum(usage.prompt_tokens_details.cached_tokens for usage in later)
    return cached / sum(usage.prompt_tokens for usage in later)


@contextmanager
def _small_model(folder: Path) -> Iterator[openai.OpenAI | None]:
    if url := os.environ.get("SMALL_MODEL_URL"):
        yield model_at(url)
    elif _SERVE_SMALL_MODEL.exists():
        port = free_port()
        client = model_at(f"http://127.0.0.1:{port}/v1")
        with started(["bash", str(_SERVE_SMALL_MODEL), str(port)], folder, None) as server:
            yield client if server.wait_for(lambda: _is_up(client), 600) else None
    else:
        yield None


def _is_up(client: openai.OpenAI) -> bool:
    with suppress(openai.APIConnectionError, openai.InternalServerError):
        return bool(client.models.list().data)
    return False
