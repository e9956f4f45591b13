"""Melody, chords, key, beat and silence from bare key presses, and the faults that other tools are known for."""

import itertools
import random

import numpy as np
import pytest

from listener import Beat, Chord, Clock, Control, InputError, Key, Lead, Note, Panic
from listener.spelling import chord_symbol
from listener.theory import named_chord, voicing
from streams import files
from streams.files.timeline import timeline
from streams.midi_bytes import MidiParser
from tests.harness import TUNE, heard, melody, played, write_midi

CADENCE = [(48, 64, 67, 72), (53, 65, 69, 72), (55, 62, 67, 71), (48, 64, 67, 72)]
C_MAJOR = [1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0]


def midi(*timed):
    parser = MidiParser()
    return [(time, event) for time, text in timed for event in parser.parse(bytes.fromhex(text))]


def chords(progression, length=1.0, start=0.0, shift=0):
    return played(
        [
            (start + index * length, 0.95 * length, pitch + shift)
            for index, chord in enumerate(progression)
            for pitch in chord[::-1]
        ]
    )


def voice(frames, name="melody"):
    return [frame.pitch for frame in frames if frame.type == "note" and frame.voice == name]


def stops(frames):
    return {frame.pitch: frame.time for frame in frames if frame.type == "sound" and not frame.velocity}


@pytest.mark.parametrize("release", [midi((0, "90 3C 40"), (0.5, "90 3C 00")), [(0, Note(60)), (0.5, Note(60, 0))]])
def test_a_note_on_with_no_velocity_is_a_release(release):
    assert voice(heard(release)) == [60] and stops(heard(release)) == {60: 0.5}


def test_running_status_and_clock_bytes_lose_no_notes():
    assert [event.pitch for _, event in midi((0, "90 3C 64 3E"), (0, "64 40 64"))] == [60, 62, 64]
    assert [event for _, event in midi((0, "90 3C F8 64"))] == [Clock(), Note(60, 100, releases=True)]
    assert [event.pitch for _, event in midi((0, "C0 05 06 F0 01 02 F7 3C 64 D0 10 91 3E 64"))] == [62]


def test_the_pedal_holds_a_chord_unless_it_is_turned_off():
    timed = midi((0, "B0 40 7F"), (0.1, "90 30 40 40 40 43 40"), (0.3, "80 30 00 40 00 43 00"), (3, "B0 40 00"))
    timed += [(0.1 + beat / 2, Beat()) for beat in range(10)]
    beats = heard(timed, "beat")
    assert all(beat.heard == C_MAJOR for beat in beats[:6]) and not any(beats[8].heard)
    assert stops(heard(timed))[48] == 3 and stops(heard(timed, pedal=False))[48] == 0.3


def test_sostenuto_holds_only_what_was_down():
    timed = midi((0, "90 30 40"), (0.1, "B0 42 7F"), (0.2, "90 40 40"), (0.3, "80 30 00 40 00"), (1, "B0 42 00"))
    assert stops(heard(timed)) == {48: 1, 64: 0.3}


def test_an_mpe_zone_is_one_instrument_and_bends_make_no_notes():
    music = [
        (0.1, "B0 40 7F E1 55 42 91 3C 40"),
        (0.2, "E1 00 50 E1 00 30 81 3C 00"),
        (0.6, "99 3E 40"),
        (0.7, "89 3E 00"),
        (2, "B0 40 00"),
    ]
    for frames in (heard(midi((0, "B0 65 00 64 06 06 0F"), *music)), heard(midi(*music), mpe=True)):
        assert voice(frames) == [60, 62] and stops(frames) == {60: 2, 62: 2}


def test_a_hung_note_fades_from_the_harmony_and_can_be_cleared():
    hung = midi((0, "90 3D 40"))
    frames = heard(hung + chords([CADENCE[0]] * 60, start=0.5))
    assert [frame.name for frame in frames if frame.type == "chord" and frame.time < 10][-1] == "C" and stops(frames)[
        61
    ] == 30
    for clear in (Control(120, 0), Control(123, 0), Panic()):
        assert stops(heard([*hung, (1, clear)])) == {61: 1}


def test_drums_mark_the_beat_and_are_never_melody():
    def drums(channel):
        return played([(beat / 2, 0.1, 36) for beat in range(20)], channel)

    assert (
        voice(heard(melody(TUNE) + drums(10))) == TUNE == voice(heard(melody(TUNE) + drums(11), drum_channels=(10, 11)))
    )
    assert len(heard(drums(10), "beat")) > 8 and not heard(drums(10), "chord")


def test_a_legato_line_is_all_melody_and_is_answered_at_once():
    notes = heard(played([(0.4 * index, 0.403, pitch) for index, pitch in enumerate(TUNE * 2)]), "note")
    assert [note.pitch for note in notes] == TUNE * 2 and all(note.at == note.time for note in notes)
    assert voice(heard(melody(TUNE), texture="poly")) == TUNE


@pytest.mark.parametrize("order", list(itertools.permutations([60, 64, 67])))
def test_a_timer_closes_a_chord_whatever_its_order(order):
    timed = played([(start, 1, pitch) for start, pitch in zip((0, 0.012, 0.025), order, strict=True)])
    for texture in ("auto", "poly"):
        assert [(chord.name, chord.time) for chord in heard(timed, "chord", texture=texture)] == [("C", 0.04)]
    assert voice(heard(timed, texture="poly")) == [67]


def test_an_arpeggio_is_a_chord():
    assert [chord.name for chord in heard(melody([60, 64, 67, 72], 0.12), "chord")] == ["C"]


@pytest.mark.parametrize(
    "name",
    ["C", "Ebm", "F#dim", "G7", "Abmaj7", "Dm7", "Bm7b5", "C#dim7", "Eaug", "Asus4", "Fadd9", "E7#9", "Dm9", "G9sus4"],
)
def test_block_chords_are_named_and_so_are_stated_ones(name):
    assert heard(chords([*CADENCE, voicing(name)]), "chord")[-1].name == name
    assert [chord.name for chord in heard([(0, Chord(name=name))], "chord", key="C")] == [name]
    assert [chord.name for chord in heard([(0, Chord(voicing(name)))], "chord", key="C")] == [name]


def test_a_grace_note_does_not_hide_a_rolled_chord():
    roll = [(4.0, 0.06, 82), (4.03, 0.03, 81), (4.05, 0.5, 76), (4.07, 0.5, 73)]
    assert heard(sorted(chords(CADENCE) + played(roll), key=lambda timed: timed[0]), "chord")[-1].name == "A"


def test_chord_symbols_as_people_write_them():
    names = {
        "C6": "C",
        "CM7": "Cmaj7",
        "C-7": "Cm7",
        "Cø": "Cm7b5",
        "B♭9": "Bb9",
        "Am/C": "Am",
        "G7(b9)": "G7b9",
        "a:min": "Am",
        "D7sus": "D7sus4",
        "E5": "E5",
        "F13": "F13",
    }
    assert {symbol: chord_symbol(named_chord(symbol), key=0) for symbol in names} == names
    with pytest.raises(InputError, match="not a chord symbol"):
        Chord(name="Cmajestic")


@pytest.mark.parametrize("shift", range(-5, 7))
def test_a_cadence_gives_its_key_and_numerals(shift):
    last = heard(chords(CADENCE * 2, shift=shift), "chord")[-3:]
    assert [chord.roman for chord in last] == ["IV", "V", "I"] and (last[-1].key.tonic, last[-1].key.mode) == (
        shift % 12,
        "major",
    )


def test_the_key_follows_a_modulation_without_flicker_unless_it_is_fixed():
    music = chords(CADENCE * 4) + chords(CADENCE * 4, start=16, shift=4)
    keys = [key for key, _ in itertools.groupby(beat.key.tonic for beat in heard(music, "beat"))]
    assert keys[0] == 0 and keys[-1] == 4 and len(keys) <= 3
    assert {
        beat.key.tonic for beat in heard([(0, Key("G")), *music], "beat") + heard(music, "beat", key="G major")
    } == {7}


def test_melody_and_bass_are_picked_out_of_two_hands():
    tune = [72, 76, 79, 76, 77, 74, 72, 71] * 4
    left = [(beat / 4, 0.24, (48, 55, 52, 55)[beat % 4], 55) for beat in range(80)]
    frames = heard(played([(index / 2, 0.48, pitch, 85) for index, pitch in enumerate(tune)] + left))
    assert voice(frames)[: len(tune)] == tune and voice(frames, "bass")[:16] == [48] * 16


def test_a_named_channel_has_the_melody_even_when_it_is_lower():
    music = played([(index / 2, 0.4, pitch - 12) for index, pitch in enumerate(TUNE)], 2) + chords([(72, 76, 79)] * 5)
    for frames in (heard(music, melody_channel=2), heard([(0, Lead(2)), *music])):
        assert voice(frames) == [pitch - 12 for pitch in TUNE]


def test_a_jittery_clock_gives_a_steady_tempo_and_tracking_takes_over_when_it_stops():
    chance = random.Random(0)
    ticks = [(0.01 + tick / 48 + chance.uniform(-0.002, 0.002), Clock()) for tick in range(24 * 16)]
    frames = heard([(0, Clock("start")), *ticks, *chords(CADENCE * 8, 0.5, 0.01)])
    beats = [frame for frame in frames if frame.type == "beat"]
    assert [beat.tempo for beat in beats[3:16]] == pytest.approx([120] * 13, abs=0.3)
    assert beats[0].position == 1 and sum(9 < beat.time < 16 for beat in beats) >= 6
    assert not heard(ticks, "note") and not heard(ticks, "beat")


@pytest.mark.parametrize("period", [0.45, 0.6, 0.75])
def test_beats_go_on_through_a_held_note_and_stop_with_the_music(period):
    beats = heard([*chords(CADENCE * 6, period), *chords(CADENCE[:1], 6 * period, 24 * period), (60, Panic())], "beat")
    times = np.array([beat.time for beat in beats]) / period
    assert times[(times > 11.5) & (times < 29.5)] == pytest.approx(np.arange(12, 30), abs=0.1)
    assert beats[20].tempo == pytest.approx(60 / period, rel=0.02) and times[-1] < 35


def test_a_waltz_is_in_three():
    bars = [(48, (64, 67)), (43, (62, 65, 71)), (43, (62, 65, 71)), (48, (64, 67))] * 6
    notes = [(1.5 * bar, 0.45, bass, 80) for bar, (bass, _) in enumerate(bars)]
    notes += [
        (1.5 * bar + beat / 2, 0.3, pitch, 60)
        for bar, (_, chord) in enumerate(bars)
        for beat in (1, 2)
        for pitch in chord
    ]
    assert [beat.position for beat in heard(played(notes), "beat") if 17.9 < beat.time < 35.9] == [1, 2, 3] * 12


def test_bars_recorded_without_a_click_are_noticed(haydn, tmp_path):
    def share_on_the_written_grid(path):
        times = np.array([beat.time for beat in heard(timeline(files.read(path)[0]), "beat")])
        return np.mean(np.isclose(times * 2, np.rint(times * 2), atol=1e-3))

    assert share_on_the_written_grid(write_midi(tmp_path / "a.mid", TUNE * 4, ticks=720)) > 0.95
    assert share_on_the_written_grid(write_midi(tmp_path / "b.mid", TUNE * 4, ticks=557)) < 0.3
    assert share_on_the_written_grid(haydn) < 0.1


def test_silence_is_sent_once_while_it_lasts():
    for music in (melody(TUNE), [(index / 2, Note(pitch)) for index, pitch in enumerate(TUNE)]):
        (silence,) = heard(music, "silence")
        assert 5.0 < silence.time < 6.0 and silence.ic > 3
    assert len(heard(melody(TUNE) + melody(TUNE, start=8), "silence")) == 2


def test_human_timing_costs_little_and_a_late_note_much():
    chance = random.Random(1)
    starts = [index / 2 + chance.gauss(0.1, 0.012) for index in range(20)] + [10.45]
    bits = [note.ic_time for note in heard(played([(start, 0.3, 60) for start in starts]), "note")]
    assert max(bits[8:20]) < 2.5 < 6 < bits[20]
