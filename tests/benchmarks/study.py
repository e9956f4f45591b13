"""Pearce and Eerola's study on the corpora at hand: python -m tests.benchmarks.study DATA OUTPUT"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from clients.cli import main as listener
from trained.corpora import corpus, pop, score_cache
from trained.corpora.melodies import melodies_of


def write_set(path, melodies):
    columns = {"pitch": "cpitch", "onset": "onset", "dur": "dur"}
    rows = [
        {name: [getattr(tone, field) for tone in melody.tones] for name, field in columns.items()}
        for melody in melodies
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def main(data, output):
    songs = [pop.pop909(path) for path in sorted(data.glob("pop909/POP909/*/*.mid"))]
    essen = sorted((corpus.music21_folder() / "essenFolksong").glob("*.abc"))
    german = [
        path
        for path in essen
        if path.name.startswith(("altdeu", "ballad", "boehme", "dva", "erk", "fink", "kinder", "zuccal"))
    ]
    folk_song = next(
        piece
        for piece in score_cache.read(german[-1])
        if 30 < len(piece.notes) < 50 and np.ptp(piece.notes["pitch"]) > 11
    )
    with tempfile.TemporaryDirectory() as scratch:
        corpora = {
            "Madrigals": ["monteverdi", *data.glob("seils_madrigals/**/*_mn.krn")],
            "Early Renaissance": ["trecento", data / "jrp_dufay_binchois"],
            "Bach chorales": [data / "bach370"],
            "Schubert and Foster": [data / "schubert_foster"],
            "Essen": german,
            "Pop": [
                write_set(Path(scratch) / "pop.jsonl", [melodies_of(song.only(song.melody).piece)[0] for song in songs])
            ],
            "Native American": [
                path
                for path in (data / "densmore" / "shanahan").glob("**/")
                if path.name.startswith(("chippewa", "sioux", "pawnee"))
            ],
        }
        pieces = [
            data / "nanino_erano_i_capei" / "erano_i_capei.mid",
            write_set(Path(scratch) / "folk-song.jsonl", melodies_of(folk_song)),
        ]
        arguments = [f"{name}={path}" for name, paths in corpora.items() for path in paths]
        listener(
            [
                "compare",
                *arguments,
                "-o",
                output,
                "--listeners",
                "Madrigals",
                "Essen",
                *(f"--piece={piece}" for piece in pieces),
            ]
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
