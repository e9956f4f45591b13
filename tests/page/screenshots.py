"""Every view of the page in the middle of the demo: python -m tests.page.screenshots FOLDER

The README's picture is desktop.png.
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.harness import Served
from tests.page.visiting import SIDEWAYS, UPRIGHT, opened

DESKTOP = {"viewport": {"width": 1440, "height": 860}}
VIEWS = {
    "desktop": ("", DESKTOP, ["#moments button"]),
    "desk": ("", DESKTOP, ["#open-desk", "#open-guide"]),
    "stage": ("?stage", {"viewport": {"width": 1920, "height": 1080}}, []),
    "overlay": ("?overlay&panels=roll,surprise,now", {}, []),
    "upright": ("", UPRIGHT | {"device_scale_factor": 2}, ["#moments button", "#open-desk", "#stage"]),
    "sideways": ("", SIDEWAYS | {"device_scale_factor": 2}, ["#moments button", "#stage"]),
}
"""Each view's query and window, and what to click for further pictures of it."""
LIGHT_VIDEO = "document.documentElement.style.background = 'linear-gradient(90deg, white, wheat, #345)'"
LISTENERS = ("--model", "default", "--model", "lieder", "--model", "pop")
MIDDLE_S = 18


def main(folder):
    with sync_playwright() as playwright, Served("--no-browser", "--midi", "none", *LISTENERS, verb="demo") as demo:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with demo.subscribe("?types=note") as client:
            began = client.next()["time"]
            while client.next()["time"] < began + MIDDLE_S:
                pass
        for name, (query, window, clicks) in VIEWS.items():
            with opened(browser, demo.page + query, **window) as page:
                if name == "overlay":
                    page.evaluate(LIGHT_VIDEO)
                for number, selector in enumerate([None, *clicks]):
                    if selector and page.locator(selector).count():
                        page.locator(selector).first.click()
                    page.wait_for_timeout(1200)
                    page.screenshot(path=folder / f"{name}{f'-{number}' if number else ''}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
