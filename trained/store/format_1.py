"""Opening the model files of release 0.1.0, whose weights were stored by position.

The tables say what stood in each position then. They are frozen: they must not follow a change to the cues.
"""

from typing import Any

from listener.cues import CueAxes, CueTable
from trained.store import weights
from trained.store.weights import Arrays

# fmt: off
NOTE_CUES = CueTable(
    interval=27, wait_against_usual=13, wait_against_last=13, usual_wait=1, wait_from_usual=1, experts_foresaw=8,
    piece_foresaw=1, tunes_foresaw=1, pitch=1, from_mean=1, from_first=1, first_note=1, opening=1, notes_so_far=1,
    piece_best_match=1, tunes_best_match=1, held_classes=12, since_long_note=17, below_highest=1, above_lowest=1,
    first_pitch_class=1, spread=1, degree=12, minor=1, beat_phase=2, half_beat_phase=2, two_beat_phase=2, bar_phase=2,
    triple_bar=1, beat_given=1, beat_length=1, metrical_phases=32, metrical_misfit=1, bias=1,
)
CANDIDATE_CUES = CueTable(
    experts=8, piece_votes=7, tunes_votes=7, piece_leads_on=1, tunes_leads_on=1, passage_classes=12, recent_class=1,
    recent_class_below=1, recent_class_above=1, held_class=1, recent_pitch=1, passage_pitch=1, opened_phrases=1,
    followed_last=1, recency=1, earlier_pitches=3, first_pitch=1, first_pitch_class=1, above_highest=1, below_lowest=1,
    from_mean=1, pitch=1, held_fifth=1, held_fourth=1, degree=12, minor=1, in_chord=1, chord_root=1, last_in_chord=1,
    bias=1,
)
# fmt: on
OUTPUTS = CueTable(intervals=37, escape=1, trust=8, waits=49, attention=108)
BEAT_CUES = CueTable(minor=1, position=6, triple_bar=1, last_in_bar=1, chord_age=1, tracked=1)


def _melody_axes(settings: dict[str, Any]) -> CueAxes:
    said = OUTPUTS + CueTable(context=settings["scorer"])
    return {"entry": {0: NOTE_CUES}, "exit": {1: said}, "cues": {0: CANDIDATE_CUES}}


def _jordan_axes(settings: dict[str, Any]) -> CueAxes:
    heard = CueTable(harmony=12 * len(settings["harmony_decays"]), recall=13 * len(settings["recall_decays"]))
    context = heard + BEAT_CUES if settings["cued"] else heard
    return {"hidden_weights": {1: context + CueTable(meter=sum(settings["pools"]))}}


# The other networks are shared by all listeners, and are never read from a user's file.
AXES = {"network": _melody_axes, "jordan": _jordan_axes}


def header(fields: dict[str, Any]) -> dict[str, Any]:
    """Every part was at what is now its version 1."""
    parts = dict(fields["parts"])
    return fields | {"parts": {name: {"version": 1, "settings": settings} for name, settings in parts.items()}}


def arrays(part: str, settings: dict[str, Any], stored: Arrays) -> Arrays:
    return weights.split(stored, AXES[part](settings)) if part in AXES else stored
