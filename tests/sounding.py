"""Sound for the tests: a plain tune, in a file or played into JACK."""

import contextlib
import itertools

import numpy as np
import soundfile

PHRASE = [60, 64, 67, 65, 62, 69, 66, 63]
STEP_S, LEAD_S = 0.5, 0.5


def sounded(pitches=PHRASE, rate=48_000, cents=0, gain=0.3):
    """Tones with falling harmonics and a gap after each, over a faint hiss. The first begins at LEAD_S."""
    times = np.arange(round(STEP_S * rate)) / rate
    envelope = np.clip(times / 0.01, 0, 1) * np.exp(-2 * times) * np.clip((0.4 - times) / 0.03, 0, 1)
    tones = []
    for pitch in pitches:
        hertz = 440 * 2 ** ((pitch + cents / 100 - 69) / 12)
        partials = [np.sin(2 * np.pi * hertz * n * times) / n**1.3 for n in range(1, 9) if hertz * n < 0.45 * rate]
        tones.append(envelope * sum(partials) / 1.5)
    silence = np.zeros(round(LEAD_S * rate))
    sound = np.concatenate([silence, *tones, silence])
    return (gain * (sound + 1e-3 * np.random.default_rng(0).standard_normal(len(sound)))).astype(np.float32)


def write_sound(path, sound=None, rate=48_000, **options):
    soundfile.write(path, sounded(rate=rate) if sound is None else sound, rate, **options)
    return path


def as_samples(sound):
    return (np.clip(sound, -1, 1) * 32767).astype("<i2").tobytes()


def follows_the_phrase(pitches):
    """Live sound loses a block here and there on a busy machine, so most steps will do."""
    steps = set(zip(PHRASE, [*PHRASE[1:], PHRASE[0]], strict=True))
    return sum(step in steps for step in itertools.pairwise(pitches)) >= len(pitches) / 2 >= 3


@contextlib.contextmanager
def jack_player(name):
    """A JACK client that plays the phrase over and over, which PortAudio offers as an input."""
    import jack

    client, sound, played = jack.Client(name, no_start_server=True), sounded(), itertools.count()
    out = client.outports.register("out")

    @client.set_process_callback
    def play(frames):
        out.get_array()[:] = sound.take(next(played) * frames + np.arange(frames), mode="wrap")

    with client:
        yield
