"""Model-written texts for the scripted model to judge, of which none is a copy of another."""

from random import Random

import numpy as np

from bot.demo import texts
from bot.demo.writer import Writer, wording_of

_SHORT_INSULTS = 150  # their parts make little more than this many


def most_shared(written):
    """The most bytes that the wording sketches of any two of these texts have in common."""
    rows = np.vstack([wording_of(text) for text in written])
    return max((rows[:place] == rows[place]).sum(axis=1).max() for place in range(1, len(rows)))


class Wordings:
    """Every test gets the same texts in the same order."""

    def __init__(self):
        self._writer, self._insults = Writer(), 0
        self._insult_dice, self._advice_dice = Random(1), Random(2)

    def insult(self):
        self._insults += 1
        parts = texts.INSULTS + (texts.ASIDES if self._insults > _SHORT_INSULTS else ())
        return self._writer.write(parts, self._insult_dice, insult="You are an idiot")

    def advice(self):
        return self._writer.write(texts.ADVICE, self._advice_dice)
