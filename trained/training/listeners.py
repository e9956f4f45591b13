"""Making a listener from a user's music."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from listener.errors import InputError, counted
from listener.events import Note
from listener.hearing.percepts import VoiceNote
from listener.melody import line
from listener.melody.net import MelodyNet
from listener.melody.tunes import BOUNDARY
from listener.ppm.style import Style
from listener.ppm.system import System
from listener.settings import Instrument, Settings
from streams import files
from streams.files.piece import Piece
from trained import audio
from trained.corpora import corpus, score_cache, written
from trained.store import catalogue, model_file
from trained.store.historical import CLASSICAL
from trained.store.model_file import Card
from trained.training import heard
from trained.training.melody_examples import SYSTEM

Polyphony = Literal["heard", "voices", "skyline"]
Melodies = list[list[VoiceNote]]
Say = Callable[[str], object]

NAMED_SOURCES = 5
WITHOUT_TORCH = """\
Building the counting models alone. With the train extra (torch), the network would be tuned to this corpus too,
which predicts better and recognises its tunes in variation: uv run --extra train listener train ..."""


def train(
    *paths: str | Path,
    output: str | Path,
    from_model: str | Path | None = None,
    polyphony: Polyphony = "heard",
    system: System = CLASSICAL,
    counts_only: bool = False,
    learns: bool = True,
    instrument: Instrument | None = None,
    say: Say = lambda text: None,
) -> Card:
    """Make a listener from music, write it to `output`, and return its card. This is `listener train`.

    Each path is a file, a folder or one of music21's collections. `from_model` adds the corpus that an earlier model
    holds; nothing else is taken from that model. `polyphony` learns the melody as it is heard live, every voice, or the
    top line. With torch, the shipped network is tuned to the corpus, unless `counts_only` is set or `system` gives other
    counting models. `learns` is whether it goes on learning as it listens. Sound files are heard as
    `instrument`, or else as a piano. `say` is given each line of progress.

    Raises `InputError` if there is nothing to learn, or if `output` holds something that is not a model.

    >>> import tempfile, trained
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     card = trained.train("bach/bwv66.6.mxl", output=f"{folder}/mine", polyphony="voices", counts_only=True)
    ...     model = trained.load(f"{folder}/mine")
    >>> model.name, card.pieces
    ('mine', 1)
    """
    system.check_live("cpitch", line.ALPHABETS)
    _check_output(Path(output))
    if not paths and from_model is None:
        raise InputError("there is nothing to learn from: name some music, or a model with --from")
    earlier, melodies = (Card(), []) if from_model is None else _corpus_of(from_model, say)
    pieces = _new_pieces(_music_in(paths, say), polyphony, instrument, melodies, say) if paths else []
    melodies += [melody for piece in pieces for melody in piece]
    card = Card(
        about="Made with `listener train`",
        corpus=_corpus_name(earlier.corpus, paths),
        pieces=earlier.pieces + len(pieces),
        notes=sum(map(len, melodies)),
        licence="the terms of its corpus, whose melodies it holds",
        learns=learns and system.configuration not in ("ltm", "both"),
    )
    parts: model_file.Parts = {"corpus": melodies}
    if system == CLASSICAL and not counts_only and (network := _tuned(melodies, say)):
        system, parts["network"] = SYSTEM, network
    parts["melody"] = Style.of(system, line.ALPHABETS, written.tones_of(melodies))
    model_file.save(Path(output), card, parts)
    return card


def _check_output(path: Path) -> None:
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is missing or read-only")
    if path.exists() and path.stat().st_size:
        try:
            model_file.read_card(path)
        except InputError:
            raise InputError(f"{path} exists and is not a model, so it is left alone; choose another name") from None


def _corpus_name(earlier: str, paths: Sequence[str | Path]) -> str:
    names = [*filter(None, earlier.split(", ")), *(Path(path).resolve().name for path in paths)]
    names = list(dict.fromkeys(names))
    return ", ".join(names[:NAMED_SOURCES]) + (" and more" if names[NAMED_SOURCES:] else "")


def _corpus_of(model: str | Path, say: Say) -> tuple[Card, Melodies]:
    path = catalogue.locate(model)
    card, parts = model_file.read(path, only=["corpus"])
    melodies = parts.get("corpus") or _tunes_of(path)
    if not melodies:
        raise InputError(
            f"{model} holds no corpus to learn again, as shipped models and those that release 0.1.0 made without a "
            "network do not; train on the music itself"
        )
    say(f"Took {counted(card.pieces, 'piece')} and {sum(map(len, melodies)):,} melody notes from {model}.")
    return card, melodies


def _tunes_of(path: Path) -> Melodies:
    """Format 1 kept only pitches and waits, for the tune memory. Their keys and beats are heard again."""
    network = model_file.read(path, only=["network"])[1].get("network")
    if network is None:
        return []
    melodies, settings = [], Settings(texture="mono")
    for tune in np.split(network.tunes, np.flatnonzero(network.tunes[:, 0] == BOUNDARY) + 1):
        pitches, waits = tune[:-1].astype(float).T
        timed = [(time, Note(int(pitch))) for time, pitch in zip(waits.cumsum().tolist(), pitches, strict=True)]
        melodies += [stretch.voices["melody"] for stretch in heard.hear(timed, settings)] if timed else []
    return list(filter(None, melodies))


def _melodies_as_one_item(polyphony: Polyphony, piece: Piece) -> list[Melodies]:
    melodies = heard.heard_melodies(piece) if polyphony == "heard" else written.written_melodies(polyphony, piece)
    return [melodies] if melodies else []


def _music_in(paths: Sequence[str | Path], say: Say) -> list[Path]:
    """Where a folder has both a recording and its notes, under one name, the notes are surer."""
    found, named = corpus.find(map(str, paths), with_audio=True), set(map(Path, paths))
    written_down = {path.with_suffix("") for path in found if not files.is_audio(path)}
    kept = [
        path for path in found if not files.is_audio(path) or path in named or path.with_suffix("") not in written_down
    ]
    if len(kept) < len(found):
        say(f"Left out {counted(len(found) - len(kept), 'sound file')} whose notes are in a file of the same name.")
    return kept


def _read(instrument: Instrument | None, path: Path) -> list[Piece]:
    return audio.read(path, instrument) if files.is_audio(path) else score_cache.read(path)


def _new_pieces(
    paths: Sequence[Path], polyphony: Polyphony, instrument: Instrument | None, known: Melodies, say: Say
) -> list[Melodies]:
    """Each piece's melodies. One that is known already is left out, so that a folder which has grown can be read again."""

    def outline(melody: list[VoiceNote]) -> bytes:
        return bytes(note.pitch for note in melody)

    read = corpus.read(paths, functools.partial(_melodies_as_one_item, polyphony), functools.partial(_read, instrument))
    say(read.summary())
    outlines = set(map(outline, known))
    pieces = [piece for piece in read.items if not outlines.issuperset(map(outline, piece))]
    if len(pieces) < read.pieces:
        say(f"Left out {counted(read.pieces - len(pieces), 'piece')} that the model holds already.")
    return pieces


def _tuned(melodies: Melodies, say: Say) -> MelodyNet | None:
    try:
        from trained.training.nets.melody_fitting import tune
    except ImportError:
        say(WITHOUT_TORCH)
        return None
    shipped = catalogue.load("default").network
    assert shipped
    say("Tuning the network.")
    return tune(shipped, melodies)
