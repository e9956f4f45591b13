"""abc2xml, as converter21 ships it, held to the ABC 2.1 standard and made safe for files from strangers."""

import re
from fractions import Fraction
from typing import Any
from xml.etree.ElementTree import Element

from converter21.abc import abc2xml

from listener.errors import InputError

MAX_TUNE_CHARACTERS = 200_000
MAX_BARS_OF_REST = 20_000
MODE = r"\s*(m|(maj|min|ion|aeo|mix|dor|phr|lyd|loc)[a-z]*)?"
KEY = re.compile(rf"[A-G][#b]?{MODE}(?![a-z#])", re.IGNORECASE)
NO_KEY = re.compile(r"$|none|treble|bass|alto|tenor|perc|[=^_]|\w+\s*=")
HARMLESS = re.compile(
    r"skipped (I-field|header)|unhandled|illegal duration|illegal header|tie between|empty voice|unexpected header|not a valid staff"
    r"|could not relocate|abc staff|page format|no I:percmap|lyric|slur|glissando|slide"
)


def _sum_of_beats(beats: str) -> int:
    return sum(int(beat) for beat in beats.strip("() ").split("+"))


def _any_number_of(grammar: Any) -> Any:
    def parse(text: str) -> tuple[list, str]:
        found: list = []
        while (step := grammar.parse(text))[0] is not None:
            found += step[0]
            text = step[1]
        return found, text

    return abc2xml.Gram(parse)


def _apply_broken_rhythm(bar: list) -> None:
    earlier = sign = None
    for element in bar:
        if element.name == "broken":
            sign = element.t[0]
        elif element.name in ("note", "chord", "rest"):
            if earlier and sign:
                short = Fraction(1, 2 ** len(sign))
                _stretch(earlier, 2 - short if ">" in sign else short)
                _stretch(element, short if ">" in sign else 2 - short)
            earlier, sign = element, None
    bar[:] = [element for element in bar if element.name != "broken"]


def _stretch(note: Any, factor: Fraction) -> None:
    note.dur.t = (Fraction(*note.dur.t) * factor).as_integer_ratio()


def _keep_layout_out(parent: Element, child: Element, level: int) -> None:
    parent.append(child)


# abc2xml hands each M: field to `eval`, which would run a file's text as Python.
abc2xml.eval = _sum_of_beats
# It recurses once for each bar, and gives up on a tune of some five hundred.
abc2xml.ZeroOrMore = _any_number_of
# It ignores `>>>`, and in `A>B>c` dots the first note twice.
abc2xml.convertBroken = _apply_broken_rhythm
# It copies a part's bars each time that it indents another.
abc2xml.addElem = _keep_layout_out


class _Converter(abc2xml.MusicXml):
    offTab = abc2xml.MusicXml.offTab | {"ion": 8, "aeo": 11}
    modTab = abc2xml.MusicXml.modTab | {"ion": "major", "aeo": "minor"}

    def __init__(self, accidentals_reach: str) -> None:
        self.uSyms = dict(abc2xml.MusicXml.uSyms)  # A tune's U: fields would otherwise hold for every later tune.
        self._accidentals_reach = accidentals_reach
        super().__init__()

    def mkPart(self, *arguments: Any) -> Element:
        self.ties: dict = {}  # A tie left open would otherwise lend its accidental to the next voice.
        return super().mkPart(*arguments)

    def mkPitch(self, accidental: str, letter: str, octave: int, level: int) -> tuple:
        if accidental:  # abc2xml would let a tie overrule it. Notes of one pitch are still joined later.
            self.ties.pop((letter, octave), None)
        if self._accidentals_reach == "not":
            self.msreAlts.clear()
        elif accidental and self._accidentals_reach == "pitch":
            self.msreAlts.update({(letter.upper(), other): accidental for other in range(10)})
        return super().mkPitch(accidental, letter, octave, level)

    def decTupAcc(self, microtone: tuple[str, str]) -> str:
        if microtone[0] != "=":
            return super().decTupAcc(microtone)
        abc2xml.info(f"skipped a sign that means nothing: ={microtone[1]}")
        return ""

    def doFields(self, measure: Element, fields: dict, level: int) -> None:
        if "K" in fields:
            fields = fields | {"K": _plain_key(fields["K"])}
        super().doFields(measure, fields, level)


def _plain_key(key: str) -> str:
    """The forms that abc2xml would take for another key without a word."""
    key = re.sub(r"^H[Pp]", "Amix", key)  # The Highland pipes' scale.
    key = re.sub(r"^[A-G][#b]?\s*exp|^none", "C", key)
    key = re.sub(r"^([^=]*?)(treble)?\s*-8va", r"\1 treble-8", key)
    if KEY.match(key):
        return key[0].upper() + key[1:]
    if not NO_KEY.match(key):
        abc2xml.info(f"K:{key} is not a known key, so notes may lack their sharps or flats")
    return key


def convert(tune: str, accidentals_reach: str) -> tuple[Element, list[str]]:
    """One tune as MusicXML, and what could not be read. `%%abc-include` is never followed."""
    if len(tune) > MAX_TUNE_CHARACTERS:
        raise InputError(f"it is longer than {MAX_TUNE_CHARACTERS:,} characters")
    if sum(int(bars) for _, bars in abc2xml.mm_rest.findall(tune)) > MAX_BARS_OF_REST:
        raise InputError(f"it has more than {MAX_BARS_OF_REST:,} bars of rest")
    abc2xml.getInfo()
    document = _Converter(accidentals_reach).parse(tune)
    said = abc2xml.getInfo().splitlines()
    if any("cannot parse" in line for line in said):
        raise InputError("its music is not ABC")
    strays = [line.partition(":")[2].strip() for line in said if line.startswith("**misplaced symbol")]
    faults = [line.removeprefix("-- ") for line in said if line.startswith("-- ") and not HARMLESS.search(line)]
    if strays:
        faults.append(f"skipped signs that mean nothing where they stand: {' '.join(dict.fromkeys(strays))}")
    return document, list(dict.fromkeys(faults))
