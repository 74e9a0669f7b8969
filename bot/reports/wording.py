"""A report in moderators' words, answer first."""

from collections.abc import Iterator

from bot.escape import one_line
from bot.plural import counted
from bot.reports import findings
from bot.reports.ambiguity import MIN_DECISIONS
from bot.reports.build import Report
from bot.reports.outline import Point, Section, likely, quoted, whole_percent
from bot.reports.unwritten import MIN_GROUP, MOST_REMOVALS
from bot.views.figures import Rate
from bot.views.payoff import words_of
from bot.views.status import CohortStatus
from bot.views.terminal import ESTIMATE

_COHORTS_IN_FULL = 2
_SMALL_COHORT = 10
_NOTABLE = 0.2  # the share of unsupported removals that earns a line at the top


def title_of(report: Report) -> str:
    kind = "Replay report" if report.replay else "Weekly report" if report.days == 7 else "Report"
    return f"{kind} for r/{report.community}"


def period_of(report: Report) -> str:
    if report.since is None or report.until is None:
        return "The whole log, which has no dates. Cases are named by their id in it."
    start, end = (f"{time.day} {time:%b %Y}" for time in (report.since, report.until))
    if report.days is None:
        return f"{'The whole log' if report.replay else 'Everything'}, from {start} to {end}."
    return f"The {counted(report.days, 'day')} to {end}, {report.until:%H:%M %Z}."


def sections_of(report: Report, *, every_cohort: bool = False) -> list[Section]:
    """Sections with nothing to say are left out."""
    parts = [
        ("payoff", "What the bot can take", _payoff(report)),
        ("summary", "In short", _summary(report)),
        ("rules", "Rules that leave room for doubt", findings.rules(report)),
        ("unwritten", "Unwritten rules", findings.unwritten(report)),
        ("automod", "AutoModerator", findings.automod(report)),
        ("figures", "How the bot's proposals held up", _figures(report)),
        ("disagreements", "Where moderators and the bot differed", findings.disagreements(report)),
        ("cohorts", "Where the bot may act alone", _cohorts(report, every_cohort)),
    ]
    sections = [Section(key, title, list(blocks)) for key, title, blocks in parts]
    return [section for section in sections if section.blocks]


def _payoff(report: Report) -> Iterator[str | list[Point]]:
    if not report.payoff.total:
        return
    words = words_of(report.payoff)
    yield [Point(words.headline, words.answer)]
    if words.caveat:
        yield words.caveat
    for listing in words.listings:
        yield f"{listing.title}:"
        yield [Point(each.lead, each.text, details=each.details) for each in listing.entries]


def _summary(report: Report) -> Iterator[str | list[Point]]:
    status = report.status
    points = [Point("Problem:", one_line(problem, 300)) for problem in status.problems]
    if status.paused_by:
        points.append(Point("Paused:", "the bot takes no action until it is resumed."))
    if points := [*points, *_activity(report), *_advice(report), *_unsupported(report)]:
        yield points
    if report.estimate:
        yield ESTIMATE


def _activity(report: Report) -> Iterator[Point]:
    done = report.activity
    if not done.looked_at:
        yield Point("Nothing to report:", "the bot has no audited items to show for this period.")
        return
    if report.replay:
        return  # the payoff has said what it would have done
    acted, would = done.removed + done.approved, done.would_remove + done.would_approve
    seen = counted(done.looked_at, "item")
    traced = f"It left its view for you on {done.traced:,}." if done.traced else ""
    if acted:
        yield Point(
            f"The bot acted on {acted:,} of {seen}:",
            f"it removed {done.removed:,} and approved {done.approved:,}. "
            f"Moderators reversed {done.reversed:,}. {traced}",
        )
    else:
        yield Point(f"The bot looked at {seen}", f"and took no action. {traced}")
    if would:
        yield Point(
            f"It would have acted on {would:,}{' more' if acted else ''},",
            f"removing {done.would_remove:,} and approving {done.would_approve:,}. "
            f"Moderators did the opposite on {done.would_differ:,} of those.",
        )


def _advice(report: Report) -> Iterator[Point]:
    ambiguous = report.figures.ambiguous
    if report.estimate or not ambiguous.total:
        return
    if ambiguous.total < MIN_DECISIONS:
        yield Point("Too little data", "to say which rule is unclear.")
        return
    # Reddit's rules are not the team's to rewrite.
    if own := [rule for rule in report.rules if rule.ranked and not rule.platform]:
        first = own[0].ambiguous.count
        tied = [rule for rule in own if rule.ambiguous.count == first]
        rest = whole_percent((ambiguous.count - first) / ambiguous.total)
        yield Point(
            f"Rule to look at first: {quoted(own[0].title)}.",
            f"It is behind {first:,} of the {ambiguous.count:,} cases that could go either way"
            f"{f', as is {quoted(tied[1].title)}' if len(tied) > 1 else ''}. "
            f"If its wording settled them all, their share would fall to {rest}.",
        )


def _unsupported(report: Report) -> Iterator[Point]:
    found, removed = report.unwritten, report.figures.removed_by_team
    if found.groups or (found.removals >= MIN_GROUP and found.removals >= _NOTABLE * removed):
        least = "at least " * (found.removals == MOST_REMOVALS)
        patterns = counted(len(found.groups), "possible unwritten rule")
        yield Point(
            f"The bot found no written rule for {least}{found.removals:,} of your "
            f"{removed:,} removals.",
            f"They suggest {patterns}." if found.groups else "",
        )
    for rule in report.automod.rules[:1]:
        if rule.reason and rule.unsupported and rule.unsupported.interval[0] >= _NOTABLE:
            yield Point(
                f"AutoModerator rule to check: {quoted(rule.reason)}.",
                f"{rule.unsupported.count:,} of its {rule.unsupported.total:,} removals match no "
                "written rule.",
            )


def _figures(report: Report) -> Iterator[str | list[Point]]:
    figures, previous, limits = report.figures, report.previous, report.limits
    if not figures.total:
        return
    # With bands, DI and AI bar nothing, so they have no goal.
    has_goals = not limits.bands
    defensible = Point(
        f"Defensible: {whole_percent(figures.di)},",
        f"{likely(figures.defensible)}. These can be justified from the written rules."
        + f" The goal is over {limits.min_di:.0%}." * has_goals
        + _before(report, figures.defensible, previous.defensible if previous else None),
    )
    ambiguous = Point(
        f"Ambiguous{', estimated' * report.estimate}: {whole_percent(figures.ai)},",
        f"{likely(figures.ambiguous)}. The opposite decision can be justified too."
        + f" The goal is under {limits.max_ai:.0%}." * has_goals
        + _before(report, figures.ambiguous, previous.ambiguous if previous else None),
        details=list(_split(report)),
    )
    yield [ambiguous] if report.estimate else [defensible, ambiguous]
    few = " That is too few to rely on." if figures.total < MIN_DECISIONS else ""
    kept = ", ".join(map(quoted, report.human_only[:5])) + "…" * (len(report.human_only) > 5)
    left_out = f" Rules that you keep for people are left out: {kept}." if kept else ""
    auditor = report.status.auditor
    by = "" if report.estimate or not auditor else f", as judged by a model, {auditor}"
    yield f"From {counted(figures.total, 'proposal')}{by}.{few}{left_out}"


def _before(report: Report, now: Rate, then: Rate | None) -> str:
    if then is None:
        return ""
    period = "week" if report.days == 7 else counted(report.days or 0, "day")
    if not then.total:
        return f" There is no figure for the {period} before."
    apart = now.interval[0] > then.interval[1] or now.interval[1] < then.interval[0]
    change = "a real change" if apart else "no clear change"
    return f" The {period} before: {whole_percent(then.value)}, {likely(then)}, so {change}."


def _split(report: Report) -> Iterator[str]:
    if (split := report.split) and report.figures.ambiguous.count:
        none = f", and {split.no_rule.count:,} under none" * bool(split.no_rule.count)
        yield (
            f"Of those {report.figures.ambiguous.count:,}, {split.community.count:,} came under "
            f"your own rules and {split.platform.count:,} under Reddit's{none}."
        )


def _cohorts(report: Report, every: bool) -> Iterator[str | list[Point]]:
    cohorts = sorted(report.status.cohorts, key=lambda each: not each.standing.open)
    if not any(each.standing.proposals for each in cohorts):
        return
    shown = [
        each
        for each in cohorts
        if every
        or each.standing.open
        or each.standing.cohort.is_community
        or each.standing.proposals >= _SMALL_COHORT
    ]
    opened = len(report.status.open_cohorts)
    yield (
        "The bot earns trust one kind of decision at a time, on its whole record under today's "
        f"rules. {f'It has earned it for {opened:,}.' if opened else 'It has not earned any yet.'}"
    )
    yield [
        _cohort(each, in_full=every or place < opened + _COHORTS_IN_FULL)
        for place, each in enumerate(shown)
    ]
    if rest := len(cohorts) - len(shown):
        yield f"Also shut, with under {_SMALL_COHORT} cases so far: {counted(rest, 'other kind')}."


def _cohort(cohort: CohortStatus, *, in_full: bool) -> Point:
    standing, label = cohort.standing, one_line(cohort.label, 160)
    if standing.open:
        return Point(f"{label}:", f"open for {standing.covers}.")
    wait = ""
    if standing.wait:
        wait = f" It needs {standing.wait}."
        if standing.wait.cases is None:
            wait = " It will not open at this rate."
    shut = [f"It was shut. {standing.shut_reason}"] if standing.shut_reason else []
    # A rate that is over its limit matters more than one that only needs more cases.
    lacks = sorted(standing.lacks, key=lambda lack: "it must be" not in lack)
    details = [*shut, *lacks] if in_full else lacks[:1]
    return Point(f"{label}:", f"shut.{wait}", details=[one_line(each, 300) for each in details])
