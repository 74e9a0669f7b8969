"""The words that mark rules, and the things beside them, in the languages common on Reddit."""

import re
import unicodedata
from functools import lru_cache

from rules.wording import fold, split_number

TICKS_AND_CROSSES = tuple("✅✔✓❌✖✗✘🚫⛔")


def any_of(
    phrases: str, before: str = r"(?<![^\W_])", after: str = r"(?![^\W_])"
) -> re.Pattern[str]:
    """A pattern for folded text, from phrases split by ";". A "~" stands for any word ending."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", phrases))
    options = "|".join(phrase.strip().replace("~", r"\w{0,12}") for phrase in plain.split(";"))
    return re.compile(f"{before}(?:{options}){after}")


_RULES = any_of(
    r"""rules?; rulebook; guidelines?; polic(?:y|ies); requirements; (?:reddi|neti|eti)quette;
    conduct; restrictions; standards; commandments; do'?s (?:and|&) don'?t'?s; \w{0,20}rules~;
    before (?:you )?(?:post|submit|comment)~; \w{0,20}regel(?:n|s|werk|ung~)?; hausordnung;
    \w{0,20}richtlinien; règles?; règlement~; charte; consignes; reglas?; reglamento;
    normas?; normativa; regras?; diretrizes; regol[ae]; regolamento; \w{0,20}regler(?:ne)?; reglur;
    säännöt; zasady; regulamin; pravidl[aá]; pravila; szabály~; reguli; regulament~;
    kurallar~; правил~; κανόνες; (?:per)?aturan; חוקי~; قوانين; قواعد; नियम;
    \w{0,20}(?:ルール|规则|規則|版规|규칙)~"""
)
_OTHER = any_of(
    r"""links?; filters?; filter~; related; subreddits; subs; reddits; communities; resources;
    schedules?; calendar; events?; upcoming; standings; scores?; scoreboard; fixtures; results;
    leaderboard; stats; roster; megathreads; weekly threads; recurring; discord; irc; chat; social;
    friends; partners?; network; header; banner; archives?; features; recommended; see also;
    glossary; liens; ressources; calendrier; événements; sous-reddits; enlaces; recursos;
    filtros; calendario; wochenplan; termine; tabelle"""
)
_PREFACE = any_of(
    r"""faqs?; frequently asked; credits?; contents; moderators; mod team; contact; about us;
    introduction; welcome; overview; preamble; changelog; appeals?"""
)
_DATA = any_of(
    r"""date; time; day; when; score; pts; points; team; home; away; opponent; rank; pos; w; l;
    status; subreddit; guest; event; price; datum; tag; uhrzeit; jour; heure; fecha; hora;
    día"""
)
_FORBIDDING = any_of(
    r"""(?:not|never|n't) (?:be )?(?:allow|permit|tolerat|accept|welcom)~;
    (?:do|does|is|are|wo)n'?t (?:be )?(?:allow|permit|tolerat|accept|welcom)~; prohibited;
    forbidden; disallow~; banned; bannable; off-limits; unacceptable; zero tolerance;
    (?:be|is|are|get|gets|being) (?:\w+ )?(?:removed|deleted|locked); subject to removal;
    (?:we|mods) (?:will |may )?remove; results? in (?:\w+ ){0,3}(?:bans?|removal); grounds for;
    verboten; untersagt; unerwünscht; nicht (?:erlaubt|gestattet|geduldet|erwünscht);
    gelöscht; entfernt; interdit~; (?:sera|seront) (?:retir|supprim)~;
    pas (?:tolér|autoris|permis)~; prohibid~; no se (?:permit|admit|acept|toler)~;
    no est~ permitid~; (?:removid|eliminad)~; proibid~;
    não (?:é|são|será|serão) (?:permitid|tolerad)~; vietat~;
    non (?:è|sono) (?:ammess|consentit)~; verboden; niet toegestaan; förbjud~; forbudt;
    (?:inte|ikke) till~; kielletty; zakaz~; zabronion~; netoleruj~; tilos; interzis~; yasak~;
    dilarang; запрещ~; заборон~; απαγορ~; \w{0,30}(?:禁止|금지)\w{0,30}"""
)
_REQUIRING = any_of(
    r"""must; requires?; required; requirement; mandatory; (?:has|have|needs?) to;
    may (?:not|only); only allowed; muss; müssen; doit; doivent; obligatoire~; deben?;
    devem?; devono; moeten?; måste; musí; musi; долж~"""
)
_ADVISING = any_of(
    r"""should~; please; do not; don'?t; never; cannot; can'?t; avoid; refrain; only;
    not (?:a|the|your|for); belongs?; unless; encouraged; discouraged; limit~; reserves? the right;
    civil; respect~; is for; bitte; soll~; darf; dürfen; veuillez; merci de; por favor;
    evit~"""
)
_EXCEPTING = any_of(
    r"""except~; exempt~; allowed; permitted;
    (?:is|are) (?:\w+ )?(?:fine|ok|okay|acceptable|welcome); you may;
    may (?:be )?(?:post|shar|submit)~; does not apply; doesn't apply; not count; ausnahme~;
    erlaubt; sauf; autorisé~; excepci~; permitid~; exceç~; eccezion~; výjimk~"""
)
_COMMAND = any_of(
    r"""no; not; do not; don'?t; never; avoid; be; keep; stay; use; follow; respect; remember;
    treat; mark; tag; flair; post; submit; include; provide; cite; credit; search; make sure;
    ensure; stick; report; only; all (?:post|submission|comment|link|title)s; try to; always;
    refrain; answer; upvote; downvote; vote; put; give; act; assume; behave; obey; kein~; nicht;
    nur; seid?; bleib~; pas d~; ne; n; aucun~; soyez; restez; respect~; nada de; sé;
    respet~; não; sem; seja; respeit~; non; niente; geen; wees; ingen; inga; inget; ei;
    älä; nie; bez; žádn~; buďte; не; без; nu; nem""",
    before=r"^\W{0,6}(?:please,? |bitte )?",
    after=r"(?![^\W_]|[-:])",
)
_ABOUT_POSTING = any_of(
    r"""(?:re|shit|cross)?post~; comment~; submi[st]~; titles?; threads?; subreddit; spam~; memes?;
    spoiler~; flair~; nsfw; mods?; moderat~; bans?; troll~; civil~; harass~; racis~; insult~;
    (?:self-?)?promot~; advertis~; off-topic; on-topic; personal (?:attack|info)~; amas?; beitr~;
    kommentar~; publica~; soumission~; coment~; jerk; be (?:nice|kind|respectful|polite); piracy;
    hate; ads; rule \d+; exception to"""
)
# A heading that is only the start of a sentence, which each entry below it finishes.
_LEAD = any_of(
    r"""do'?s?; do not; don'?t'?s?; never; avoid; no;
    (?:not )?(?:allowed|permitted|ok|okay|acceptable); encouraged; discouraged; prohibited;
    forbidden; banned; disallowed; unacceptable; restricted; you (?:may|must|should|can)(?: ?not)?;
    (?:removal|ban) reasons; reasons for (?:removal|a ban);
    (?:\w+ ){0,3}(?:to avoid|not to (?:post|do|submit)|(?:will|may) be removed);
    (?:what|things)(?:'s| \w+){0,3} (?:allowed|permitted|remove|removed|banned|allow|tolerate);
    bannable; what (?:does not |doesn't )?belongs?;
    (?:prohibited|forbidden|disallowed|banned) \w+s; (?:nicht )?erlaubt; verboten;
    (?:un)?erwünscht; interdits?; à (?:ne pas )?faire; à éviter; prohibido; permitido;
    no se permiten?; proibido; vietato; verboden; запрещено""",
    before=r"^\W{0,6}(?:please )?",
    after=r"(?: (?:here|post|submit|posts|comments|content|topics|submissions))?[^\w]{0,6}$",
)
_GROUPING = any_of(
    r"""general; other; misc~; posts?; posting; submissions?; submitting; comments?; commenting;
    content; notes?; allgemein~; beiträge; kommentare""",
    before=r"^\W{0,6}",
    after=r"\W{0,6}$",
)
_POINTER = any_of(
    r"""click; see (?:also|here|our|the|more|above|below); read (?:the|our|more|all|this|these);
    check (?:out|here|our|the);
    (?:for|with) (?:\w+ ){0,3}(?:details?|info~|explanations?|questions);
    (?:message|contact|pm|modmail) (?:the|us|our); send (?:the|us); can be found; more info~;
    (?:full|detailed|expanded|extended|complete) (?:list|rules|explanation); explained;
    explanation; join (?:us|our|the); follow us; thanks?; welcome to; list of; learn more; hier;
    ici; aquí; acá; aqui; communiquez; translation"""
)
_NAVIGATION = any_of(
    r"""(?:read |see |learn )?more(?: info~| details?| here)?; details?; (?:further )?explanation;
    full rules?(?: here)?; info; link; wiki; mehr; détails; (?:ver )?más; pm the mods""",
    before=r"^\W{0,6}",
    after=r"\W{0,6}$",
)
_ENFORCEMENT = any_of(
    r"""offenders; violators; violations? of;
    (?:these|the|our|following) (?:\w+ )?(?:rules|guidelines);
    rules (?:below|above); spam filter"""
)
_COURTESY = any_of(
    """(?:please )?(?:do not|don'?t) (?:hesitate|be afraid|worry); please (?:note|remember);
    bitte beachten"""
)
_POSTS = any_of(r"(?:re)?posts?; submissions?; submitting; articles?; beiträge~; einreichung~")
_COMMENTS = any_of(r"comments?; commenting; replies; kommentar~; commentaires?; comentarios?")


@lru_cache(maxsize=2048)
def folded(text: str) -> str:
    """The start of the text as the patterns expect it: no number, case, accents or courtesies."""
    return _COURTESY.sub("", fold(split_number(text[:2000])[1]))


def names_rules(text: str) -> bool:
    return bool(_RULES.search(folded(text)))


def names_other(text: str) -> bool:
    """Names a part of a page that holds no rules."""
    is_named = names_preface(text) or bool(_OTHER.search(folded(text)))
    return is_named and not is_normative(text) and not names_rules(text)


def names_preface(text: str) -> bool:
    """Names prose that stands among rules without being one."""
    return bool(_PREFACE.search(folded(text)))


def names_data(header: str) -> bool:
    return bool(_DATA.search(folded(header)))


def names_group(text: str) -> bool:
    plain = folded(text)
    return bool(_GROUPING.search(plain) or (text and not plain.strip(" :")))  # "Please note:"


def is_command(text: str) -> bool:
    return text.startswith(TICKS_AND_CROSSES) or bool(_COMMAND.search(folded(text)))


def is_binding(text: str) -> bool:
    """Forbids or requires something in so many words."""
    plain = folded(text)
    return bool(_FORBIDDING.search(plain) or _REQUIRING.search(plain))


def is_forbidding(text: str) -> bool:
    plain = folded(text)
    return bool(_FORBIDDING.search(plain) or re.search(r"\b(?:do not|don't|against|violat)", plain))


def is_exception(text: str) -> bool:
    return bool(_EXCEPTING.search(folded(text)))


def is_normative(text: str) -> bool:
    """Says what people may or should do, however mildly."""
    advises = bool(_ADVISING.search(folded(text)))
    return advises or is_command(text) or is_binding(text) or is_exception(text)


def is_about_posting(text: str) -> bool:
    return bool(_ABOUT_POSTING.search(folded(text)))


def is_about_enforcement(text: str) -> bool:
    """Speaks of the other rules, as in "Repeat offenders are banned", and adds none."""
    plain = folded(text)
    return len(plain) < 200 and bool(_ENFORCEMENT.search(plain)) and not is_exception(text)


def is_lead(text: str) -> bool:
    """As "Do not:" or "Your post will be removed if it:", whose sense each entry below needs."""
    plain = folded(text)
    if _LEAD.search(plain):
        return True
    last = re.split(r"[.!?] ", plain)[-1]
    if not plain.endswith((":", "...")) or names_rules(last) or _POINTER.search(last):
        return False
    return is_normative(last)


def points_elsewhere(text: str, *, linked: bool) -> bool:
    if not (linked or names_rules(text)) or not _POINTER.search(folded(text)):
        return False
    sentences = re.split(r"(?<=[.!?]) ", folded(text))
    return not any(
        is_binding(sentence)
        or (is_command(sentence) and not _POINTER.search(sentence[:25]))
        or (_says_much(sentence) and not (_POINTER.search(sentence) or names_rules(sentence)))
        for sentence in sentences
    )


def _says_much(sentence: str) -> bool:
    return is_normative(sentence) or (len(sentence.split()) > 6 and not sentence.endswith("?"))


def is_navigation(label: str) -> bool:
    return bool(_NAVIGATION.search(fold(label))) or label.endswith((">>", "»", "→"))


def kinds_named(text: str) -> set[str]:
    """Which of "post" and "comment" the text speaks of."""
    plain = folded(text)
    return {kind for kind, cue in (("post", _POSTS), ("comment", _COMMENTS)) if cue.search(plain)}
