"""A performance as one HTML file that needs nothing else."""

import base64
import heapq
import html
import io
import statistics
from collections.abc import Iterable

from clients.performance_plot import performance
from listener import events, frames
from listener.theory import note_name
from streams.state.recordings import Recording, key_presses, piece_frames

MOMENTS = 10
STYLE = """body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #1a1d29 }
img { width: 100% } table { width: 100%; border-collapse: collapse } th, td { padding: .2rem .6rem; text-align: left; border-bottom: 1px solid #ddd }"""


def _table(title: str, heading: Iterable[str], rows: list[tuple]) -> str:
    def row(tag: str, cells: Iterable[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return (
        f"<h2>{title}</h2><table>{row('th', heading)}{''.join(row('td', cells) for cells in rows)}</table>"
        if rows
        else ""
    )


def _when(frame: frames.Frame) -> str:
    minutes, tenths = divmod(round(10 * frame.time), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def report(title: str, recording: Recording) -> str:
    said = list(piece_frames(recording))
    sounds = [
        frames.Sound(seq=0, time=time, at=time, pitch=note.pitch, velocity=note.velocity, channel=note.channel)
        for time, note in key_presses(recording)
        if isinstance(note, events.Note)
    ]
    picture = io.BytesIO()
    performance("", [*said, *sounds]).savefig(picture, format="png", dpi=180)
    notes = [frame for frame in said if isinstance(frame, frames.Note) and frame.voice == "melody"]
    listeners = {
        name: [note.ic for note in notes if note.listener == name]
        for name in dict.fromkeys(note.listener for note in notes)
    }
    # A first note has no context, so its surprise says nothing about the music.
    surprising = heapq.nlargest(MOMENTS, notes[len(listeners) :], key=lambda note: note.ic)
    chords = heapq.nlargest(
        MOMENTS // 2, [frame for frame in said if isinstance(frame, frames.Chord)][1:], key=lambda chord: chord.ic
    )
    tables = [
        _table(
            "Most surprising moments",
            ("Time", "Note", "Bits", "Odds", "Listener"),
            [(_when(n), note_name(n.pitch), f"{n.ic:.2f}", f"1 in {2**n.ic:,.0f}", n.listener) for n in surprising],
        ),
        _table(
            "Most surprising chords",
            ("Time", "Chord", "Numeral", "Bits", "Listener"),
            [(_when(c), c.name, c.roman, f"{c.ic:.2f}", c.listener) for c in chords],
        ),
        _table(
            "Listeners",
            ("Listener", "Melody notes", "Mean bits a note"),
            [(name, len(bits), f"{statistics.fmean(bits):.2f}") for name, bits in listeners.items()],
        ),
    ]
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{html.escape(title)}</title><style>{STYLE}</style>
<h1>Performance {recording.performance.id}</h1><p>{html.escape(title)}. These are the numbers that were broadcast at the time.
Each extra bit means that a note was half as likely.</p>
<img alt="Piano roll with surprise, entropy and DRE" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">
{"".join(tables)}</html>
"""
