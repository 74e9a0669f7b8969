"""Batches, with the real openai client against a scripted server."""

import itertools
import json
from datetime import timedelta

import pytest
from sqlmodel import func, select, update

from bot.errors import ModelUnavailableError, ModgateError, SpendCapError
from bot.model import batch_files
from bot.model.batch import Batcher
from bot.model.client import ModelClient
from bot.model.ledger import MemoryLedger
from bot.model.request import Request, Text, request_key
from bot.store.batches import StoreBatchBook
from bot.store.ledger import StoreLedger, real_time
from bot.store.tables import ModelBatch, ModelCall
from tests.support.batch_server import BatchModel
from tests.support.model_server import Raw, ScriptedModel, error

FIELDS = {"why": Text(40), "level": (1, 2, 3)}
REQUESTS = [Request("ask", "Rules", f"secret {n} é", FIELDS, ("level",)) for n in range(41)]


def answers(asked):
    return {"why": f"a\u2028b {asked.body['messages'][1]['content']}", "level": 2}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture
def model():
    with BatchModel(answers) as server:
        yield server


class Run:
    """One command's worth of objects."""

    def __init__(self, model, store, **settings):
        self.settings = model.settings(name="gpt-4o-mini", **settings)
        self.ledger = StoreLedger(store)
        self.client = ModelClient(self.settings, self.ledger)
        self.book = StoreBatchBook(store, self.settings)
        self.said, self.slept = [], []
        self.sleep = self.slept.append

    def reply(self, request):
        return self.ledger.lookup(request_key(request, self.settings))

    def unanswered(self):
        return [request for request in REQUESTS if not self.reply(request)]

    def fill(self):
        Batcher(self.client, self.book, self.said.append, self.sleep).fill(self.unanswered)
        return self


def interrupt(*_):
    raise KeyboardInterrupt


def interrupted_while_waiting(model, store):
    run = Run(model, store)
    run.sleep = interrupt
    steps, model._run = model._run, lambda *_: None
    with pytest.raises(KeyboardInterrupt):
        run.fill()
    model._run = steps
    return run


def assert_paid_once(model, store):
    assert not Run(model, store).unanswered()
    assert len(model.usage) == len(REQUESTS)
    assert not model.files
    with store.read() as session:
        assert session.exec(select(func.count()).select_from(ModelCall)).one() == len(REQUESTS)
        assert not session.exec(select(ModelBatch)).all()


def test_replies_are_the_ordinary_ones_at_half_the_price(model, store):
    run = Run(model, store).fill()
    assert (model.ordinary_calls, len(model.batches)) == (1, 1)
    assert_paid_once(model, store)
    ordinary = ModelClient(run.settings, MemoryLedger())
    for request in REQUESTS[1:]:
        whole = ordinary.ask(request)
        assert whole.probabilities
        assert run.reply(request) == whole.model_copy(update={"cost": whole.cost / 2})
    assert run.ledger.spent_today() == pytest.approx(sum(run.reply(r).cost for r in REQUESTS))


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("step", ["begin", "identify", "settle", "forget"])
def test_a_crash_around_any_write_pays_nothing_twice(model, store, step, after):
    run = Run(model, store)
    write = getattr(run.book, step)
    setattr(run.book, step, lambda *values: interrupt(after and write(*values)))
    with pytest.raises(KeyboardInterrupt):
        run.fill()
    for _ in range(3):  # someone else's, which push ours off the first page
        model._create(
            {"input_file_id": next(iter(model.files), ""), "completion_window": "24h"}
            | {"endpoint": "/v1/embeddings"}
        )
    Run(model, store).fill()
    assert_paid_once(model, store)


def test_an_upload_that_never_became_a_batch_is_deleted(model, store):
    run = Run(model, store)
    run.sleep = interrupt
    model.before = lambda call: error(503, "Down") if call == "POST /batches" else None
    with pytest.raises(KeyboardInterrupt):
        run.fill()
    assert len(model.files) == 1
    model.before = lambda call: None
    Run(model, store).fill()
    assert_paid_once(model, store)


def test_every_answer_may_be_lost_once(model, store):
    lost = {"GET /batches"}

    def lose(call):
        if call not in lost:
            lost.add(call)
            return Raw(200, b"{", missing=5)
        return None

    model.after = lose
    run = Run(model, store).fill()
    assert len(model.batches) == 1
    assert any(call.endswith("/content") for call in lost)
    assert "not answering" in "".join(run.said)
    assert_paid_once(model, store)


def test_a_batch_under_way_holds_its_cost_and_no_text(model, store):
    run = interrupted_while_waiting(model, store)
    assert run.said[-1] == "Waiting for the server: 0 of 40 calls done."
    held = run.ledger.spent_today()
    with store.read() as session:
        assert "secret" not in repr(session.exec(select(ModelBatch)).one().model_dump())
    Run(model, store).fill()
    assert held > run.ledger.spent_today() > 0
    assert_paid_once(model, store)


def test_a_batch_that_the_server_denies_is_sent_again_only_once_its_results_are_gone(model, store):
    interrupted_while_waiting(model, store)
    model.batches.clear()
    with pytest.raises(ModelUnavailableError, match="Use the key that it was sent with"):
        Run(model, store).fill()
    with store.write() as session:
        session.exec(update(ModelBatch).values(at=real_time() - timedelta(days=8)))
    assert not Run(model, store).fill().unanswered()


@pytest.mark.parametrize(("limit", "value"), [("MOST_REQUESTS", 15), ("MOST_BYTES", 10_000)])
def test_files_keep_within_the_limits(model, store, monkeypatch, limit, value):
    monkeypatch.setattr(batch_files, limit, value)
    Run(model, store).fill()
    sizes = [len(data) if limit == "MOST_BYTES" else data.count(b"\n") for data in model.uploads]
    assert len(sizes) == 3
    assert max(sizes) <= value
    assert_paid_once(model, store)


def test_a_batch_over_the_accounts_limit_goes_in_parts(model, store):
    model._count = lambda text: 25
    model.queue_tokens = 1000
    run = Run(model, store).fill()
    assert [batch["status"] for batch in model.batches.values()].count("failed") == 1
    assert max(run.slept, default=0) <= 60
    assert_paid_once(model, store)


def test_a_queue_that_others_fill_is_waited_for(model, store, monkeypatch):
    monkeypatch.setattr("bot.model.batch._QUEUE_REFUSALS", 3)
    model.queue_tokens = model.others_tokens = 100_000
    run = Run(model, store)
    with pytest.raises(ModelUnavailableError, match="no room in this account's batch queue"):
        run.fill()
    assert not model.files
    run.sleep = lambda seconds: setattr(model, "others_tokens", 0)
    assert not run.fill().unanswered()


def test_expired_lines_are_sent_again_and_a_few_left_over_are_not(model, store):
    model.endings = [("expired", 10), ("expired", 27)]
    run = Run(model, store).fill()
    assert [data.count(b"\n") for data in model.uploads] == [40, 30]
    assert len(run.unanswered()) == 3


@pytest.mark.parametrize(
    ("endings", "complaint", "left"),
    [
        ([("expired", 0)] * 2, "twice answered nothing", 40),
        ([("cancelled", 5)], "was cancelled", 35),
        ([("failed", 0)], r"turned down batch \w+ \(model_not_found\)", 40),
    ],
)
def test_a_batch_that_goes_wrong_stops_the_command(model, store, endings, complaint, left):
    model.endings = endings
    run = Run(model, store)
    with pytest.raises(ModelUnavailableError, match=complaint) as raised:
        run.fill()
    assert "secret" not in str(raised.value)
    assert (len(run.unanswered()), model.files, run.book.unfinished()) == (left, {}, [])


def test_prompts_that_are_too_long_are_not_sent_again(model, store):
    calls = itertools.count()
    model.script = lambda asked: error(400, "context length") if next(calls) else answers(asked)
    Run(model, store).fill()
    assert len(model.batches) == 1


@pytest.mark.parametrize("in_batches_only", [False, True])
def test_what_the_server_refuses_is_left_out(model, store, in_batches_only):
    def script(asked):
        if model.batched or not in_batches_only:
            if asked.body["top_logprobs"] > 5:
                return error(400, "top_logprobs must be at most 5")
            if "temperature" in asked.body and not in_batches_only:
                return error(400, "temperature is not supported")
        return answers(asked)

    model.script = script
    run = Run(model, store).fill()
    assert len(model.batches) == 1 + in_batches_only
    assert run.reply(REQUESTS[-1]).temperature_refused is not in_batches_only


def test_no_more_is_sent_than_the_cap_allows(model, store):
    run = Run(model, store, daily_spend_cap=0.001)
    with pytest.raises(SpendCapError):
        run.fill()
    assert not model.uploads
    run = Run(model, store, daily_spend_cap=0.0025)
    spent = []
    model.before = lambda call: spent.append(run.ledger.spent_today())
    run.fill()
    assert len(model.uploads) > 1
    assert 0.002 < max(spent) <= 0.0025


def test_lines_that_cannot_be_trusted_are_passed_over(model, store):
    def spoil(call):
        if call.endswith("/content"):
            first, _, *rest = model.files[call.split("/")[2]][1].splitlines()
            stranger = json.dumps(json.loads(first) | {"custom_id": "other"}).encode()
            return Raw(200, b"\n".join([first, first, stranger, b"<html>", *rest]))
        return None

    model.after = spoil
    run = Run(model, store).fill()
    assert len(run.unanswered()) == 1
    assert run.said[-1].startswith("A batch answered 39 of 40 calls")


def test_a_server_with_no_batch_api_says_so_before_any_call(store):
    with ScriptedModel() as plain:
        with pytest.raises(ModelUnavailableError, match=r"has no Batch API\. Leave out --batch\.$"):
            Run(plain, store).fill()
        assert not plain.requests


def test_two_commands_do_not_send_at_once(model, store):
    with Run(model, store).book.alone(), pytest.raises(ModgateError, match="Another command"):
        Run(model, store).fill()
