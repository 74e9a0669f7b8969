import pytest

from bot.audit.verify import verify
from bot.items import Action, Context
from bot.judgement import Doubt
from tests.support.briefs import audit, brief


def faults(text, evidence, action=Action.REMOVE):
    item = brief(text, context=Context("Buy cheap seeds", "Buy cheap seeds"))
    return verify(item, action, audit(evidence=evidence), reads_rules=True)


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("You’re  an\n\nIDIOT, sir", "you're an idiot"),
        ("what an **utter** ~~fool~~ you are", "an utter fool"),
        ("so [buy my seeds](https://example.com/a_(b)) today", "buy my seeds today"),
        ("so [buy](https://example.com/a_b) today", "https://example.com/a_b"),
        ("&gt; you fool\n&gt; you oaf &amp; worse", "you fool you oaf & worse"),
        ("what a fool he is", "“a fool”"),
        ("你真是个白痴啊", "白痴"),
        pytest.param("a fool &#" + "9" * 5000 + ";", "a fool", id="endless entity"),
        ("This.", "This"),
        ("^", "^"),
        ("🖕", "🖕"),
        ("well 🖕 then", "🖕"),
    ],
)
def test_a_true_quotation_passes(text, evidence):
    assert faults(text, evidence) == ()


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("You are not an idiot", "You are an idiot"),
        ("You are not an idiot", "You are ... an idiot"),
        ("A fine class today", "ass"),
        ("I agree", "Buy cheap seeds"),
        ("Well, no", "Well no"),
    ],
)
@pytest.mark.parametrize("action", Action)
def test_anything_else_is_invented(text, evidence, action):
    assert faults(text, evidence, action) == (Doubt.INVENTED_QUOTATION,)


@pytest.mark.parametrize("evidence", ["", " ", ".", "**", '""', "the", "it is the", "e"])
def test_a_removal_needs_a_telling_quotation(evidence):
    text = "Yes, it is the e-mail."
    assert faults(text, evidence) == (Doubt.NO_QUOTATION,)
    assert faults(text, evidence, Action.APPROVE) == ()


@pytest.mark.parametrize(
    ("citation", "action", "reads_rules", "found"),
    [
        ("C9", Action.REMOVE, True, (Doubt.UNKNOWN_RULE,)),
        ("C9", Action.APPROVE, True, (Doubt.UNKNOWN_RULE,)),
        ("C2", Action.REMOVE, True, (Doubt.RULE_DOES_NOT_APPLY,)),
        ("none", Action.REMOVE, True, (Doubt.NO_CITATION,)),
        ("none", Action.APPROVE, True, ()),
        ("precedent", Action.REMOVE, True, (Doubt.UNKNOWN_RULE,)),
        ("precedent", Action.REMOVE, False, ()),
    ],
)
def test_citations(citation, action, reads_rules, found):
    assert verify(brief(), action, audit(citation=citation), reads_rules=reads_rules) == found
