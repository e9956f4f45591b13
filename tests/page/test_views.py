"""Phones, Stage, the overlay, other sites' pages and the report."""

import functools
import http.server
import shutil
import threading

from playwright.sync_api import expect

from tests.harness import ROOT, Served, eventually
from tests.operating import run
from tests.page.visiting import (
    SIDEWAYS,
    STRAY,
    UPRIGHT,
    ask,
    expect_whole_on_screen,
    expect_written,
    operated,
    pixels,
    play,
    shown,
    spot_of,
    stray_chord,
    stray_note,
    visited,
)

THREE = ("default", "lieder", "pop")


def test_an_upright_phone_shows_what_is_tapped_without_scrolling(browser, service):
    with shown(browser, service, stray_note(*THREE), **UPRIGHT) as page:
        row = page.locator("#moments button").first
        assert row.bounding_box()["height"] >= 44
        row.tap()
        expect(page.locator("#choice-words")).to_contain_text("C♯5")
        expect_whole_on_screen(page, "#choice", "#go-live", "#timeline", "#open-guide")
        page.locator("#timeline").tap(position=spot_of(page, 64))
        expect(page.locator("#choice-words")).to_contain_text("E4. Chance")


def test_a_phone_without_web_midi_plays_on_its_keys_and_says_why(browser, service):
    with operated(browser, service, "delete Navigator.prototype.requestMIDIAccess", **UPRIGHT) as page:
        page.get_by_role("button", name="Keys", exact=True).tap()
        page.get_by_role("button", name="C4", exact=True).tap(position={"x": 10, "y": 50})
        expect(page.locator("#now-note")).to_have_text("C4")
        expect(page.locator("#input-note")).to_contain_text("No Web MIDI")
        page.get_by_role("button", name="Operator").tap()
        expect_whole_on_screen(page, "#title", "#open-guide")


def test_a_sideways_phone_has_room_for_the_roll_and_can_leave_stage_by_touch(browser, service):
    with shown(browser, service, stray_chord(*THREE), **SIDEWAYS) as page:
        expect_written(page, "Surprise")
        assert ask(page, "picture/picture", "it.drawn.lanes.get('surprise').top") > 180
        page.get_by_role("button", name="Stage").tap()
        expect(page.locator("header")).to_be_hidden()
        expect_whole_on_screen(page, "#now", "#harmony")
        page.get_by_role("button", name="Leave Stage").tap()
        expect(page.locator("header")).to_be_visible()


def test_stage_stays_live_and_zero_turns_it_off(browser, service):
    with shown(browser, service, stray_note(*THREE), "?stage") as page:
        page.mouse.move(300, 300)
        page.mouse.wheel(0, -200)
        page.mouse.click(300, 300)
        page.keyboard.press("ArrowLeft")
        assert ask(page, "state", "it.state.look") is None
        expect_whole_on_screen(page, "#now", "#listeners")
    with shown(browser, service, stray_note(*THREE), "?stage=0", viewport={"width": 1280, "height": 650}) as page:
        expect_whole_on_screen(page, "header", "#moments li")


def test_the_overlay_is_transparent_legible_and_never_shows_an_error(browser, service):
    with shown(browser, service, stray_note(), "?overlay=1&panels=ic") as page:
        expect_written(page, "Melody surprise")
        assert page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor") == "rgba(0, 0, 0, 0)"
        assert page.locator("button:visible, aside:visible").count() == 0 and pixels(page, 0, 1)["clear"] > 700_000
        assert pixels(page, 0.8, 1)["dark"] > 500  # The rim of its text.
        page.evaluate("socket.onclose()")
        expect(page.locator("body")).to_have_attribute("data-link", "stale")
        assert page.locator("body :visible").count() == 0


def test_panels_draw_nothing_else_and_a_mistyped_one_is_named_but_not_to_the_audience(browser, service):
    with shown(browser, service, stray_note(), "?overlay=1&panels=Now") as page:
        expect(page.locator("#now-note")).to_have_text("D4")
        assert page.locator("canvas:visible").count() == 0
    with shown(browser, service, stray_note(), "?overlay=1&panels=rol") as page:
        expect_written(page, "Surprise", "Expected next")
        expect(page.locator("#notice")).to_be_hidden()
    with shown(browser, service, stray_note(), "?panels=rol,ic") as page:
        expect(page.locator("#notice")).to_contain_text("There is no panel “rol”")


def test_a_window_with_no_room_for_the_roll_recovers(browser, service):
    with shown(browser, service, stray_note(), "?overlay=1", viewport={"width": 400, "height": 30}) as page:
        expect_written(page, "Surprise")
        page.set_viewport_size({"width": 1280, "height": 720})
        assert spot_of(page, STRAY)["y"] > 30


def test_the_report_fits_a_phone(browser, tmp_path):
    state = ROOT / "tests" / "stored" / "state-2"
    assert (
        run("export", "1-99", "--state", shutil.copytree(state, tmp_path / "s"), "-o", tmp_path / "a.html").status == 0
    )
    with visited(browser, (tmp_path / "a.html").as_uri(), **UPRIGHT) as page:
        assert page.locator("table").count() >= 2
        assert page.evaluate("Math.max(document.documentElement.scrollWidth, innerWidth)") <= 390


def test_the_canvas_example_works_from_an_admitted_site(browser):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ROOT / "examples")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://localhost:{site.server_port}"
        with (
            Served("--midi", "none", "--allow-origin", origin) as service,
            visited(browser, f"{origin}/ripples.html?port={service.port}") as page,
        ):
            blank = pixels(page, 0, 1, "canvas")["clear"]
            eventually(lambda: play(service, [60], 0.1) or pixels(page, 0, 1, "canvas")["clear"] < blank)
        site.shutdown()
