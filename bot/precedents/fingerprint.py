"""What is kept of a text for finding its like: its meaning, its manner and its wording.

A fingerprint depends on its own text alone. It holds small whole numbers, whose sums and products
are exact in float32, so a search gives the same answer however its queries are batched.
"""

import hashlib
import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Raise this with any change to this file that alters a fingerprint.
VERSION = 2

Floats = NDArray[np.float32]
Rows = NDArray[np.int8]

# Sentence vectors mostly tell topic, while moderators mostly judge tone. Likeness to these
# model-written phrases brings tone out. They carry no verdict: only precedents give one.
TONES = (
    "you are a fucking idiot",
    "shut up you stupid moron",
    "fuck off, asshole",
    "he is a disgusting piece of shit",
    "they should all be killed",
    "a racist slur about a race or religion",
    "sex, dick, boobs and porn",
    "lol haha that's hilarious",
    "thanks, this is great, I love it",
    "why are all the comments removed by the mods?",
    "this subreddit is garbage, downvote me",
    "according to the research, the evidence suggests that",
    "when I was a kid this happened to me and my dad",
    "liberals and conservatives, the president and the election",
    "click this link to buy now",
    "can you explain how this works?",
    "you are a troll and a shill, you don't know what you are talking about",
    "yes, this. me too",
    "women, men and feminists",
)

# Each mark of style that a text has or lacks, with its weight.
_MARKS = tuple(
    (re.compile(pattern), weight)
    for pattern, weight in (
        (r"https?://|www\.", 1.0),
        (r"(?m)^(?:>|&gt;)", 1.0),
        (r"[?？]", 1.0),
        (r"[!！]", 1.0),
        (r"\d", 1.0),
        (r'["“«]', 1.0),
        (r"\(", 1.0),
        (r"\*", 1.0),
        (r"\.\.\.|…", 1.0),
        (r"[^\x00-\x7f]", 1.0),
        (r"(?i)\b(?:you|your|u)\b", 1.0),
        (r"(?i)\b(?:i|my|me)\b", 1.0),
        (
            r"(?i)\b(?:ass\b|asshole|dick|dumb|fag|cuck|cock\b|cunt|loser|nigg|pathetic|puss)"
            r"|fuck|shit|bitch|idiot|stupid|moron|retard|whore|slut",
            2.2,
        ),
    )
)
_MEASURES = 7
_STYLE_WEIGHT = 0.22
_LONGEST = 40_000  # characters: Reddit's longest post
MANNER_UNIT = 64  # stored steps in one unit of distance

# Wording is a MinHash of four-letter runs.
_SKETCH = 32
_ODD_MULTIPLIERS = np.array([pow(0x9E3779B1, n + 1, 2**32) for n in range(_SKETCH)], np.uint32)
_SKETCHED = 2_000  # characters
COPIED = _SKETCH // 2  # a text whose sketch has this much of another's is a copy of it

WORDING = slice(0, _SKETCH)
MANNER = slice(WORDING.stop, WORDING.stop + len(TONES) + len(_MARKS) + _MEASURES)
MEANING = slice(MANNER.stop, None)


def fingerprint(text: str, vector: Floats, tones: Floats, unread: float = 0) -> bytes:
    """From a text, its unit sentence vector, and the unit sentence vectors of TONES.

    `unread` is the share of its tokens that the model does not know. To the model all such texts
    are the same, be they a heart or a slur, so their wording stands in for their meaning.
    """
    text = text[:_LONGEST].strip()
    sketch = sketch_of(text)
    if unread:
        vector = vector + unread**2 * (_as_vector(sketch, len(vector)) - vector)
    manner = np.concatenate([tones @ vector, _STYLE_WEIGHT * np.array(_style(text))])
    meaning = vector * (127 / np.abs(vector).max())
    numbers = np.concatenate([MANNER_UNIT * manner, meaning]).round().clip(-127, 127)
    return sketch + numbers.astype(np.int8).tobytes()


def as_rows(fingerprints: Sequence[bytes]) -> Rows:
    """One fingerprint a row. Slice the columns with MEANING, MANNER or WORDING."""
    width = len(fingerprints[0]) if fingerprints else 0
    return np.frombuffer(b"".join(fingerprints), np.int8).reshape(len(fingerprints), width)


def vectors(fingerprints: Sequence[bytes]) -> Floats:
    """The unit sentence vectors, one a row."""
    meaning = as_rows(fingerprints)[:, MEANING].astype(np.float32)
    meaning /= np.linalg.norm(meaning, axis=1, keepdims=True)
    return meaning


def _style(text: str) -> list[float]:
    length = max(len(text), 1)
    return [
        math.log(length) - 4,  # centred, to fit a byte
        0.7 * math.log1p(text.count("\n\n")),
        0.5 * math.log1p(text.count(",")),
        min(1, 3 * sum(map(str.isupper, text)) / length),
        min(length / max(len(text.split()), 1), 8) / 2,
        text[:1].islower(),
        text[-1:].isalnum(),
        *(weight * bool(pattern.search(text)) for pattern, weight in _MARKS),
    ]


def sketch_of(text: str) -> bytes:
    """The WORDING of a fingerprint, which needs no embedding model."""
    padded = f"  {' '.join(text[:_SKETCHED].casefold().split())}  "
    letters = np.frombuffer(padded.encode("utf-32-le"), "<u4")
    runs = ((letters[:-3] * 8191 + letters[1:-2]) * 8191 + letters[2:-1]) * 8191 + letters[3:]
    least: NDArray[np.uint32] = (_ODD_MULTIPLIERS[:, None] * runs).min(axis=1)
    return (least % 251).astype(np.uint8).tobytes()


def _as_vector(sketch: bytes, size: int) -> Floats:
    """A unit vector, such that the cosine of two is about the share of wording in common."""
    each = math.ceil(size / len(sketch))
    noise = b"".join(hashlib.shake_128(bytes(pair)).digest(each) for pair in enumerate(sketch))
    vector = np.frombuffer(noise[:size], np.int8).astype(np.float32)
    vector /= np.linalg.norm(vector)
    return vector
