"""Playing from the page, and being told why one cannot."""

import base64

from playwright.sync_api import expect

from tests.harness import TUNE, write_midi
from tests.page.visiting import TOKEN, opened, operated

KEYBOARD = """
  window.port = { id: "one", type: "input", name: "<i>Keys" };
  navigator.requestMIDIAccess = async () => (window.access = { inputs: new Map([["one", port]]) });
"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0))], name));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def drop(page, name, data):
    page.evaluate(DROP, [name, base64.b64encode(data).decode()])


def test_letters_keys_and_a_midi_keyboard_play(browser, service):
    with operated(browser, service, KEYBOARD) as page, service.subscribe() as client:
        page.get_by_role("button", name="Sound").click()
        page.get_by_role("button", name="Operator").click()
        page.locator("#key").select_option("6 minor")
        page.locator("#key").press("d")
        page.keyboard.press("x")
        page.keyboard.press("w")
        expect(page.get_by_role("button", name="G♯5", exact=True)).to_have_text("Y")
        expect(page.get_by_role("button", name="C5", exact=True)).to_have_text("AC5")
        page.get_by_role("button", name="G4", exact=True).click(position={"x": 20, "y": 34})
        page.get_by_role("textbox", name="Title").press_sequentially("sad")
        page.get_by_role("button", name="Use a MIDI keyboard").click()
        expect(page.locator("#input-note")).to_have_text("Hearing <i>Keys")
        page.evaluate("port.onmidimessage({ data: new Uint8Array([0x90, 71, 90]) })")
        assert [client.next("note", listener="pop")["pitch"] for _ in range(4)] == [64, 73, 67, 71]
        page.evaluate("port.state = 'disconnected'; access.onstatechange({ port })")
        client.next("sound", pitch=71, velocity=0)
        expect(page.locator("#key")).to_have_value("6 minor")


def test_a_file_is_named_while_it_plays_and_can_be_stopped_and_a_bad_one_is_refused(browser, service, tmp_path):
    file, name = write_midi(tmp_path / "tune.mid", TUNE * 20).read_bytes(), "<b>" + "long" * 40
    with operated(browser, service) as page:
        for data, cause in ((b"", "it is empty"), (file[:12], "")):
            drop(page, f"{len(data)}.mid", data)
            expect(page.locator("#notice")).to_contain_text(f"{len(data)}.mid cannot be played: {cause}")
        expect(page.locator("#stop")).to_be_hidden()
        drop(page, f"{name}.mid", file)
        expect(page.locator("#programme")).to_have_text(name)
        expect(page.locator("#notice")).to_be_hidden()
        expect(page.locator("#input-note")).to_contain_text("ends the file: <b>long")
        assert page.evaluate("document.body.scrollWidth") == 1280
        page.get_by_role("button", name="Stop").click()
        expect(page.locator("#stop")).to_be_hidden()
        expect(page.locator("#input-note")).to_have_text("")


def test_a_watcher_is_told_why_and_a_token_can_be_added_to_the_open_page(browser, service):
    with opened(browser, service.page) as page:
        expect(page.locator("#invitation")).to_contain_text("Playing needs the service's token")
        page.evaluate("location.hash = 'token=wrong%'")
        expect(page.locator("#watching")).to_contain_text("the token in the address is not this service's")
        assert not page.locator("#keys").is_visible() and not page.locator("#open-desk").is_visible()
        page.evaluate(f"location.hash = 'token={TOKEN}'")
        expect(page.locator("#keys")).to_be_visible()
        expect(page.locator("#invitation")).to_contain_text("Play the keys")
