"""What the page says of moments and notes, and choosing one."""

import re

import msgspec
from playwright.sync_api import expect

from clients import words
from listener import Reset, frames
from listener.spelling import engraved, pitch_name
from tests.harness import heard, melody
from tests.page.visiting import (
    LOOP,
    NOTHING,
    STRAY,
    STRAY_S,
    ask,
    expect_written,
    pixels,
    shown,
    spot_of,
    stray_chord,
    stray_note,
    tell,
)
from tests.test_hindsight import moving_to_e_major

STRUCK = """
  window.struck = [];
  window.OscillatorNode = class extends OscillatorNode {
    constructor(audio, options) { super(audio, options); struck.push(Math.round(69 + 12 * Math.log2(options.frequency / 440))); }
  };
"""


def notable(said):
    return words.notable(frame for frame in said if frame.type == "moment")


def changed(said, kind, **fields):
    """With the last frame of that type changed."""
    last = [frame for frame in said if frame.type == kind][-1]
    return [msgspec.structs.replace(frame, **fields) if frame is last else frame for frame in said]


def test_a_chosen_moment_is_what_every_panel_speaks_of_and_replays_with_sound(browser, service):
    said = stray_note("default", "pop")
    best, note = notable(said)[0], next(f for f in said if f.type == "note" and f.pitch == STRAY)
    with shown(browser, service, said, script=STRUCK) as page:
        first = page.locator("#moments button").first
        expect(first).to_have_text(f"0:{STRAY_S}{best.why}{words.rareness(best.surprise)}")
        first.click()
        for place, text in {
            "#link": "Paused",
            "#clock": f"0:{STRAY_S}",
            "#now-why": best.why,
            "#now-note": "C♯5",
            "#now-word": "very unlikely",
            "#choice-words": best.why,
            "#listener-rows button >> nth=0": f"{note.ic:.1f} bits",
        }.items():
            expect(page.locator(place)).to_contain_text(text)
        expect_written(page, f"IC {note.ic:.1f} bits", f"entropy {note.entropy:.1f} bits", "Expected there", best.why)
        assert pixels(page)["yellow"] > 100 and pixels(page)["blue"] > 300
        page.get_by_role("button", name="Replay").click()
        expect(page.locator("#link")).to_have_text("Replay")
        expect(page.locator("#link")).to_have_text("Paused")
        assert page.evaluate("struck") == [*LOOP * 2, STRAY, *LOOP]
        expect(page.locator("#now-note")).to_have_text("C♯5")
        page.get_by_role("button", name="Go live").click()
        expect(page.locator("#link")).to_have_text("Live")


def test_a_surprising_chord_is_listed_and_the_harmony_panel_names_it(browser, service):
    said = stray_chord()
    best = notable(said)[0]
    chord = min((f for f in said if f.type == "chord"), key=lambda chord: abs(chord.since - best.time))
    with shown(browser, service, said) as page:
        expect(page.locator("#moments span")).to_have_text([moment.why for moment in notable(said)[:5]])
        page.locator("#moments button").first.click()
        expect(page.locator("#chord")).to_have_text("D♭")
        expect(page.locator("#roman")).to_have_text(engraved(chord.roman))
        expect(page.locator("#next-chords span")).to_have_count(3)
        assert not re.search(r"[A-G][b#]", page.locator("#harmony").inner_text())
        assert pixels(page, 0, 1, "#squares")["bright"] > 100


def test_a_surprise_is_marked_with_what_it_turned_out_to_be_once_that_is_known(browser, service):
    said = heard(moving_to_e_major())
    later = next(frame for frame in said if frame.type == "hindsight" and frame.reading == "modulation")
    with shown(browser, service, [frame for frame in said if frame.at < later.at]) as page:
        expect(page.locator("#moments em").first).to_have_text("")
        tell(page, [frame for frame in said if later.at <= frame.at < later.at + 1])
        marked = page.locator("#moments button", has_text="In hindsight, a move to E major")
        expect_written(page, words.outcome(later))
        marked.first.click()
        expect(page.locator("#choice-words")).to_contain_text("In hindsight, a move to E major")
        for reading in ("passing", "modulation", "new meter"):
            frame = msgspec.structs.replace(later, reading=reading, key=frames.Key(1, "major"))
            assert ask(page, "words", f"it.outcome({msgspec.json.encode(frame).decode()})") == words.outcome(frame)
        assert ask(page, "words", "it.BEAT_NEAR_MOMENT_S") == list(words.BEAT_NEAR_MOMENT_S)


def test_a_numeral_stands_beside_the_key_of_its_own_frame(browser, service):
    said = changed(stray_chord(), "beat", key=frames.Key(4, "major"))
    said = changed(said, "chord", root=8, name="G#7", roman="bVI7", key=frames.Key(0, "major"))
    with shown(browser, service, said) as page:
        expect(page.locator("#harmony .headline")).to_have_text(re.compile(r"A♭7 ♭VI7 C major"))


def test_each_piece_has_its_own_moments_title_and_clock(browser, service):
    played = [*melody([*LOOP * 6, STRAY], start=50), (64, Reset()), *melody(LOOP * 5, start=65)]
    said = [frame for frame in heard(played, texture="mono") if frame.at < 74.6]
    for time, title in ((51, "First"), (66, "Second")):
        switches = {"learning": True, "recording": False, "recording_fault": None, "playing": None}
        said.append(
            frames.Controls(seq=time, time=time, at=time, key=None, melody_channel=None, title=title, **switches)
        )
    with shown(browser, service, sorted(said, key=lambda frame: frame.at)) as page:
        expect(page.locator("#programme")).to_have_text("Second")
        expect(page.locator("#moments")).not_to_contain_text("5,")
        ask(page, "looking", "it.lookAt(63)")
        expect(page.locator("#programme")).to_have_text("First")
        expect(page.locator("#moments button").first).to_contain_text(f"0:{STRAY_S}")
        ask(page, "looking", "it.lookAt(0)")
        expect(page.locator("#choice-time")).to_have_text("Before the first note")
        expect(page.locator("#now-note")).to_have_text(NOTHING)


def test_a_notes_words_follow_its_chance_and_a_doubtful_one_looks_doubtful(browser, service):
    said = stray_note()
    with shown(browser, service, changed(said, "note", ic=0.454, surprise=0.99)) as page:
        expect(page.locator("#now-word")).to_have_text("expected")
        expect(page.locator("#now-detail")).to_contain_text("Chance 73%")
    doubted = [
        msgspec.structs.replace(f, confidence=0.3, ic=3.84, surprise=0.1) if f.type == "note" else f for f in said
    ]
    with shown(browser, service, doubted, "?panels=roll,now") as page:
        expect(page.locator("#now-word")).to_have_text("unlikely")
        expect(page.locator("#now-detail")).to_contain_text(re.compile("Chance 7%.*may not be the melody"))
        page.keyboard.press("Space")
        spot = spot_of(page, 64)
        inside = "({ x, y }) => [...timeline.getContext('2d').getImageData(x + 8, y, 1, 1).data]"
        assert page.evaluate(inside, spot) == [10, 13, 24, 255]


def test_an_early_moment_of_a_long_piece_opens_whole_and_keeps_its_focus(browser, service):
    said = stray_note()
    best, end = notable(said)[0], said[-1].at
    count = sum(frame.type == "sound" for frame in said)
    later = [
        frames.Sound(seq=count + n, time=end + n / 40, at=end + n / 40, pitch=40, velocity=80 * (1 - n % 2), channel=1)
        for n in range(16_000)
    ]
    last = [frame for frame in said if frame.type == "moment"][-1]
    better = [
        msgspec.structs.replace(best, seq=last.seq + n, time=end + 400 + n, at=end + 400 + n, surprise=1 - 1e-13 * n)
        for n in range(1, 7)
    ]
    with shown(browser, service, said + later) as page:
        page.locator("#moments button").first.focus()
        tell(page, better)
        expect(page.locator("#moments button")).to_have_count(6)
        page.keyboard.press("Enter")
        expect(page.locator("#clock")).to_have_text(f"0:{STRAY_S}")
        assert 0 < spot_of(page, STRAY)["x"] < page.locator("#timeline").bounding_box()["width"]
        bars = ask(page, "state", f"it.state.live.bars.filter((bar) => bar.time < {end})")
        assert [round(bar["end"] - bar["time"], 2) for bar in bars[:30]] == [0.45] * 30


def test_past_its_memory_the_page_forgets_whole_stretches(browser, service):
    said = msgspec.json.encode(stray_note()).decode()
    with shown(browser, service, stray_note()[:1]) as page:
        fill = f"const kept = new it.History(100); for (const frame of {said}) kept.add(frame);"
        kept = ask(page, "history", f"{{ {fill} return [kept.bars, kept.moments, kept.of('default').notes]; }}")
        bars, moments, notes = ([item["time"] for item in items] for items in kept)
        assert bars == moments == notes and 5 < len(bars) < 20


def test_the_page_spells_and_counts_as_python_does(browser, service):
    with shown(browser, service, stray_note()[:1]) as page:
        key = "{ tonic: key % 12, mode: key < 12 ? 'major' : 'minor' }"
        names = f"[...Array(24).keys()].map((key) => [...Array(128).keys()].map((pitch) => it.noteName(pitch, {key})))"
        assert ask(page, "spelling", names) == [[engraved(pitch_name(p, k)) for p in range(128)] for k in range(24)]
        levels = [0, 0.5, 0.87, 0.97, 0.99919, 1 - 1e-9]
        assert ask(page, "words", f"{levels}.map(it.rareness)") == list(map(words.rareness, levels))
        assert ask(page, "words", "[it.NOTABLE, it.DOUBTFUL]") == [words.NOTABLE, words.DOUBTFUL]
