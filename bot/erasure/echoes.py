"""An erased text's echoes: what a model or AutoModerator wrote about other items."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, or_, select

from bot.erasure.quotes import Words
from bot.store.tables import Case, CaseText, Decision, DecisionText, Job, ModelCall


@dataclass(frozen=True, slots=True)
class Writing:
    text: str
    author: str | None


def shown_as_precedent(
    session: Session, cases: Sequence[Case], writings: Mapping[int, Writing]
) -> dict[int, list[Writing]]:
    """For each other case, those of `cases` that one of its audits was shown."""
    decided = [case for case in cases if case.id in writings and (case.verdict or case.review)]
    shown: dict[int, list[Writing]] = defaultdict(list)
    if decided:
        audits = select(Decision.case_id, Decision.precedents).join(Case)
        audits = audits.where(col(Case.erased_at).is_(None))
        audits = audits.where(col(Decision.community).in_({case.community for case in decided}))
        for case_id, precedents in session.exec(audits):
            for precedent_id, _ in precedents:
                if precedent_id in writings:
                    shown[case_id].append(writings[precedent_id])
    return shown


def erase_echoes(session: Session, case_id: int, shown: Collection[Writing]) -> None:
    """Erase whatever was written about this case that quotes what was shown beside it."""
    words, own = _words(shown), _own_text(session, case_id)
    audits = select(DecisionText).join(Decision).where(Decision.case_id == case_id)
    for audit in session.exec(audits).all():
        if words.are_in(f"{audit.reasoning}\n{audit.evidence}", own):
            session.delete(audit)
    for call in session.exec(select(ModelCall).where(ModelCall.case_id == case_id)).all():
        if words.are_in(_said(call), own):
            call.key = call.reply = None
    case = session.get_one(Case, case_id)
    if case.automod_reason and words.are_in(case.automod_reason, own):
        case.automod_reason = ""


def erase_unfiled_replies(session: Session, writings: Collection[Writing]) -> None:
    """No stored audit says what these calls were shown, so each is compared with everything."""
    in_hand = col(ModelCall.case_id).in_(select(Job.case_id))
    unfiled = select(ModelCall).where(or_(col(ModelCall.unfiled).is_(True), in_hand))
    calls = session.exec(unfiled.where(col(ModelCall.key).is_not(None))).all()
    if not calls:
        return
    words = _words(writings)
    for call in calls:
        said = _said(call)
        if words.are_in(said) and words.are_in(said, _own_text(session, call.case_id)):
            call.key = call.reply = None


def _words(writings: Collection[Writing]) -> Words:
    return Words((each.text for each in writings), (each.author for each in writings))


def _own_text(session: Session, case_id: int | None) -> str:
    text = session.get(CaseText, case_id) if case_id else None
    return f"{text.title} {text.body} {text.url}" if text else ""


def _said(call: ModelCall) -> str:
    fields = json.loads((call.reply or {}).get("text") or "{}")
    return "\n".join(map(str, fields.values()))
