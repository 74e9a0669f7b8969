"""Trying a draft of the rules on past decisions."""

from fastapi import APIRouter, HTTPException, Response
from sqlmodel import col, select

from bot.console.pages.rules import shown_changes
from bot.console.search import rows_of
from bot.console.trials import Trial
from bot.console.visit import Fields, Visit, Visiting, redirect
from bot.errors import ModgateError
from bot.precedents.embedding import Embedder
from bot.store.rulebooks import edition
from bot.store.tables import Case
from bot.trials import comparison
from bot.trials.draft import DEFAULT_CASES, DraftTrial
from bot.trials.examiner import require_model
from rules import Rulebook, RulesError, to_markdown

router = APIRouter()

SIZES = (50, DEFAULT_CASES, 500, 1000)
_CHANGES_SHOWN = 50


@router.get("/r/{name}/drafts")
def new_draft(visit: Visiting, name: str, rule: str = "", like: str = "") -> Response:
    if like:
        return _form(visit, name, _trial(visit, name, like).text)
    rulebook = edition(visit.session, visit.community(name).name).rulebook
    if rule in rulebook.by_id:
        rulebook = Rulebook(rules=(rulebook.by_id[rule],))
    # Less its opening note, which the page gives in its own words.
    return _form(visit, name, to_markdown(rulebook).partition("\n\n")[2])


@router.post("/r/{name}/drafts")
def price_draft(visit: Visiting, name: str, fields: Fields) -> Response:
    name, console, text = visit.community(name).name, visit.console, fields.get("draft", "")
    cases = next((size for size in SIZES if str(size) == fields.get("cases")), DEFAULT_CASES)
    embedder = Embedder(visit.settings.precedents.embedding_model)
    try:
        require_model(visit.settings, "Trying a draft")
        draft = DraftTrial(visit.settings, console.store, embedder, name, text, cases)
        trial = Trial(name, visit.moderator, text, draft)
        console.trials.add(trial)
    except (ModgateError, RulesError) as error:
        return _form(visit, name, text, str(error))
    return redirect(f"/r/{name}/drafts/{trial.id}")


@router.get("/r/{name}/drafts/{trial_id}")
def show_trial(visit: Visiting, name: str, trial_id: str) -> Response:
    trial = _trial(visit, name, trial_id)
    stage = trial.stage  # read once, since the trial's thread moves it on
    changed = trial.result.comparison.changed if trial.result else []
    pairs = {pair.past.case.id: pair for pair in changed[:_CHANGES_SHOWN]}
    # Their text is read again, in case it was erased since.
    cases = visit.session.exec(select(Case).where(col(Case.id).in_(pairs)))
    rows = {row.case.id: row for row in rows_of(visit.session, list(cases))}
    return visit.page(
        "trial.html",
        visit.community(name),
        trial=trial,
        stage=stage,
        changes=shown_changes(trial.draft.changes),
        changed=[(pair, rows[case_id]) for case_id, pair in pairs.items()],
        changed_in_all=len(changed),
        comparing=comparison,
    )


@router.post("/r/{name}/drafts/{trial_id}/start")
def start_trial(visit: Visiting, name: str, trial_id: str) -> Response:
    trial = _trial(visit, name, trial_id)
    if visit.console.trials.start(trial):
        with visit.console.store.write() as session:
            reason = f"{trial.draft.understood} {trial.draft.estimate}"
            session.add(visit.event(trial.community, "draft_tried", reason))
    return redirect(f"/r/{trial.community}/drafts/{trial.id}")


@router.post("/r/{name}/drafts/{trial_id}/stop")
def stop_trial(visit: Visiting, name: str, trial_id: str) -> Response:
    trial = _trial(visit, name, trial_id)
    if trial.stage == "running" and not trial.stopped:
        trial.stopped = True
        with visit.console.store.write() as session:
            session.add(visit.event(trial.community, "draft_stopped"))
    return redirect(f"/r/{trial.community}/drafts/{trial.id}")


def _trial(visit: Visit, name: str, trial_id: str) -> Trial:
    for trial in visit.console.trials.of(visit.community(name).name):
        if trial.id == trial_id:
            return trial
    raise HTTPException(410, "That draft is no longer kept. Try it again from the Rules page.")


def _form(visit: Visit, name: str, text: str, problem: str | None = None) -> Response:
    community, status = visit.community(name), 400 if problem else 200
    values = {"text": text, "problem": problem, "sizes": SIZES, "usual": DEFAULT_CASES}
    return visit.page("draft.html", community, status, **values)
