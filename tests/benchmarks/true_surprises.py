"""Whether the melody's top surprises, heard from bare keys, are ones that the real melody has."""

from dataclasses import replace

import numpy as np

from listener import frames
from streams.files.timeline import timeline
from tests.harness import listener_of
from trained.corpora import note_tables
from trained.corpora.labels import Labels

TOP_SHARE, TRUE_SHARE = 1 / 20, 1 / 5


def unlabelled(path):
    """Batik's trills and ornaments have no note in the score, and so no label."""
    rows = note_tables.rows_of(path, "notes") if path.suffix == ".csv" else []
    return {(float(row["onset_s"]), int(row["pitch"])) for row in rows if not row["melody"]}


def melody_notes(piece, **settings):
    said = listener_of(wanted=[frames.Note], **settings).perform(timeline(piece))
    return [frame for frame in said if frame.type == "note" and frame.voice == "melody"]


def true_ones(song):
    """The times and pitches of the melody's most unexpected notes, when it has a channel to itself."""
    notes = song.piece.notes.copy()
    notes["channel"] = np.where(song.melody, 1, 2)
    pedal = song.piece.controls.copy()
    pedal["channel"] = 2
    given = melody_notes(replace(song.piece, notes=notes, controls=pedal), melody_channel=1)
    given.sort(key=lambda note: -note.ic)
    return {(note.time, note.pitch) for note in given[: round(TRUE_SHARE * len(given))]}


def judged_notes(song, unlabelled):
    """Each note that was heard as melody and has a label, whether it is melody, and whether it is a true surprise."""
    labels, true = Labels(song), true_ones(song)
    heard = [(note, labels.of(note.time, note.pitch)) for note in melody_notes(song.piece)]
    heard = [(note, label) for note, label in heard if (note.time, note.pitch) not in unlabelled]
    return [(note, label, (note.time, note.pitch) in true) for note, label in heard if label is not None]


def true_share(judged):
    top = sorted(judged, key=lambda row: -row[0].surprise)[: max(round(TOP_SHARE * len(judged)), 1)]
    return np.mean([true for _, _, true in top])
