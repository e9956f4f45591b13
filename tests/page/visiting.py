"""Opening the page: on a real service, through a cable that can be cut, or on frames that were worked out beforehand."""

import contextlib
import functools
import socket
import threading
import time

import msgspec
from playwright.sync_api import expect

from listener import frames
from tests.harness import heard, melody, played

TOKEN = "open+sesame/="
NOTHING = "\N{EN DASH}"
UPRIGHT = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
SIDEWAYS = UPRIGHT | {"viewport": {"width": 800, "height": 390}}
PIXELS = """([id, left, right]) => {
  const canvas = document.querySelector(id);
  const { data } = canvas.getContext("2d").getImageData(left * canvas.width, 0, (right - left) * canvas.width, canvas.height);
  const counts = { blue: 0, yellow: 0, bright: 0, dark: 0, clear: 0 };
  for (let at = 0; at < data.length; at += 4) {
    const [red, green, blue, alpha] = data.subarray(at, at + 4);
    counts.clear += alpha === 0;
    if (alpha > 100) {
      counts.blue += blue > 200 && red < 110;
      counts.yellow += red > 240 && green > 200 && blue < 140;
      counts.bright += red > 150 && blue > 240;
      counts.dark += red + green + blue < 60;
    }
  }
  return counts;
}"""
STAND_IN = """
  window.WebSocket = class {
    static OPEN = 1;
    readyState = 1;
    constructor() { window.socket = this; }
    hear(frame) { this.onmessage({ data: JSON.stringify(frame) }); }
    send() { setTimeout(() => this.hear({ type: "pong", at: window.clock })); }
    close() {}
  };
  window.tell = (said) => {
    window.clock = said.at(-1).at;
    for (const frame of said) socket.hear(frame);
  };
  window.written = new Set();
  const { fillText } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
    written.add(text);
    fillText.call(this, text, ...place);
  };
"""


@contextlib.contextmanager
def visited(browser, address, script=None, outage=False, **options):
    """Fails on any console error, and on any request that leaves this machine."""
    with browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options) as context:
        page, faults = context.new_page(), []

        def note_console(line):
            if line.type == "error" and not (
                outage and ("WebSocket" in line.text or "/health" in line.location["url"])
            ):
                faults.append(line.text)

        def note_request(request):
            if not request.url.startswith(("http://127.0.0.1:", "http://localhost:", "file:")):
                faults.append(request.url)

        page.on("console", note_console)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", note_request)
        if script:
            page.add_init_script(script)
        page.goto(address)
        try:
            yield page
        finally:
            assert not faults


def wait_until_live(page):
    expect(page.locator("body")).to_have_attribute("data-link", "live")


@contextlib.contextmanager
def opened(browser, address, script=None, **options):
    with visited(browser, address, script, **options) as page:
        wait_until_live(page)
        yield page


def operated(browser, service, script=None, **options):
    return opened(browser, f"{service.page}#token={TOKEN}", script, **options)


def tell(page, said):
    page.evaluate("text => tell(JSON.parse(text))", msgspec.json.encode(said).decode())


def greeting(said, **fields):
    listeners = list(dict.fromkeys(frame.listener for frame in said if frame.listener))
    about = {"protocol": 1, "version": "", "zero": 1.0, "models": {}, "settings": {}, "control": False, "statuses": []}
    return frames.Hello(seq=0, time=said[-1].at, at=said[-1].at, listeners=listeners, **about | fields)


@contextlib.contextmanager
def shown(browser, service, said, query="", script="", **options):
    """The page with these frames as its history, so that no test depends on the timing of a busy machine."""
    with visited(browser, service.page + query, STAND_IN + script, **options) as page:
        page.wait_for_function("() => window.socket")
        tell(page, [greeting(said), *said])
        wait_until_live(page)
        yield page


CADENCE = [(48, 60, 64, 67), (41, 60, 65, 69), (43, 59, 62, 67), (48, 60, 64, 67)]
NEAPOLITAN = (49, 61, 65, 68)


@functools.cache
def stray_chord(*models):
    """A cadence in C that turns to D flat the fifth time."""
    chords = [*CADENCE * 4, CADENCE[0], NEAPOLITAN, *CADENCE[2:]]
    said = heard(played([(beat, 0.95, pitch) for beat, chord in enumerate(chords) for pitch in chord]), models=models)
    return [frame for frame in said if frame.at <= len(chords) - 0.5]


LOOP = [60, 62, 64, 62]
STRAY, STRAY_S = 73, 12


@functools.cache
def stray_note(*models, start=100.0):
    """A loop, which a C sharp breaks after twelve seconds, and which goes on for six more."""
    said = heard(melody([*LOOP * 6, STRAY, *LOOP * 3], start=start), models=models, texture="mono", key="D major")
    return [frame for frame in said if frame.at <= start + 18.2]


def pixels(page, left=0.0, right=0.75, canvas="#timeline"):
    return page.evaluate(PIXELS, [canvas, left, right])


def ask(page, module, expression):
    """An expression about what one of the page's modules exports, which is `it`."""
    return page.evaluate(f"import('./{module}.js').then((it) => {expression})")


def kept_pitches(page):
    return ask(page, "state", "it.shownHistory().bars.map((bar) => bar.pitch)")


def spot_of(page, pitch):
    """Where in the picture that melody note was last drawn, once the picture has come to rest."""
    find, before = f"it.drawn.melody.findLast((spot) => spot.note.pitch === {pitch})", None
    while not (spot := ask(page, "picture/picture", find)) or not before or abs(spot["y"] - before["y"]) > 0.2:
        before = spot
        page.wait_for_timeout(60)
    return {"x": spot["x"] + 3, "y": spot["y"]}


def expect_written(page, *texts):
    page.wait_for_function("texts => texts.every((text) => written.has(text))", arg=texts)


def expect_whole_on_screen(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector).first).to_be_in_viewport(ratio=0.98)
    assert page.evaluate("Math.max(document.body.scrollWidth, innerWidth)") <= page.viewport_size["width"]


def play(service, pitches, step=0.03):
    for pitch in pitches:
        service.osc("/note", pitch)
        time.sleep(step)
        service.osc("/note", pitch, 0)


class Cable:
    """A way to a service on this machine, which can be cut and mended."""

    def __init__(self, service):
        self._port, self._ends, self.whole = service.port, [], True
        self._door = socket.create_server(("127.0.0.1", 0))
        self.page = f"http://127.0.0.1:{self._door.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._door.accept()[0]:
                if not self.whole:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    @staticmethod
    def _carry(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def cut(self):
        self.whole = False
        while self._ends:
            with contextlib.suppress(OSError), self._ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._door.shutdown(socket.SHUT_RDWR)
        self._door.close()
