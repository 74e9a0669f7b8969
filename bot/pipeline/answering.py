"""Which model really answers, and how its latest audits went. Pure.

Settings name a model, but a server may put another behind that name, or stop saying how sure it is.
The gate's evidence holds only for the one that earned it.
"""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from bot.judgement import ModelIdentity, Receipt
from bot.model.ledger import CUT_OFF, INVALID, REFUSED, TOO_LONG

AUDITS_TO_TAKE_OVER = 5  # in a row, by one other model
_RECENT_AUDITS = 20
_OTHER_MODEL = "another model"
# For each failure: how many among the recent audits are a problem, and what to do about it.
_FAILURES = {
    CUT_OFF: (1, "Raise model.max_output_tokens, and they are audited again."),
    TOO_LONG: (3, "Give the model a larger context on its server, or change model.name."),
    INVALID: (3, "Set model.name to a model that supports JSON schemas."),
    REFUSED: (10, "Set model.name to a model that will read such items."),
}


class Answering(BaseModel):
    """What `Community.answering` holds."""

    known: ModelIdentity = ModelIdentity()
    server: str | None = None  # a digest of the address at which it last answered
    newcomer: ModelIdentity = ModelIdentity()  # the last other model to answer
    streak: int = 0  # of the newcomer's audits
    recent: list[str | None] = []  # what was wrong with each audit, oldest first

    def dump(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def strangers(self, receipts: Sequence[Receipt]) -> list[Receipt]:
        """The replies that came from another model than the known one."""
        return [each for each in receipts if not self.known.fits(each.identity)]

    def note(self, receipts: Sequence[Receipt], failure: str | None, server: str) -> bool:
        """Add one audit's replies, and say whether the newcomer now takes over."""
        for receipt in receipts:
            if self.known.fits(receipt.identity):
                self.known = self.known.completed_by(receipt.identity)
        self.server = self.server or server
        strangers = self.strangers(receipts)
        # A stored reply says nothing of who answers now, and one may serve a whole wave of copies.
        fresh = [each for each in receipts if not each.reused]
        if fresh or not strangers:
            fault = _OTHER_MODEL if self.strangers(fresh) else failure
            self.recent = [*self.recent, fault][-_RECENT_AUDITS:]
        if not fresh:
            return False
        latest = fresh[-1].identity
        if self.known.fits(latest):
            # A proposal, or a failure, does not show whether probabilities still come.
            if latest.gives_probabilities is not None:
                self.server, self.streak = server, 0
            return False
        is_same = self.streak > 0 and self.newcomer.fits(latest)
        self.newcomer = self.newcomer.completed_by(latest) if is_same else latest
        self.streak = self.streak + 1 if is_same else 1
        return self.streak >= AUDITS_TO_TAKE_OVER or server != self.server

    def change_in_words(self) -> str:
        """How the newcomer differs, as a clause."""
        old, new = self.known, self.newcomer
        if old.name is not None and old.name != new.name:
            return f"{_named(new)} answered in place of {_named(old)}"
        if new.gives_probabilities:
            return "the model began to say how sure it is"
        return "the model no longer said how sure it is"

    def problem(self) -> str | None:
        """What moderators should know of the recent audits."""
        told = []
        if count := self.recent.count(_OTHER_MODEL):
            told.append(
                f"{_among(count)} {self.change_in_words()}, so the bot does not rely on them. "
                f"After {AUDITS_TO_TAKE_OVER} in a row it must earn trust afresh. "
                "Check the server at model.base_url."
            )
        for failure, (least, remedy) in _FAILURES.items():
            if (count := self.recent.count(failure)) >= least:
                told.append(f"{_among(count)} {failure}, so people decide those. {remedy}")
        return " ".join(told) or None


def _named(identity: ModelIdentity) -> str:
    return f"“{identity.name}”" if identity.name else "a model with no name"


def _among(count: int) -> str:
    return f"In {count} of the latest audits"
