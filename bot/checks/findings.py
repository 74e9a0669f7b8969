"""Try each thing that the settings name, without writing to Reddit, and say what was found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Literal

import rules
from bot.checks.access import missing_access, needed_permissions
from bot.checks.people import who_counts
from bot.errors import ModgateError
from bot.plural import counted
from bot.settings import CommunitySettings, Settings
from bot.team import Team

if TYPE_CHECKING:
    from bot.reddit.client import Reddit

Status = Literal["ok", "warning", "failed"]
Results = Iterator[tuple[Status, str]]


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    status: Status
    detail: str


@dataclass(slots=True)
class _Accounts:
    """What the checks of Reddit and of the store learn of who decides, by community."""

    me: str | None = None
    moderators: dict[str, list[str]] = field(default_factory=dict)
    stored: dict[str, Team] = field(default_factory=dict)


def findings(settings: Settings) -> Iterator[Finding]:
    """Each as soon as it is known. One failure hides only what depends on it."""
    accounts = _Accounts()
    yield from _reddit(settings, accounts)
    yield from _attempt("Store", partial(_store, settings, accounts))
    for name in sorted(accounts.stored.keys() | accounts.moderators.keys()):
        yield from _attempt(f"r/{name}", partial(_people, settings, name, accounts))
    yield from _attempt("Embedding", partial(_embedding, settings))
    yield from _attempt("Model", partial(_model, settings))


def _attempt(subject: str, check: Callable[[], Results]) -> Iterator[Finding]:
    try:
        for status, detail in check():
            yield Finding(subject, status, detail)
    except (ModgateError, rules.RulesError) as error:
        yield Finding(subject, "failed", str(error))


def _reddit(settings: Settings, accounts: _Accounts) -> Iterator[Finding]:
    if settings.reddit is None:
        yield Finding(
            "Reddit",
            "warning",
            "There is no [reddit] section. `replay` and the HTTP API work without one; "
            "for `run`, use `modgate init`.",
        )
        return
    from bot.reddit.client import Reddit

    try:
        reddit = Reddit(settings.reddit)
        accounts.me = reddit.me()
        yield Finding("Reddit", "ok", f"Logged in as u/{accounts.me}.")
    except ModgateError as error:
        yield Finding("Reddit", "failed", str(error))
        return
    yield from _attempt("Reddit", partial(_scopes, reddit))
    if not settings.community:
        yield Finding("Reddit", "failed", "No community is set. Add [[community]] with a name.")
    for community in settings.community:
        subject = f"r/{community.name}"
        access = list(_attempt(subject, partial(_access, reddit, community, accounts)))
        yield from access
        # A community that cannot be read at all fails both checks in the same words.
        pages = _attempt(subject, partial(_rules, reddit, community))
        yield from (finding for finding in pages if finding not in access)
        yield from _attempt(subject, partial(_mode, settings, community))


def _scopes(reddit: "Reddit") -> Results:
    if missing := sorted(reddit.missing_scopes()):
        yield "warning", f"The login lacks these scopes: {', '.join(missing)}."
    else:
        yield "ok", "The login has every scope."


def _access(reddit: "Reddit", community: CommunitySettings, accounts: _Accounts) -> Results:
    moderators = reddit.moderators(community.name)
    accounts.moderators[community.name] = list(moderators)
    problems = missing_access(reddit, community, moderators)
    for problem in problems:
        yield "failed", problem
    if not problems:
        needed = ", ".join(needed_permissions(community))
        yield "ok", f"The account has the permissions that {community.mode} mode needs: {needed}."


def _rules(reddit: "Reddit", community: CommunitySettings) -> Results:
    from bot.reddit.rule_pages import page_name

    sources = reddit.rule_sources(community.name, community.wiki_pages)
    rulebook = rules.build_rulebook(sources)
    pages = ", ".join(f"{source.label} ({len(rules.parse(source))})" for source in sources)
    if count := len(rulebook.community_rules):
        yield "ok", f"Found {counted(count, 'rule')}, counting each once, in: {pages}."
    else:
        yield "warning", f"Found no rules in: {pages}. Only Reddit's own rules will apply."

    read = {source.name for source in sources if source.kind == "wiki"}
    named = [page_name(name) for name in community.wiki_pages]
    for name in named:
        if name not in read:
            yield "failed", f'The wiki has no page "{name}". Correct it in wiki_pages.'
    for name in rules.linked_wiki_pages(sources, community.name):
        if name not in read and name not in named:
            yield (
                "warning",
                f'The linked wiki page "{name}" is missing or not public, so it is left out. '
                "If it holds rules, name it in wiki_pages.",
            )
    for setting in ("enforce_rules", "human_only_rules"):
        for name in getattr(community, setting) or ():
            # Ids depend on the stored history of the rules, which a fresh reading lacks.
            if rulebook.find(name) is None and not name.upper().lstrip("CP").isdigit():
                yield (
                    "failed",
                    f'{setting} names "{name}", which matches no one rule. Use its title.',
                )


def _mode(settings: Settings, community: CommunitySettings) -> Results:
    if community.mode == "enforce" and not (
        settings.model.name or community.allow_precedent_auditor
    ):
        yield (
            "warning",
            "In enforce mode with no model, the bot will not act. Set [model], or "
            "allow_precedent_auditor = true.",
        )


def _store(settings: Settings, accounts: _Accounts) -> Results:
    from bot.store import Store
    from bot.store.communities import all_communities

    with Store.open(settings) as store, store.read() as session:
        accounts.stored = {each.name: Team(each.accounts) for each in all_communities(session)}
        yield "ok", f"Opened {store.path or 'the PostgreSQL database'}."


def _people(settings: Settings, name: str, accounts: _Accounts) -> Results:
    team = accounts.stored.get(name) or Team({})
    team.mark(settings, name, accounts.me)
    yield from who_counts(team, accounts.moderators.get(name, ()))


def _embedding(settings: Settings) -> Results:
    from bot.precedents.embedding import Embedder

    name = settings.precedents.embedding_model
    Embedder(name).embed(["A sentence to try."])
    yield "ok", f"Loaded {name}."


def _model(settings: Settings) -> Results:
    name = settings.model.name
    if name is None:
        yield "ok", "None is set, so the team's earlier decisions serve as the auditor."
        return
    from bot.audit.check import check_model

    result = check_model(settings.model)
    if not result.valid_reply:
        yield "failed", f"{name} answered, but not with a valid audit."
    elif result.logprobs:
        yield "ok", f"{name} gave a valid audit with log-probabilities in {result.seconds:.1f} s."
    else:
        yield (
            "warning",
            f"{name} gave a valid audit in {result.seconds:.1f} s, but no log-probabilities.",
        )
    for note in result.notes:
        yield "warning", note
