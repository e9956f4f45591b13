"""ABC, kern, MusicXML and MIDI files say what they were written to say. The inputs are model-written."""

import json
import tracemalloc
from pathlib import Path

import mido
import pytest
from hypothesis import given
from hypothesis import strategies as st

from listener import InputError
from streams import files
from streams.files.timeline import beats, melody_part, pitched, timeline
from tests.benchmarks.kern import plain_count
from tests.harness import heard
from trained.corpora.corpus import music21_folder

FILES = Path(__file__).with_name("files")
EXPECTED = json.loads((FILES / "expected.json").read_text())


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read_text(suffix, text):
        path = tmp_path_factory.getbasetemp() / f"score.{suffix}"
        path.write_text(text, encoding="utf-8")
        return files.read(path)

    return read_text


def notes(piece):
    """Each as `quarter:pitch`, in order."""
    rows = sorted(pitched(piece)[["start", "pitch"]].tolist())
    return " ".join(f"{round(start, 2):g}:{pitch}" for start, pitch in rows)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_sample_has_its_expected_onsets(name):
    (piece,) = files.read(FILES / name)
    found = zip(piece.seconds(pitched(piece)["start"]).round(6).tolist(), pitched(piece)["pitch"].tolist(), strict=True)
    assert sorted(map(list, found)) == EXPECTED[name]
    assert piece.warnings == (["left out 4 drum notes"] if name == "xml-pitched-drums.musicxml" else [])


def abc(music, key="C", header="M:4/4\nL:1/4\n"):
    return f"X:1\nT:Tune\n{header}K:{key}\n{music}\n"


ABC_CASES = {
    "a natural lasts": (abc("=F F | F", "G"), "0:65 1:65 2:66"),
    "an accidental keeps to its octave": (abc("^F f"), "0:66 1:77"),
    "but not in ABC 2": ("%abc-2.1\n" + abc("^F f | f"), "0:66 1:78 2:77"),
    "or does not last at all": (abc("^F F", header="L:1/4\n%%propagate-accidentals not\n"), "0:66 1:65"),
    "an accidental in a chord": (abc("[^FA] F"), "0:66 0:69 1:66"),
    "an accidental repeated after a tie": (abc("^F- | ^F F"), "0:66 2:66"),
    "a tie to another accidental": (abc("_B- =B"), "0:70 1:71"),
    "a tie inside a chord": (abc("[C-E] [CG]"), "0:60 0:64 1:67"),
    "voices keep their own accidentals": (abc("V:1\n^F-|\nV:2\nF|"), "0:65 0:66"),
    "aeolian": (abc("C F G", "A aeolian"), "0:60 1:65 2:67"),
    "dorian": (abc("C F", "Ador"), "0:60 1:66"),
    "a key in lower case": (abc("B F", "dm"), "0:70 1:65"),
    "bagpipes": (abc("c f g", "Hp"), "0:73 1:78 2:79"),
    "explicit accidentals": (abc("B F", "D exp _b"), "0:70 1:65"),
    "added accidentals": (abc("c f", "D =c"), "0:72 1:78"),
    "no key any more": (abc("F | [K:none] F", "G"), "0:66 1:65"),
    "a key on its own line": (abc("F |\nK:G\nF"), "0:65 1:66"),
    "a bass clef moves nothing": (abc("C", "C clef=bass"), "0:60"),
    "a tenor's clef does": (abc("C", "C clef=treble-8"), "0:48"),
    "a transposing voice": (abc("V:1 transpose=-2\nD E"), "0:60 1:62"),
    "a voice's octave": (abc("V:1\nC|\nV:2 octave=-2\nC|"), "0:36 0:60"),
    "a voice that %%score hides": (abc("V:1\nc|\nV:2\nC|", header="L:1/4\n%%score 1\n"), "0:60 0:72"),
    "voices in turns": (abc("V:1\nc4|\nV:2\nC4|\nV:1\nd4|\nV:2\nD4|"), "0:60 0:72 4:62 4:74"),
    "an inline unit": (abc("C [L:1/8] D E"), "0:60 1:62 1.5:64"),
    "no unit in 2/4": (abc("C D", header="M:2/4\n"), "0:60 0.25:62"),
    "no unit in 6/8": (abc("C D", header="M:6/8\n"), "0:60 0.5:62"),
    "a unit for the whole book": ("L:1/2\n\n" + abc("C D", header="M:2/4\n"), "0:60 2:62"),
    "bars of rest": (abc("C4 | Z2 | X | D"), "0:60 16:62"),
    "a rest in an added meter": (abc("Z | D", header="M:(2+3)/4\nL:1/4\n"), "5:62"),
    "triplets and dots": (abc("(3CDE F>G"), "0:60 0.67:62 1.33:64 2:65 3.5:67"),
    "grace notes and chord names": (abc('"Am"{ge}C "^fade"D'), "0:60 1:62"),
    "dots in a chain": (abc("C2>D2>E2 F<G A>>>B c"), "0:60 3:62 4.5:64 5.5:65 6:67 7.5:69 9.38:71 9.5:72"),
    "back quotes and tied rests": (abc("C``D z-z E"), "0:60 1:62 4:64"),
    "an empty bar": (abc('C4 | "x" | D'), "0:60 4:62"),
    "a line that opens before a repeat": (abc("C D E\nF:|\nG"), "0:60 1:62 2:64 3:65 4:67"),
    "old chords and line breaks": (abc("+CE+ +ff+D|!E|F!G"), "0:60 0:64 1:62 2:64 3:65 4:67"),
    "words and symbols": (abc('C D\nw: a bad\ns: !f! "G"\nW: Faded\nr: cage'), "0:60 1:62"),
    "a block of text": (abc("C |\n%%begintext\nA bad cafe\n%%endtext\nD |"), "0:60 1:62"),
    "prose in the header": (abc("F", "G", "L:1/4\nH:From\na faded page\n"), "0:66"),
    "empty lines by accident": (abc("C |\nD |").replace("\n", "\n\n"), "0:60 1:62"),
    "no X": ("L:1/4\nK:G\nF G", "0:66 1:67"),
}


@pytest.mark.parametrize("case", ABC_CASES)
def test_abc(read, case):
    text, expected = ABC_CASES[case]
    (piece,) = read("abc", text)
    assert (notes(piece), piece.warnings) == (expected, [])


@given(st.lists(st.tuples(st.sampled_from(["", "", "^", "_", "="]), st.sampled_from("FGB"), st.booleans()), min_size=1))
def test_abc_accidentals_last_to_the_bar_line(read, written):
    expected, in_force = [], {"F": 1}
    for sign, letter, bar_line in written:
        if sign:
            in_force[letter] = "_=^".index(sign) - 1
        expected.append({"F": 65, "G": 67, "B": 71}[letter] + in_force.get(letter, 0))
        in_force = {"F": 1} if bar_line else in_force
    music = " ".join(sign + letter + "|" * bar_line for sign, letter, bar_line in written)
    assert read("abc", abc(music, "G"))[0].notes["pitch"].tolist() == expected


def test_two_tunes_with_one_number_are_both_read():
    first, second = files.read(FILES / "abc-same-number.abc")
    assert (notes(first), notes(second)) == ("0:60 1:62 2:64 3:65 4:67", "0:72 1:71 2:69 3:67 4:65")


def test_a_tune_neither_costs_nor_changes_the_rest_of_its_book(read):
    book = [abc("HC", header="U:H=!accent!\n"), abc("Z99999999|"), abc("HD")]
    first, last = read("abc", "\n".join(book))
    assert first.warnings == ["tune 2: it could not be read (it has more than 20,000 bars of rest)"]
    assert [piece.notes["marks"].tolist() for piece in (first, last)] == [[files.piece.ACCENT], [files.piece.FERMATA]]


def test_abc_bars_tempo_and_key(read):
    (piece,) = read("abc", abc("A | B c d\ne f g | a3 |]", "Em", "M:3/4\nL:1/4\nQ:3/8=40\n"))
    assert piece.bars[["start", "origin", "number"]].tolist() == [(0, -2, 0), (1, 1, 1), (4, 4, 2), (7, 7, 3)]
    assert (piece.seconds(1), piece.tonic, piece.minor) == (1, 4, True)


def test_a_long_tune_is_read_whole(read):
    assert len(read("abc", abc("C4|" * 700))[0].notes) == 700


def test_an_abc_file_runs_no_code_and_reads_no_other_file(read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.abc").write_text("G A B")
    (piece,) = read("abc", abc("C\n%%abc-include other.abc\n[M:open('made','w').write('x')/4] D"))
    assert notes(piece) == "0:60 1:62" and not (tmp_path / "made").exists() and "4/4 assumed" in piece.warnings[0]


def kern(*lines, spines="**kern"):
    rows = [spines, *lines, " ".join(["*-"] * len(lines[-1].split(" ")))]
    return "\n".join(row.replace(" ", "\t").replace("&", " ") for row in rows) + "\n"


KERN_CASES = {
    "a tie inside a chord": (kern("[4c&4e", "4c]&4g"), "0:60 0:64 1:67"),
    "a tie through three notes": (kern("[4c", "4c_", "4c]", "4c"), "0:60 3:60"),
    "a tie beside a unison": (kern("*^", "[2c 4r", ". 4c", "4c] 4r", "*v *v", "4d"), "0:60 1:60 3:62"),
    "ornaments": (kern("4cT", "16dQ", "16eQ", "8fq", "4gM", "4a"), "0:60 1:67 2:69"),
    "an appoggiatura as it is played": (kern("8dP", "8cp", "4e"), "0:62 0.5:60 1:64"),
    "a transposing instrument, which kern writes as it sounds": (kern("*ITrd1c2", "4c"), "0:60"),
    "a chord with one length": (kern("4c&e", "4d"), "0:60 0:64 1:62"),
    "a rest that is given a place": (kern("4ccr", "4d"), "1:62"),
    "breves and odd lengths": (kern("0c", "3%2d", "4e"), "0:60 8:62 10.67:64"),
    "across the octave": (kern("4c-", "4B#", "4CC##"), "0:59 1:60 2:38"),
    "exchanged spines": (kern("4C do", "*x *x", "re 4D", spines="**kern **text"), "0:48 1:50"),
    "a spine that ends early": (kern("4C 4c", "*- *", "4d", spines="**kern **kern"), "0:48 0:60 1:62"),
    "an added spine": (kern("4C", "*+", "* **kern", "4D 4f"), "0:48 1:50 1:65"),
    "three spines joined at once": (kern("*^", "*^ *", "4c 4e 4g", "*v *v *v", "4d"), "0:60 0:64 0:67 1:62"),
    "other spines first": (kern("C 4c", "r 4d", spines="**root **kern"), "0:60 1:62"),
    "prose after the end": (kern("4c") + "A faded page\n", "0:60"),
    "a grace note in a chord": (kern("4c&8eq", "4d"), "0:60 1:62"),
    "pitches alone": (kern("c", "d"), "0:60 1:62"),
    "no end": ("**kern\n4c\n4d\n", "0:60 1:62"),
}


@pytest.mark.parametrize("case", KERN_CASES)
def test_kern(read, case):
    text, expected = KERN_CASES[case]
    (piece,) = read("krn", text)
    assert (notes(piece), piece.warnings, len(piece.notes)) == (expected, [], plain_count(text))


def test_kern_parts_tempo_key_words_and_dynamics(read):
    lines = ['*I"Bass * *I"Alto *', "*M3/4 * *M3/4 *", "*d:dor * *d:dor *", "*MM30.5 * *MM30.5 *", "4C pp 4c la"]
    (piece,) = read("krn", kern(*lines, "=1 =1 =1 =1", "2.D . 2.d; .", spines="**kern **dynam **kern **text"))
    assert (piece.parts, piece.tonic, piece.minor, piece.seconds(30.5)) == (
        ["Alto", "Bass"],
        2,
        True,
        pytest.approx(60),
    )
    assert piece.notes[["pitch", "velocity", "marks"]].tolist() == [(60, 74, 8), (48, 38, 0), (62, 74, 1), (50, 38, 0)]
    assert piece.bars[["start", "origin", "number"]].tolist() == [(0, -2, 0), (1, 1, 1)]


def test_kern_files_joined_end_to_end_are_pieces(read):
    assert [notes(piece) for piece in read("krn", kern("4c") + kern("4d"))] == ["0:60", "0:62"]


def test_a_mazurka_has_as_many_notes_as_tokens():
    path = music21_folder() / "chopin" / "mazurka06-2.krn"
    assert len(files.read(path)[0].notes) == plain_count(path.read_text(encoding="latin-1")) > 700


def note(name, length=4, extra="", first=""):
    sound = "<rest/>" if name == "r" else f"<pitch><step>{name[0]}</step><octave>{name[1]}</octave></pitch>"
    return f"<note>{first}{sound}<duration>{length}</duration>{extra}</note>"


def xml(*parts, attributes="", entry=""):
    """Each part is a list of bars in 4/4. `attributes` and `entry` are the last part's."""
    entries, bodies = [], []
    for index, bars in enumerate(parts, 1):
        last = index == len(parts)
        opening = f"<divisions>1</divisions><time><beats>4</beats><beat-type>4</beat-type></time>{attributes * last}"
        bars = [f"<attributes>{opening}</attributes>{bars[0]}", *bars[1:]]
        entries.append(f'<score-part id="P{index}">{entry * last}</score-part>')
        measures = "".join(f'<measure number="{number}">{bar}</measure>' for number, bar in enumerate(bars, 1))
        bodies.append(f'<part id="P{index}">{measures}</part>')
    return f"<score-partwise><part-list>{''.join(entries)}</part-list>{''.join(bodies)}</score-partwise>"


C, D, LOW_C, LOW_D = note("C4"), note("D4"), note("C3"), note("D3")
TOGETHER = "0:48 0:60 4:50 4:62"
BACK, TAB = "<backup><duration>4</duration></backup>", "<clef><sign>TAB</sign></clef>"
FORWARD, START, STOP = "<forward><duration>{}</duration></forward>", '<tie type="start"/>', '<tie type="stop"/>'
CHANNEL_10 = '<midi-instrument id="I"><midi-channel>10</midi-channel><midi-program>{}</midi-program></midi-instrument>'
BAR_REST = '<note><rest measure="yes"/><duration>1</duration></note>'
LATE = "<direction><direction-type><dynamics><p/></dynamics></direction-type><offset>3</offset></direction>"
XML_CASES = {
    "a part with a short bar": (xml([note("C4", 2), D], [LOW_C, LOW_D]), TOGETHER),
    "a forward that fills the only part's bar": (xml([note("C4", 2) + FORWARD.format(2), D]), "0:60 4:62"),
    "a forward past the bar line": (xml([C + FORWARD.format(1), D], [LOW_C, LOW_D]), TOGETHER),
    "dynamics past the bar line": (xml([C + LATE, D], [LOW_C, LOW_D]), TOGETHER),
    "a bar's rest beside an upbeat": (xml([note("C4", 1), D], [BAR_REST, LOW_D]), "0:60 1:50 1:62"),
    "an empty bar beside an upbeat": (xml([note("C4", 1), D], ["", LOW_D]), "0:60 1:50 1:62"),
    "an empty bar alone": (xml([C, "", D]), "0:60 8:62"),
    "a cadenza": (xml([note("C4", 6), D], [LOW_C, LOW_D]), "0:48 0:60 6:50 6:62"),
    "a cue in a chord": (xml([note("C4", first="<cue/>") + note("E4", first="<chord/>"), D]), "0:64 4:62"),
    "a small note that is no cue": (xml([note("C4", extra='<type size="cue">whole</type>')]), "0:60"),
    "a grace chord": (xml([note("E4", first="<grace/>") + note("G4", first="<grace/><chord/>") + C]), "0:60"),
    "a chord name in a chord": (xml([C + "<harmony/>" + note("E4", first="<chord/>"), D]), "0:60 0:64 4:62"),
    "a tie in a chord": (
        xml([note("C4", 4, START) + note("E4", first="<chord/>"), note("C4", 4, STOP) + note("E4", first="<chord/>")]),
        "0:60 0:64 4:64",
    ),
    "a tie that is only drawn": (xml([note("C4", 4, '<notations><tied type="start"/></notations>'), C]), "0:60"),
    "a tie across staves": (
        xml(
            [note("C4", 4, START + "<staff>1</staff>"), note("C4", 4, STOP + "<staff>2</staff>")],
            attributes="<staves>2</staves>",
        ),
        "0:60",
    ),
    "a clarinet": (
        xml([D], attributes="<transpose><diatonic>-1</diatonic><chromatic>-2</chromatic></transpose>"),
        "0:60",
    ),
    "tablature alone": (xml([C, D], attributes=TAB), "0:60 4:62"),
    "tablature as a second part": (xml([C, D], [C, D], attributes=TAB), "0:60 4:62"),
    "tablature for a second player": (xml([C, D], [LOW_C, LOW_D], attributes=TAB), TOGETHER),
    "tablature under a guitar's staff": (
        xml(
            [note("C4", 4, "<staff>1</staff>") + BACK + note("C3", 4, "<staff>2</staff>")],
            attributes='<staves>2</staves><clef number="2"><sign>TAB</sign></clef>',
        ),
        "0:60",
    ),
    "a cello on channel 10": (xml([C, D], [LOW_C, LOW_D], entry=CHANNEL_10.format(43)), TOGETHER),
    "a part that is not listed": (
        xml([C, D], [LOW_C, LOW_D]).replace('<score-part id="P2"></score-part>', ""),
        TOGETHER,
    ),
    "a microtone": (xml([C.replace("<octave>", "<alter>0.8</alter><octave>")]), "0:61"),
}


@pytest.mark.parametrize("case", XML_CASES)
def test_musicxml(read, case):
    text, expected = XML_CASES[case]
    (piece,) = read("xml", text)
    assert (notes(piece), piece.warnings) == (expected, [])


@pytest.mark.parametrize(
    ("mark", "sound", "seconds"),
    [
        ("<beat-unit>half</beat-unit><per-minute>30</per-minute>", "", 1),
        ("<beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>ca. 20-24</per-minute>", "", 2),
        ("<beat-unit>quarter</beat-unit><per-minute>slow</per-minute>", '<sound tempo="20"/>', 3),
        ("<beat-unit>half</beat-unit><beat-unit>quarter</beat-unit>", '<sound tempo="15"/>', 4),
        ("", '<sound tempo="0"/>', 0.5),
    ],
)
def test_musicxml_tempo(read, mark, sound, seconds):
    direction = f"<direction><direction-type><metronome>{mark}</metronome></direction-type>{sound}</direction>"
    assert read("xml", xml([direction + C]))[0].seconds(1) == seconds


@pytest.mark.parametrize(
    ("suffix", "text", "said"),
    [
        ("abc", abc("C ? D"), "signs that mean nothing where they stand: ?"),
        ("abc", abc("C", "Es"), "K:Es is not a known key"),
        ("abc", abc("C |\n\nD E F"), "an empty line ends the tune"),
        ("abc", abc("C c''''''"), "1 note beyond MIDI's range"),
        ("krn", kern("4c", "d", "4ef"), "2 tokens with no clear pitch or length: d 4ef"),
        ("krn", "Title\n\n" + kern("4C 2c", "4D 4d", spines="**kern **kern"), "rhythm analysis occurring near line 5"),
        ("krn", kern("4C 4c", "4D", "4E 4e", spines="**kern **kern"), "its spines do not agree"),
        ("krn", kern("*clefX *", "4c 4d", spines="**kern **kern"), "1 drum note"),
        ("krn", kern("4c", "4c]"), "struck 1 tied note anew"),
        ("krn", kern("[4c", "4c"), "joined 1 note to a tie that is not closed"),
        ("xml", xml([C], [C], entry=CHANNEL_10.format(1)), "1 drum note"),
        ("xml", xml([C], [C], attributes="<clef><sign>percussion</sign></clef>"), "1 drum note"),
        ("xml", xml([C + note("D4", "")]), "1 incomplete note"),
        ("xml", xml([C]).replace("<beats>4", "<beats>0"), "1 impossible time signature"),
    ],
)
def test_what_is_left_out_or_repaired_is_said(read, suffix, text, said):
    (warning,) = read(suffix, text)[0].warnings
    assert said in warning


@pytest.mark.parametrize(
    ("suffix", "text", "cause"),
    [
        ("abc", "A poem", "no X: or K:"),
        ("krn", "**text\nla\n*-", "no \\*\\*kern"),
        ("krn", "**kern **kern\n4C 4c\n*- *-", "needs tabs"),
        ("xml", "<html/>", "opens with <html>"),
    ],
)
def test_other_text_is_refused_with_its_cause(read, suffix, text, cause):
    with pytest.raises(InputError, match=cause):
        read(suffix, text)


def melody_of(path):
    return [frame.pitch for frame in heard(timeline(files.read(path)[0]), "note") if frame.voice == "melody"]


@pytest.mark.parametrize("name", ["mid-gs-drums.mid", "mid-gm2-drums.mid"])
def test_declared_drums_are_not_the_melody(name):
    assert melody_of(FILES / name) == [pitch for _, pitch in EXPECTED[name]]


@pytest.mark.parametrize("name", ["mid-backing-vocals.mid", "mid-voice-oohs.mid"])
def test_a_backing_track_is_not_the_melody(name):
    melody = melody_of(FILES / name)
    assert melody[:3] == [72, 74, 76] and min(melody) >= 72


def midi(path, *tracks):
    mido.MidiFile(tracks=[mido.MidiTrack(track) for track in tracks]).save(path)
    return files.read(path)[0]


def test_drums_are_declared_for_every_track_from_then_on(tmp_path):
    def xg_part(channel, mode, time):
        return mido.Message("sysex", data=[0x43, 0x10, 0x4C, 8, channel, 7, mode], time=time)

    played = [mido.Message("note_on", channel=channel, note=60 + channel, time=480) for channel in (2, 9, 2, 9)]
    assert notes(midi(tmp_path / "a.mid", played, [xg_part(2, 2, 1000), xg_part(9, 0, 0)])) == "1:62 4:69"


@pytest.mark.parametrize(
    ("names", "melody"),
    [
        (["Lead Guitar", "Vocals"], 1),
        (["Vocals", "Lead Vocal"], 1),
        (["Vocal Harmony", "BG Vox", "Voice"], 2),
        (["Countermelody", "Melodic Tom", "Melodie"], 2),
        (["Soprano Sax", "Gesang"], 1),
        (["Synth Voice", "Choir Aahs", "Piano"], None),
        (["Piano", "Lead"], 1),
    ],
)
def test_the_surest_name_has_the_melody(tmp_path, names, melody):
    tracks = [[mido.MetaMessage("track_name", name=name), mido.Message("note_on")] for name in names]
    assert melody_part(midi(tmp_path / "a.mid", *tracks)) == melody


def test_hours_of_silence_cost_nothing_and_keep_the_count():
    tracemalloc.start()
    (piece,) = files.read(FILES / "mid-28-hours.mid")
    events = list(timeline(piece))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(events) < 300 and peak < 2**20
    assert piece.bars[-1][["start", "number"]].tolist() == (1_000_000, 250_001)
    assert beats(piece)[["quarter", "position"]].tolist()[-4:-2] == [(1_000_000, 1), (1_000_001, 2)]
