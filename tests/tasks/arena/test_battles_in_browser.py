"""A visitor's message and vote are kept true through Back, reloads, lost replies, second tabs and phones."""

import threading
import time

import pytest
from playwright.sync_api import expect

from judgebench.data.labelling.vote_store import read_store
from judgebench.errors import CallsFailedError
from judgebench.models.interface import Reply
from judgebench.tasks.arena.streaming import Contender
from tests.browser import PHONE, visit
from tests.tasks.arena.sites import NAMES, contender, good_and_poor, streaming
from tests.tasks.arena.test_site_in_browser import browser, say  # noqa: F401 (a fixture)

pytestmark = pytest.mark.slow


@pytest.fixture
def page_of(browser):  # noqa: F811
    return lambda client, *more, **options: visit(browser, client.url, *more, **options)


def stumbling(on, hangs=None):
    """It fails, or hangs, on this message."""

    def reply(messages):
        if messages[-1].content == on:
            hangs.wait(30) if hangs else time.sleep(0.3)
            raise CallsFailedError("down")
        return "Fine."

    return contender(NAMES[1], reply)


def vote(page):
    page.click("[data-vote=tie]")
    expect(page.locator("#outcome")).to_contain_text("Your vote")


@pytest.mark.parametrize("leave", ["back", "reload"])
def test_a_message_and_what_was_typed_while_waiting_are_kept(page_of, site, leave):
    hangs = threading.Event()
    with page_of(site([good_and_poor()[0], stumbling("Slow one", hangs)])) as seen:
        page = seen.page
        say(page, "Slow one")
        expect(page.locator("#prompt")).to_have_value("")
        page.fill("#prompt", "And more")
        if leave == "back":
            page.goto("about:blank")
            page.go_back()
        else:
            page.reload()
        expect(page.locator("#outcome")).to_contain_text("Your message is kept")
        expect(page.locator("#prompt")).to_have_value("Slow one\nAnd more")
        hangs.set()


@pytest.mark.parametrize("earlier", [[], ["Hello"]])
def test_a_name_in_a_turn_that_failed_still_spoils_the_vote(page_of, site, store, earlier):
    talker = contender(NAMES[0], lambda said: "I am ChatGPT." if said[-1].content == "Who?" else "Hi.")
    with page_of(site([talker, stumbling("Who?")])) as seen:
        for message in earlier:
            say(seen.page, message)
            expect(seen.page.locator("#votes")).to_be_visible()
        say(seen.page, "Who?")
        expect(seen.page.locator(".failures")).to_be_visible()
        seen.page.reload()
        say(seen.page, "Never mind")
        expect(seen.page.locator(".turn .said")).to_have_count(2 * len(earlier) + 2)
        vote(seen.page)
    assert (read_store(store).flagged, read_store(store).votes) == (1, [])


def test_the_finished_turns_take_a_vote_when_a_follow_up_fails(page_of, site, store):
    with page_of(site([good_and_poor()[0], stumbling("Second")])) as seen:
        say(seen.page, "First")
        expect(seen.page.locator("#votes")).to_be_visible()
        say(seen.page, "Second")
        expect(seen.page.locator("#outcome")).to_contain_text("can still vote")
        vote(seen.page)
        expect(seen.page.locator(".turn")).to_have_count(1)
    assert read_store(store).battles[0].question.turns == ("First",)


def test_a_vote_is_stored_against_the_turns_that_it_saw(page_of, site, store):
    client = site(good_and_poor())
    with page_of(client) as seen:
        say(seen.page, "First")
        expect(seen.page.locator("#votes")).to_be_visible()
        battle = seen.page.evaluate("JSON.parse(sessionStorage.battle).id")
        elsewhere = client.ask("From a second tab", battle)[-1]
        say(seen.page, "Second")
        expect(seen.page.locator(".said strong")).to_have_count(2)
        expect(seen.page.locator("#votes")).to_be_visible()
        assert client.post("vote", battle=battle, vote="a", seen=elsewhere["seen"]) == {"error": "battle_changed"}
        client.ask("Its reply is lost", battle)
        vote(seen.page)
    assert read_store(store).battles[0].question.turns == ("First", "Second")


def test_a_model_that_reasons_for_long_is_shown_as_thinking(page_of, site):
    def stream(request):
        for _ in range(15):
            time.sleep(0.2)
            yield ""
        yield Reply(id=request.id, text="Four.")

    with page_of(site([good_and_poor()[0], Contender(NAMES[1], {}, streaming(stream))], patience=1)) as seen:
        say(seen.page, "Two and two?")
        expect(seen.page.locator(".thinking")).to_have_text("Thinking…")
        expect(seen.page.locator("#conversation")).to_contain_text("Four.")
        expect(seen.page.locator(".thinking")).to_have_count(0)


def test_on_a_phone_return_is_a_new_line_and_no_button_appears_ready_under_the_finger(page_of, site):
    with page_of(site(good_and_poor()), PHONE, has_touch=True, is_mobile=True) as seen:
        page = seen.page
        say(page, "Half a message")
        expect(page.locator("#prompt")).to_have_value("Half a message\n")
        page.evaluate(
            """() => new MutationObserver((_, observer) => {
              const votes = document.getElementById("votes");
              if (!votes.checkVisibility({ visibilityProperty: true })) return;
              observer.disconnect();
              votes.querySelector("button").click();
            }).observe(document.getElementById("votes"), { attributes: true })"""
        )
        page.tap("#send")
        expect(page.locator("[data-vote=a]")).to_be_enabled()
        assert not [url for url in seen.requests if url.endswith("/vote")]


def test_tables_formulas_roles_and_names_reach_the_voter_and_the_leaderboard(page_of, site):
    text = "I am Gemma, with facts.\n\n| a | b |\n|---|---|\n| $$ | `x|y` |\n| $$$ | $\\cancel{2}$ |\n\n$\\$18$"
    names = ["gpt-4.1:2025-04-14", "with-facts"]
    with page_of(site([contender(name, lambda _: text) for name in names])) as seen:
        page = seen.page
        say(page, "Hello")
        vote(page)
        expect(page.locator(".said").first.locator("td")).to_have_text(["$$", "x|y", "$$$", "$\\cancel{2}$"])
        expect(page.locator(".said math").first).to_have_text("$18")
        page.click("[data-tab=leaderboard]")
        expect(page.locator("#board")).to_contain_text("Votes counted: 1.")
        assert sorted(page.locator("#ratings tbody .name").all_text_contents()) == names


def test_a_long_formula_in_a_line_scrolls_within_its_box(page_of, site):
    text = f"So ${' + '.join(f'{n}x^{n}' for n in range(1, 10)) * 4}$ it is."
    with page_of(site([contender(name, lambda _: text) for name in NAMES[:2]])) as seen:
        page = seen.page
        say(page, "Expand it.")
        expect(page.locator(".said math")).to_have_count(2)
        assert page.locator(".said").first.evaluate("said => (said.scrollTo(100, 0), said.scrollLeft)") == 100
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_scroll_and_selection_in_a_finished_answer_are_left_alone(page_of, site):
    finish = threading.Event()

    def stream(request):
        while not finish.wait(0.1):
            yield "more "
        yield Reply(id=request.id, text="Done.")

    wide = contender(NAMES[0], lambda _: f"```\n{'wide-' * 200}\n```\n\nThe **end**")
    with page_of(site([wide, Contender(NAMES[1], {}, streaming(stream))])) as seen:
        page = seen.page
        say(page, "Hello")
        page.locator(".box:not(.writing) strong").evaluate("word => getSelection().selectAllChildren(word)")
        page.locator("pre").evaluate("code => code.scrollTo(150, 0)")
        page.wait_for_timeout(1300)
        finish.set()
        expect(page.locator("[data-vote=a]")).to_be_enabled()
        assert page.evaluate("[String(getSelection()), document.querySelector('pre').scrollLeft]") == ["end", 150]


def test_a_failed_turn_waits_for_the_word_that_an_input_method_is_composing(page_of, site):
    fail = threading.Event()
    with page_of(site([good_and_poor()[0], stumbling("First", fail)])) as seen:
        page, keyboard = seen.page, seen.page.context.new_cdp_session(seen.page)
        say(page, "First")
        expect(page.locator("#prompt")).to_have_value("")
        keyboard.send("Input.imeSetComposition", {"text": "にほ", "selectionStart": 2, "selectionEnd": 2})
        fail.set()
        expect(page.locator(".failures")).to_be_visible()
        expect(page.locator("#send")).to_be_enabled()
        keyboard.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
        keyboard.send("Input.insertText", {"text": "日本"})
        expect(page.locator("#prompt")).to_have_value("First\n日本")


@pytest.mark.parametrize(("clicks", "turns"), [(["#send", "[data-vote=a]"], 2), (["[data-vote=a]", "#send"], 1)])
def test_a_vote_and_a_message_at_once_leave_no_turn_unfinished(page_of, site, clicks, turns):
    with page_of(site(good_and_poor())) as seen:
        page = seen.page
        say(page, "First")
        expect(page.locator("[data-vote=a]")).to_be_enabled()
        page.fill("#prompt", "Second")
        page.evaluate("names => names.forEach(name => document.querySelector(name).click())", clicks)
        expect(page.locator(".asked").last).to_have_text("Second")
        expect(page.locator("[data-vote=a]")).to_be_enabled()
        expect(page.locator(".turn")).to_have_count(turns)
        expect(page.locator("#outcome")).to_be_hidden()
