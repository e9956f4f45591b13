"""The shipped counting models. They keep only short runs that recur, in sorted order."""

from pathlib import Path

from listener.melody import line
from listener.ppm.style import Style
from trained.corpora import styles, written
from trained.store.historical import CLASSICAL
from trained.store.model_file import Card, Parts
from trained.training.common_runs import Work, style_of
from trained.training.recipes import CEOL_RINCE, LIEDER, OPEN_HYMNAL, POP909, WEIMAR

STORED_ORDER, LEAST_COUNT = 4, 3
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


def one_style(name: str, data: Path) -> tuple[Card, Parts]:
    works = [Work(written.written_melodies("skyline", tune.piece)) for tune in styles.tunes(data, name, "train")]
    return _card(*ONE_STYLE[name], works, learns=False), {"melody": style_of(CLASSICAL, works, STORED_ORDER)}


def idyom(data: Path) -> tuple[Card, Parts]:
    """As in IDyOM, a run counts each time that it comes. Users' checkpoints rest on these counts, so they stay."""
    sources = styles.STYLES["lieder"], styles.STYLES["pop"]
    songs = (source.read(path) for source in sources for path in source.paths(data, "train"))
    works = [
        Work(written.written_melodies("skyline", song.only(song.melody).piece))
        for song in songs
        if song.melody is not None
    ]
    tones = [line.tones(melody) for work in works for melody in work.melodies]
    card = _card("Counting models alone, merged by entropy as in IDyOM", f"{LIEDER}; {POP909}", works, learns=True)
    return card, {"melody": Style.of(CLASSICAL, line.ALPHABETS, tones, STORED_ORDER, LEAST_COUNT)}
