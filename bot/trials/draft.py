"""A draft of the rules, tried on past decisions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.errors import ModgateError
from bot.plural import counted
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.trials.archive import Archive, PastCase
from bot.trials.comparison import Comparison
from bot.trials.draft_rules import DraftRules, Missing, read_draft_rules
from bot.trials.examiner import Advance, Batching, Estimate, require_model, unwatched
from bot.trials.tasks import AuditTask
from bot.views.terminal import wrapped
from rules import Source

DEFAULT_CASES = 200


@dataclass(frozen=True)
class DraftResult:
    model: str
    draft: DraftRules
    comparison: Comparison  # its ai, di, coverage and agreement, and the cases that `changed`

    @property
    def on_changed_rules(self) -> Comparison:
        return self.comparison.citing({change.rule.id for change in self.draft.changes})

    @property
    def conclusion(self) -> str:
        views = (self.comparison, self.on_changed_rules)
        if any(view.ai.direction > 0 or view.di.direction < 0 for view in views):
            return "The draft does worse than today's rules."
        if any(view.agreement.direction < 0 for view in views):
            return "The draft takes the bot further from what the moderators decided."
        if any(view.ai.direction < 0 for view in views):
            return "The draft is clearer than today's rules."
        if any(view.di.direction > 0 or view.coverage.direction > 0 for view in views):
            return "The draft gives firmer ground for more decisions."
        return "These cases do not show that the draft is better. More cases may tell."

    def as_json(self) -> dict[str, Any]:
        changes = [
            {"change": c.kind, "id": c.rule.id, "title": c.rule.title, "diff": c.text_diff}
            for c in self.draft.changes
        ]
        return {
            "model": self.model,
            "understood": self.draft.understood,
            "changes": changes,
            "conclusion": self.conclusion,
            "on_changed_rules": self.on_changed_rules.figures_json(),
        } | self.comparison.as_json()

    def lines(self) -> Iterator[str]:
        whole, part = self.comparison, self.on_changed_rules
        yield wrapped(self.conclusion)
        yield ""
        yield wrapped(f"{counted(len(whole.pairs), 'past decision')}, audited by {self.model}:")
        yield from whole.figure_lines("Today", "Draft")
        if not part.pairs:
            yield "  None of them cites a rule that the draft changes."
        elif len(part.pairs) < len(whole.pairs):
            yield f"\nThe {len(part.pairs):,} of them under a rule that the draft changes:"
            yield from part.figure_lines("Today", "Draft")
        yield ""
        yield from whole.case_lines("Today", "Draft")
        yield "\nThe subreddit's rules were not changed."


class DraftTrial:
    """Raises RulesError or ModgateError for a draft that cannot be read, or changes nothing.

    `changes` and `understood` need no model. All else raises ModgateError without one.
    """

    def __init__(
        self,
        settings: Settings,
        store: Store,
        embedder: Embedder,
        community: str,
        draft_text: str,
        cases: int = DEFAULT_CASES,
        *,
        name: str = "The draft",
        missing: Missing | None = None,
        batching: Batching | None = None,
    ) -> None:
        self._archive = Archive(settings, store, embedder, community, batching)
        self._examiner = self._archive.examiner()
        self._limit = cases
        self._today = self._archive.rulebook()
        self._draft = read_draft_rules(Source.from_text(name, draft_text), self._today, missing)
        self.changes = self._draft.changes
        self.understood = self._draft.understood
        if not self.changes:
            raise ModgateError(f"{self.understood} Edit a rule, or see `modgate rules try --help`.")

    @cached_property
    def estimate(self) -> Estimate:
        """As a string, a sentence for moderators."""
        return self._examiner.estimate(self._tasks)

    @property
    def cost(self) -> float:
        """US dollars still to be spent."""
        return self.estimate.dollars

    @property
    def steps(self) -> int:
        """The total that `run` will advance by."""
        return len(self._tasks)

    def run(self, advance: Advance = unwatched) -> DraftResult:
        made, cases = self._examiner.run(self._tasks, advance), self._cases
        rulebooks = self._today, self._draft.rulebook
        comparison = Comparison.of(cases, made[: len(cases)], made[len(cases) :], rulebooks)
        return DraftResult(self._examiner.name, self._draft, comparison)

    @cached_property
    def _cases(self) -> list[PastCase]:
        require_model(self._archive.settings, "Trying a draft")
        return self._archive.recent(self._limit)

    @cached_property
    def _tasks(self) -> list[AuditTask]:
        rulebooks = self._today, self._draft.rulebook
        return [AuditTask(past.under(rulebook)) for rulebook in rulebooks for past in self._cases]
