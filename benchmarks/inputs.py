"""Texts, logs and queues to measure with. No text comes twice, so no cache can help."""

import csv
import random
from collections.abc import Iterable, Iterator
from itertools import count, cycle
from pathlib import Path

from benchmarks.large_store import RULES, WORDS
from bot.demo.writer import Writer
from bot.sandbox import ListedRule, PracticeReddit
from tests.support.data import DATA

NO_DATA = "The real logs are absent"
MODERATORS = tuple(f"mod_{number:02}" for number in range(30))
Decided = tuple[str, str]  # a text, and "remove" or "approve"


def made_up(words: int) -> Iterator[Decided]:
    """Random common words. A third hold an insult, and moderators mostly remove just those."""
    chance, seen = random.Random(words), set()
    while True:
        picked = chance.choices(WORDS, k=words)
        if is_insult := chance.random() < 1 / 3:
            picked[chance.randrange(words)] = "idiot"
        if (text := " ".join(picked)) not in seen:
            seen.add(text)
            yield text, "remove" if is_insult == (chance.random() < 0.9) else "approve"


def real_logs() -> list[Path]:
    """The subreddits' logs, from the shortest rules to the longest."""
    logs = [
        rules.with_name(rules.name.replace(".rules.json", ".csv"))
        for rules in DATA.glob("decisions/*.rules.json")
        if not rules.name.startswith("jigsaw")
    ]
    return sorted(logs, key=lambda log: (rules_of(log).stat().st_size, log.name))


def rules_of(log: Path) -> Path:
    return log.with_suffix(".rules.json")


def real_rows(*logs: Path) -> list[Decided]:
    rows: dict[str, str] = {}
    for log in logs:
        with log.open(encoding="utf-8", newline="") as file:
            rows |= {row["text"]: row["action"] for row in csv.DictReader(file)}
    return list(rows.items())


def write_log(path: Path, rows: Iterable[Decided]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "text", "action"))
        writer.writerows((f"row{number}", *row) for number, row in enumerate(rows))
    return path


class Crowd:
    """Fills queues with reported comments: five to a thread, every other one a reply."""

    def __init__(self, site: PracticeReddit, communities: Iterable[str]) -> None:
        self._site = site
        self._writer, self._dice = Writer(), random.Random(0)
        self._moderators = cycle(MODERATORS)
        self._posts: dict[str, str] = {}
        self._numbers = {name: count() for name in communities}
        for name in self._numbers:
            rules = [ListedRule(*rule) for rule in RULES.items()]
            site.add_community(name, rules=rules, moderators=dict.fromkeys(MODERATORS, ("all",)))

    def report(self, community: str) -> str:
        site, number = self._site, next(self._numbers[community])
        if number % 5 == 0:
            self._posts[community] = site.post(community, self._text(), self._text())
        parent = self._posts[community]
        if number % 2:
            parent = site.comment(parent, self._text())
        comment = site.comment(parent, self._text(), author=f"user{number}")
        site.report(comment, "This breaks a rule")
        return comment

    def decide(self, comment: str) -> None:
        """Moderators take turns, so that at five decisions a second none of them is hasty."""
        site = self._site
        verdict = site.remove if "idiot" in site.item(comment).body else site.approve
        verdict(comment, by=next(self._moderators))

    def _text(self) -> str:
        """Twenty common words. A third of the texts hold an insult."""
        parts = [WORDS] * 20
        if self._dice.random() < 1 / 3:
            parts[self._dice.randrange(len(parts))] = ["idiot"]
        return self._writer.write(parts, self._dice)


def traced_at(site: PracticeReddit) -> dict[str, float]:
    """When each item's report reached Reddit, by the monotonic clock."""
    reports = [each for each in site.requests if each.path == "/api/report" and each.status == 200]
    return {each.params["id"]: each.monotonic for each in reversed(reports)}
