"""No way of asking `Store.read` shows a blind proposal."""

import pytest
from sqlalchemy import exists, union_all
from sqlalchemy.orm import aliased
from sqlmodel import func, select

from bot.items import Action
from bot.store.tables import Case, Decision, DecisionText, Source

SHOWN, BLIND = 1, 2
other = aliased(Decision)


@pytest.fixture(autouse=True)
def two_proposals(store, add_case):
    for number in (SHOWN, BLIND):
        case = add_case(f"t1_{number}", id=number)
        with store.write() as session:
            session.add(proposal(case, hidden=number == BLIND))
            session.flush()
            session.add(DecisionText(decision_id=number, reasoning="", evidence=""))


def proposal(case, hidden):
    return Decision(
        id=case.id,
        case_id=case.id,
        community=case.community,
        source=Source.BOT,
        hidden=hidden,
        at=case.arrived_at,
        arrived_at=case.arrived_at,
        rulebook_version=1,
        auditor="precedents",
        proposed=Action.REMOVE,
        proposed_rule="C1",
        proposed_by="precedents",
        p_remove=0.9,
        settled=False,
        precedents=[],
        citation="C1",
        precedent_weight="low",
        inverse=False,
        level=1,
        clear=True,
        doubts=[],
        holds=[],
    )


of_case = Decision.case_id == Case.id
QUERIES = {
    "entity": select(Decision),
    "column": select(Decision.id),
    "alias": select(other.id),
    "maximum": select(func.max(Decision.id)),
    "count": select(func.count()).select_from(Decision),
    "count by condition": select(func.count()).where(Decision.level == 1),
    "group": select(func.count()).where(Decision.clear).group_by(Decision.proposed),
    "join": select(Case.id).join(Decision),
    "implicit join": select(Case.id).where(of_case),
    "outer join": select(func.count(Decision.id)).select_from(Case).outerjoin(Decision),
    "in": select(Case.id).where(Case.id.in_(select(Decision.case_id))),
    "exists": select(Case.id).where(select(Decision.id).where(of_case).exists()),
    "bare exists": select(Case.id).where(exists().where(of_case)),
    "scalar subquery": select(select(func.max(Decision.id)).scalar_subquery()),
    "subquery": select(select(Decision.id).subquery().c.id),
    "common table": select(select(Decision.id).cte().c.id),
    "union": union_all(select(Decision.id), select(Case.id).where(Case.id < 0)),
    "text": select(DecisionText.decision_id).join(Decision),
}


@pytest.mark.parametrize("name", QUERIES)
def test_queries(store, name):
    def answer(**options):
        with store.read(**options) as session:
            return [getattr(row, "id", row) for row in session.scalars(QUERIES[name])]

    assert answer() == [SHOWN]
    assert max(answer(with_blind=True)) == BLIND


def test_getting_by_id(store):
    with store.read() as session:
        assert session.get(Decision, SHOWN)
        assert session.get(Decision, BLIND) is None
