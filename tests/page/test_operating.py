"""The operator's desk."""

import shutil

import mido
from playwright.sync_api import expect

from tests.harness import ROOT, TUNE, Served, eventually
from tests.page.visiting import NOTHING, kept_pitches, opened, operated, play


def open_desk(page):
    page.get_by_role("button", name="Operator").click()


def downloaded(page, label):
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=label, exact=True).click()
    return download.value.path()


def test_controls_reach_the_service_and_another_page_shows_them(browser, service):
    with operated(browser, service) as page, service.subscribe() as client:
        open_desk(page)
        page.get_by_role("textbox", name="Title").fill("Nocturne")
        page.keyboard.press("Enter")
        page.locator("#key").select_option("6 minor")
        page.get_by_label("Melody channel").select_option("3")
        page.get_by_label("Learning").click()
        page.get_by_role("checkbox", name="Recording").click()
        wanted = {"title": "Nocturne", "key": {"tonic": 6, "mode": "minor"}, "melody_channel": 3}
        client.next("controls", learning=False, recording=False, **wanted)
        with operated(browser, service) as other:
            open_desk(other)
            for place, value in {"#title": "Nocturne", "#key": "6 minor", "#channel": "3"}.items():
                expect(other.locator(place)).to_have_value(value)
            assert not other.locator("#learn").is_checked() and not other.locator("#record").is_checked()
        service.osc("/note", 60, 80, 3)
        expect(page.locator("#programme")).to_have_text("Nocturne")
        page.get_by_role("button", name="New piece").click()
        expect(page.locator("#key")).to_have_value("")
        expect(page.locator("#title")).to_have_value("")
        service.osc("/<b>bold</b>")
        expect(page.locator("#refused")).to_contain_text("/<b>bold</b>")
        expect(page.locator("#latency")).to_contain_text(" ms")


def test_a_checkpoint_is_saved_and_returned_to(browser, service):
    with operated(browser, service) as page, service.subscribe() as client:
        open_desk(page)
        for name, outcome in (("a/b", "A checkpoint's name is"), ("soundcheck", "Saved soundcheck.")):
            page.get_by_label("Checkpoint's name").fill(name)
            page.get_by_role("button", name="Save").click()
            expect(page.locator("#desk")).to_contain_text(outcome)
        page.get_by_role("button", name="Return to it").click()
        client.next("status", cause="returned to checkpoint soundcheck")
        expect(page.locator("#desk")).to_contain_text("Returned to soundcheck.")


def test_past_performances_are_listed_opened_and_downloaded(browser, service):
    with operated(browser, service) as page:
        open_desk(page)
        for title, pitches in (("Rehearsal", TUNE), ("<i>Concert", [*TUNE, 50])):
            service.osc("/title", title)
            play(service, pitches, 0.06)
            service.osc("/reset")
        expect(page.locator("#performances li").first).to_contain_text("<i>Concert")
        page.get_by_role("checkbox", name="Rehearsal").check()
        assert [m.note for m in mido.MidiFile(downloaded(page, "MIDI")) if m.type == "note_on" and m.velocity] == TUNE
        page.get_by_role("checkbox", name="Concert").check()
        assert "&lt;i&gt;Concert (no." in downloaded(page, "Compare").read_text()
        page.get_by_role("button", name="Open Rehearsal").click()
        expect(page.locator("#link")).to_have_text("Past performance", timeout=60_000)
        expect(page.locator("#programme")).to_have_text("Rehearsal")
        expect(page.locator("#now-note")).not_to_have_text(NOTHING)
        assert kept_pitches(page) == TUNE
        page.get_by_role("button", name="Go live").click()
        expect(page.locator("#link")).to_have_text("Live")


def test_a_recording_of_the_first_release_opens(browser, tmp_path):
    state = shutil.copytree(ROOT / "tests" / "stored" / "state-1", tmp_path / "state")
    with Served("--midi", "none", "--state", state) as service, opened(browser, service.page) as page:
        open_desk(page)
        page.get_by_role("button", name="Open Performance 1").click()
        eventually(lambda: kept_pitches(page) == TUNE, 60)
        expect(page.locator("#no-moments")).to_contain_text("found no moments")
        expect(page.locator("#now-detail")).to_contain_text("Chance")
