"""A practice subreddit with decided cases, for trials and studies."""

from bot.trials.archive import Archive
from rules import to_markdown
from tests.support.model_server import keywords
from tests.support.world import BORDERLINE, FORBIDDEN, NAME

CLEARER = "Sport is always off topic."


def decide_cases(world, *, insults=4, advice=4, football=8, **start):
    """The team removes insults and football, the vague rule's cases, and approves advice."""
    world.start(mode="silent", **start)
    removed = [world.insult() for _ in range(insults)]
    removed += [world.reported(f"Who saw football match {n} today?") for n in range(football)]
    approved = [world.advice() for _ in range(advice)]
    world.step()
    for item in removed:
        world.site.remove(item)
    for item in approved:
        world.site.approve(item)
    world.step()
    return archive_of(world)


def archive_of(world):
    return Archive(world.settings, world.store, world.embedder, NAME)


def clearer_draft(archive):
    return to_markdown(archive.rulebook()).replace("Keep it relevant.", CLEARER)


def reads_the_rules(asked):
    """Football is borderline, until the rule says plainly that sport is off topic."""
    if asked.name == "rewrite":
        return {"reason": "The team removes all sport.", "text": CLEARER}
    if CLEARER in asked.prompt:
        return keywords(FORBIDDEN | BORDERLINE)(asked)
    return keywords(FORBIDDEN, BORDERLINE)(asked)
