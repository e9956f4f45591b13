"""The hearing benchmark's trials of key and chords."""

import numpy as np

from trained.corpora import accompaniments, classical, comping, note_tables, pop, tonics
from trained.corpora.annotated import label_at, spans

MOZART_VALIDATION = ("K281", "K332")


def _keys(song, frames):
    """The key that was heard at each labelled note, and the true one."""
    heard = spans(
        (f["at"], f["key"]["tonic"] + 12 * (f["key"]["mode"] == "minor")) for f in frames if f["type"] == "beat"
    )
    starts = song.piece.notes["start"][label_at(song.keys, song.piece.notes["start"]) >= 0]
    return label_at(heard, starts), label_at(song.keys, starts)


def key_share(song, frames):
    heard, true = _keys(song, frames)
    return np.mean(heard == true) if len(true) else np.nan


def tonic_share(song, frames):
    heard, true = _keys(song, frames)
    return np.mean((heard >= 0) & (heard % 12 == true % 12))


def root_share(song, frames):
    heard = spans((frame["at"], frame["root"]) for frame in frames if frame["type"] == "chord")
    true, middles = song.chords["label"][:-1], (song.chords["start"][:-1] + song.chords["start"][1:]) / 2
    triads = (true >= 0) & (true < 24)
    return np.mean((label_at(heard, middles) == true % 12)[triads]) if triads.any() else np.nan


def modal_songs(data, split):
    """Those that another key's scale fits better than their own. The accompaniments are model-written."""
    chance = np.random.default_rng(0)
    corpora = {
        "Modal Irish": map(tonics.irish_tune, note_tables.paths(data, "ceol_rince", split)),
        "Modal charts": (
            accompaniments.accompany(sheet.beats[:256], chance) for sheet in pop.billboard_split(data, split)
        ),
        "Modal jazz": (
            comping.with_rhythm_section(tonics.jazz_solo(path), chance)
            for path in note_tables.paths(data, "weimar_jazz", split)
        ),
    }
    return {name: list(filter(tonics.is_modal, songs)) for name, songs in corpora.items()}


def trials(data, split):
    yield "POP909-CL", pop.pop909_cl, pop.pop909_cl_paths(data, split), [key_share, root_share]
    yield "When in Rome", classical.analysed, classical.analysis_paths(data, split), [key_share, root_share]
    for name, songs in modal_songs(data, split).items():
        yield name, lambda song: song, songs, [tonic_share]
    sonatas = [
        path
        for path in classical.mozart_paths(data)
        if path.name.startswith(MOZART_VALIDATION) == (split == "validation")
    ]
    yield "Mozart", classical.mozart, sonatas, [key_share, root_share]
