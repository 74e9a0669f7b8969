"""The console in real Chromium, over the real bot, a practice subreddit and a scripted model."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from bot.console import search
from bot.console.access import sign_in_link
from bot.console.server import serving
from bot.sandbox import ListedRule
from tests.support.console import HOME, code, invitation
from tests.support.model_server import keywords
from tests.support.world import NAME, RULES

pytestmark = pytest.mark.browser
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Browser tests need chromium on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def visit(world, browser):
    """Serves the world, and opens a signed-in page. Any script or policy error fails the test."""
    with ExitStack() as stack:
        faults = []

        def open_page(path="/", **options):
            address = stack.enter_context(
                serving(world.settings, world.store, port=0, clock=world.clock)
            )
            page = stack.enter_context(browser.new_context(base_url=address, **options)).new_page()
            page.on("pageerror", faults.append)
            page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked))
            page.goto(path)
            expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
            page.goto(sign_in_link(address, invitation(world)))
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("button", name="Sign out").wait_for()
            return page

        yield open_page
        assert faults == []


def decide(world, *texts):
    items = [world.reported(text) for text in texts]
    world.step()
    for item in items:
        world.site.remove(item)
    world.step()
    return items


def test_signing_in_leads_to_the_trace_where_markup_stays_text(world, visit):
    world.start()
    item = world.reported("You idiot <script>document.title = 'ran'</script>")
    world.step()

    page = visit(f"/c/{code(world, item)}")

    expect(page.get_by_role("heading", level=1)).to_have_text("Would remove: Be civil")
    expect(page.locator("mark")).to_have_text("idiot")
    expect(page.get_by_label("The item")).to_contain_text("<script>document.title")
    assert page.title().endswith("modgate")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_reviewing_one_key_at_a_time(world, visit):
    world.start()
    items = decide(world, "Seeds for sale", "Nice beans", "Is it a weed?")
    page = visit(f"{HOME}/review")

    for key, shown in (
        ("r", "Saved: remove."),
        ("z", "Either is fine"),
        ("2", "under “No advertising”. You have reviewed 1 case."),
        ("a", "Saved: approve."),
        ("e", "Nothing is left to review"),
    ):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.get_by_role("main")).to_contain_text(shown)

    reviews = {(case.review, case.review_rule) for item in items for case in world.cases(item)}
    assert reviews == {("remove", "C2"), ("approve", None), ("either", None)}


@pytest.mark.parametrize("scripts", [True, False])
def test_trying_a_draft(world, visit, scripts):
    world.start()
    decide(world, *(f"Football match {number}" for number in range(8)))
    page = visit(f"{HOME}/rules", java_script_enabled=scripts)

    page.get_by_role("link", name="Reword Stay on topic").click()
    draft = page.get_by_label("The draft")
    draft.fill(draft.input_value().replace("Keep it relevant.", "No sport."))
    page.get_by_role("button", name="See the cost").click()
    world.model.script = keywords({"football": "C3"})
    page.get_by_role("button", name="Try it").click()

    expect(page.get_by_role("heading", name="8 past decisions")).to_be_visible()
    expect(page.locator("ins")).to_have_text("No sport.")


def test_pausing_and_undoing_on_a_phone(world, visit):
    world.open_gate(mode="enforce")
    item = world.insult()
    world.step()
    page = visit(viewport={"width": 360, "height": 740}, has_touch=True)

    page.get_by_role("link", name="Controls").tap()
    page.get_by_role("button", name="Pause").tap()
    expect(page.get_by_role("heading", name="The bot is paused")).to_be_visible()
    page.get_by_role("checkbox", name="You are an idiot").check()
    page.get_by_role("button", name="Undo the ticked ones").tap()
    page.get_by_role("button", name="Undo", exact=True).tap()
    expect(page.get_by_role("status")).to_contain_text("Undo requested")
    world.step()
    page.reload()

    expect(page.get_by_role("main")).to_contain_text("It is approved, and visible again")
    assert world.community().paused_by == "alice"
    assert world.site.item(item).state == "approved"


def test_a_search_carries_on_by_itself(world, visit, monkeypatch):
    monkeypatch.setattr(search, "STRETCH", 2)
    monkeypatch.setattr(search, "SECONDS", 0)
    world.start()
    decide(world, "The oldest marrow")
    decide(world, *(f"Bean {number}" for number in range(7)))
    page = visit(f"{HOME}/history")

    page.get_by_role("searchbox").fill("marrow")
    page.keyboard.press("Enter")

    expect(page.locator("#found li")).to_contain_text(["The oldest marrow"])
    expect(page.locator("#found li")).to_have_count(1)
    expect(page.get_by_text("Keep looking")).to_have_count(0)


def test_no_page_is_wider_than_a_small_phone(world, visit):
    world.site.set_rules(NAME, (ListedRule("W" * 100, "W" * 400), *RULES[1:]))
    world.start()
    [item] = decide(world, f"idiot {'W' * 2000}")
    world.insult()
    world.step()
    page = visit(viewport={"width": 320, "height": 600}, color_scheme="dark")

    parts = ("queue", "history?audit=clear", "review", "rules", "rules/1", "drafts", "reports")
    for path in (HOME, f"/c/{code(world, item)}", *(f"{HOME}/{part}" for part in parts)):
        page.goto(path)
        assert page.locator("html").evaluate("page => page.scrollWidth") == 320, path
