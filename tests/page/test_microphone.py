"""The microphone button, with a file as Chromium's microphone."""

import pytest
from playwright.sync_api import expect

from tests.harness import eventually
from tests.page.visiting import ask, opened, operated
from tests.sounding import follows_the_phrase, write_sound

LISTENING_IN = """
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (to) {
    if (to instanceof AudioDestinationNode) connect.call(this, (window.speaker = new AnalyserNode(this.context)));
    return connect.call(this, to);
  };
  window.loudness = () => {
    const samples = new Float32Array(2048);
    speaker.getFloatTimeDomainData(samples);
    return Math.max(...samples);
  };
  window.streams = [];
  const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wishes) => (streams[streams.length] = await open(wishes));
"""
LOUDEST_IN_A_SECOND = """async () => {
  let loudest = 0;
  for (let look = 0; look < 25; look++) loudest = Math.max(loudest, await new Promise((then) => setTimeout(() => then(loudness()), 40)));
  return loudest;
}"""


@pytest.fixture(scope="module")
def singer(browser, program, tmp_path_factory):
    sound = write_sound(tmp_path_factory.mktemp("sound") / "phrase.wav")
    fake = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    arguments = ["--disable-quic", *fake, f"--use-file-for-fake-audio-capture={sound}"]
    with browser.browser_type.launch(executable_path=program("chromium"), args=arguments) as launched:
        yield launched


def sounds(page, service):
    """A busy page leaves out a note that reaches it late, so one may not be enough."""
    service.osc("/note", 50, 127)
    return page.evaluate(LOUDEST_IN_A_SECOND) > 0.001


def test_the_microphone_is_heard_shown_to_all_and_never_fed_by_the_page(singer, service):
    with operated(singer, service, LISTENING_IN) as page, service.subscribe() as client:
        page.click("#sound")
        eventually(lambda: sounds(page, service))
        expect(page.locator("#instrument")).to_have_value("voice")
        assert page.evaluate("streams.length") == 0
        page.select_option("#instrument", "solo")
        page.click("#microphone")
        expect(page.locator("#hearing-words")).to_have_text("Microphone on", timeout=120_000)
        assert client.next("status", source="microphone")["cause"].endswith("as solo")
        assert follows_the_phrase([client.next("note", listener="default")["pitch"] for _ in range(8)])
        assert not sounds(page, service)
        assert page.evaluate("streams[0].getTracks()[0].getSettings().noiseSuppression") is False
        with opened(singer, service.page) as watcher:
            expect(watcher.locator("#hearing")).to_be_visible()
            for hidden in ("#microphone", "#hearing-off"):
                expect(watcher.locator(hidden)).to_be_hidden()
            expect(watcher.locator("#sound")).to_be_disabled()
        page.click("#hearing-off")
        client.next("status", source="microphone", cause="off")
        expect(page.locator("#hearing")).to_be_hidden()
        assert page.evaluate("streams.map((stream) => stream.active)") == [False]
        eventually(lambda: sounds(page, service))


def test_a_microphone_that_cannot_be_had_is_explained(browser, service):
    with operated(browser, service) as page:
        page.click("#microphone")
        expect(page.locator("#notice")).to_contain_text("The microphone is off: ")
        expect(page.locator("#hearing")).to_be_hidden()
        assert ask(page, "state", "it.state.microphone") == "off"
