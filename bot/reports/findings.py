"""The words for what a team can act on: vague rules, unwritten rules, and disagreements."""

from collections.abc import Iterator

from bot.plural import counted
from bot.reports import automod as automod_limits
from bot.reports.ambiguity import MIN_DECISIONS, RuleAmbiguity
from bot.reports.automod import AutomodRule
from bot.reports.build import Report
from bot.reports.outline import Point, quoted, whole_percent
from bot.reports.unwritten import MOST_REMOVALS, Group
from bot.views.payoff.count import MIN_AMBIGUOUS

RULES_SHOWN = 5

Blocks = Iterator[str | list[Point]]


def rules(report: Report) -> Blocks:
    if not report.figures.total:
        return
    if report.estimate:
        yield (
            "Finding vague or unwritten rules needs a model that can read the rules. Whoever runs "
            "the bot can add one in its settings."
        )
        return
    ranked = [rule for rule in report.rules if rule.ranked]
    others = sum(rule.ambiguous.count > 0 for rule in report.rules) - len(ranked[:RULES_SHOWN])
    if report.figures.total < MIN_DECISIONS:
        audited = counted(report.figures.total, "item")
        yield f"Too little data to rank rules: {audited}, where it takes {MIN_DECISIONS}."
    elif not ranked:
        yield (
            f"Too little data to rank rules: none left {MIN_AMBIGUOUS} cases open either way."
            if others
            else "No rule left a case open either way."
        )
    else:
        yield "In these cases, both removing and approving can be justified from the rule's words."
        yield [_rule(rule) for rule in ranked[:RULES_SHOWN]]
        if others:
            yield f"{counted(others, 'other rule')} had some too."
        yield (
            "An example or a clear line in a rule often settles such cases. Whoever runs the bot "
            "can test a new wording on your past decisions with “modgate rules try”. If a rule is "
            "open on purpose, they can mark it human-only."
        )


def _rule(rule: RuleAmbiguity) -> Point:
    rate = rule.ambiguous
    whose = " This is Reddit's rule; one of your own can say how you apply it." * rule.platform
    text = f"{rate.count:,} of its {rate.total:,} cases could go either way.{whose}"
    return Point(f"{quoted(rule.title)}:", text, rule.examples)


def unwritten(report: Report) -> Blocks:
    found = report.unwritten
    if not found.removals:
        return
    least = "at least " * (found.removals == MOST_REMOVALS)
    removed = f"Moderators removed {least}{counted(found.removals, 'item')}"
    yield (
        f"{removed} for which the bot found no written rule. There may be good reasons that it "
        "cannot see, such as the rest of the thread or the author's history."
    )
    if found.groups:
        yield "These look alike. If you mean to remove such items, a written rule would tell users."
        yield [_group(group) for group in found.groups]
    else:
        yield [Point("No pattern:", "too few of them are alike to suggest a rule.", found.examples)]


def _group(group: Group) -> Point:
    named = f"Most were removed under {quoted(group.named_rule)}." if group.named_rule else ""
    return Point(f"{group.count:,} similar removals.", named, group.examples)


def automod(report: Report) -> Blocks:
    found = report.automod
    if not found.removals:
        return
    least = "at least " * (found.removals == automod_limits.MOST_REMOVALS)
    words = [f"AutoModerator removed or held {least}{counted(found.removals, 'item')}."]
    if found.unsupported is None:
        words.append("It takes a model to check them against the rules.")
    else:
        if unjudged := found.removals - found.unsupported.total:
            words.append(f"Of those, {unjudged:,} got no usable audit, and are left out.")
        if found.unsupported.total:
            words.append(
                f"The bot finds that {found.unsupported.count:,} of {found.unsupported.total:,} "
                "match no written rule."
            )
    if found.rules:
        which = "most often overruled" if report.estimate else "least defensible"
        words.append(f"Its {which} rules, by the reason that they log:")
    yield " ".join(words)
    if found.rules:
        yield [_automod_rule(rule) for rule in found.rules]
    if found.too_few:
        yield (
            f"Too little data to rank {counted(found.too_few, 'rule')} with under "
            f"{automod_limits.MIN_REMOVALS} {'decided ' * report.estimate}removals."
        )


def _automod_rule(rule: AutomodRule) -> Point:
    unsupported = rule.unsupported
    text = f"{unsupported.count:,} of {unsupported.total:,} unsupported." if unsupported else ""
    if rule.approved.total:
        text += (
            f" Moderators approved {rule.approved.count:,} of the {rule.approved.total:,} that "
            "they decided."
        )
    name = quoted(rule.reason) if rule.reason else "No reason that can be shown"
    return Point(f"{name}:", text.strip(), rule.examples)


def disagreements(report: Report) -> Blocks:
    figures, found = report.figures, report.disagreements
    if not figures.decided:
        return
    text = (
        f"The bot proposed what moderators did on {figures.agreed:,} of "
        f"{counted(figures.decided, 'decided item')}."
    )
    if figures.f1 is not None:
        defensible = f", while {whole_percent(figures.di)} of its proposals are defensible"
        text += f" Its agreement score on removals, F1, is {figures.f1:.0%}"
        text += "." if figures.di is None else f"{defensible}."
    yield text
    if found is None or not found.total:
        return
    yield f"Differing is not always being wrong. Of the {counted(found.total, 'difference')}:"
    kinds = (
        ("Bot error", found.bot_error, "Its proposal had no support in the written rules."),
        ("Both defensible", found.both_defensible, "Either decision could be justified."),
        (
            "Outside the written rules",
            found.outside_rules,
            "The bot's proposal had support in the written rules, and the moderator's decision "
            "had none.",
        ),
    )
    points = [
        Point(f"{name}: {kind.count:,}.", meaning if kind.count else "", kind.examples)
        for name, kind, meaning in kinds
    ]
    if found.not_audited:
        why = "The moderator's decision has no audit to go by."
        points.append(Point(f"Not classed: {found.not_audited:,}.", why))
    yield points
