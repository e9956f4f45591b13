"""Cues to whether a note is melody, from what it turned out to be when the passage came before."""

import numpy as np

from listener.cues import CueTable
from listener.hearing import echoes as heard
from listener.hearing.echoes import KEPT, LAG, LENGTH, SERIAL, SUPPORT, WAS_TOP, Echoes, agreement
from listener.hearing.history import PITCH, VELOCITY, Strike
from listener.hearing.note_memory import LAST_LENGTH, NoteMemory
from listener.kernels import in_place, subkernel

ECHO_CUES = CueTable(
    # The best echo: how well the passage agrees with it, as a whole and in its top notes.
    echo_texture=1,
    echo_outline=1,
    echo_lag=1,
    echo_length=1,
    echo_same_velocity=1,
    # Means over all echoes, the better ones weighing more.
    echoes_count=1,
    echoes_length=1,
    echoes_louder=1,
    echoes_on_top=1,
)
AT, WIDTH = ECHO_CUES.at, len(ECHO_CUES)
SHARPNESS, NO_ECHO = 7.0, 0.45


@in_place
def _describe(row: np.ndarray, found: np.ndarray, velocity: float, echoes: Echoes) -> None:
    best, total = 0.0, np.exp(SHARPNESS * NO_ECHO)
    length = louder = on_top = 0.0
    for echo in found:
        if not echo[SERIAL]:
            continue
        texture, outline = agreement(echoes.texture, echo[LAG]), agreement(echoes.outline, echo[LAG])
        echo[SUPPORT] = texture + outline
        weight = np.exp(SHARPNESS * echo[SUPPORT])
        total += weight
        length += weight * echo[LENGTH]
        louder += weight * abs(velocity - echo[heard.VELOCITY])
        on_top += weight * echo[WAS_TOP]
        if weight > best:
            best = weight
            row[AT.echo_texture], row[AT.echo_outline] = 3 * texture, 3 * outline
            row[AT.echo_lag] = np.log2(echo[LAG] / 10) / 3 * echo[SUPPORT]
            row[AT.echo_length] = echo[LENGTH] * echo[SUPPORT]
            row[AT.echo_same_velocity] = echo[SUPPORT] / (1 + abs(velocity - echo[heard.VELOCITY]))
    row[AT.echoes_count] = np.log(total / max(best, np.exp(SHARPNESS * NO_ECHO)))
    row[AT.echoes_length] = 1.5 * length / total
    row[AT.echoes_louder] = np.log1p(louder / total) / 2
    row[AT.echoes_on_top] = on_top / total


@subkernel
def echo_cues(rows: np.ndarray, strike: Strike, memory: NoteMemory, echoes: Echoes) -> np.ndarray:
    """Fills in a row for each pitched note, and gives each one's echoes. The whole onset votes before any is judged."""
    notes = strike.pitched
    found = np.zeros((len(notes), KEPT, heard.TIME + 1))
    heard.advance(echoes.texture, strike.time)
    heard.advance(echoes.outline, strike.time)
    for index, note in enumerate(notes):
        pitch, velocity = int(note[PITCH]), int(note[VELOCITY])
        lengths = memory.strikes[pitch, :, LAST_LENGTH]
        heard.sound(found[index], echoes, pitch, velocity, strike.time, index == 0, lengths)
    for index, note in enumerate(notes):
        _describe(rows[index], found[index], note[VELOCITY], echoes)
    return found
