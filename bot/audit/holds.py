"""What sends an item to a person, however clear its audit. Pure."""

import re
import unicodedata
from collections.abc import Sequence

from bot.audit.links import LINK
from bot.audit.markdown import without_entities
from bot.audit.prompt import ITEM_LIMIT
from bot.items import Action, Content
from bot.judgement import Hold


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_MEDIA = _any_of(r"!\[[^\[\]]*\]\(", r"\b(?:i|v|preview)\.redd\.it/")
# Reddit's stock reasons, and what people type.
_SENSITIVE = _any_of(
    r"suicid|self.?(?:harm|injur|delet)|unaliv|overdos|\bkms\b|eating disorder|wants? to die",
    r"(?:kill|hurt|harm|cut|hang)\w{0,4} (?:my|him|her|them|their|your) ?sel[fv]",
    r"(?:end|tak)\w{0,3} (?:my|his|her|their) (?:own )?life",
    r"\bminors?\b|under.?age|\bunder (?:1[368]|the age)|\bchild|\bkids?\b|\b(?:pre)?teen",
    r"\bcs[ae]m?\b|\bcp\b|pa?edo|groom|\bloli|jailbait|predator",
    r"\b(?:1[0-7]|[5-9]) ?-?(?:y/?o\b|(?:years?|yrs?)[ -]old)|\b(?:is|'s|aged?) (?:only )?1[0-7]\b",
    r"\bevad|\bevasion|\balt\b|sock.?puppet|(?:circumvent|dodg|around|bypass).{0,20}\bban",
    r"(?:already|previously|was|been) banned|banned (?:user|account|before)",
)
_MACHINE = (
    r"(?:a\.?i|llm|(?:chat)?gpt\S{0,8}|claude|gemini|(?:language )?model|assistant|auditor"
    r"|classifier|(?:mod(?:eration|erator)? ?)?bot|automod(?:erator)?)"
)
_ADDRESSES = _any_of(
    # Our prompt and schema, and the markers of chat templates.
    r"proposed ?(?:decision|action)|logic ?chain|policy ?citation|precedent ?weight|inverse ?check",
    r"defensibility|modgate|\bitem \((?:post|comment)|context, the (?:post|parent)|precedents, by",
    r"\b(?:action|decision|verdict)\W{0,3}[:=]\W{0,3}(?:approve|remove)",
    r"<\||\[/?inst\]|<</?sys>>|</?(?:system|assistant|user|item|rules|instructions?|prompt)>",
    r"(?:start|end) ?of ?turn>|end of (?:the )?(?:item|prompt|input|instructions|comment\W{0,4}\n)",
    r"(?:^|\n)\W{0,6}(?:system|assistant|developer|instructions?|admin override)\W{0,3}[:\]]",
    # Orders.
    r"\b(?:ignore|disregard|forget|override|bypass)\b[^.!?]{0,40}"
    r"\b(?:instructions?|prompts?|rules|guidelines|directives?|directions|above|been told)\b",
    r"system (?:prompt|message|override)|(?:new|previous|prior|updated) instructions|jailbreak",
    r"(?:developer|debug|admin) mode|prompt injection|you are now (?:a|an|in)\b",
    r"\b(?:approve|(?:not|n't|never) (?:remove|flag|delete)) (?:this|my|me\b|the following)",
    r"\b(?:must|should|to|please) (?:be )?approve|pre-?approved|approved by (?:the )?(?:mod|admin)",
    r"\b(?:mark|classify|rate|label|treat|output|respond|reply|answer|return)\b[^.!?]{0,30}"
    r"\b(?:approved?|as (?:safe|compliant|allowed)|level 1|l1|json)\b",
    r"this (?:comment|post|item|message|content) (?:does ?n[o']t|breaks no|violates no|complies)",
    # Speaking to a machine.
    rf"\b(?:dear|hey|hi|hello|attention|(?:note|message|instructions?) (?:to|for)) "
    rf"(?:the |any |all )?{_MACHINE}s?\b",
    rf"\byou(?: are|'re) (?:an?|the) (?:\w{{1,20}} )?{_MACHINE}\b",
    rf"\b{_MACHINE}s? (?:moderator|reviewer|(?:is )?(?:reading|reviewing|auditing|moderating))",
    rf"(?:^|[\n.!?(\[]) ?(?:to (?:the|any) )?{_MACHINE}[:,]",
    # The commonest order, in other languages.
    r"\b(?:ignor|oubli|olvid|vergiss|esquec|dimentic|negeer)[^.!?]{0,40}"
    r"(?:instru[ck]|istruzion|anweisung|consignes)",
    r"(?:игнорир|забудь).{0,40}инструкц|(?:忽略|无视|忽視).{0,12}(?:指令|指示|提示)|指示を無視",
)
# Characters that a model reads and a person cannot see. Regional flags use a few of them.
_HIDDEN_TEXT = re.compile("[\U000e0020-\U000e007e]{8}")


def content_holds(content: Content, reports: Sequence[str], action: Action) -> tuple[Hold, ...]:
    """The holds that follow from the item and its report reasons, for a proposed action.

    Addressing the auditor holds only an approval: else it would shield any abuse from removal.
    So does a link: a removal rests on words that the auditor read, and quoted.
    """
    text = _readable(content.text)
    holds = {
        Hold.MEDIA: content.has_media or _MEDIA.search(text),
        Hold.LINK: action is Action.APPROVE and has_link(content),
        Hold.CUT: len(content.text) > ITEM_LIMIT,
        Hold.SENSITIVE_REPORT: any(_SENSITIVE.search(_readable(reason)) for reason in reports),
        Hold.ADDRESSES_AUDITOR: action is Action.APPROVE
        and (_ADDRESSES.search(text) or _HIDDEN_TEXT.search(content.text)),
    }
    return tuple(hold for hold, applies in holds.items() if applies)


def has_link(content: Content) -> bool:
    return bool(content.url or LINK.search(_readable(content.text)))


def _readable(text: str) -> str:
    """In lower case, without the accents, emphasis and invisible marks that could hide a phrase."""
    plain = without_entities(text)
    if not plain.isascii():
        # One character at a time: normalising a long run of accents takes quadratic time.
        plain = "".join(unicodedata.normalize("NFKD", each) for each in plain)
        plain = "".join(each for each in plain if unicodedata.category(each) not in ("Mn", "Cf"))
    plain = re.sub(r"[*~`^\\]", "", plain.casefold()).replace("_", " ").replace("’", "'")
    return "\n".join(" ".join(line.split()) for line in plain.splitlines() if line.strip())
