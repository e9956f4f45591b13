"""Damaged input, and input at the limits."""

import os
import resource
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pythonosc.osc_message_builder import build_msg

from listener import InputError, Note
from listener.hearing.keyboard import MAX_SOUNDING
from streams.files import MAX_FILE_BYTES
from streams.osc import packets
from tests import fuzz
from tests.harness import ROOT, command, heard, played
from tests.test_files import raw_midi


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("target", fuzz.SHARES)
def test_damaged_input_is_refused_or_heard_properly(target):
    fuzz.seeded(target, max(100, round(10_000 * fuzz.SHARES[target])))


def test_all_128_keys_at_once():
    frames = heard(played([(1, 1, pitch) for pitch in range(128)]), texture="poly")
    assert sum(frame.type == "sound" for frame in frames) == 256 and sum(frame.type == "note" for frame in frames) <= 2


@pytest.mark.parametrize("extra", [0, 1])
def test_past_the_voice_limit_the_oldest_note_stops(extra):
    presses = [(1.0, Note(index % 128, 80, 1 + index // 128, releases=True)) for index in range(MAX_SOUNDING + extra)]
    assert [sound.pitch for sound in heard(presses, "sound") if not sound.velocity] == [0] * extra


def capped(*arguments):
    return command(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)))


@pytest.mark.parametrize(("hours", "error"), [(47.9, ""), (48.1, "more than 48 hours")])
def test_the_length_limit_from_both_sides(tmp_path, hours, error):
    ticks = round(hours * 3600 * 2 * 96)
    rest = bytes([0x80 | ticks >> 21, 0x80 | ticks >> 14 & 127, 0x80 | ticks >> 7 & 127, ticks & 127]).hex()
    result = capped(
        "analyze", raw_midi(tmp_path / "a.mid", f"00 90 3C 40 10 3C 00 {rest} 3E 40 10 3E 00", 96), "--types", "note"
    )
    assert error in result.stderr and (result.returncode, result.stdout.count("\n")) == ((1, 0) if error else (0, 2))


@pytest.mark.parametrize("extra", [0, 1])
def test_the_size_limit_from_both_sides(tmp_path, extra):
    path = raw_midi(tmp_path / "a.mid", "00 90 3C 40 10 3C 00")
    os.truncate(path, MAX_FILE_BYTES + extra)
    result = capped("analyze", path, "--types", "note")
    assert ("larger than 64 MB" in result.stderr, result.stdout.count("\n")) == (bool(extra), 1 - extra)


@given(
    st.from_regex("/[a-z/é]{0,9}", fullmatch=True),
    st.lists(st.integers(-(2**31) + 1, 2**31 - 1) | st.floats(width=32, allow_nan=False) | st.just("C"), max_size=6),
)
def test_an_osc_message_is_read_as_its_library_reads_it_and_never_in_part(address, arguments):
    built = build_msg(address, arguments)
    (message,) = packets.messages(built.dgram)
    assert (message.address, message.arguments) == (built.address, built.params)
    if arguments:
        assert isinstance(*packets.messages(built.dgram[:-4]), InputError)


def test_after_the_rehearsal_no_kernel_is_compiled_or_loaded():
    script = """if True:
        import gc, numba, trained
        from listener.warm_up import warm_up
        from tests import fuzz

        def loaded():
            return {(f.__name__, len(f.signatures)) for f in gc.get_objects() if isinstance(f, numba.core.dispatcher.Dispatcher)}

        warm_up([trained.load()])
        before = loaded()
        for target in (fuzz.osc, fuzz.raw_midi, fuzz.json_events, fuzz.midi_files):
            fuzz.seeded(target, 2000)
        print(sorted(loaded() - before))
    """
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True).stdout
        == "[]\n"
    )
