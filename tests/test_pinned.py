"""The product says what it said. After a change that was meant, run `python -m tests.pinned`."""

import itertools
import json
import statistics

import pytest

from tests.pinned import pins


@pytest.mark.parametrize("name", pins.PINS)
def test_pinned_values_are_unchanged(name):
    found = pins.plain(pins.PINS[name]())
    assert list(itertools.islice(pins.differences(found, pins.pinned(name)), 5)) == []


@pytest.mark.parametrize("name", pins.STORED_MODELS)
def test_a_stored_model_predicts_its_own_style_as_it_did_when_it_was_made(name):
    made = json.loads((pins.STORED / "bits.json").read_text())
    bits = statistics.fmean(frame.ic for frame in pins.predictions_of(name) if frame.type == "note")
    assert bits == pytest.approx(made[name], abs=0.05)
