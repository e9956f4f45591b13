"""The counting engine against IDyOM's per-note output, which the project keeps in tests/idyom."""

import tarfile

import pytest

from tests.harness import ROOT
from tests.idyom_conformance import TOLERANCE_BITS, worst_error


@pytest.fixture(scope="module")
def idyom(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idyom")
    with tarfile.open(ROOT / "tests" / "idyom" / "chorales.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def test_every_note_of_every_golden_file_is_matched(idyom):
    errors = {path.stem: worst_error(path, idyom / "melodies") for path in idyom.glob("golden/*.json")}
    assert len(errors) == 64
    assert {name: error for name, error in errors.items() if not error <= TOLERANCE_BITS} == {}


def test_another_setting_is_not_matched(idyom, tmp_path):
    golden = (idyom / "golden" / "multi_both.json").read_text()
    (tmp_path / "wrong.json").write_text(golden.replace('"viewpoint_bias":2', '"viewpoint_bias":3'))
    assert worst_error(tmp_path / "wrong.json", idyom / "melodies") > TOLERANCE_BITS
