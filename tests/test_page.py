"""The page, in real Chromium."""

import base64
import contextlib
import functools
import http.server
import threading
import time

import pytest
from playwright.sync_api import expect

from tests.harness import ROOT, TUNE, Served, eventually, write_midi

QUIET = ("--midi", "none")
PIXELS = """([id, left, right]) => {
  const canvas = document.querySelector(id);
  const { data } = canvas.getContext("2d").getImageData(left * canvas.width, 40, (right - left) * canvas.width, canvas.height - 40);
  const counts = { blue: 0, yellow: 0, bright: 0, clear: 0 };
  for (let at = 0; at < data.length; at += 4) {
    const [red, green, blue, alpha] = data.subarray(at, at + 4);
    counts.clear += alpha === 0;
    if (alpha > 100) {
      counts.blue += blue > 200 && red < 110;
      counts.yellow += red > 240 && green > 200 && blue < 140;
      counts.bright += red > 150 && blue > 240;
    }
  }
  return counts;
}"""


@contextlib.contextmanager
def opened(browser, address, script=None, outage=False, **options):
    """Fails on any console error, and on any request that leaves this machine."""
    with browser.new_context(**options) as context:
        page, faults = context.new_page(), []
        page.on(
            "console",
            lambda line: (
                line.type == "error" and not (outage and "WebSocket" in line.text) and faults.append(line.text)
            ),
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("http://127.0.0.1:", "http://localhost:")) or faults.append(request.url)
            ),
        )
        if script:
            page.add_init_script(script)
        page.goto(address)
        if "ripples" not in address:
            expect(page.locator("body")).to_have_attribute("data-link", "live")
        yield page
        assert not faults


def pixels(page, left=0.0, right=0.75, canvas="#timeline"):
    return page.evaluate(PIXELS, [canvas, left, right])


def play(service, pitches, step=0.08):
    for pitch in pitches:
        service.osc("/note", pitch)
        time.sleep(step)
        service.osc("/note", pitch, 0)


def test_notes_are_coloured_by_surprise_and_can_be_revisited(browser, served):
    with opened(browser, served.page) as page:
        assert pixels(page)["blue"] == pixels(page)["yellow"] == 0
        play(served, [60, 62, 64, 62] * 6)
        eventually(lambda: pixels(page)["blue"] > 300 and pixels(page, 0.79, 0.95)["bright"] > 300)
        before = pixels(page)["yellow"]
        play(served, [73])
        expect(page.locator("#now-word")).to_have_text("a surprise!")
        eventually(lambda: pixels(page)["yellow"] > before + 20)
        page.locator("#moments button").first.click()
        expect(page.locator("#tip")).to_contain_text("C♯5 (73): a surprise!")
        expect(page.locator("#tip")).to_contain_text("Expected C4")
        spot = page.evaluate("import('./main.js').then(({ timeline }) => timeline.roll.drawn[2])")
        page.locator("#timeline").hover(position={"x": spot["x"] + 2, "y": spot["y"]})
        expect(page.locator("#tip")).to_contain_text("E4 (64)")
        page.get_by_role("button", name="Go live").press("Enter")
        expect(page.locator("#pause")).to_have_text("Pause")


def test_harmony_and_several_listeners_are_shown(browser):
    with Served(*QUIET, "--model", "lieder", "--model", "pop") as service, opened(browser, service.page) as page:
        for name in ("C", "F", "G7"):
            service.osc("/chord", name)
            service.osc("/beat")
            play(service, [72], 0.3)
        expect(page.locator("#roman")).to_have_text("V7")
        expect(page.locator("#key-and-tempo")).to_contain_text("C major")
        expect(page.locator("#next-chords span")).to_have_count(3)
        expect(page.locator("#listener-rows b")).to_have_text(["lieder", "pop"])
        expect(page.locator("#listener-rows button").last).to_contain_text("bits")
        assert pixels(page, 0, 1, "#squares")["bright"] > 100


def test_keys_midi_files_and_controls_reach_the_service(browser, served, tmp_path):
    keyboard = (
        "navigator.requestMIDIAccess = async () => ({ inputs: new Map([[0, (window.port = { name: '<i>Keys' })]]) })"
    )
    with opened(browser, served.page, keyboard) as page, served.subscribe() as client:
        page.get_by_role("button", name="Sound").click()
        page.keyboard.press("d")
        page.get_by_role("button", name="G4", exact=True).click(position={"x": 10, "y": 60})
        page.get_by_role("button", name="Use a MIDI keyboard").click()
        expect(page.locator("#input-note")).to_have_text("Hearing <i>Keys")
        page.evaluate("port.onmidimessage({ data: new Uint8Array([0x90, 71, 90]) })")
        assert [client.next("note")["pitch"] for _ in range(3)] == [64, 67, 71]
        drop = """(text) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0))], "tune.mid"));
          dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        page.evaluate(drop, base64.b64encode(write_midi(tmp_path / "tune.mid", TUNE, 60).read_bytes()).decode())
        assert [client.next("note")["pitch"] for _ in TUNE] == TUNE
        page.get_by_role("button", name="Operator").press("Enter")
        page.locator("#key").select_option("6 minor")
        page.get_by_label("Learning").uncheck()
        client.next("status", source="learning", cause="off")
        served.osc("/beat")
        client.next("beat", key={"tonic": 6, "mode": "minor"})
        page.get_by_role("button", name="New piece").click()
        client.next("reset")
        served.osc("/<b>bold</b>")
        expect(page.locator("#refused")).to_contain_text("/<b>bold</b>")
        expect(page.locator("#latency")).to_contain_text("ms")


def test_it_shows_an_outage_and_reconnects(browser):
    with Served(*QUIET) as first, opened(browser, first.page, outage=True) as page:
        first.stop()
        expect(page.locator("#stale")).to_be_visible()
        with Served(*QUIET, "--port", first.port) as second:
            expect(page.locator("#stale")).to_be_hidden(timeout=10_000)
            play(second, [0, 127])
            expect(page.locator("#now-note")).to_have_text("G9")


def test_a_hidden_tab_catches_up_in_one_frame(browser, served):
    with (
        opened(browser, served.page, "window.requestAnimationFrame = (draw) => { window.next = draw; }") as page,
        served.subscribe() as client,
    ):
        play(served, TUNE * 20 + [81], 0.002)
        client.next("note", pitch=81)
        page.wait_for_timeout(300)
        page.evaluate("next(performance.now())")
        assert page.locator("#now-note").text_content() == "A5"


def test_the_overlay_is_transparent_and_has_only_its_panels(browser, served):
    with opened(browser, served.page + "?overlay=1&panels=ic") as page:
        play(served, TUNE)
        eventually(lambda: pixels(page, 0, 1)["blue"] + pixels(page, 0, 1)["yellow"] > 100)
        assert page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor") == "rgba(0, 0, 0, 0)"
        assert page.locator("button:visible, aside:visible").count() == 0 and pixels(page, 0, 1)["clear"] > 700_000


def test_a_phone_without_web_midi_fits_and_says_why(browser, served):
    phone = {"viewport": {"width": 375, "height": 667}, "has_touch": True}
    with opened(browser, served.page, "delete Navigator.prototype.requestMIDIAccess", **phone) as page:
        page.get_by_role("button", name="C4", exact=True).tap()
        expect(page.locator("#now-note")).to_have_text("C4")
        expect(page.locator("#input-note")).to_contain_text("No Web MIDI")
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_window_with_no_room_for_the_roll_recovers(browser, served):
    with opened(browser, served.page + "?overlay=1", viewport={"width": 400, "height": 30}) as page:
        play(served, TUNE)
        page.set_viewport_size({"width": 1280, "height": 720})
        eventually(lambda: pixels(page, 0.79, 0.95)["bright"] > 300)


@pytest.mark.parametrize(("fragment", "controls"), [("", False), ("#token=open-sesame", True)])
def test_only_a_client_with_the_token_sees_controls(browser, fragment, controls):
    with (
        Served(*QUIET, env={"LISTENER_TOKEN": "open-sesame"}) as service,
        opened(browser, service.page + fragment) as page,
    ):
        assert page.locator("#operate").is_visible() == page.locator("#keys").is_visible() == controls


def test_the_canvas_example_works_from_an_admitted_site(browser):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ROOT / "examples")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://localhost:{site.server_port}"
        with (
            Served(*QUIET, "--allow-origin", origin) as service,
            opened(browser, f"{origin}/ripples.html?port={service.port}") as page,
        ):
            blank = pixels(page, 0, 1, "canvas")["clear"]
            eventually(lambda: play(service, [60]) or pixels(page, 0, 1, "canvas")["clear"] < blank)
        site.shutdown()
