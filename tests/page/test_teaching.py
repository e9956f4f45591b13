"""Learning what the picture means, and moving about in it."""

import re

import pytest
from playwright.sync_api import expect

from clients import words
from tests.page.visiting import STRAY, ask, expect_written, shown, spot_of, stray_note


def edge(page):
    return ask(page, "looking", "it.currentLook().edge")


def test_the_picture_has_scales_and_the_guide_explains_it_in_the_reports_words(browser, service):
    with shown(browser, service, stray_note("default", "pop")) as page:
        expect_written(page, "1 in 10", "1 in 100", "1 in 1,000", "10 bits", "0:10", "0:15", "ahead", "in 3")
        expect_written(page, *(curve.title for curve in words.CURVES))
        expect(page.locator("#guide")).to_be_hidden()
        page.get_by_role("button", name="About harmony").click()
        expect(page.locator("#about-harmony")).to_be_in_viewport()
        guide = page.locator("#guide").inner_text()
        assert all(re.search(f"{curve.title}\\s+{re.escape(curve.meaning)}", guide) for curve in words.CURVES)
        assert all(mark in guide for mark in ("Grey bars", "white dashes", "“in 3”", "“Ahead”"))
        page.keyboard.press("Escape")
        size = page.locator("#timeline").bounding_box()
        page.locator("#timeline").click(position={"x": size["width"] - 60, "y": size["height"] - 10})
        expect(page.locator("#about-dre")).to_be_focused()


def test_keys_a_slow_drag_and_the_overview_move_about_and_a_note_can_be_pointed_at(browser, service):
    with shown(browser, service, stray_note()) as page:
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#link")).to_have_text("Paused")
        before = edge(page)
        page.mouse.move(300, 300)
        page.mouse.down()
        page.mouse.move(330, 300, steps=30)
        page.mouse.up()
        assert before - edge(page) == pytest.approx(30 / ask(page, "picture/picture", "it.drawn.view.pixelsPerSecond"))
        page.locator("#timeline").hover(position=spot_of(page, STRAY))
        expect(page.locator("#tip")).to_have_text(
            re.compile(r"^C♯5: very unlikely\sChance 1 in .*First guess: C4 \d+%")
        )
        page.locator("#overview").click(position={"x": 1, "y": 5})
        expect(page.locator("#clock")).to_have_text("0:05")
        page.keyboard.press("End")
        expect(page.locator("#link")).to_have_text("Live")
