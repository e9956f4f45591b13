"""Art-Net and sACN, on loopback."""

import asyncio
import itertools
import re
import time

import pytest

from listener import InputError, Note
from streams.outputs import dmx, dmx_packets
from tests.in_process import until
from tests.lighting import dissected, node, showing, tables


def rig(protocol, address, universe):
    place = f'{protocol} = "{address}"\nuniverse = {universe}\n'
    return f"""
        [[output]]\n{place}channel = 1\nsignal = "pitch"\nrange = [0, 255]
        [[output]]\n{place}channel = 1\nsignal = "loudness"\nrange = [0, 255]
        [[output]]\n{place}channel = 510\nsignal = "pitch"\nrange = [0, 1]\ncolours = ["#ff8007"]
        """


async def packets_of(protocol, universe):
    """Two notes, of which the first is loud and the second high; and then a stop."""
    async with node() as lights:
        async with showing(rig(protocol, lights.address, universe)) as service:
            for note, level in ((Note(60, 100), 100), (Note(72, 30), 72)):
                service.service.take(note, "osc")
                await until(lambda: lights.shows(1, level))  # noqa: B023
        await until(lambda: lights.history(1)[-3:] == [0, 0, 0])
    return lights.packets


def levels_in(table):
    rows = [row.partition(":")[2] for row in table.split(",")]
    return [int(number) for row in rows for number in re.findall(r"\d+", row)]


def steps(numbers):
    return {later - earlier for earlier, later in itertools.pairwise(map(int, numbers))}


def check_story(universes):
    story = [levels for levels, _ in itertools.groupby(universes)]
    assert story[-3:] == [[100, *[0] * 508, 255, 128, 7], [72, *[0] * 508, 255, 128, 7], [0] * 512]


async def test_wireshark_reads_our_artnet(program, tmp_path):
    packets = await packets_of("artnet", 0x1234)
    names = ["header.opcode", "header.protver", "output.universe", "output.length", "output.sequence"]
    fields = ["_ws.expert", *(f"artnet.{name}" for name in names), "dmx_chan.data_filter"]
    rows = dissected(program("tshark"), tmp_path, packets, 6454, *fields)
    assert {tuple(row[:-2]) for row in rows} == {("", "0x5000", "14", "4660", "512")}
    assert steps(row[-2] for row in rows) == {1}
    check_story(list(bytes.fromhex(row[-1].replace(":", ""))) for row in rows)


async def test_wireshark_reads_our_sacn_and_its_ending(program, tmp_path):
    packets = await packets_of("sacn", 63999)
    names = ["source_name", "priority", "universe", "count", "start_code2", "seq_number", "option_s", "data"]
    fields = ["_ws.expert", "acn.pdu.length", *(f"acn.dmx.{name}" for name in names)]
    rows = dissected(program("tshark"), tmp_path, packets, 5568, *fields)
    same = ["", "622,600,523", "music-listener", "100", "63999", "513", "0"]
    assert [row[:-3] for row in rows] == [same] * len(packets) and steps(row[-3] for row in rows) == {1}
    assert [row[-2] in ("1", "True") for row in rows] == [False] * (len(rows) - 3) + [True] * 3
    check_story(levels_in(row[-1]) for row in rows[:-3])


def test_sequence_numbers_wrap_and_artnets_never_to_zero():
    assert [dmx_packets.artnet(0, count, bytes(512))[12] for count in (254, 255)] == [255, 1]
    assert [dmx_packets.sacn(1, count, bytes(512))[111] for count in (255, 256)] == [255, 0]


async def test_a_universe_is_kept_alive_and_never_sent_faster_than_dmx():
    times = []
    universe = dmx.Universe("sacn", 1, lambda packet: times.append(time.perf_counter()))
    send = universe.sender(1)
    for level in range(1, 30):
        await asyncio.sleep(0.005)
        send([level])
    changing = len(times)
    await until(lambda: len(times) == changing + 5)
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    await universe.close()
    assert min(gaps) >= 1 / 44 and gaps[-1] >= 0.8


async def test_a_channel_may_rest_above_zero_and_is_still_dark_after_a_stop():
    async with node() as lights:
        async with showing(f'[[output]]\nsignal = "dre"\nsacn = "{lights.address}"\nchannel = 9\nscale = [40, 255]'):
            await until(lambda: lights.shows(9, 40))
        await until(lambda: lights.shows(9, 0))


ARTNET, OSC = 'signal = "dre"\nartnet = "127.0.0.1"\n', 'signal = "dre"\nosc = "127.0.0.1:9"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('signal = "dre"', "give one of osc, mqtt, midi, artnet and sacn"),
        ('signal = "dre"\nsacn = ""', "give one of"),
        (ARTNET, "artnet needs a channel"),
        (ARTNET + "channel = 513", "output 1, channel: Expected `int` <= 512"),
        (ARTNET + "channel = 1\nuniverse = 32768", "universe is from 0 to 32767"),
        ('signal = "dre"\nsacn = "127.0.0.1"\nchannel = 1\nuniverse = 0', "universe is from 1 to 63999"),
        (ARTNET + "channel = 511\ncolours = ['red']", "510 at most"),
        (ARTNET + "channel = 1\nscale = [0, 256]", "within 0 and 255"),
        (OSC + "colours = ['ambre']", "did you mean 'amber'"),
        (OSC + "colours = ['fifths']", "need one of the signals key"),
        (OSC + "universe = 1", "only artnet and sacn"),
        (OSC + "once = true", "once is for a trigger"),
        ('trigger = "a"\nmidi = "virtual"\nnote = 1\nonce = true', "leave a note sounding"),
        ('signal = "dre"\nmidi = "virtual"\nnote = 1\nchannel = 17', "from 1 to 16"),
        ('signal = "dre"\nmqtt = "lamp"\ncolours = ["red"]', "payload must hold {red}"),
    ],
)
def test_a_faulty_output_is_named(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        tables("[[output]]\n" + text)
