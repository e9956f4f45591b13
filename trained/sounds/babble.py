"""Nonsense in the voices of Piper's text-to-speech models, whose consonants and intonation are like real people's.

It needs the `rebuild` extra, and downloads the voices. They learnt from recordings in the public domain.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.signal import resample_poly

from listener.audio.spectra import RATE
from trained.sounds import F

REPOSITORY = "rhasspy/piper-voices"
VOICES = (
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
)
# In the International Phonetic Alphabet.
OPENINGS = "b d d d f f ɡ h j k l l l l m m m n n p ɹ ɹ s s ʃ t t v w z ð tʃ dʒ".split()  # noqa: RUF001, SIM905
CLOSINGS = "n n m ŋ t d k s z l ɹ v st nd".split()  # noqa: SIM905
LONG_VOWELS = "ɑː ɑː iː iː uː ɔː oʊ oʊ eɪ aɪ aʊ ɜː".split()  # noqa: RUF001, SIM905
SHORT_VOWELS = "ə ə ə ɪ ɪ ɛ æ ʌ".split()  # noqa: RUF001, SIM905
STRESS = "\N{MODIFIER LETTER VERTICAL LINE}"
SYLLABLES_A_LINE, DRAWL = 10, 1.5


class Utterance(NamedTuple):
    samples: np.ndarray
    starts: np.ndarray
    """In seconds: of each of the pieces of text that it was given, and then their end."""


def _word(chance: Generator) -> str:
    syllables = chance.choice([1, 2, 3, 4], p=[0.55, 0.28, 0.13, 0.04])
    stressed, word = chance.integers(syllables + (syllables == 1)), ""
    for syllable in range(syllables):
        word += chance.choice(OPENINGS) if syllable or chance.random() < 0.8 else ""
        word += (
            STRESS + chance.choice(LONG_VOWELS + SHORT_VOWELS[3:])
            if syllable == stressed
            else chance.choice(SHORT_VOWELS)
        )
        word += chance.choice(CLOSINGS) if chance.random() < (0.6 if syllable == syllables - 1 else 0.2) else ""
    return word


class Speaker:
    def __init__(self, voice: Any) -> None:
        self._voice = voice

    def _say(self, texts: list[str], slowness: float) -> Utterance:
        from piper import SynthesisConfig

        symbols = self._voice.phonemes_to_ids(list("".join(texts)))
        samples, lengths = self._voice.phoneme_ids_to_audio(symbols, SynthesisConfig(length_scale=slowness), True)
        # There is an opening symbol, and each is followed by a blank, in which the next begins to sound.
        firsts, rate = 2 + 2 * np.cumsum([0, *map(len, texts)]), self._voice.config.sample_rate
        starts = lengths.cumsum()[firsts - 1] - lengths[firsts - 1] / 2
        return Utterance(resample_poly(samples, RATE, rate).astype(F), starts / rate)

    def sentence(self, chance: Generator) -> Utterance:
        words = [_word(chance) + "," * (chance.random() < 0.08) for _ in range(chance.integers(1, 12))]
        return self._say([" ".join(words).rstrip(",") + chance.choice(list("....?!"))], chance.uniform(0.85, 1.3))

    def lyrics(self, chance: Generator) -> Utterance:
        """Slow, open syllables. Its `starts` are those of a consonant and a vowel by turns."""
        texts = []
        for _ in range(SYLLABLES_A_LINE):
            texts += [" " + chance.choice(OPENINGS), STRESS + chance.choice(LONG_VOWELS)]
        samples, starts = self._say([*texts, "."], DRAWL)
        return Utterance(samples, starts[:-1])


def speakers() -> Iterator[Speaker]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    onnxruntime.set_seed(0)
    for voice in VOICES:
        paths = (hf_hub_download(REPOSITORY, voice + suffix) for suffix in (".onnx", ".onnx.json"))
        yield Speaker(PiperVoice.load(*paths, include_alignments=True))
