"""Reloads, outages and restarts."""

import contextlib

from playwright.sync_api import expect

from tests.harness import TUNE, Served, eventually
from tests.page.visiting import (
    NOTHING,
    TOKEN,
    Cable,
    ask,
    expect_written,
    kept_pitches,
    opened,
    play,
    shown,
    stray_note,
    wait_until_live,
)


def test_a_late_page_and_a_reload_have_the_piece_and_keep_the_listener(browser, service):
    service.osc("/title", "<i>Encore</i>")
    play(service, TUNE)
    with opened(browser, service.page) as page:
        eventually(lambda: kept_pitches(page) == TUNE)
        page.locator("#listener-rows").get_by_role("button", name="pop").click()
        page.reload()
        wait_until_live(page)
        eventually(lambda: kept_pitches(page) == TUNE)
        expect(page.locator("#listener-rows [aria-pressed=true] b")).to_have_text("pop")
        expect(page.locator("#programme")).to_have_text("<i>Encore</i>")
        expect(page.locator("#now-detail")).to_contain_text("guess")


def test_a_cut_is_filled_in_and_nothing_can_be_changed_meanwhile(browser, service):
    with (
        contextlib.closing(Cable(service)) as cable,
        opened(browser, f"{cable.page}#token={TOKEN}", outage=True) as page,
    ):
        page.get_by_role("button", name="Operator").click()
        play(service, TUNE[:4])
        eventually(lambda: kept_pitches(page) == TUNE[:4])
        cable.cut()
        expect(page.locator("#stale")).to_be_visible()
        expect(page.get_by_label("Learning")).to_be_disabled()
        expect(page.get_by_role("button", name="C4", exact=True)).to_be_disabled()
        page.locator("#file").set_input_files({"name": "late.mid", "mimeType": "audio/midi", "buffer": b"MThd"})
        expect(page.locator("#notice")).to_contain_text("late.mid cannot be played: the service is not connected")
        play(service, TUNE[4:])
        cable.whole = True
        expect(page.locator("#stale")).to_be_hidden()
        eventually(lambda: kept_pitches(page) == TUNE)
        assert ask(page, "state", "[it.state.missed, it.state.live.gaps, it.state.live.pieces.length]") == [0, [], 1]


def test_what_cannot_be_filled_in_is_marked_and_no_note_is_held_across_it(browser, service):
    said = [frame for frame in stray_note() if not 110.2 < frame.at < 114.9]
    with shown(browser, service, said) as page:
        expect_written(page, "not received")
        (gap,), bars = ask(page, "state", "[it.state.live.gaps, it.state.live.bars]")
        assert 110 <= gap["time"] <= 110.2 and 114.9 <= gap["end"] <= 115
        assert all(bar["end"] <= gap["time"] or bar["time"] >= gap["end"] for bar in bars)


def test_nothing_of_the_old_run_outlasts_a_restart(browser):
    with Served("--midi", "none", "--key", "F# minor") as first, opened(browser, first.page, outage=True) as page:
        page.get_by_role("button", name="Operator").click()
        expect(page.locator("#key")).to_have_value("6 minor")
        first.osc("/title", "Old")
        first.osc("/note", 60)
        expect(page.locator("#keys .sounding")).to_have_count(1)
        first.stop()
        expect(page.locator("#stale")).to_be_visible()
        with Served("--midi", "none", "--port", first.port) as second:
            expect(page.locator("#invitation")).to_be_visible()
            for place, text in {"#now-note": NOTHING, "#programme": "", "#key-and-tempo": ""}.items():
                expect(page.locator(place)).to_have_text(text)
            expect(page.locator("#key")).to_have_value("")
            expect(page.locator("#keys .sounding")).to_have_count(0)
            play(second, [0, 127], 0.1)
            eventually(lambda: kept_pitches(page) == [0, 127])


def test_a_hidden_tab_catches_up_in_one_frame(browser, service):
    hidden = "window.requestAnimationFrame = (draw) => { window.next = draw; }"
    with browser.new_page() as page:
        page.add_init_script(hidden)
        page.goto(service.page)
        play(service, TUNE * 10 + [81], 0.002)
        eventually(lambda: kept_pitches(page)[-1:] == [81])
        page.evaluate("next(performance.now())")
        assert page.locator("#now-note").text_content() == "A5"
