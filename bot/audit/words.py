"""Levels, doubts and holds in the words that moderators read."""

from bot.judgement import Doubt, Hold

LEVEL_WORDS = {1: "clearly supported", 2: "borderline", 3: "not supported"}

DOUBT_WORDS = {
    Doubt.NO_ANSWER: "the model gave no usable answer",
    Doubt.OTHER_MODEL: "the answer was not from the usual model",
    Doubt.UNKNOWN_RULE: "the cited rule does not exist",
    Doubt.RULE_DOES_NOT_APPLY: "the cited rule does not cover this kind of item",
    Doubt.NO_CITATION: "no rule was cited",
    Doubt.NO_QUOTATION: "no telling words were quoted",
    Doubt.INVENTED_QUOTATION: "the quoted words are not in the item",
    Doubt.UNSUPPORTED: "no support was found for it",
    Doubt.BORDERLINE: "it is borderline",
    Doubt.OTHER_RULE: "it is unclear which rule applies",
    Doubt.AMBIGUOUS: "it could go either way",
    Doubt.UNSTABLE: "the model was unsure",
    Doubt.PRECEDENTS_OPPOSE: "the team has decided similar items the other way",
}

HOLD_WORDS = {
    Hold.MEDIA: "it has media that the bot cannot see",
    Hold.LINK: "it has a link that the bot has not read",
    Hold.CUT: "it is too long to read in full",
    Hold.SENSITIVE_REPORT: "a report mentions self-harm, a minor or ban evasion",
    Hold.MODERATOR: "a moderator wrote it",
    Hold.ADDRESSES_AUDITOR: "it seems to give the bot orders",
    Hold.EXEMPT: "its author is exempt",
    Hold.HUMAN_ONLY: "the team keeps this rule for people",
    Hold.ALREADY_DECIDED: "a moderator has already decided it",
    Hold.NO_CONTEXT: "what it replies to could not be read",
    Hold.WAVE: "it is one of several copies, which moderators have not decided this way",
}


def in_words(reason: Doubt | Hold) -> str:
    """A phrase that can follow "because"."""
    return DOUBT_WORDS[reason] if isinstance(reason, Doubt) else HOLD_WORDS[reason]
