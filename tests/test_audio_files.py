"""Sound files, through the library and the commands."""

import os
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trained
from clients.cli import main
from listener import InputError, Listener, Settings
from streams.audio.meter import Meter
from streams.audio.mono import Mono
from streams.files.timeline import timeline
from tests.harness import TUNE, command, write_midi
from tests.sounding import LEAD_S, PHRASE, STEP_S, sounded, write_sound

ONSETS = [LEAD_S + STEP_S * index for index in range(len(PHRASE))]


def frames_of(path, instrument="solo"):
    (piece,) = trained.read(path, instrument)
    return list(Listener(trained.load()).perform(timeline(piece)))


@pytest.mark.parametrize(("instrument", "promised"), [("piano", 0.2), ("solo", 0.2), ("voice", 0.3)])
def test_notes_are_dated_when_they_began_and_every_frame_is_on_time(tmp_path, instrument, promised):
    said = frames_of(write_sound(tmp_path / "tune.wav", sounded(cents=20)), instrument)
    struck = [frame for frame in said if frame.type == "sound" and frame.velocity]
    for pitch, onset in zip(PHRASE, ONSETS, strict=True):
        assert any(sound.pitch == pitch and abs(sound.time - onset) < 0.05 for sound in struck)
    assert 5 < np.median([sound.cents for sound in struck]) < 45
    assert all(0 < frame.confidence < 1 for frame in said if frame.type == "note")
    assert all(0 <= frame.at - frame.time <= promised for frame in said)
    assert sum(1 if frame.velocity else -1 for frame in said if frame.type == "sound") == 0


@pytest.mark.parametrize(
    ("name", "rate", "channels", "options"),
    [
        ("a.flac", 96_000, [1, 1], {}),
        ("a.ogg", 22_050, [1], {}),
        ("a.opus", 48_000, [1, 0.5], {"format": "OGG", "subtype": "OPUS"}),
        ("A.MP3", 44_100, [1, 1], {}),
        ("telephone.wav", 8000, [1], {"subtype": "ULAW"}),
        ("opposed.wav", 44_101, [1, -1], {"subtype": "PCM_24"}),
        ("one of eight.aiff", 16_000, [0, 0, 0, 0, 0, 1, 0, 0], {}),
    ],
)
def test_any_format_rate_and_channels_give_the_same_notes(tmp_path, capfd, name, rate, channels, options):
    (piece,) = trained.read(
        write_sound(tmp_path / name, np.outer(sounded(rate=rate), channels), rate, **options), "solo"
    )
    assert piece.notes["pitch"].tolist() == PHRASE and not piece.warnings and not capfd.readouterr().err
    assert piece.seconds(piece.notes["start"]) == pytest.approx(ONSETS, abs=0.05)


@pytest.mark.parametrize("cut", [1.58, 2.0, 2.71])
def test_later_sound_changes_no_earlier_frame(tmp_path, cut):
    sound = np.outer(sounded(rate=44_100), [1, 0.4])
    other = np.concatenate([sound[: round(cut * 44_100)], np.outer(sounded(TUNE, 44_100)[24_000:], [0.1, 3])])
    whole, *others = (
        [frame for frame in frames_of(write_sound(tmp_path / "a.wav", each, 44_100), "piano") if frame.at <= cut]
        for each in (sound, other, sound[: round(cut * 44_100)])
    )
    assert len(whole) > 5 and others == [whole, whole]


@given(
    st.sampled_from([8000, 11_025, 16_000, 44_100, 48_000, 192_000]),
    st.lists(st.integers(1, 900), min_size=1, max_size=20),
)
def test_resampling_keeps_time_and_pitch_whatever_the_blocks(rate, sizes):
    def tone(count, rate, hertz=1000):
        return np.sin(2 * np.pi * hertz * np.arange(count) / rate).astype(np.float32)

    count, mono = sum(sizes) + rate // 50, Mono(rate, 1, 16_000)
    sound = tone(count, rate) + (tone(count, rate, 11_000) if rate > 22_000 else 0)
    made = np.concatenate([mono(block[:, None]) for block in np.split(sound, np.cumsum(sizes))])
    assert 0 <= count / rate - len(made) / 16_000 <= 0.0021
    assert made[40:] == pytest.approx(tone(len(made), 16_000)[40:], abs=2e-3)


def test_memory_does_not_grow_with_the_file(tmp_path):
    def peak(seconds):
        path = write_sound(tmp_path / "long.wav", np.zeros((seconds * 22_050, 2), np.int16), 22_050)
        tracemalloc.start()
        try:
            assert "silent" in trained.read(path, "solo")[0].warnings[0]
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)  # The first reading loads the models.
    assert peak(15) < 1.2 * peak(2)


def _damaged(folder, name):
    whole = write_sound(folder / f"whole{name[name.index('.') :]}").read_bytes()
    contents = {"empty": b"", "text": b"no sound " * 999, "header": whole[:30], "cut": whole[: len(whole) * 4 // 5]}
    contents["joined"] = 2 * whole
    (folder / name).write_bytes(contents[name.partition(".")[0]])
    return folder / name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("empty.wav", "the file is empty"),
        ("text.mp3", "is not WAV, FLAC, Ogg or MP3"),
        ("header.wav", "it is damaged"),
        ("header.ogg", "it is damaged"),
        ("cut.flac", "cut short, after"),
        ("cut.wav", "cut short, after 4.0 s"),
        ("cut.mp3", "cut short, after"),
        ("cut.ogg", "cut short, after"),
        ("joined.mp3", "only its first 5.0 s"),
    ],
)
def test_a_broken_file_gets_one_plain_line(tmp_path, capfd, name, cause):
    main(["analyze", str(_damaged(tmp_path, name)), "--instrument", "solo", "-o", str(tmp_path / "out.csv")])
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith(f"listener: {tmp_path / name}: ") and cause in line


def test_a_padded_mp3_and_a_name_that_is_no_unicode_are_read(tmp_path):
    padded = b"ID3\3\0\0\0\0\1\0" + bytes(400) + write_sound(tmp_path / "padded.mp3").read_bytes()
    (tmp_path / "padded.mp3").write_bytes(padded)
    write_sound(tmp_path / "a.wav").rename(tmp_path / os.fsdecode(b"caf\xe9.wav"))
    assert [trained.read(path, "solo")[0].notes["pitch"].tolist() for path in tmp_path.iterdir()] == [PHRASE] * 2


def test_impossible_files_are_refused_before_they_are_heard(tmp_path):
    with pytest.raises(InputError, match="its rate is 10 Hz"):
        trained.read(write_sound(tmp_path / "slow.wav", np.zeros(100), 10))
    with pytest.raises(InputError, match="more than 48 hours"):
        trained.read(write_sound(tmp_path / "long.wav", np.zeros(200_000), 1))
    with pytest.raises(InputError, match="holds no sound"):
        trained.read(write_sound(tmp_path / "none.wav", np.zeros(0)))
    with pytest.raises(InputError, match="No such file"):
        trained.read(tmp_path / "absent.wav")


@pytest.mark.parametrize(("gain", "words"), [(0, "it is silent"), (0.002, "too quiet"), (6, "it clips")])
def test_a_bad_level_is_named(tmp_path, gain, words):
    (piece,) = trained.read(write_sound(tmp_path / "a.wav", sounded(gain=gain).clip(-1, 1)), "solo")
    assert len(piece.warnings) == 1 and words in piece.warnings[0]


def test_samples_that_are_no_numbers_cost_nothing_after_them(tmp_path):
    sound = np.outer(sounded(), [1, 1])
    sound[100:103, 0] = np.nan, np.inf, -1e30
    (piece,) = trained.read(write_sound(tmp_path / "a.wav", sound, subtype="FLOAT"), "solo")
    assert piece.notes["pitch"].tolist() == PHRASE


def test_the_meter_forgives_a_pause_and_a_normalised_peak():
    def states(*stretches):
        return [reading.state for stretch in stretches for reading in meter.hear(stretch[:, None])]

    meter, music, second = Meter(8000), sounded(rate=8000), np.zeros(8000)
    assert states(*[second] * 4)[-1] == "quiet"
    assert set(states(music / abs(music).max(), *[second] * 10)[3:]) == {"good"}
    assert states(*[second] * 6)[-1] == "quiet"
    assert states((9 * music).clip(-1, 1))[-1] == "clipping" and states(music)[-1] == "good"


def test_a_folder_of_recordings_is_analysed_and_learnt(tmp_path, capfd):
    (folder := tmp_path / "music").mkdir()
    write_sound(folder / "a.flac"), write_sound(folder / "b.wav"), write_midi(folder / "b.mid", TUNE)
    table = trained.analyze(folder, settings=Settings(instrument="solo"))
    assert table["pitch"] == [*PHRASE, *TUNE, *PHRASE]
    assert main(["train", str(folder), "--instrument", "solo", "--counts-only", "-o", str(tmp_path / "model")]) == 0
    assert f"Learnt {len(PHRASE) + len(TUNE)} melody notes" in (said := capfd.readouterr().out)
    assert "Left out 1 sound file whose" in said
    assert main(["analyze", str(folder / "b.mid"), "--format", "csv", "-o", str(folder / "a.flac")]) == 1


def test_play_sends_what_analyze_hears(tmp_path, served):
    path = write_sound(tmp_path / "tune.ogg")
    with served.subscribe("?types=note") as client:
        assert command("play", path, "--instrument", "solo", "--speed", 4, "--port", served.port).returncode == 0
        live = [client.next("note") for _ in PHRASE]
    offline = [frame for frame in frames_of(path) if frame.type == "note"]
    assert [(note["pitch"], note["confidence"]) for note in live] == [(note.pitch, note.confidence) for note in offline]
    assert [note["at"] - note["time"] for note in live] == pytest.approx([0.16] * len(PHRASE), abs=0.03)
