"""The show on the operator's desk."""

import socket

from playwright.sync_api import expect

from tests.harness import ROOT, Served
from tests.page.visiting import opened


def test_the_example_show_is_watched_fired_blacked_out_and_changed(browser, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as lights:
        lights.bind(("127.0.0.1", 0))
        text = (ROOT / "examples" / "show.toml").read_text().replace("hold = 0.2", "hold = 600")
        text = text.replace("127.0.0.1", f"127.0.0.1:{lights.getsockname()[1]}")
        (path := tmp_path / "show.toml").write_text(text)
        with Served("--midi", "none", "--config", path) as service, opened(browser, service.page) as page:
            page.get_by_role("button", name="Operator").click()
            flare, blackout = page.get_by_role("meter", name="Flare"), page.get_by_role("button", name="Blackout")
            expect(flare).to_have_attribute("aria-valuenow", "0")
            expect(page.locator(".lamp").first).to_have_css("background-color", "rgb(255, 160, 0)")
            page.get_by_role("button", name="Fire flare").click()
            expect(flare).to_have_attribute("aria-valuenow", "100")
            blackout.click()
            expect(blackout).to_have_attribute("aria-pressed", "true")
            expect(page.locator("#statuses")).to_contain_text("every output is held dark")
            path.write_text(text.replace("Wash", "<i>Sky</i>"))
            expect(page.locator("#levels b").first).to_have_text("<i>Sky</i>")
            path.write_text(text.replace("hold", "hodl"))
            expect(page.locator("#last-save")).to_contain_text("did you mean 'hold'")
            blackout.click()
            expect(blackout).to_have_attribute("aria-pressed", "false")
