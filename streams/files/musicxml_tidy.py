"""A MusicXML document cut down to what is heard, in the plain forms that music21 reads rightly.

Leaving out the engraving also saves music21 time, and spares it the signs on which it fails.
"""

import math
import re
from collections import Counter
from xml.etree.ElementTree import Element, SubElement

from listener.errors import counted

HEARD_IN_NOTE = {"chord", "pitch", "rest", "duration", "tie", "staff", "notations", "lyric"}
HEARD_IN_NOTATIONS = {"fermata", "articulations"}
METER_NUMBER = re.compile(r"(1\d\d|[1-9]\d?)(\+[1-9]\d?){0,15}")
NUMBER = re.compile(r"\d+(\.\d+)?")


def tidy(score: Element) -> list[str]:
    """Changes the document in place, and says what it left out that a player would sound."""
    if score.tag == "score-timewise":
        _turn_partwise(score)
    score[:] = [element for element in score if element.tag in ("part-list", "part")]
    part_list = score.find("part-list")
    if part_list is None:
        part_list = SubElement(score, "part-list")
    part_list[:] = part_list.findall("score-part")
    entries = {entry.get("id"): entry for entry in part_list}
    left_out: Counter[str] = Counter()
    for index, part in enumerate(score.findall("part")):
        name = part.get("id") or f"unnamed {index}"
        part.set("id", name)
        if name not in entries:  # music21 would skip the part.
            entries[name] = SubElement(part_list, "score-part", id=name)
        cleaner = _PartCleaner(_is_drum_kit(entries[name]), left_out)
        for measure in part.findall("measure"):
            cleaner.tidy(measure)
    return [f"left out {counted(count, what)}" for what, count in left_out.items()]


def _turn_partwise(score: Element) -> None:
    parts: dict[str, Element] = {}
    for measure in score.findall("measure"):
        for share in measure.findall("part"):
            part = parts.setdefault(share.get("id", ""), Element("part", share.attrib))
            SubElement(part, "measure", measure.attrib).extend(share)
    score.tag = "score-partwise"
    score.extend(parts.values())


def _is_drum_kit(entry: Element) -> bool:
    """Channel 10 alone is not enough: some programs give it to the tenth staff, with that instrument's program."""
    instruments = entry.findall("midi-instrument")
    return bool(instruments) and all(
        _text(instrument, "midi-channel") == "10" and _text(instrument, "midi-program") in ("", "1")
        for instrument in instruments
    )


def _text(element: Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _has(element: Element, path: str) -> bool:
    return element.find(path) is not None


def _rest(timed: Element) -> Element:
    """A rest as long as this note, rest or `forward`, on its staff."""
    rest = Element("note")
    rest.extend([Element("rest"), *timed.findall("staff")])
    SubElement(rest, "duration").text = _text(timed, "duration") or "0"
    return rest


class _PartCleaner:
    def __init__(self, drum_kit: bool, left_out: Counter[str]) -> None:
        self._drum_kit, self._left_out = drum_kit, left_out
        self._clefs: dict[str, str] = {}
        self._staff_of_voice: dict[str, str] = {}

    def tidy(self, measure: Element) -> None:
        kept: list[Element] = []
        for element, *rest_of_chord in _chords(measure):
            if element.tag in ("note", "forward"):
                kept += self._chord([element, *rest_of_chord])
            elif element.tag == "direction":
                kept += _direction(element)
            elif element.tag == "attributes":
                self._attributes(element)
                kept.append(element)
            elif element.tag in ("backup", "sound"):
                kept.append(element)
        if not any(element.tag == "note" for element in kept):
            # music21 fits a whole-bar rest to the meter and marks it, so that the other parts can decide its length.
            SubElement(SubElement(measure, "note"), "rest", measure="yes")
            kept.append(measure[-1])
        measure[:] = kept

    def _attributes(self, attributes: Element) -> None:
        self._clefs |= {clef.get("number", "1"): _text(clef, "sign") for clef in attributes.findall("clef")}
        for time in attributes.findall("time"):
            numbers = [*time.findall("beats"), *time.findall("beat-type")]
            for number in numbers:
                number.text = re.sub(r"[()\s]", "", number.text or "")
            if not all(METER_NUMBER.fullmatch(number.text or "") for number in numbers):
                self._left_out["impossible time signature"] += 1
                attributes.remove(time)

    def _chord(self, notes: list[Element]) -> list[Element]:
        """The notes that sound, or a rest in their place."""
        if _has(notes[0], "grace"):
            return []
        for note in notes:
            self._give_staff(note)
        sounding = [note for note in notes if self._sounds(note)]
        if not sounding:
            return [_rest(notes[0])]
        for note in sounding:
            _strip(note)
        sounding[0][:] = [child for child in sounding[0] if child.tag != "chord"]
        return sounding

    def _give_staff(self, note: Element) -> None:
        """music21 puts a note that names no staff on all of them."""
        voice = _text(note, "voice")
        if not _has(note, "staff"):
            SubElement(note, "staff").text = self._staff_of_voice.get(voice, "1")
        self._staff_of_voice[voice] = _text(note, "staff")

    def _sounds(self, note: Element) -> bool:
        if note.tag == "forward" or _has(note, "rest") or _has(note, "cue"):
            return False
        if _has(note, "unpitched") or self._drum_kit or self._clefs.get(_text(note, "staff")) == "percussion":
            self._left_out["drum note"] += 1
            return False
        if not _has(note, "pitch") or not float(_text(note, "duration") or 0):
            self._left_out["incomplete note"] += 1
            return False
        return True


def _chords(measure: Element) -> list[list[Element]]:
    """The measure's elements one by one, but each chord's notes together, whatever stands between them."""
    groups: list[list[Element]] = []
    chord: list[Element] = []
    for element in measure:
        if chord and element.tag == "note" and _has(element, "chord"):
            chord.append(element)
            continue
        groups.append([element])
        if element.tag == "note":
            chord = groups[-1]
    return groups


def _strip(note: Element) -> None:
    if not _has(note, "tie"):  # Some programs write only the drawn tie.
        note.extend([Element("tie", type=tied.get("type", "")) for tied in note.findall("notations/tied")])
    for alter in note.findall("pitch/alter"):  # music21 refuses most microtones.
        alter.text = str(math.floor(float(alter.text or 0) + 0.5))
    for notations in note.findall("notations"):
        notations[:] = [sign for sign in notations if sign.tag in HEARD_IN_NOTATIONS]
    note[:] = [child for child in note if child.tag in HEARD_IN_NOTE]
    note.attrib.clear()


def _direction(direction: Element) -> list[Element]:
    """Its dynamics and its tempo. An exact metronome mark counts first, then the sounded tempo, then "c. 60"."""
    sounded = [sound for sound in direction.findall("sound") if sound.get("tempo")]
    marks = direction.findall("direction-type/dynamics")
    for metronome in direction.findall("direction-type/metronome"):
        per_minute = metronome.find("per-minute")
        number = NUMBER.search(_text(metronome, "per-minute"))
        if per_minute is None or not number or not _text(metronome, "beat-unit"):
            continue
        if number[0] == number.string or not sounded:
            per_minute.text, sounded = number[0], []
            marks.append(metronome)
    direction[:] = [*direction.findall("offset"), *direction.findall("staff")]
    for mark in marks:
        SubElement(direction, "direction-type").append(mark)
    return [direction, *sounded] if marks else sounded
