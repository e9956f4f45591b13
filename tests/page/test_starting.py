"""The page of a service that is not yet open."""

import sys

from playwright.sync_api import expect

from tests.harness import Served

SLOW_START = """if True:
    import asyncio, pathlib, sys, trained
    from clients.terminal import PAGE, run_until_stopped, say
    from streams.assembly import open_service
    from streams.config import Config

    async def prepare(starting, address, token):
        starting.doing = "compiling for this machine, 40%"
        say(f"ws://{address}/ws Ctrl-C")
        while not pathlib.Path(sys.argv[-1]).exists():
            await asyncio.sleep(0.05)

    async def main():
        config = Config(port=0, osc_port=0, midi=("none",), record=False)
        async with open_service([trained.load()], config, page=PAGE, prepare=prepare):
            await asyncio.Future()

    run_until_stopped(main())
"""


def test_the_page_shows_how_far_the_start_is_and_then_goes_live(browser, tmp_path):
    with Served(tmp_path / "ready", program=[sys.executable, "-c", SLOW_START]) as service, browser.new_page() as page:
        for path in ("health", "ws", "desk"):
            assert service.get(path) == (503, "starting: compiling for this machine, 40%\n")
        assert "listener_up 0" in service.get("metrics")[1]
        page.goto(service.page)
        expect(page.locator("#stale")).to_have_text("Starting: compiling for this machine, 40%")
        (tmp_path / "ready").touch()
        expect(page.locator("#link")).to_have_text("Live")
        assert service.get("health") == (200, "ok\n")
