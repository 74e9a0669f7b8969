import re

import pytest
from sqlmodel import delete

from bot.console import counting, search
from bot.console.marking import with_changes, with_evidence
from bot.store.tables import CaseText, Decision
from bot.views.terminal import trace_lines
from bot.views.trace import trace_of
from tests.support.console import HOME, code, signed_in
from tests.support.world import EASY_GATE, NAME

ALL_BLIND = {"gate": EASY_GATE | {"blind_share_shut": 1}}


def listed(visitor, page="history", **query):
    response = visitor.get(f"{HOME}/{page}", params=query)
    assert response.status_code == 200
    return re.findall(r'class="text" dir="auto" href="/c/(\w+)"', response.text)


def test_a_trace_shows_the_item_in_context_and_the_rule_as_it_read_then(world):
    world.start()
    item = world.reported("Only an IDIOT waters at noon", parent=world.comment("I water at noon"))
    world.step()
    alice = signed_in(world)

    page = f"/c/{code(world, item)}"

    assert "Only an <mark>IDIOT</mark> waters" in alice.get(page).text
    words = alice.read(page)
    for expected in (
        "Would remove: Be civil",
        "has not yet earned the right",
        "In the post What are you growing?",
        "In reply to I water at noon",
        "Do not insult other people. As it read then, in version 1.",
        "Stability",
    ):
        assert expected in words
    assert not re.search(r"\b(L[123]|C\d|AI)\b", words)


def test_filters_and_search(world):
    world.start()
    texts = "You idiot, ÉMILE", "Football is 100% on tonight", "Water 1000 beds"
    items = [world.reported(text, author=f"user{n}") for n, text in enumerate(texts)]
    world.step()
    world.site.remove(items[2])
    world.step()
    alice = signed_in(world)
    insult, football, advice = (code(world, item) for item in items)

    assert set(listed(alice, "queue")) == {insult, football}
    for query, expected in (
        ({"q": "IDIOT you"}, {insult}),
        ({"q": "émile"}, {insult}),
        ({"q": "100%"}, {football}),
        ({"q": "u/User2"}, {advice}),
        ({"q": "' OR 1=1 --\0"}, set()),
        ({"proposed": "remove"}, {insult, football}),
        ({"proposed": "remove", "audit": "clear"}, {insult}),
        ({"rule": "C3", "audit": "ambiguous"}, {football}),
        ({"outcome": "disagreed"}, {advice}),
        ({"outcome": "acted"}, set()),
        ({"verdict": "remove"}, {advice}),
    ):
        assert set(listed(alice, **query)) == expected, query
    for reference in (f"#{insult}", items[0]):
        assert alice.get(f"{HOME}/history", params={"q": reference}).url.path == f"/c/{insult}"
    assert alice.get(f"{HOME}/history?audit=nonsense").status_code == 400

    with world.store.write() as session:
        session.exec(delete(CaseText))
    assert listed(alice, q="idiot") == []
    assert "Its text has been erased" in alice.read(f"/c/{insult}")


@pytest.mark.parametrize("seconds", [0, 60])
@pytest.mark.slow
def test_paging_meets_every_case_once_however_early_a_search_stops(world, monkeypatch, seconds):
    for name, value in {"PAGE": 2, "STRETCH": 3, "SECONDS": seconds}.items():
        monkeypatch.setattr(search, name, value)
    world.start()
    items = [world.insult() if n in (0, 1, 2, 6, 11) else world.advice() for n in range(12)]
    world.step()
    alice, met, onward = signed_in(world), [], "?q=idiot"

    while onward:
        page = alice.get(f"{HOME}/history{onward}").text
        met += re.findall(r'class="text" dir="auto" href="/c/(\w+)"', page)
        link = re.search(r'class="button" href="(\?[^"]+)"', page)
        onward = link and link[1].replace("&amp;", "&")

    assert sorted(met) == sorted(code(world, items[n]) for n in (0, 1, 2, 6, 11))


def test_a_trace_shows_the_flair_and_what_weighed(world):
    world.start().step()
    post = world.site.post(NAME, "Which idiot planted this?", author="newcomer")
    world.site.report(post, "Rude")
    world.step()
    [decision] = world.decisions(post)
    with world.store.write() as session:
        session.get_one(CaseText, decision.case_id).flair = "<b>Plant ID</b>"
        stored = session.get_one(Decision, decision.id)
        stored.weighed, stored.score, stored.tier = [("filter", 1.5, 92, 93)], 1.5, 0
    with world.store.read() as session:
        printed = " ".join(trace_lines(trace_of(session, world.cases(post)[0])))

    for words in (signed_in(world).read(f"/c/{code(world, post)}"), " ".join(printed.split())):
        assert "Flair: <b>Plant ID</b>" in words
        assert "Moderators removed 92 of 93 items from this filter." in words
        assert "bot is very sure" in words
        assert "does not count towards the bot's record" in words


def test_no_page_depends_on_a_blind_proposal_until_it_is_decided(world):
    world.start(sections=ALL_BLIND)
    world.site.remove(first := world.insult())
    world.step()
    assert world.cases(first)
    alice = signed_in(world)

    def figures():
        overview = alice.read(HOME)
        sums = overview[overview.index("Where it may act") :], alice.read(f"{HOME}/rules")
        payoff = overview[overview.index("What the bot can take") : overview.index("Can we turn")]
        return payoff, *sums, alice.read(f"{HOME}/reports").partition("In short")[2]

    before = figures()
    items = [world.insult(), world.advice(), world.reported("Football!"), world.reported("Buy now")]
    world.step(seconds=1)
    blind = {code(world, item) for item in items}
    assert all(decision.hidden for item in items for decision in world.decisions(item))

    assert figures() == before
    assert set(listed(alice, "queue")) == blind
    assert alice.read(f"{HOME}/queue").count("Blind case") == 4
    menus = {"proposed": search.PROPOSALS, "audit": search.AUDITS, "outcome": search.OUTCOMES}
    for name, choices in (menus | {"rule": ("C1", "C2", "C3")}).items():
        assert not any(blind & set(listed(alice, **{name: choice})) for choice in choices)
    for each in blind:
        assert not re.search("Would|Be civil|Reasoning|Similar", alice.read(f"/c/{each}"))
        assert "<mark>" not in alice.get(f"/c/{each}").text
        assert alice.get(f"{HOME}/review?again={each}").status_code == 404

    world.site.remove(items[3])
    world.step()
    assert "Would remove: No advertising" in alice.read(f"/c/{code(world, items[3])}")
    assert "Removals under “No advertising”" in alice.read(HOME)


@pytest.mark.slow
def test_a_large_community_is_counted_in_the_background_to_the_same_result(world, monkeypatch):
    world.open_gate()
    alice, pages = signed_in(world), [HOME, f"{HOME}/rules", f"{HOME}/reports"]
    at_once = [alice.read(page) for page in pages]
    monkeypatch.setattr(counting, "LARGE", 3)
    assert [alice.read(page) for page in pages] == at_once
    assert f"r/{NAME}" in alice.get(HOME).text


@pytest.mark.parametrize(
    ("text", "evidence", "expected"),
    [
        ("class ass", "ass", "class <mark>ass</mark>"),
        (
            "You’re a **total** fool!",
            '"you\'re a total fool"',
            "<mark>You’re a **total** fool</mark>!",
        ),
        ("Straße <b> weg", "WEG", "Straße &lt;b&gt; <mark>weg</mark>"),
        ("你是笨蛋吗", "笨蛋", "你是<mark>笨蛋</mark>吗"),
        ("a <i>", "<i>", "a <mark>&lt;i&gt;</mark>"),
        ("kind words", "invented", "kind words"),
        ("kind words", "", "kind words"),
    ],
)
def test_evidence_is_marked(text, evidence, expected):
    assert with_evidence(text, evidence) == expected


def test_changed_words_are_marked():
    marked = with_changes("Do not <insult> people here.", "Do not mock people here. Ever.")
    assert marked.startswith("Do not <del>&lt;insult&gt; </del><ins>mock </ins>people ")
    assert with_changes("a " * 9000, "b " * 9000).count("<ins>") == 1
