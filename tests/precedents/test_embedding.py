"""With the real default model. Every text here is model-written."""

import csv
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from scipy.stats import mannwhitneyu

from bot.errors import ModgateError
from bot.items import Action
from bot.precedents.embedding import Embedder, vectors
from bot.precedents.index import Known, PrecedentIndex, Query
from bot.settings import PrecedentSettings
from tests.support.data import DATA, needs_data

MODEL = PrecedentSettings().embedding_model
CHAT = [
    "My tomatoes split after the rain. Is that normal?",
    "Try mulching with straw, it keeps the soil damp.",
    "Lovely roses! Mine never flower like that.",
    "I prune in late winter, before the buds break.",
    "Those are aphids. Soapy water will do it.",
    "How deep should garlic go?",
]


@pytest.fixture(scope="module")
def embedder():
    embedder = Embedder(MODEL)
    embedder.embed(["Fetch the model."])
    return embedder


def copy_to(folder, network="model.onnx"):
    (folder / network).parent.mkdir(parents=True)
    (folder / "tokenizer.json").symlink_to(try_to_load_from_cache(MODEL, "tokenizer.json"))
    (folder / network).symlink_to(try_to_load_from_cache(MODEL, "onnx/model.onnx"))
    return folder


def replay(embedder, decisions):
    marks = embedder.embed([text for text, _, _ in decisions])
    index = PrecedentIndex(10_000)
    index.upsert(
        Known(n, str(n), marks[n], action, rule, n, True)
        for n, (_, action, rule) in enumerate(decisions)
    )
    return index.recall([Query(str(n), mark, n) for n, mark in enumerate(marks)])


def test_vectors_are_unit_length_and_follow_meaning(embedder):
    found = vectors(embedder.embed(["The dog barked.", "A puppy was barking.", "Rates rose."]))
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-5)
    assert found[0] @ found[1] > 0.6 > 0.2 > found[0] @ found[2]


def test_a_fingerprint_does_not_depend_on_its_batch(embedder):
    texts = [*CHAT, " ".join(CHAT * 3), "ok"]
    assert embedder.embed(texts) == [embedder.embed([text])[0] for text in texts]


def test_any_text_gets_a_fingerprint_of_one_size(embedder):
    texts = ["", " \n", "\0", "\ud83d", "🙂" * 50, "[SEP]", "สวัสดี", "a" * 2_000_000]
    marks = embedder.embed(texts)
    assert {len(mark) for mark in marks} == {455}
    assert np.isfinite(vectors(marks)).all()


def test_no_texts_need_no_model():
    assert Embedder("./absent").embed([]) == []
    assert len(vectors([])) == 0


def test_a_templated_wave_is_known_after_a_handful(embedder):
    offers = [("Bitcoin", 500), ("forex", 1200), ("Ethereum", 90), ("gold", 3000), ("NFT", 750)]
    spam = [
        f"I made ${gain} in a week with {asset} signals! Message me to join: https://x{gain}.example"
        for asset, gain in offers
    ]
    decisions = [(text, Action.APPROVE, None) for text in CHAT]
    decisions += [(text, Action.REMOVE, "C4") for text in spam]
    *_, last, other = replay(embedder, [*decisions, ("When do I sow peas?", Action.APPROVE, None)])
    assert (last.decisive, last.settled, last.unanimous) == (Action.REMOVE,) * 3
    assert last.rule == "C4"
    assert (other.lean, other.unanimous, other.rule) == (Action.APPROVE, None, None)


def test_texts_that_the_model_cannot_read_are_not_taken_for_each_other(embedder):
    insults = [(text, Action.REMOVE, "C1") for text in ("🖕", "🤡🤡", "💩", "🖕🖕🖕", "🤮", "🤬")]
    approved = [(text, Action.APPROVE, None) for text in CHAT]
    last = replay(embedder, [*approved, *insults, ("🥰", Action.APPROVE, None)])[-1]
    assert (last.settled, last.unanimous) == (None, None)


def test_copies_are_found_in_a_script_that_the_model_cannot_read(embedder):
    spam = [(f"สมัครวันนี้รับเครดิตฟรี{n}บาททักมาเลย", Action.REMOVE, "C4") for n in range(5)]
    *_, copy, other = replay(embedder, [*spam, ("ขอบคุณมากสำหรับคำแนะนำ", Action.APPROVE, None)])
    assert (copy.unanimous, other.unanimous) == (Action.REMOVE, None)


def test_a_folder_is_named_by_its_contents(embedder, tmp_path):
    flat, nested = copy_to(tmp_path / "a"), copy_to(tmp_path / "b", "onnx/model.onnx")
    assert Embedder(str(flat)).embed(CHAT) == embedder.embed(CHAT)
    name = Embedder(str(flat)).name
    assert Embedder(str(nested)).name == name
    (flat / "model.onnx").unlink()
    (flat / "model.onnx").write_bytes(b"another")
    assert Embedder(str(flat)).name != name


@pytest.mark.parametrize("broken", ["tokenizer.json", "model.onnx"])
@pytest.mark.parametrize("content", [None, b"", b"<html>"])
def test_a_broken_folder_gives_one_line(embedder, tmp_path, capfd, broken, content):
    folder = copy_to(tmp_path / "model")
    (folder / broken).unlink()
    if content is not None:
        (folder / broken).write_bytes(content)
    with pytest.raises(ModgateError, match=r"^[^\n]*precedents\.embedding_model[^\n]*$"):
        Embedder(str(folder)).embed(["text"])
    assert capfd.readouterr() == ("", "")


def test_a_missing_folder_gives_one_line(tmp_path):
    with pytest.raises(ModgateError, match="neither a folder nor"):
        Embedder(str(tmp_path / "absent")).embed(["text"])


@pytest.mark.slow
def test_the_hub_is_asked_only_for_what_is_not_cached(embedder):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    script = f"""
from bot.errors import ModgateError
from bot.precedents.embedding import Embedder
Embedder({MODEL!r}).embed(["text"])
try:
    Embedder("some/model").embed(["text"])
except ModgateError as error:
    print(error)
"""
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}
        done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
        hub.shutdown()
    assert done.stderr == b""
    (line,) = done.stdout.decode().splitlines()
    assert line.startswith("Cannot download the embedding model some/model")
    assert asked
    assert not [path for path in asked if MODEL in path]


@needs_data
@pytest.mark.slow
def test_real_removals_are_foreseen(embedder):
    with (DATA / "decisions" / "science.csv").open(newline="", encoding="utf-8") as file:
        rows = [(row["text"], Action(row["action"]), None) for row in csv.DictReader(file)]
    start = int(0.7 * len(rows))
    removed = np.array([action is Action.REMOVE for _, action, _ in rows[start:]])
    scores = np.array([each.p_remove for each in replay(embedder, rows)[start:]])
    wins = mannwhitneyu(scores[removed], scores[~removed]).statistic
    assert wins / removed.sum() / (~removed).sum() > 0.84  # a plain vote reaches 0.83
