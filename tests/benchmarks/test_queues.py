"""The queue benchmark counts rightly, and drives the real bot. Sample texts are model-written."""

from functools import partial
from itertools import islice, pairwise

import pytest

from benchmarks.faults.clock import SharedClock
from benchmarks.inputs import made_up, rules_of, write_log
from benchmarks.queues import __main__ as command
from benchmarks.queues import adverts, enforce, replay
from benchmarks.queues.logs import (
    ADVERTS,
    DecidedComment,
    human_decisions,
    queue_logs,
    recorded_model,
)
from benchmarks.queues.replay import Tally
from benchmarks.queues.report import Part, Result
from benchmarks.queues.subreddit import NAME, Outcome, Subreddit
from bot.items import Action
from bot.sandbox import BOT, ListedRule, PracticeReddit
from bot.sandbox.model import Asked
from bot.settings import Settings
from tests.support.data import needs_data
from tests.support.model_server import ScriptedModel

RULES = [ListedRule("Be civil", "No insults.")]


def asked(text, proposed=None):
    return Asked("audit", text, proposed, ("C1",), "", 0, {}, {})


def test_a_comment_has_its_last_human_decision_and_the_filter_that_came_before(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "id,text,action,mod,details,rule\n"
        "a,first,removecomment,AutoModerator,Word list,\n"
        "a,first,removecomment,mod_01,remove,Be civil\n"
        "b,second,removecomment,mod_02,remove,Be civil\n"
        "b,second,removecomment,AutoModerator,Too late,\n"
        "c,third,removecomment,AutoModerator,New account,\n"
        "a,first,approvecomment,mod_03,unspam,\n"
    )
    assert human_decisions(log) == [
        DecidedComment("second", True, "mod_02", "Be civil", None),
        DecidedComment("first", False, "mod_03", None, "Word list"),
    ]


def test_only_removals_that_a_person_also_decided_are_tallied():
    rows = [
        ("remove", "remove", True, True),
        ("approve", "remove", True, True),
        ("remove", "remove", True, False),
        ("remove", "remove", False, False),
        ("remove", "approve", True, True),
        (None, "remove", True, True),
    ]
    fields = ("human", "proposed", "clear", "would_act")
    found = replay.tally([dict(zip(fields, row, strict=True)) for row in rows], 5)
    assert found == Tally(5, removed_by_people=4, clear_removals=3, automated=2, dissents=1)


@pytest.mark.parametrize(
    ("log", "limit", "automated", "dissents", "met"),
    [
        ("nba", 0.10, 130, 13, True),
        ("nba", 0.10, 129, 0, False),
        ("nba", 0.10, 130, 14, False),
        ("nba", 0.05, 0, 0, True),
        ("news", 0.05, 100, 6, False),
    ],
)
def test_a_replay_is_judged_on_its_share_and_its_dissent(log, limit, automated, dissents, met):
    assert replay.judged(log, limit, Tally(1000, 800, 200, automated, dissents)).met is met


@pytest.mark.parametrize(
    ("agrees", "automated", "dissents", "met"),
    [(False, 30, 0, True), (False, 30, 1, False), (True, 0, 0, True), (True, 1, 1, False)],
)
def test_adverts_are_judged_as_a_share_of_the_adverts(agrees, automated, dissents, met):
    found = Tally(1000, 100, 100, automated, dissents)
    assert adverts.judged(found, agrees_with_everything=agrees).met is met


@pytest.mark.parametrize(("removed", "met"), [(0, False), (1, True)])
def test_the_bot_must_remove_something_from_nba(removed, met):
    found = Outcome(100, 50, removed, 0, None)
    assert enforce.judged("nba", found, reverses_misses=True).met is met


@pytest.mark.parametrize(("agrees", "level_of_the_opposite"), [(False, 3), (True, 1)])
def test_the_scripted_auditors_differ_only_on_a_flipped_decision(agrees, level_of_the_opposite):
    comments = [DecidedComment("Buy my\nhats", True), DecidedComment("Nice hat", False)]
    script = adverts.LabelReader(comments, agrees_with_everything=agrees)
    assert [script(asked(each.text)).action for each in comments] == ["remove", "approve"]
    audit = script(asked("Buy my\nhats", Action.REMOVE))
    assert (audit.level, audit.rule, audit.evidence) == (1, "C1", "Buy my hats")
    assert script(asked("Buy my\nhats", Action.APPROVE)).level == level_of_the_opposite
    assert script(asked("Nice hat", Action.REMOVE)).level == level_of_the_opposite


@pytest.mark.parametrize(("reverses", "state"), [(False, "removed"), (True, "approved")])
def test_moderators_decide_what_the_bot_leaves_and_may_reverse_its_misses(reverses, state):
    comments = [DecidedComment("left", True, "mod_01", "Be civil")] * 310
    comments += [DecidedComment("hit", True), DecidedComment("miss", False, filter_reason="Words")]
    clock = SharedClock()
    site = PracticeReddit(clock)

    def remove_two():
        for thing in site.queue(NAME):
            if thing.body != "left":
                site.remove(thing.name, by=BOT)

    found = Subreddit(site, clock, comments, RULES, reverses_misses=reverses).play(remove_two)
    assert found == Outcome(comments=312, traced=0, removed=2, misses=1, first_day=2)
    *left, hit, miss = played = [thing for thing in site.things.values() if thing.post]
    assert (hit.decided_by, miss.state) == (BOT, state)
    assert {(thing.decided_by, thing.reason_title) for thing in left} == {("mod_01", "Be civil")}
    assert min((b.decided_at - a.decided_at).total_seconds() for a, b in pairwise(left)) >= 5
    assert len({thing.author for thing in played}) == 312
    assert [each.details for each in site.log(NAME) if each.moderator == "AutoModerator"] == [
        "Words"
    ]


def insults(count):
    texts = (text for text, _ in made_up(words=12) if "idiot" in text)
    return [DecidedComment(text, True) for text in islice(texts, count)]


def test_a_small_log_goes_through_the_replay_command(tmp_path):
    rows = [(each.text, "remove") for each in insults(3)] + [("Good game", "approve")]
    log = write_log(tmp_path / "small.csv", rows)
    rules_of(log).write_text('{"rules": [{"short_name": "Be civil", "kind": "all"}]}')
    with ScriptedModel() as model:
        found = replay.replayed(log, Settings(model=model.settings()))
    assert found == Tally(4, removed_by_people=3, clear_removals=3, automated=0, dissents=0)


@pytest.mark.slow
def test_the_real_bot_earns_removals_in_an_agreeing_subreddit():
    comments = insults(300)
    comments[::3] = [
        DecidedComment(each.text.replace("idiot", ""), False) for each in comments[::3]
    ]
    with ScriptedModel() as model:
        found = enforce.enforced(comments, RULES, model.settings(), 0.2, reverses_misses=True)
    assert found.removed > 0
    assert (found.misses, found.first_day) == (0, 1)


@needs_data
def test_the_recorded_model_audits_real_comments_for_the_real_bot():
    log = queue_logs()["nba"]
    comments = human_decisions(log)
    assert len(comments) == 1811
    with recorded_model(log) as model:
        found = enforce.enforced(comments[:12], RULES, model, 0.1, reverses_misses=False)
    assert (found.comments, found.removed) == (12, 0)
    assert 0 < found.traced < 12  # the rest are blind


@needs_data
def test_the_scripted_auditor_tells_every_real_advert_from_the_rest():
    comments = human_decisions(ADVERTS)
    script = adverts.LabelReader(comments, agrees_with_everything=False)
    proposed = [script(asked(each.text)).action is Action.REMOVE for each in comments]
    assert proposed == [each.removed for each in comments]


@pytest.mark.parametrize(("met", "verdict", "status"), [(None, "-", 0), (False, "MISSED", 1)])
def test_a_missed_target_is_shown_and_fails_the_command(capsys, met, verdict, status):
    runs = [partial(Result, {"Log": "books"}, True), partial(Result, {"Log": "art"}, met)]
    assert command.measure([Part("Title", "Method.", runs)]) == status
    assert f"Log    Verdict\nbooks  met\nart    {verdict}\n" in capsys.readouterr().out


def test_absent_data_is_an_error_and_never_a_pass(capsys, monkeypatch):
    monkeypatch.setattr(command, "queue_logs", dict)
    with pytest.raises(SystemExit, match="2"):
        command.main([])
    assert "The real logs are absent" in capsys.readouterr().err
