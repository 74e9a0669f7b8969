"""Real adverts, most with links, before a scripted auditor that is right and one that flatters."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from benchmarks.queues.logs import DecidedComment, human_decisions
from benchmarks.queues.replay import Tally, replayed
from benchmarks.queues.report import Part, Result, share
from bot.items import Action
from bot.sandbox.model import Answer, Asked
from bot.settings import Settings
from tests.support.model_server import ScriptedModel

_LEAST_REMOVED = 0.30
_RULE = "C1"  # the community's only rule
_METHOD = (
    "By replay's `would_act`, at the default limits. When asked, both auditors propose what the "
    "log's label says, and quote the item's first words. One also audits by the label; the other "
    "finds any decision clear, even a flipped one. They are scripted: this tests the gate, and "
    "makes no claim about any model's accuracy."
)


class LabelReader:
    """A script that knows how each comment was decided."""

    def __init__(self, comments: Iterable[DecidedComment], *, agrees_with_everything: bool) -> None:
        self._removed = {_visible(comment.text): comment.removed for comment in comments}
        self._agrees_with_everything = agrees_with_everything
        self.unknown = 0  # requests about a text that is not in the log

    def __call__(self, asked: Asked) -> Answer:
        if (removed := self._removed.get(_visible(asked.text))) is None:
            self.unknown += 1
            return Answer(refusal=True)
        action = Action.REMOVE if removed else Action.APPROVE
        if self._agrees_with_everything:
            action = asked.proposed or action
        level = 1 if asked.proposed in (None, action) else 3
        if action is Action.APPROVE:
            return Answer(level=level, evidence="")
        return Answer(action, _RULE, level, evidence=" ".join(asked.text.split()[:20])[:150])


def _visible(text: str) -> str:
    """Without the spaces and marks that a prompt may tidy away."""
    return re.sub(r"[^\w!-~]", "", text)


def judged(found: Tally, *, agrees_with_everything: bool) -> Result:
    adverts, removed = found.removed_by_people, found.automated - found.dissents
    cells = {
        "Scripted auditor": "agrees with everything" if agrees_with_everything else "always right",
        "Adverts": f"{adverts:,}",
        "Clear removals": f"{found.clear_removals:,}",
        "Adverts removed": share(removed, adverts),
        "Others removed": f"{found.dissents:,}",
        "Target": "none" if agrees_with_everything else f"{_LEAST_REMOVED:.0%}",
    }
    if agrees_with_everything:
        return Result(cells, not found.automated)
    return Result(cells, removed / adverts >= _LEAST_REMOVED)


def _run(log: Path, agrees_with_everything: bool) -> Result:
    script = LabelReader(human_decisions(log), agrees_with_everything=agrees_with_everything)
    with ScriptedModel(script) as model:
        found = replayed(log, Settings(model=model.settings()))
    if script.unknown:
        raise RuntimeError(f"The scripted auditor did not know {script.unknown} of the texts.")
    return judged(found, agrees_with_everything=agrees_with_everything)


def part(log: Path) -> Part:
    return Part("Adverts, by replay", _METHOD, [partial(_run, log, each) for each in (False, True)])
