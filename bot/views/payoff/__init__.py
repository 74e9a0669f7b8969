"""How much of a queue the bot can take, and where the rest goes: counted once, and worded once."""

from bot.views.payoff.count import payoff_of
from bot.views.payoff.values import TOLERANCES, Payoff
from bot.views.payoff.wording import PayoffWords, words_of

__all__ = ["TOLERANCES", "Payoff", "PayoffWords", "payoff_of", "words_of"]
