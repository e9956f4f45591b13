"""Chord symbols, in the order written: OpenEWLD's lead sheets, and the changes under the Weimar jazz solos."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from listener.spelling import C_MAJOR, class_name
from listener.theory import pitch_class
from streams.files import musicxml
from trained.corpora import Split, note_tables, split_of

# MusicXML's kinds of chord, and the Wikifonia editors' own.
KINDS = {
    **{"major": "", "minor": "m", "augmented": "aug", "diminished": "dim", "power": "5"},
    **{"dominant": "7", "dominant-ninth": "9", "dominant-11th": "11", "dominant-13th": "13"},
    **{"major-sixth": "6", "major-seventh": "maj7", "major-ninth": "maj9", "major-13th": "maj13"},
    **{"minor-sixth": "m6", "minor-seventh": "m7", "minor-ninth": "m9", "minor-11th": "m11", "minor-13th": "m13"},
    **{"minor-major": "mMaj7", "half-diminished": "m7b5", "diminished-seventh": "dim7"},
    **{"augmented-seventh": "aug7", "augmented-ninth": "aug9", "suspended-second": "sus2", "suspended-fourth": "sus4"},
}
WEIMAR_SYMBOL = re.compile(
    r"(?P<root>[A-G][#b]?)(?P<triad>m7b5|sus|[-+o]?)(?P<seventh>j7|7|69?|)(?P<rest>[^/]*)(?P<bass>/.+)?"
)


def lead_sheet_title(path: Path) -> str:
    """A file is named for its writers and then its title."""
    return path.stem.partition("--")[2]


def _note(harmony: Element, role: str) -> str:
    step, alter = harmony.findtext(f"{role}/{role}-step"), harmony.findtext(f"{role}/{role}-alter")
    return class_name(pitch_class(step.strip()) + int(alter or 0), C_MAJOR) if step else ""


def _altered(degree: Element) -> str:
    value, alter = int(degree.findtext("degree-value") or 0), int(degree.findtext("degree-alter") or 0)
    return f"{'#' if alter > 0 else 'b'}{value}" if alter and value in (5, 9, 11, 13) else ""


def lead_sheet(path: Path) -> list[str]:
    symbols = []
    for harmony in musicxml.document(path).iter("harmony"):
        root, bass, kind = _note(harmony, "root"), _note(harmony, "bass"), (harmony.findtext("kind") or "").strip()
        if root and kind in KINDS:
            changes = "".join(map(_altered, harmony.iter("degree")))
            symbols.append(f"{root}:{KINDS[kind]}{changes}" + (bass and f"/{bass}"))
    return symbols


def standard_title(path: Path) -> str:
    """A file is named for the soloist, the title and perhaps the take."""
    return re.sub(r"[-_].*", "", path.name.removesuffix(note_tables.SUFFIX).partition("_")[2])


def standard_paths(data: Path, split: Split) -> list[Path]:
    """One solo on each standard. Its title chooses the split, as a lead sheet's does."""
    paths = {standard_title(path): path for path in sorted(data.glob(f"weimar_jazz/*{note_tables.SUFFIX}"))}
    return [path for title, path in paths.items() if split_of(title) == split]


def _usual_spelling(symbol: re.Match[str]) -> str:
    """Weimar writes `j7` for a major seventh, `sus` before the seventh, and a sharp or flat after its degree."""
    triad, seventh, rest = symbol["triad"], symbol["seventh"].replace("j", "Maj"), symbol["rest"]
    degrees = re.findall(r"(9|11|13)([#b]?)", rest)
    natural = [degree for degree, sign in degrees if not sign]
    top = seventh.replace("7", natural[-1]) if natural else seventh
    changes = "alt" if rest == "alt" else "".join(sign + degree for degree, sign in degrees if sign)
    quality = f"{top}sus" if triad == "sus" else triad + top
    return f"{symbol['root']}:{quality}{changes}{symbol['bass'] or ''}"


def standard(path: Path) -> list[str]:
    found = (WEIMAR_SYMBOL.fullmatch(beat["chord"]) for beat in note_tables.rows_of(path, "beats"))
    return [_usual_spelling(symbol) for symbol in found if symbol]
