"""Notes from sound. The tones here are made in this file, so no transcriber has learnt from them."""

import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from listener.audio.net import Reader
from listener.audio.performer import Tuning
from listener.audio.spectra import HOP, Spectra, hertz
from listener.audio.transcriber import INSTRUMENTS, RATE, Transcriber
from listener.errors import InputError
from tests.benchmarks.audio import scores
from trained import transcriber
from trained.corpora import recordings
from trained.sounds import babble, keyboard_music, mouth, noises, people, pianos, scenes, soloists, speakers, vocoder
from trained.store import catalogue
from trained.training.audio_examples import example
from trained.training.nets.transcriber import TorchTranscriber, train
from trained.training.recipes.transcribers import RECIPES

TUNE, STEP_S, HELD_S, START_S = (60, 62, 64, 64, 67, 65, 57, 60), 0.6, 0.45, 0.4
each_instrument = pytest.mark.parametrize("instrument", INSTRUMENTS)


def tone(pitch, instrument, seconds=HELD_S, bend=lambda times: 0):
    times = np.arange(int(seconds * RATE)) / RATE
    phase = 2 * np.pi * np.cumsum(hertz(pitch + bend(times) + 0 * times)) / RATE
    struck = instrument == "piano"
    partials = sum(np.sin(order * phase) / order**1.5 * np.exp(-struck * order * times) for order in range(1, 9))
    return 0.1 * partials * np.minimum(times / (0.002 if struck else 0.02), 1) * np.minimum(times[::-1] / 0.04, 1)


def one_by_one(tones, step_s=STEP_S):
    sound = np.random.default_rng(0).normal(0, 1e-4, int((START_S + step_s * len(tones) + 0.5) * RATE))
    for index, one in enumerate(tones):
        sound[round((START_S + index * step_s) * RATE) :][: len(one)] += one
    return sound.astype(np.float32)


def tune(instrument, detuning=0.0):
    return one_by_one([tone(pitch + detuning, instrument) for pitch in TUNE])


def onsets(instrument, sound):
    return [found for found in transcriber(instrument).hear(sound) if found.velocity]


@each_instrument
@pytest.mark.parametrize("gain", [0.03, 3])
def test_a_tune_is_heard_with_its_times_and_releases_at_any_gain(instrument, gain):
    found = transcriber(instrument).hear(gain * tune(instrument))
    starts = START_S + STEP_S * np.arange(len(TUNE))
    assert [(one.pitch, one.velocity > 0) for one in found] == [(pitch, on) for pitch in TUNE for on in (True, False)]
    assert [one.time for one in found[::2]] == pytest.approx(starts, abs=0.035)
    assert [one.time for one in found[1::2]] == pytest.approx(starts + HELD_S, abs=0.12)
    assert all(abs(one.cents) < 20 and 0.5 < one.confidence < 1 for one in found)


def test_a_piano_chord_is_heard_whole_and_within_the_chord_window():
    found = onsets("piano", one_by_one([sum(tone(pitch, "piano") for pitch in (48, 64, 70, 79))]))
    assert sorted(one.pitch for one in found) == [48, 64, 70, 79] and found[-1].time - found[0].time < 0.02


@each_instrument
def test_louder_notes_have_higher_velocities(instrument):
    found = onsets(instrument, one_by_one([gain * tone(64, instrument) for gain in (1, 1, 0.25, 1, 4)]))
    usual, _, soft, _, loud = (one.velocity for one in found)
    assert soft + 10 < usual < loud - 20


@pytest.mark.parametrize("instrument", ["solo", "voice"])
def test_vibrato_and_scoops_are_not_notes(instrument):
    def bend(times):
        return 0.5 * np.sin(2 * np.pi * 5.5 * times) - 1.5 * np.exp(-times / 0.03)

    found = onsets(instrument, one_by_one([tone(pitch, instrument, 1.5, bend) for pitch in (62, 67, 64)], 1.7))
    assert [one.pitch for one in found] == [62, 67, 64]


@each_instrument
def test_a_performer_between_two_keys_stays_in_one(instrument):
    wavering = [tone(pitch + 0.5 + 0.1 * (-1) ** index, instrument) for index, pitch in enumerate(TUNE)]
    found = onsets(instrument, one_by_one(wavering))
    assert np.diff([one.pitch for one in found]).tolist() == np.diff(TUNE).tolist()
    assert [one.pitch + one.cents / 100 for one in found] == pytest.approx(np.add(TUNE, 0.5), abs=0.3)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.floats(-0.3, 0.3), st.floats(-0.3, 0.3), st.lists(st.integers(40, 90), min_size=20, max_size=60))
def test_a_drifting_tuning_is_followed(offset, drift, meant):
    tuning, detunings = Tuning(12), np.linspace(offset, offset + drift, len(meant))
    assert [tuning.name(pitch + detuning) for pitch, detuning in zip(meant, detunings, strict=True)] == meant


@each_instrument
@settings(derandomize=True, max_examples=4, deadline=None)
@given(cuts=st.lists(st.integers(0, 2 * RATE), max_size=30))
def test_blocks_make_no_difference_and_later_sound_changes_nothing(instrument, cuts):
    sound, live = tune(instrument)[: 3 * RATE], transcriber(instrument)
    early = [found for block in np.split(sound[: 2 * RATE], sorted(cuts)) for found in live.hear(block)]
    assert len(early) >= 4 and early == transcriber(instrument).hear(sound)[: len(early)]


@each_instrument
def test_real_recordings_are_heard_well_in_order_and_on_time(instrument, data):

    path = recordings.paths(data("recordings").parent, instrument, "validation")[0]
    live, found, held = transcriber(instrument), [], set()
    for count, hop in enumerate(soundfile.read(path, 20 * RATE, dtype="float32")[0].reshape(-1, HOP), 1):
        for one in live.hear(hop):
            assert count * HOP / RATE - one.time <= live.delay + 1e-9 and (one.pitch in held) == (not one.velocity)
            assert not found or found[-1].time <= one.time
            held ^= {one.pitch}
            found.append(one)
    true = recordings.notes_of(path)
    heard = np.array([(one.time, one.time + 1, one.pitch + one.cents / 100) for one in found if one.velocity])
    assert scores(true[true[:, 0] < 19.8], heard)[2] > {"piano": 0.85, "solo": 0.85, "voice": 0.55}[instrument]


@each_instrument
def test_noise_and_talk_give_next_to_no_notes(instrument):
    chance, count = np.random.default_rng(7), 6 * RATE
    sounds = [np.zeros(count), *(noise(chance, count) for noise in (noises.hum, noises.hiss, noises.applause))]
    sounds.append(people.talk(chance, 2 * count).samples)
    assert sum(len(onsets(instrument, 0.05 * sound)) for sound in sounds) <= 2


@each_instrument
def test_a_tune_is_heard_after_talk_and_after_a_long_silence(instrument):
    talk, live = 0.05 * people.talk(np.random.default_rng(1), 5 * RATE).samples, transcriber(instrument)
    for before in (np.concatenate([talk, np.zeros(2 * RATE)]), np.zeros(30 * RATE)):
        live.hear(before)
        assert [one.pitch for one in live.hear(tune(instrument)) if one.velocity][-7:] == list(TUNE[1:])


@each_instrument
def test_samples_that_are_not_numbers_do_no_lasting_harm(instrument):
    sound = np.concatenate([np.array([np.nan, np.inf, -np.inf], np.float32), tune(instrument)])
    assert [one.pitch for one in onsets(instrument, sound)] == list(TUNE)


def test_an_unknown_instrument_is_refused():
    with pytest.raises(InputError, match="piano, solo, voice, not 'choir'"):
        Transcriber(catalogue.transcribers(), "choir")


@each_instrument
def test_the_network_equals_its_torch_twin(instrument):
    torch.manual_seed(0)
    twin, (cues, _) = TorchTranscriber(RECIPES[instrument].shape), Spectra().take(tune(instrument)[: 60 * HOP])
    assert twin.shape == catalogue.transcribers()[instrument].shape
    reader, memory = Reader(twin.export()), twin.at_rest(1)
    for part in np.split(cues, 2):
        with torch.no_grad():
            (said,), (talk,), memory = twin(torch.from_numpy(part)[None], memory)
        readings = [reader.read(frame) for frame in part]
        odds = said[..., :2].exp()
        said[..., :2] = odds / (1 + (odds.sum(1, keepdim=True) if twin.shape.one_at_a_time else odds))
        assert np.allclose([np.column_stack(reading[:-1]) for reading in readings], said, atol=1e-4)
        assert np.allclose([reading.talk for reading in readings], talk, atol=1e-4)


def modelled_piano(chance, count):
    return pianos.play(
        pianos.modelled(chance), keyboard_music.passage([STUDY], chance, count / RATE - 0.3), chance, count
    )


STUDY = np.array([(step / 3, step / 3 + 0.3, 55 + step * 5 % 17) for step in range(200)])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("instrument", "music"), [("piano", modelled_piano), ("solo", soloists.play_modelled), ("voice", people.sing)]
)
def test_synthetic_scenes_hold_the_notes_that_they_name_and_can_be_learnt_from(instrument, music):
    _, shape, onset_s, _ = RECIPES[instrument]
    scene = scenes.scene(scenes.Stage(music, -10, 0), np.random.default_rng(3), 240)
    found = np.array([(one.time, one.pitch + one.cents / 100) for one in onsets(instrument, scene.samples)])
    assert np.mean((np.abs(found[:, None] - scene.notes[:, [0, 2]]) < [0.05, 0.5]).all(2).any(1)) > 0.6
    net, lesson = TorchTranscriber(shape), example(scene, shape, onset_s)
    before = net.export().weights
    train(net, lambda: lesson, 2)
    assert all(
        np.isfinite(after).all() and (after != before[name]).any() for name, after in net.export().weights.items()
    )


def test_speech_keeps_its_pitch_through_the_vocoder_and_can_be_made_to_sing():
    chance, starts = np.random.default_rng(0), 0.1 + 0.4 * np.arange(6)
    phones, ticks = [mouth.Phone(0, mouth.MUTE, mouth.vowel(chance))], 500
    for start in starts:
        formants = mouth.vowel(chance)
        phones += [
            *mouth.consonant("stop", start, start + 0.1, formants, chance),
            mouth.Phone(start + 0.1, 0, formants),
        ]
    said = mouth.utter(phones, np.full(ticks, 52.0), np.zeros(ticks), chance)
    speech = vocoder.analysed(said)
    assert (
        np.median(speech.pitches) == pytest.approx(52, abs=0.2) and speech.voicing[30] < 0.1 < 0.9 < speech.voicing[70]
    )

    syllables = speakers.syllables_of(babble.Utterance(said, np.append(np.add.outer(starts, [0, 0.12]), 2.5)))
    assert [syllable.lead for syllable in syllables] == pytest.approx([20] * 6, abs=7)
    samples, notes = speakers.sing([speakers.Speaker([speech], syllables, 52.0)], chance, 6 * RATE)
    heard = np.array(
        [(one.time, one.pitch + one.cents / 100) for one in onsets("voice", 0.05 * samples / samples.std())]
    )
    assert (np.abs(notes[:, None, ::2] - heard) < (0.06, 0.6)).all(2).any(1).mean() > 0.5
