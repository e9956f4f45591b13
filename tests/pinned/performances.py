"""Short model-written performances. They use no random numbers, so they are the same on every machine."""

from listener import Beat, Chord, Control, Key, Reset
from tests.harness import played

AIR = [67, 72, 71, 69, 67, 64, 65, 69, 74, 71, 72, 76, 74, 69, 71, 67, 66, 62, 64, 67, 69, 72, 71, 67]
BASSES = [(48, 55, 64), (53, 57, 60), (43, 55, 59), (45, 52, 60), (50, 54, 57), (43, 50, 59)]


def _unevenness(index):
    """From -1 to 1, in no audible pattern."""
    return (index * 37 % 17 - 8) / 8


def solo():
    """A tune in long and short notes, then its opening as a new piece."""
    rows, start = [], 0.3
    for index, pitch in enumerate(AIR[:16]):
        length = (0.6, 0.3, 0.3, 0.6)[index % 4] + 0.01 * _unevenness(index)
        rows.append((start, 0.85 * length, pitch, 75 + round(10 * _unevenness(index + 3))))
        start += length
    again = [(start + 2 + 0.45 * index, 0.4, pitch + 2) for index, pitch in enumerate(AIR[:5])]
    return [*played(rows), (start + 1.5, Reset()), *played(again)]


def two_hands():
    """The tune over broken chords, with the pedal."""
    rows, pedal = [], []
    for index, pitch in enumerate(AIR):
        start, chord = 0.5 + 0.42 * index + 0.008 * _unevenness(index), BASSES[index // 4]
        rows.append((start, 0.38, pitch + 5 * (index == 17), 88 + round(8 * _unevenness(index))))
        rows += [(start + 0.012, 0.3, low, 58) for low in (chord[1:] if index % 2 else chord[:1])]
        if index % 4 == 0:
            pedal += [(start + 0.02, Control(64, 0)), (start + 0.15, Control(64, 127))]
    return sorted([*played(rows), *pedal, (11.0, Control(64, 0))], key=lambda timed: timed[0])


def lead_sheet():
    """Stated beats, key and chords, with a drum and a tune on their own channels."""
    timed = [(0.0, Key("G"))]
    for bar, name in enumerate(["G", "Em7", "Cmaj9", "D7"]):
        timed += [(1.5 * bar + 0.5 * beat, Beat(beat + 1, 3)) for beat in range(3)]
        timed.append((1.5 * bar, Chord(name=name)))
    timed += played([(0.5 * index, 0.1, 38 if index % 3 else 36, 100) for index in range(12)], channel=10)
    timed += played([(0.5 * index, 0.45, pitch) for index, pitch in enumerate(AIR[12:])], channel=2)
    return sorted(timed, key=lambda timed: timed[0])


PERFORMANCES = {"solo": solo, "two hands": two_hands, "lead sheet": lead_sheet}
