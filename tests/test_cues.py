"""Cue tables, and that a cue out of its place is noticed."""

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

import trained
from listener.cues import CueTable
from tests.pinned import pins


@given(st.dictionaries(st.sampled_from(["pitch", "degree", "minor", "wait", "spread"]), st.integers(0, 12)))
def test_a_table_gives_each_column_to_one_cue_in_order(widths):
    table = CueTable(**widths)
    assert table.columns(*widths) == list(range(len(table)))
    assert [(table[name].start, len(table.columns(name))) for name in widths] == list(
        zip(table.at, widths.values(), strict=True)
    )


def test_two_cues_cannot_share_a_name():
    with pytest.raises(TypeError, match="pitch"):
        CueTable(pitch=1) + CueTable(pitch=2)


def test_each_table_names_the_whole_of_its_axis():
    model = trained.load()
    for net in (model.network, model.jordan, model.progression, *model.hearing):
        assert net.shape.cue_axes
        for name, axes in net.shape.cue_axes.items():
            assert [net.weights[name].shape[axis] for axis in axes] == [len(table) for table in axes.values()]


@pytest.mark.parametrize("array", ["network/entry", "network/cues"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_shuffled_cue_rows_of_a_stored_network_fail_the_pinned_comparison(tmp_path, monkeypatch, array, shuffled):
    source = pins.STORED / "network-1.safetensors"
    arrays = safetensors.numpy.load_file(source)
    if shuffled:
        np.random.default_rng(0).shuffle(arrays[array][:-1])  # The last row is the bias.
    with safetensors.safe_open(source, "numpy") as opened:
        safetensors.numpy.save_file(arrays, tmp_path / source.name, opened.metadata())
    monkeypatch.setattr(pins, "STORED", tmp_path)
    found = pins.plain(pins.PINS["stored-network-1"]())
    assert any(pins.differences(found, pins.pinned("stored-network-1"))) == shuffled
