"""Performances as one HTML file that needs nothing else."""

import base64
import heapq
import html
import io
import statistics
import time
from collections.abc import Iterable, Sequence

from matplotlib.figure import Figure

from clients import comparison, words
from clients.performance_plot import hindsights_of, melodies_of, of_kind, performance
from listener import frames
from listener.spelling import chord_symbol, engraved, pitch_name
from listener.theory import QUALITIES
from streams.state.journal import Performance
from streams.state.recordings import Recording, with_sounds

MOMENTS, TURNS, NOTES, CHORDS = 10, 10, 5, 5
STYLE = """
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; color: #1a1d29 }
h1, h2, p, td:nth-child(2) { min-width: 6em; overflow-wrap: anywhere } h1, h2, h3 { margin-bottom: .2rem; line-height: 1.2 }
h2 { margin-top: 3rem } h1 + p, h2 + p { margin-top: 0; color: #59607a } img { width: 100% }
table { width: 100%; border-collapse: collapse } th { font-size: .85em; color: #59607a }
th, td { padding: .25rem .6rem .25rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #ddd }
dt { font-weight: 600 } dd { margin: 0 0 .6rem } a { color: #0072b2 }
@media (max-width: 30rem) { table { font-size: .8rem } } @media print { section + section { break-before: page } }"""


class Markup(str):
    """Text that is HTML already. All other text is escaped."""


def _tag(name: str, *children: object, **attributes: str) -> Markup:
    inside = "".join(child if isinstance(child, Markup) else html.escape(str(child)) for child in children)
    written = "".join(f' {attribute}="{html.escape(value)}"' for attribute, value in attributes.items())
    return Markup(f"<{name}{written}>" + ("" if name == "img" else f"{inside}</{name}>\n"))


def _table(title: str, heading: Iterable[str], rows: Sequence[Iterable[object]]) -> Markup:
    head = _tag("tr", *(_tag("th", cell) for cell in heading))
    body = [_tag("tr", *(_tag("td", cell) for cell in cells)) for cells in rows]
    return Markup(_tag("h3", title) + _tag("table", head, *body) if rows else "")


def _image(drawing: Figure, description: str) -> Markup:
    picture = io.BytesIO()
    drawing.savefig(picture, format="png", dpi=180)
    return _tag("img", alt=description, src=f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}")


def _name(past: Performance) -> str:
    return past.title or f"Performance {past.id}"


def _began(past: Performance) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(past.began))


def _why(moment: frames.Moment, hindsights: list[frames.Hindsight]) -> str:
    later = words.hindsight_on(moment, hindsights)
    return f"{moment.why}. In hindsight, {words.outcome(later)}" if later else moment.why or ""


def _moments(said: list[frames.Frame]) -> Markup:
    moments, hindsights = of_kind(said, frames.Moment), hindsights_of(said)
    best = words.notable(moments)[:MOMENTS]
    rows = [(words.clock(each.time), _why(each, hindsights), words.rareness(each.surprise)) for each in best]
    absence = "No moment stood out." if moments else "This recording was made by a release that found no moments."
    return _table("Most surprising moments", ("Time", "Why", "Surprise"), rows) or _tag("p", absence)


def _turns(said: list[frames.Frame]) -> Markup:
    """The largest of the surprises that did not pass, in their order."""
    lasting = (each for each in hindsights_of(said) if each.reading != "passing")
    rows = [
        (words.clock(each.since), words.outcome(each), f"{each.dre:.1f}", f"{each.dre_now:.1f}")
        for each in sorted(heapq.nlargest(TURNS, lasting, key=lambda each: each.dre), key=lambda each: each.since)
    ]
    return _table("Harmonic surprises that lasted", ("Time", "In hindsight", "DRE at the time", "DRE as re-read"), rows)


def _notes(said: list[frames.Frame]) -> Markup:
    """By the first listener. A first note has no context, so its bits say nothing about the music."""
    melody = next(iter(melodies_of(said).values()), [])
    keys = [(frame.time, frame.key.number) for frame in said if isinstance(frame, frames.Beat | frames.Chord)]
    rows = []
    for note in heapq.nlargest(NOTES, (n for n in melody[1:] if not words.is_doubtful(n)), key=lambda n: n.ic):
        _, key = min(keys, key=lambda timed: abs(timed[0] - note.time), default=(0, 0))
        name = engraved(pitch_name(note.pitch, key))
        rows.append((words.clock(note.time), name, words.one_in(2**-note.ic), f"{note.ic:.2f}"))
    return _table("Least likely melody notes", ("Time", "Note", "Chance", words.IC.unit), rows)


def _chords(said: list[frames.Frame]) -> Markup:
    """By the first listener, and without the first chord."""
    chords = of_kind(said, frames.Chord)
    chords = [chord for chord in chords if chord.listener == chords[0].listener][1:]
    rows = []
    for chord in heapq.nlargest(CHORDS, chords, key=lambda chord: chord.ic):
        key = chord.key.number
        # Older recordings did not spell the root in its key.
        name = engraved(chord_symbol(12 * [kind.name for kind in QUALITIES].index(chord.quality) + chord.root, key))
        numeral = f"{engraved(chord.roman)} in {words.key_name(chord.key)}"
        rows.append((words.clock(chord.since), name, numeral, words.one_in(2**-chord.ic)))
    return _table("Least likely chords", ("Time", "Chord", "Numeral", "Chance"), rows)


def _listeners(said: list[frames.Frame]) -> Markup:
    rows = [
        (f"{len(notes):,}", name, f"{statistics.fmean(note.ic for note in notes):.2f}")
        for name, notes in melodies_of(said).items()
    ]
    return _table("Listeners", ("Melody notes", "Listener", f"Mean {words.IC.title.lower()}, bits"), rows)


def _section(past: Performance, said: list[frames.Frame], heading: str) -> Markup:
    about = f"No. {past.id} · {_began(past)} · {words.clock(past.end - past.start)} long · {past.notes:,} notes"
    picture = _image(performance("", said), "The notes, and beneath them the curves of surprise and uncertainty")
    tables = [table(said) for table in (_moments, _turns, _notes, _chords, _listeners)]
    return _tag("section", _tag(heading, _name(past)), _tag("p", about), picture, *tables, id=f"no-{past.id}")


def _page(title: str, *parts: Markup) -> str:
    meanings = [Markup(_tag("dt", curve.title) + _tag("dd", curve.meaning)) for curve in words.CURVES]
    provenance = (
        "These are the numbers that were broadcast at the time. Notes, chords and hindsight are the first listener's."
    )
    guide = _tag("section", _tag("h2", "Guide"), _tag("p", provenance), _tag("dl", *meanings))
    head = '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    return f"{head}{_tag('title', title)}<style>{STYLE}</style>\n{''.join(parts)}{guide}</html>\n"


def _programme_row(past: Performance, said: list[frames.Frame]) -> tuple:
    best = words.notable(of_kind(said, frames.Moment))[:1]
    highlight = "".join(f"{each.why}, at {words.clock(each.time)} ({words.rareness(each.surprise)})" for each in best)
    return _began(past), _tag("a", _name(past), href=f"#no-{past.id}"), words.clock(past.end - past.start), highlight


def report(recordings: Iterable[Recording], count: int = 1) -> str:
    """Several get a programme. They are read one at a time, so that a whole day need not fit in memory."""
    performances, rows, sections = [], [], []
    for recording in recordings:
        past, said = recording.performance, with_sounds(recording)
        performances.append(past)
        rows.append(_programme_row(past, said))
        sections.append(_section(past, said, "h1" if count == 1 else "h2"))
    if count == 1:
        return _page(_name(performances[0]), *sections)
    days = sorted({_began(past).split()[0] for past in performances})
    title = f"{count} performances, {days[0]}" + (f" to {days[-1]}" if len(days) > 1 else "")
    programme = _table("Programme", ("Began", "Piece", "Length", "Most surprising moment"), rows)
    return _page(title, _tag("h1", title), programme, *sections)


def _felt(moment: frames.Moment | None) -> str:
    if moment is None:
        return "nothing at that place"
    return f"{words.clock(moment.time)} · {moment.why or 'no surprise'} ({words.rareness(moment.surprise)})"


def report_beside(recording: Recording, other: Recording) -> str:
    pasts, heard = (recording.performance, other.performance), (with_sounds(recording), with_sounds(other))
    moments, others = (of_kind(said, frames.Moment) for said in heard)
    names, alignment = [f"No. {past.id}" for past in pasts], comparison.align(*heard)
    title = " beside ".join(f"{past.title} (no. {past.id})" if past.title else _name(past) for past in pasts)
    if alignment.holds:
        how = f"{alignment.share:.0%} of the shorter one's onsets were matched. Both are drawn on the clock of no. {pasts[0].id}, whose tempo is given as a share of the other's."
        pairs = comparison.paired(moments, others, alignment)[:MOMENTS]
    else:
        how, pairs = "They have too few notes in common to be matched, so each is drawn on its own clock.", []
    picture = _image(comparison.side_by_side(names, moments, others, alignment), "The surprise of both performances")
    table = _table("Most surprising moments of either", names, [tuple(map(_felt, pair)) for pair in pairs])
    sections = [_section(past, said, "h2") for past, said in zip(pasts, heard, strict=True)]
    return _page(title, _tag("h1", title), _tag("p", how), picture, table, *sections)
