"""The page's script time and heap: python -m tests.benchmarks.page"""

import shutil
import threading
import time

import msgspec
import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.wire import wandering
from tests.harness import Served, heard, melody

TIMED = """
  const request = requestAnimationFrame;
  window.spent = [];
  window.requestAnimationFrame = (draw) => request((now) => {
    const start = performance.now();
    draw(now);
    if (spent.push(performance.now() - start) > 2000) spent.shift();
  });
"""
FEED = """async ([text, minutes]) => {
  const [{ receive }, { draw }] = await Promise.all([import("./link.js"), import("./main.js")]);
  for (const minute of minutes) {
    for (const frame of JSON.parse(text)) receive({ ...frame, time: frame.time + 60 * minute, at: frame.at + 60 * minute });
    draw(performance.now());
  }
}"""


def main():
    with Served("--midi", "none", "--texture", "mono") as service, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1920, "height": 1080}
        )
        page.add_init_script(TIMED)
        page.goto(service.page)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def metric(name):
            return next(row["value"] for row in tools.send("Performance.getMetrics")["metrics"] if row["name"] == name)

        def play():
            start = time.perf_counter()
            for index, pitch in enumerate(wandering(50 * 22)):
                service.osc("/note", pitch)
                time.sleep(max(0, start + (index + 1) / 50 - time.perf_counter()))
                service.osc("/note", pitch, 0)

        threading.Thread(target=play, daemon=True).start()
        page.wait_for_timeout(12_000)  # Until the roll is full.
        page.evaluate("spent.length = 0")
        before = metric("ScriptDuration")
        page.wait_for_timeout(9_000)
        spent = page.evaluate("spent")
        everything = 1000 * (metric("ScriptDuration") - before) / len(spent)
        print(
            f"At 50 notes a second: drawing {np.mean(spent):.2f} ms a frame (99th percentile {np.percentile(spent, 99):.1f}); all script {everything:.2f} ms a frame"
        )
        minute = msgspec.json.encode(heard(melody(wandering(3000), 0.02), texture="mono")).decode()
        for start in range(0, 60, 15):
            page.evaluate(FEED, [minute, list(range(start + 1, start + 16))])
            tools.send("HeapProfiler.collectGarbage")
            print(f"Heap after {start + 15} minutes of such frames: {metric('JSHeapUsedSize') / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
