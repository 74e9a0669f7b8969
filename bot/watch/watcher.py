"""Keeping each community's access, rules, queue and log up to date."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

import structlog

from bot.checks.access import missing_access
from bot.errors import (
    RedditAccessError,
    RedditBusyError,
    RedditRejectedError,
    RedditUnavailableError,
)
from bot.pipeline.core import Pipeline
from bot.reddit.client import Reddit
from bot.reddit.rule_pages import page_name
from bot.store.communities import ensure_community, lock_community, set_problem
from bot.store.rulebooks import Edition, find_edition, save_rules
from bot.watch.modlog import LogFollower
from bot.watch.queue import poll_queue
from bot.watch.restores import RestoreCheck
from rules import RulesError, Source

log = structlog.get_logger()

_NEVER = datetime.min.replace(tzinfo=UTC)
# How soon after the last reading a log entry makes us read the rules again. Bots rewrite
# sidebars and wiki pages all day.
_RULE_CHANGES = {
    **dict.fromkeys(("createrule", "editrule", "deleterule", "reorderrules"), timedelta(0)),
    **dict.fromkeys(("editsettings", "wikirevise", "community_widgets"), timedelta(minutes=5)),
}
_RETRY_BLOCKED = timedelta(minutes=5)
# Rules that fail this often in a row, while Reddit answers otherwise, are no outage of Reddit.
_RULE_TRIES = 3


class Watcher:
    def __init__(self, reddit: Reddit, pipeline: Pipeline) -> None:
        self._reddit = reddit
        self._pipeline = pipeline
        self._store = pipeline.store
        self._settings = pipeline.settings
        self._log = LogFollower(reddit, pipeline)
        self._restores = RestoreCheck(reddit, self._store, self._settings)
        self._names = [community.name for community in self._settings.community]
        self._refreshed: dict[str, datetime] = {}
        self._due = dict.fromkeys(self._names, _NEVER)
        self._seen_entries: set[str] = set()
        self._log_confirmed: dict[str, datetime] = {}
        self._rule_failures: Counter[str] = Counter()
        self._warned: dict[tuple[str, str], list[str]] = {}
        self.ready: list[str] = []  # with access, rules and a backfilled log
        self.polled: set[str] = set()  # whose queue and log the last poll read and checked
        self.outdated: set[str] = set()  # whose rules may have changed since they were last read
        self.blocked: dict[str, str] = {}  # community -> why it cannot be watched

    def due(self, now: datetime) -> list[str]:
        """The communities to refresh, the longest overdue first."""
        return sorted((n for n in self._names if self._due[n] <= now), key=self._due.__getitem__)

    def recheck(self) -> None:
        """Make every community due, as after a refusal."""
        self._due = dict.fromkeys(self._names, _NEVER)

    def refresh(self, name: str, now: datetime) -> None:
        """Check access and read the rules; the first time, backfill the log too."""
        with self._store.write() as session:
            cursor = ensure_community(session, name, now).log_read_until
        self._reddit.me()  # a refused login is not this community's fault: let it raise
        self._due[name] = now  # so that one which fails does not keep the others waiting
        obstacle = self._check_access(name) or self._read_rules(name, now)
        rest = timedelta(minutes=self._settings.watch.rules_minutes)
        if obstacle is None:
            self._pipeline.terms(name, now)
            obstacle = self._read_log_alone(name, cursor, rest, now)
        if self._rule_failures[name]:
            rest = min(rest, _RETRY_BLOCKED)
        if obstacle is None:
            self.blocked.pop(name, None)
        else:
            # A first refusal may be a stray, so it is checked again at once.
            rest = min(rest, _RETRY_BLOCKED) if name in self.blocked else timedelta(0)
            self.blocked[name] = obstacle
        self._refreshed[name] = now
        self._due[name] = now + rest
        self.ready = [n for n in self._names if n in self._refreshed and n not in self.blocked]

    def poll(self, now: datetime, resting: Collection[str] = ()) -> None:
        """The queue comes first, so that what is decided meanwhile is known before it is judged.

        Of `resting` communities only the log is read.
        """
        if len(self.blocked) == len(self._names):
            raise RedditAccessError(" ".join(self.blocked.values()))
        if not self.ready:
            return
        awake = [name for name in self.ready if name not in resting]
        answered = [*poll_queue(self._reddit, self._pipeline, awake, now), *resting]
        entries = self._log.follow(answered)
        for entry in entries:
            if entry.kind in _RULE_CHANGES and entry.id not in self._seen_entries:
                soonest = self._refreshed[entry.community] + _RULE_CHANGES[entry.kind]
                self._due[entry.community] = min(self._due[entry.community], soonest)
                if soonest <= now:
                    self.outdated.add(entry.community)
        self._seen_entries = {entry.id for entry in entries}
        self.polled = self._restores.account_for(answered, now)

    def _warn_once(self, name: str, part: str, lines: list[str]) -> None:
        for line in lines:
            if line not in self._warned.get((name, part), ()):
                log.warning(line, community=name)
        self._warned[name, part] = lines

    def _check_access(self, name: str) -> str | None:
        """Note all that the account lacks, and return it if the queue cannot be read."""
        try:
            moderators = self._reddit.moderators(name)
            missing = missing_access(self._reddit, self._settings.of(name), moderators)
        except (RedditAccessError, RedditRejectedError) as error:
            moderators, missing = {}, [str(error)]
        self._warn_once(name, "access", missing)
        with self._store.write() as session:
            community = lock_community(session, name)
            community.moderators = sorted(moderators)
            set_problem(community, "access", " ".join(missing))
        me = self._reddit.me().lower()
        held = {
            right for who, rights in moderators.items() if who.lower() == me for right in rights
        }
        return None if held & {"all", "posts"} else " ".join(missing)

    def _read_log_alone(
        self, name: str, cursor: datetime | None, between_checks: timedelta, now: datetime
    ) -> str | None:
        """Its history, or else all since access was last sure. Returns a refusal."""
        refusal = None
        try:
            if cursor is None:
                log.info("reading the mod log's history", community=name)
                self._log.backfill(name, now)
            elif len(self._names) > 1:
                self._log.reread(name, self._log_confirmed.get(name, cursor - between_checks), now)
            self._log_confirmed[name] = now
        except RedditAccessError as error:
            refusal = str(error)
        self._note(name, "log", refusal)
        return refusal

    def _read_rules(self, name: str, now: datetime) -> str | None:
        """A failed reading keeps the stored version. Returns the failure if there is none."""
        with self._store.read() as session:
            stored = find_edition(session, name)
        if name not in self._refreshed:
            self.outdated.add(name)
        try:
            sources = self._reddit.rule_sources(name, self._settings.of(name).wiki_pages)
            self._rule_failures.pop(name, None)
            self._note(name, "rules", self._save_readable(name, sources, stored, now))
            self.outdated.discard(name)
        except (
            RedditAccessError,
            RedditRejectedError,
            RedditUnavailableError,
            RulesError,
        ) as error:
            if isinstance(error, RedditUnavailableError):
                self._rule_failures[name] += 1
                can_go_on = stored is not None or len(self._names) > 1
                is_lasting = self._rule_failures[name] >= _RULE_TRIES
                if isinstance(error, RedditBusyError) or not (is_lasting and can_go_on):
                    raise
            problem = f"The rules of r/{name} cannot be read: {error}"
            self._note(name, "rules", problem)
            return None if stored else problem
        return None

    def _save_readable(
        self, name: str, sources: list[Source], stored: Edition | None, now: datetime
    ) -> str | None:
        """Leave out, and name, a wiki page that cannot be read, unless rules rest on it."""
        needed = {page_name(page) for page in self._settings.of(name).wiki_pages}
        rules = stored.rulebook.rules if stored else ()
        places = {place for rule in rules for place in rule.source.split("; ")}
        try:
            with self._store.write() as session:
                save_rules(session, name, sources, now)
        except RulesError as error:
            page = error.source
            if page.kind != "wiki" or page.name in needed or page.label in places:
                raise
            self._save_readable(name, [each for each in sources if each != page], stored, now)
            return f"A wiki page is left out of the rules of r/{name}: {error}"
        return None

    def _note(self, name: str, part: str, problem: str | None) -> None:
        self._warn_once(name, part, [problem] if problem else [])
        with self._store.write() as session:
            set_problem(lock_community(session, name), part, problem)
