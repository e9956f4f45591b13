"""The shipped counting models. They keep only short runs that several pieces share, in sorted order."""

from pathlib import Path

from trained.corpora import styles, written
from trained.store.historical import CLASSICAL
from trained.store.model_file import Card, Parts
from trained.training.common_runs import Work, style_of
from trained.training.recipes import CEOL_RINCE, LIEDER, OPEN_HYMNAL, POP909, WEIMAR

STORED_ORDER = 4
# What each listener of one style is, and who is to thank.
ONE_STYLE = {
    "lieder": ("Nineteenth-century art song", LIEDER),
    "pop": ("Chinese pop songs", POP909),
    "hymns": ("Hymn tunes, without Bach's chorales", OPEN_HYMNAL),
    "irish": ("Irish jigs, reels and other dance tunes", CEOL_RINCE),
    "jazz": ("Improvised jazz solos", WEIMAR),
}


def _card(about: str, corpus: str, works: list[Work], learns: bool) -> Card:
    notes = sum(len(melody) for work in works for melody in work.melodies)
    return Card(about=about, corpus=corpus, pieces=len(works), notes=notes, licence="MIT", learns=learns)


def _works(data: Path, style: str) -> list[Work]:
    return [Work(written.written_melodies("skyline", tune.piece)) for tune in styles.tunes(data, style, "train")]


def one_style(name: str, data: Path) -> tuple[Card, Parts]:
    works = _works(data, name)
    return _card(*ONE_STYLE[name], works, learns=False), {"melody": style_of(CLASSICAL, works, STORED_ORDER)}


def idyom(data: Path) -> tuple[Card, Parts]:
    works = _works(data, "lieder") + _works(data, "pop")
    card = _card("Counting models alone, merged by entropy as in IDyOM", f"{LIEDER}; {POP909}", works, learns=True)
    return card, {"melody": style_of(CLASSICAL, works, STORED_ORDER)}
