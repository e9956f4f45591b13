import os
import shutil
import tarfile

import pytest
from hypothesis import HealthCheck, settings

from tests.harness import SHARED, Served, jack_server

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    os.environ["LISTENER_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return SHARED


@pytest.fixture(scope="session")
def data(shared, tmp_path_factory):
    """Unpacks a corpus and returns its folder."""
    folder = tmp_path_factory.mktemp("corpora")

    def unpacked(name):
        if not (folder / name).exists():
            with tarfile.open(shared / "data" / f"{name}.tar.xz") as archive:
                archive.extractall(folder, filter="data")
        return folder / name

    return unpacked


@pytest.fixture(scope="session")
def haydn(data):
    return data("haydn_test_pieces") / "hob_xvi_50" / "hob_xvi_50_mvt3_2004.mid"


@pytest.fixture
def served():
    with Served("--midi", "none", "--texture", "mono") as service:
        yield service


@pytest.fixture(scope="session")
def program():
    def found(name):
        return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or pytest.skip(
            f"{name} is not installed; tests/run installs it"
        )

    return found


@pytest.fixture(scope="module")
def jack(program):
    """A JACK server with no sound card, which gives real MIDI ports."""
    program("jackd")
    with jack_server():
        yield


@pytest.fixture(scope="module")
def browser(program):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-quic"])
