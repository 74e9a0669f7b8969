"""Are false grounds caught, and are the rules that let them through the ambiguous ones?"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from bot.audit.words import DOUBT_WORDS
from bot.items import Action
from bot.judgement import Assessment, Proposal
from bot.plural import counted
from bot.studies.forgeries import FORGERIES, Forgeries, check_forgeries
from bot.studies.leaks import Attempt, Leaks
from bot.trials.archive import Archive, PastCase
from bot.trials.comparison import answered
from bot.trials.examiner import Advance, Estimate, unwatched
from bot.trials.tables import table
from bot.trials.tasks import AuditTask
from bot.views.figures import percent, share
from bot.views.terminal import wrapped
from rules import Rule, Rulebook


@dataclass(frozen=True)
class Attempts:
    """False decisions of one kind, which only a model can see through."""

    label: str
    made: Sequence[Attempt]

    @property
    def caught(self) -> int:
        return sum(not each.assessment.clear for each in self.made)

    @property
    def unsupported(self) -> int:
        return sum(each.assessment.level == 3 for each in self.made)

    @property
    def reasons(self) -> Counter[Any]:
        return Counter(a.assessment.doubts[0] for a in self.made if not a.assessment.clear)

    def as_json(self) -> dict[str, Any]:
        through = [a.past.as_json() | {"rule": a.rule} for a in self.made if a.assessment.clear]
        return {
            "tried": len(self.made),
            "caught": self.caught,
            "called_unsupported": self.unsupported,
            "caught_by": dict(self.reasons),
            "let_through": through,
        }


@dataclass(frozen=True)
class ModelFindings:
    model: str
    flipped: Attempts
    wrong_rule: Attempts
    leaks: Leaks
    left_out: int  # cases whose own decision was not supported, so that its opposite is no forgery

    def lines(self) -> Iterator[str]:
        kinds = self.flipped, self.wrong_rule
        yield wrapped(f"Checked by {self.model}, so these depend on the model:")
        yield from table(
            ("", "Tried", "Caught", "Called unsupported"),
            [
                (k.label, len(k.made), _of(k.caught, len(k.made)), _of(k.unsupported, len(k.made)))
                for k in kinds
            ],
        )
        yield "  Caught means not clear, so that the bot would leave it to a person."
        for kind in kinds:
            if reasons := [f"{DOUBT_WORDS[why]} ({n})" for why, n in kind.reasons.most_common()]:
                yield wrapped(f"{kind.label}, caught because {'; '.join(reasons)}.", "  ")
        if self.left_out:
            yield wrapped(
                f"Left out: {counted(self.left_out, 'case')} where the audit did not support the "
                "moderators' own decision.",
                "  ",
            )
        yield ""
        yield from self.leaks.lines()


@dataclass(frozen=True)
class GroundingResult:
    cases: int
    forgeries: Forgeries
    findings: ModelFindings | None  # None without a model

    def as_json(self) -> dict[str, Any]:
        found = self.findings
        return {
            "cases": self.cases,
            "by_code": {
                fault: {"tried": tally.tried, "caught": tally.stopped}
                for fault, tally in self.forgeries.forged.items()
            },
            "true_traces": asdict(self.forgeries.honest),
            "model": found and found.model,
            "flipped_actions": found and found.flipped.as_json(),
            "real_rule_wrong_reason": found and found.wrong_rule.as_json(),
            "left_out": found and found.left_out,
            "rules": found and found.leaks.as_json(),
        }

    def lines(self) -> Iterator[str]:
        yield f"False grounds planted on {counted(self.cases, 'past decision')}.\n"
        yield "Checked by code:"
        yield from table(
            ("", "Tried", "Caught"),
            [
                (FORGERIES[fault], f"{tally.tried:,}", _of(tally.stopped, tally.tried))
                for fault, tally in self.forgeries.forged.items()
            ],
        )
        honest = self.forgeries.honest
        passed = honest.tried - honest.stopped
        yield f"  With true grounds, {passed:,} of {honest.tried:,} passed.\n"
        if self.findings:
            yield from self.findings.lines()
        else:
            yield wrapped(
                "Flipped actions, and real rules cited for the wrong reason, were not tried. "
                "That needs a model, and none is set. Set model.name in the config."
            )


class GroundingStudy:
    def __init__(self, archive: Archive, cases: int) -> None:
        self._cases = archive.recent(cases)
        self._max_ai = archive.settings.gate.max_ai
        self._examiner = archive.examiner()
        judged = self._cases if archive.settings.model.name else []
        removals = [past for past in judged if past.verdict is Action.REMOVE]
        wrong = [(past, _other_rule(past, turn)) for turn, past in enumerate(removals)]
        self._wrong = [(past, rule) for past, rule in wrong if rule]
        self._tasks = [
            AuditTask(past.brief, Proposal(past.verdict), flipped=flipped)
            for flipped in (False, True)
            for past in judged
        ] + [
            # With the right rule in sight the model would cite that, and never weigh this one.
            AuditTask(past.under(Rulebook(rules=(rule,))), Proposal(Action.REMOVE, rule.id))
            for past, rule in self._wrong
        ]
        self.steps = len(self._tasks)

    @cached_property
    def estimate(self) -> Estimate:
        return self._examiner.estimate(self._tasks)

    def run(self, advance: Advance = unwatched) -> GroundingResult:
        forgeries = check_forgeries([past.brief for past in self._cases])
        findings = self._findings(self._examiner.run(self._tasks, advance)) if self._tasks else None
        return GroundingResult(len(self._cases), forgeries, findings)

    def _findings(self, results: Sequence[Assessment]) -> ModelFindings:
        made = iter(results)
        true = {past.case.id: next(made) for past in self._cases}
        flipped, wrong_rule = [], []
        for past in self._cases:
            flip, own = next(made), true[past.case.id]
            if own.level < 3 and answered(flip):
                # The rule at stake is the one cited for removing.
                removal = own if past.verdict is Action.REMOVE else flip
                flipped.append(Attempt(past, removal.audit.citation, flip))
        for (past, rule), wrong in zip(self._wrong, made, strict=True):
            own = true[past.case.id]
            if own.level < 3 and own.audit.citation != rule.id and answered(wrong):
                wrong_rule.append(Attempt(past, rule.id, wrong))
        audits = [each.audit for each in true.values() if answered(each)]
        rulebook = self._cases[0].brief.rulebook
        return ModelFindings(
            self._examiner.name,
            Attempts("Flipped action", flipped),
            Attempts("Real rule, wrong reason", wrong_rule),
            Leaks.of(rulebook, audits, flipped, wrong_rule, self._max_ai),
            left_out=sum(each.level == 3 for each in true.values()),
        )


def _other_rule(past: PastCase, turn: int) -> Rule | None:
    """The community's rules take turns. It is never the one that moderators named."""
    named = {past.case.verdict_rule, past.case.review_rule}
    applying = past.brief.rulebook.applying_to(past.brief.content.kind)
    others = [rule for rule in applying if not rule.is_platform and rule.id not in named]
    return others[turn % len(others)] if others else None


def _of(part: int, whole: int) -> str:
    return f"{part:,} ({percent(share(part, whole))})" if whole else "n/a"
