"""Puts texts together from parts, so that the bot takes none for a copy of another."""

from collections.abc import Sequence
from random import Random

import numpy as np

from bot.demo.texts import BLANKS
from bot.precedents.fingerprint import COPIED, WORDING, Rows, as_rows, sketch_of

_TRIES = 200


class Writer:
    """Remembers the wording of all that it has written."""

    def __init__(self) -> None:
        self._written: Rows = np.empty((0, WORDING.stop), np.int8)

    def write(self, parts: Sequence[Sequence[str]], dice: Random, **blanks: str) -> str:
        """`blanks` fixes some of BLANKS."""
        return " ".join(self.pieces(parts, dice, **blanks))

    def pieces(self, parts: Sequence[Sequence[str]], dice: Random, **blanks: str) -> list[str]:
        """One from each group. They make a copy only when a long run has used the parts up."""
        for _ in range(_TRIES):
            filled = {blank: dice.choice(words) for blank, words in BLANKS.items()} | blanks
            pieces = [dice.choice(group).format_map(filled) for group in parts]
            wording = wording_of(" ".join(pieces))
            if (self._written == wording).sum(axis=1).max(initial=0) < COPIED:
                self._written = np.vstack([self._written, wording])
                break
        return pieces


def wording_of(text: str) -> Rows:
    return as_rows([sketch_of(text)])
