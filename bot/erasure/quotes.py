"""Whether a model's words repeat someone's text."""

import re
from collections.abc import Iterable

# Without spaces and punctuation: three or four words of English, or five of Chinese.
_RUN_BYTES = 15
_SHORTEST_QUOTE = 3
_NOT_A_LETTER = re.compile(r"[\W_]+")
_IN_QUOTES = re.compile(
    r"""(?<![a-zA-Z0-9])["'`“‘«„「]([^"`“”‘«»„「」\n]{1,60}?)["'`”’»“」](?![a-zA-Z0-9])"""
)


class Words:
    """The texts and names that are being erased."""

    def __init__(self, texts: Iterable[str], names: Iterable[str | None] = ()) -> None:
        squeezed = {_squeezed(text) for text in texts}
        self._whole = b" ".join(squeezed)
        self._short = [text for text in squeezed if _SHORTEST_QUOTE <= len(text) < _RUN_BYTES]
        self._runs = {run for text in squeezed for run in _runs(text)}
        self._names = {name.lower() for name in names if name}

    def are_in(self, writing: str, own_text: str = "") -> bool:
        """Words that are also in `own_text`, which the writing is about, are that text's own."""
        if self._names.intersection(re.findall(r"[\w-]+", writing.lower())):
            return True
        squeezed, own = _squeezed(writing), _squeezed(own_text)
        quoted = (_squeezed(quote) for quote in _IN_QUOTES.findall(writing))
        shared = (
            *self._runs.intersection(_runs(squeezed)),
            *(text for text in self._short if text in squeezed),
            *(each for each in quoted if len(each) >= _SHORTEST_QUOTE and each in self._whole),
        )
        return any(words not in own for words in shared)


def _squeezed(text: str) -> bytes:
    return _NOT_A_LETTER.sub("", text.casefold()).encode()


def _runs(text: bytes) -> Iterable[bytes]:
    return (text[start : start + _RUN_BYTES] for start in range(len(text) - _RUN_BYTES + 1))
