"""Moments, felt surprise and confidence, on model-written inputs and the Haydn in concert."""

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import trained
from listener import Chord, Note, Reset, Settings, Trigger
from listener.deadlines import perform
from listener.hearing.ear import Ear
from listener.hearing.percepts import Attack, VoiceNote
from listener.moments.habit import Habit
from listener.moments.net import forecast, score_candidates
from listener.moments.pitch_cues import PitchCues
from listener.moments.texture import Guess
from listener.surprise import MOMENTS, NOTES
from streams import files
from streams.files.timeline import timeline
from tests.benchmarks import planting, true_surprises
from tests.harness import TUNE, heard, melody, music, played
from tests.pinned.performances import AIR, two_hands
from trained.corpora import pop
from trained.training import moment_examples
from trained.training.nets.moments import TorchMoments
from trained.training.nets.recurrent import restore

CUE = (Trigger("cue", per_minute=2),)
LOOP = [57, 60, 64, 67, 69, 67, 64, 60, 55, 59, 62, 67, 71, 67, 62, 59]


def of_type(kind, said):
    return [frame for frame in said if frame.type == kind]


def peak(timed):
    return max(heard(timed, "moment"), key=lambda moment: moment.surprise)


def while_playing(timed):
    """Without the silence after the last note, which is a surprise of its own."""
    last = max(time for time, event in timed if getattr(event, "velocity", 0))
    return [frame for frame in heard(timed, triggers=CUE) if frame.time <= last]


@pytest.mark.parametrize("timed", [lambda: melody(LOOP * 150, 0.25), lambda: music("repeat-human")])
def test_what_has_been_learnt_gives_no_cue_and_little_surprise(timed):
    said = [frame for frame in while_playing(timed()) if frame.time > 30]
    assert not of_type("trigger", said)
    assert max(note.surprise for note in of_type("note", said)) < 0.3
    assert np.median([moment.surprise for moment in of_type("moment", said)]) < 0.5


def test_six_wrong_notes_in_a_loop_get_six_cues():
    cues = heard(music("loop-wrong"), "trigger", triggers=CUE)
    assert [cue.time for cue in cues] == pytest.approx([98.75 + 100 * wrong for wrong in range(6)])


@pytest.mark.parametrize(("slip", "name"), [(71, "B4"), (83, "B5")])
def test_a_slip_in_a_repeated_passage_stands_out_though_it_is_in_the_key(slip, name):
    pitches = LOOP * 8
    pitches[100] = slip
    moment = max(of_type("moment", while_playing(melody(pitches, 0.25))), key=lambda moment: moment.surprise)
    assert (moment.time, moment.cause, moment.why) == (25, "pitch", f"{name}, where A4 was expected")
    assert moment.surprise > 0.98


@pytest.mark.parametrize("name", ["loop-then-tune", "bash-then-wrong"])
def test_one_visitors_scale_does_not_pass_to_the_next(name):
    timed = music(name)
    start = heard(timed, "reset")[-1].time
    after, alone = (
        [frame for frame in heard(part, learn=False, beat="track") if frame.time > start]
        for part in (timed, [event for event in timed if event[0] > start])
    )
    for kind in ("moment", "note"):
        surprises = [[frame.surprise for frame in of_type(kind, said)] for said in (after, alone)]
        assert surprises[0] == pytest.approx(surprises[1], abs=1e-3) and np.median(surprises[0]) < 0.7


def test_a_loud_chord_is_the_peak_by_loudness_and_a_soft_one_is_not():
    loud = peak(music("haydn-ff"))
    assert (loud.time, loud.cause, loud.why) == (pytest.approx(27.9), "loudness", "a sudden loud chord")
    assert peak(music("haydn-pp")).time < 27 and loud.surprise > 0.999


def test_a_new_level_surprises_once():
    notes = [(0.25 * index, 0.2, pitch, 50 if index < 48 else 95) for index, pitch in enumerate(LOOP * 4)]
    assert [moment.time for moment in of_type("moment", while_playing(played(notes))) if moment.surprise > 0.95] == [12]


def test_an_accent_among_accents_is_felt_less_until_the_habit_fades():
    def felt(*times):
        habit = Habit()
        return [habit.dulled([0.0, 0.0, 9.0, 9.0 * (time == times[-1]), 0.0], time) for time in times][-1]

    *_, loudness, timing, _ = felt(0, 2, 4, 6, 8)
    assert loudness < timing - 1 and felt(0, 2, 4, 6, 120)[2] > 8.95


def test_an_early_note_is_the_peak_by_timing():
    moment = peak(music("sync"))
    assert (moment.time, moment.cause, moment.why) == (13.25, "timing", "a note that came early")


def test_a_wrong_note_in_a_scale_is_the_peak_and_the_opening_is_no_surprise():
    assert peak(music("scale-wrong")).why == "F♯4, where G4 was expected"
    notes = heard(music("scale-wrong"), "note")
    assert max(notes, key=lambda note: note.surprise).pitch == 66 and notes[0].surprise == 0


def test_a_chord_from_another_key_is_the_peak_by_harmony():
    moment = peak(music("cad-flat6"))
    assert (moment.cause, moment.why) == ("harmony", "A♭ major, where G7 was expected")
    assert peak(music("cad-perfect")).surprise < 0.92 < moment.surprise


def test_the_first_cue_in_the_haydn_is_on_b_major(haydn):
    assert 6.7 < heard(timeline(files.read(haydn)[0]), "trigger", triggers=CUE)[0].time < 6.85


def test_a_rehearsal_moves_no_cue_and_every_listener_has_the_same_moments(haydn):
    show = [event for event in timeline(files.read(haydn)[0]) if event[0] < 60]
    rehearsal = [(0.9 * time, event) for time, event in show]
    show = [(time + 64, event) for time, event in show]
    second = heard([*rehearsal, (63.0, Reset()), *show], triggers=CUE)
    first = heard(show, models=["berger-gang", "pop"], triggers=CUE)
    for kind, field in (("trigger", "value"), ("moment", "surprise")):
        ours = [(frame.time, getattr(frame, field)) for frame in of_type(kind, second) if frame.time > 63]
        theirs = [(frame.time, getattr(frame, field)) for frame in of_type(kind, first)]
        assert len(ours) > 1 and np.array(ours) == pytest.approx(np.array(theirs), abs=0.01)


def test_each_players_onsets_have_their_moments():
    timed = music("two-players")
    times = np.array([moment.time for moment in heard(timed, "moment") if moment.pitches])
    struck = np.array([time for time, event in timed if getattr(event, "velocity", 0)])
    assert np.abs(struck[:, None] - times).min(axis=1).max() <= 0.04


def test_drums_count_for_loudness_and_timing():
    strokes = [(0.25 * index, 0.1, 38, 60) for index in range(60)]
    strokes[40], strokes[50] = (10.0, 0.1, 38, 127), (12.38, 0.1, 38, 60)
    moments = sorted(heard(played(strokes, channel=10), "moment"), key=lambda moment: -moment.surprise)
    assert moments[0].why == "a sudden loud drum stroke" and moments[0].pitches == []
    assert next(moment for moment in moments if moment.cause == "timing").time == 12.38


def test_a_stated_chord_has_a_moment_but_no_loudness():
    chords = [(float(second), Chord(name=name)) for second, name in enumerate(["C", "F", "G", "C"] * 4 + ["F#"])]
    moment = peak(chords)
    assert (moment.time, moment.cause) == (16, "harmony") and moment.parts.loudness < 2


def test_a_stop_in_full_flow_grows_and_its_end_is_no_second_surprise():
    low = (Trigger("cue", threshold=0.7),)
    said = heard(melody(LOOP * 6, 0.25) + melody(LOOP, 0.25, start=26), triggers=low)
    assert len([cue for cue in of_type("trigger", said) if 24 < cue.time < 26]) == 1
    noticed, lasting, resumed = [moment for moment in of_type("moment", said) if 24 < moment.time < 26.1]
    assert (noticed.cause, noticed.at) == ("silence", of_type("silence", said)[0].at)
    assert noticed.surprise < lasting.surprise > 0.98 and resumed.parts.timing == 0


def test_a_moment_follows_the_notes_of_its_onset_and_names_its_largest_part():
    said = heard(two_hands())
    for index, moment in ((index, frame) for index, frame in enumerate(said) if frame.type == "moment"):
        assert not any(note.at <= moment.at for note in of_type("note", said[index:]))
        assert getattr(moment.parts, moment.cause) == max(msgspec.structs.astuple(moment.parts))


@given(st.sampled_from([NOTES, MOMENTS]), st.floats(0, 35), st.floats(0.01, 5))
def test_the_scales_keep_rising_and_a_likely_event_is_low(scale, bits, more):
    assert 0 <= scale.surprise(bits) < scale.surprise(bits + more) < 1
    assert scale.surprise(bits) <= 1 - 2**-bits + 1e-9
    assert scale.felt(scale.surprise(bits)) == pytest.approx(bits, abs=1e-3)


def test_a_lone_or_named_melody_is_certain_and_an_accompanied_one_is_not():
    assert {note.confidence for note in heard(melody(TUNE), "note")} == {1}
    named = [note.confidence for note in heard(two_hands(), "note", melody_channel=1) if note.voice == "melody"]
    assert set(named) == {1} and 0 < min(note.confidence for note in heard(two_hands(), "note")) < 0.9


def test_a_picked_note_is_felt_less_where_the_whole_texture_repeats_but_a_slip_there_is_not():
    def again(timed, slipped):
        struck = [event for _, event in timed if isinstance(event, Note) and event.velocity > 70]
        moved = {id(struck[-3]): msgspec.structs.replace(struck[-3], pitch=struck[-3].pitch + 6)} if slipped else {}
        return timed + [(time + 11, moved.get(id(event), event)) for time, event in timed], struck

    for slipped in (False, True):
        timed, struck = again(two_hands(), slipped)
        notes = [note for note in perform(Ear(trained.load().hearing, Settings()), timed) if type(note) is VoiceNote]
        trusts = [note.belief.trust for note in notes if note.voice == "melody"]
        assert np.median(trusts[: len(struck)]) > 0.9 and np.median(trusts[len(struck) :]) < 0.3
        assert (trusts[-3] > 0.9) == slipped


def test_confidence_is_calibrated_and_lifts_the_true_surprises_on_unseen_songs(data):
    songs = [
        true_surprises.judged_notes(pop.pop909(path), set())
        for path in pop.pop909_paths(data("pop909").parent, "test")[:5]
    ]
    confidence, right = np.array([(note.confidence, label) for song in songs for note, label, _ in song]).T
    for band in (confidence < 0.75, confidence >= 0.75):
        assert confidence[band].mean() == pytest.approx(right[band].mean(), abs=0.12)
    assert np.mean([true_surprises.true_share(song) for song in songs]) > 0.6


def test_a_plant_is_noticed_only_if_it_outscores_the_pieces_own_moments():
    times, plants = np.arange(0, 60.5, 0.5), [planting.Plant("top_note", start, 0.15) for start in (10, 20)]
    scores = np.zeros(len(times))
    scores[[20, 40, 60, 70, 80]] = 0.9, 0.5, 0.99, 0.95, 0.6
    assert planting.noticed(plants, times, scores) == [True, False]


def _take():
    rows = [(time, note.pitch, note.velocity) for time, note in two_hands() if getattr(note, "velocity", 0)]
    starts, keys, velocities = np.array(rows).T
    return moment_examples.Take(starts, keys.astype(np.int64), velocities)


def test_training_gathers_onsets_as_hearing_does():
    attacks = [p for p in perform(Ear(trained.load().hearing, Settings()), two_hands()) if isinstance(p, Attack)]
    ours = [(time, dict(zip(*columns, strict=True))) for time, *columns in moment_examples.onsets_of(_take())]
    assert len(ours) == len(AIR) and ours == [(attack.time, attack.pitches) for attack in attacks]


@torch.no_grad()
def test_the_torch_and_live_moment_nets_agree():
    net = trained.load().moments
    twin = TorchMoments(net.shape)
    for name, layer in twin.layers.items():
        restore(layer, net.weights[name])
    batch = moment_examples.pitch_examples([_take()], np.random.default_rng(0))
    by_note, whole = (logits.numpy() for logits in twin.candidates(batch))
    for onset, shifts in enumerate(batch.shifts):
        own = batch.onsets == onset
        cues = PitchCues(batch.classes[onset], batch.pitches[own], batch.companions[own])
        ours = score_candidates(cues, batch.notes[own], shifts, net.for_pitch())
        assert ours[0] == pytest.approx(by_note[own], abs=1e-3) and ours[1] == pytest.approx(whole[onset], abs=1e-3)
    for name, (cues, anchors, _) in zip(
        ("timing", "loudness"), moment_examples.expression_examples([_take()]), strict=True
    ):
        shares, *others = twin.mixture(name, torch.from_numpy(cues[9]), torch.from_numpy(anchors[9]))
        ours = forecast(Guess(cues[9], anchors[9].astype(float)), net.for_forecast(name))
        assert np.array(ours) == pytest.approx(torch.stack([shares.exp(), *others]).numpy(), abs=1e-4)
