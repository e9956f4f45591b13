"""The main path, in Debian's Firefox, which is driven through its own Marionette protocol."""

import pytest

from tests.harness import eventually, free_port
from tests.page.visiting import LOOP, PIXELS, STRAY, TOKEN, play

ONLY_THIS_MACHINE = {
    "network.dns.disabled": True,  # The service is reached by its number.
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.remote.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


@pytest.fixture
def firefox(program, tmp_path):
    from marionette_driver.marionette import Marionette

    where = {"host": "127.0.0.1", "port": free_port(), "workspace": str(tmp_path), "gecko_log": str(tmp_path / "log")}
    driver = Marionette(bin=program("firefox-esr"), headless=True, prefs=ONLY_THIS_MACHINE, **where)
    try:
        driver.start_session()
        yield driver
    finally:
        driver.cleanup()


def test_the_piece_so_far_a_moment_its_replay_the_keys_and_the_desk(firefox, service):
    def text(selector):
        return firefox.execute_script("return document.querySelector(arguments[0])?.textContent ?? ''", [selector])

    def find(selector):
        return firefox.find_element("css selector", selector)

    service.osc("/key", "D", "major")
    play(service, [*LOOP * 8, STRAY], 0.1)
    firefox.navigate(f"{service.page}#token={TOKEN}")
    firefox.execute_script("window.faults = []; onerror = (fault) => faults.push(fault)", sandbox=None)
    eventually(lambda: text("#now-note") == "C♯5" and text("#moments span"))
    find("#moments button").click()
    eventually(lambda: (text("#link"), text("#now-why")) == ("Paused", text("[aria-current=true] span")))
    painted = f"return ({PIXELS})(['#timeline', 0, 0.75])"
    eventually(lambda: min(firefox.execute_script(painted, sandbox=None)[colour] for colour in ("blue", "yellow")) > 50)
    find("#replay").click()
    eventually(lambda: text("#link") == "Replay")
    find("#go-live").click()
    find("body").send_keys("h")
    eventually(lambda: (text("#link"), text("#now-note")) == ("Live", "A4"))
    find("#open-desk").click()
    eventually(find("#title").is_displayed)
    find("#title").send_keys("Foxtrot\ue007")
    eventually(lambda: text("#programme") == "Foxtrot" and "Foxtrot" in text("#performances"))
    assert firefox.execute_script("return window.faults", sandbox=None) == []
