"""Rebuild the shipped models: python -m trained.rebuild DATA [MODEL...]"""

import argparse
from pathlib import Path

from listener.harmony import chords
from listener.harmony.jordan import Shape
from listener.melody import line
from listener.ppm.style import Style
from listener.ppm.system import System
from trained import model_file, store
from trained.data import classical, pop, progressions
from trained.model_file import Card
from trained.nets import jordan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    songs = [classical.score(path).bare() for path in classical.lieder_paths(data, "train")]
    melodies = [
        line.tones((pitch, start, 0) for start, pitch in song.piece.notes[song.melody][["start", "pitch"]].tolist())
        for song in songs
    ]
    style = Style.of(System(("cpitch", "cpint", "cpint:ioi")), line.ALPHABETS, melodies, order=4, least=3)
    card = Card(corpus="OpenScore Lieder", licence="CC0", pieces=len(songs))
    model_file.save(
        store.SHIPPED / "default.safetensors",
        card,
        {"melody": style, "bass": Style(System(("cpitch", "cpint")), line.ALPHABETS)},
    )
    net = jordan.train_on_phrases(Shape(16, (0.5,), 0.5), [(progressions.corpus()[0], 400)]).export()
    sheets = [
        [chords.tone(chord, key) for chord, key, *_ in sheet.beats.tolist() if chord >= 0]
        for sheet in pop.billboard(data)
    ]
    style = Style.of(System(("chord-degree",), "chord"), chords.ALPHABETS, sheets, order=2, least=3)
    model_file.save(store.SHIPPED / "harmony.safetensors", Card(), {"jordan": net, "chords": style})


if __name__ == "__main__":
    main()
