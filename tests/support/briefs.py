"""Model-written briefs and audits for tests of the audit."""

from dataclasses import replace

from bot.items import Content, Context
from bot.judgement import Audit, Brief, Recall
from rules import Rule, Rulebook

RULEBOOK = Rulebook(
    rules=(
        Rule(id="P1", title="No harassment"),
        Rule(id="C1", title="Be civil", sidebar="No insults.", wiki="Teasing a gnome is fine."),
        Rule(id="C2", title="Use a clear title", covers="post"),
        Rule(id="C3", title="No selling", sidebar="See [the **list**](https://example.com/a_(b))."),
    )
)
INSULT = "You are an idiot, and your roses are ugly."


def brief(text=INSULT, *, context=None, rulebook=RULEBOOK, **recall):
    return Brief(Content("comment", text), context or Context(), rulebook, Recall(**recall), 7)


def audit(**changes):
    """A clear audit of removing INSULT."""
    return replace(Audit("An insult.", "C1", "an idiot", "low", inverse=False, level=1), **changes)
