from types import SimpleNamespace

from bot.items import Action
from bot.judgement import Assessment, Audit, Proposal
from bot.trials.comparison import Comparison
from bot.trials.draft import DraftResult
from rules import Rule, Rulebook


def audited(rule, level, *, inverse=False):
    audit = Audit("", rule, "", "high", inverse=inverse, level=level)
    return Assessment(Proposal(Action.REMOVE, rule), audit, level, None, ())


def test_harm_under_the_changed_rule_is_not_lost_in_the_noise_of_other_rules():
    lost_support = [(audited("C1", 2, inverse=True), audited("C1", 3))] * 8
    noise = [(audited("C2", 1), audited("C2", 3)), (audited("C2", 3), audited("C2", 1))] * 10
    before, after = zip(*lost_support, *noise, strict=True)
    cases = [SimpleNamespace(verdict=Action.REMOVE)] * len(before)
    comparison = Comparison.of(cases, before, after, (Rulebook(rules=()),) * 2)
    draft = SimpleNamespace(changes=[SimpleNamespace(rule=Rule(id="C1", title="Be civil"))])

    result = DraftResult("scripted", draft, comparison)

    assert (comparison.di.direction, result.on_changed_rules.di.direction) == (0, -1)
    assert result.conclusion == "The draft does worse than today's rules."
