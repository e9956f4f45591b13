"""Melodies as the score gives them, in the form that hearing would."""

from listener.hearing.percepts import MusicalContext, VoiceNote
from listener.melody import line
from listener.ppm.viewpoints import Tone
from streams.files.piece import Piece
from trained.corpora.melodies import Polyphony, melodies_of


def written_melodies(polyphony: Polyphony, piece: Piece) -> list[list[VoiceNote]]:
    """Each voice, or the skyline, in the key that the score states or Krumhansl and Schmuckler's method finds."""
    return [
        [
            VoiceNote("melody", tone.cpitch, time, None, MusicalContext(tone.tonic + 12 * bool(tone.mode)))
            for tone, time in zip(melody.tones, melody.seconds, strict=True)
        ]
        for melody in melodies_of(piece, polyphony)
    ]


def tones_of(melodies: list[list[VoiceNote]]) -> list[list[Tone]]:
    return list(map(line.tones, melodies))
