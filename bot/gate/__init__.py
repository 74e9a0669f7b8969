"""The gate: whether the record of one community lets the bot act. Pure: no I/O and no clock."""

from bot.gate.cohort import Change, Cohort, Permit
from bot.gate.gate import Gate
from bot.gate.plain import PlainGate
from bot.gate.standing import Measure, Standing, Wait

__all__ = ["Change", "Cohort", "Gate", "Measure", "Permit", "PlainGate", "Standing", "Wait"]
