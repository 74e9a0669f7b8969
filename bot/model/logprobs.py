"""How probable each permitted label of a field was, read from a reply's tokens. Pure."""

import math
import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field


class Alternative(BaseModel):
    token: str = ""
    logprob: float | None = None  # JSON has no minus infinity
    utf8: list[Annotated[int, Field(ge=0, le=255)]] | None = Field(None, alias="bytes")

    @property
    def raw(self) -> bytes:
        # A token may hold half a character, and then only its bytes are true.
        return bytes(self.utf8) if self.utf8 else self.token.encode(errors="replace")

    @property
    def probability(self) -> float:
        # Rounding can push a certainty just past zero; anything more is no log-probability.
        if self.logprob is None or not self.logprob < 1e-3:
            return 0.0
        return math.exp(min(self.logprob, 0.0))


class Token(Alternative):
    top_logprobs: list[Alternative] | None = None


def label_probabilities(
    tokens: Sequence[Token], field: str, written: str, labels: Sequence[str]
) -> dict[str, float] | None:
    """Probabilities that sum to 1 over `labels`, or None where the tokens do not tell.

    Labels such as C1 and C12 span several tokens. Follow the written one, and at each token give
    the alternatives' share to the labels that they would have begun.
    """
    pieces = [token.raw for token in tokens]
    stream = b"".join(pieces)
    # Quotes inside a JSON string are escaped, so quoted text cannot pose as the key. The last
    # match skips any draft in the thinking that some servers leave among the tokens.
    keys = list(re.finditer(rb'"%b"\s*:\s*("?)' % re.escape(field.encode()), stream))
    if not keys or written not in labels:
        return None
    start, closing = keys[-1].end(), keys[-1][1]
    spellings = {label: label.encode() + closing for label in labels}
    if not stream.startswith(spellings[written], start):
        return None

    found = dict.fromkeys(labels, 0.0)
    remaining, end = 1.0, 0
    for token, piece in zip(tokens, pieces, strict=True):
        offset, end = end, end + len(piece)
        if end <= start or not piece:
            continue
        if not token.probability:
            return None
        lead, so_far = stream[offset:start], stream[start:offset]
        onward, turned_off = _branches(token, lead, so_far, spellings)
        total = onward + sum(turned_off.values())
        for label, mass in turned_off.items():
            found[label] += remaining * mass / total
        remaining *= onward / total
        spellings = {label: spellings[label] for label in _begun(stream[start:end], spellings)}
        if len(spellings) == 1:
            break
    found[written] += remaining
    return found


def _branches(
    token: Token, lead: bytes, so_far: bytes, spellings: dict[str, bytes]
) -> tuple[float, dict[str, float]]:
    """The written token's probability, and that of its permitted alternatives by label."""
    written = token.raw
    others = {other.raw: other.probability for other in token.top_logprobs or ()}
    others = {raw: mass for raw, mass in others.items() if raw != written and mass}
    turned_off = dict.fromkeys(spellings, 0.0)
    for raw, mass in others.items():
        if raw.startswith(lead) and len(raw) > len(lead):
            begun = _begun(so_far + raw[len(lead) :], spellings)
            for label in begun:
                turned_off[label] += mass / len(begun)

    # Labels missing from the list share the most that an unlisted token could have had. Zero
    # would turn a label that the grammar forced on the model into a certainty.
    followed = _begun(so_far + written[len(lead) :], spellings)
    unseen = [label for label, mass in turned_off.items() if not mass and label not in followed]
    listed = [token.probability, *others.values()]
    for label in unseen:
        turned_off[label] = max(0.0, min(*listed, 1 - sum(listed))) / len(unseen)
    return token.probability, turned_off


def _begun(text: bytes, spellings: dict[str, bytes]) -> list[str]:
    return [
        label
        for label, spelling in spellings.items()
        if spelling.startswith(text) or text.startswith(spelling)
    ]
