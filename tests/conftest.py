import os
import shutil
import sys
import tarfile
import threading

import pytest
from hypothesis import HealthCheck, settings

from tests.broker import Mosquitto
from tests.harness import SHARED, Served, jack_server

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

SLOW_FIXTURES = {"program", "shared"}
LONGEST_FILES = ("test_bounds.py", "test_install.py")
"""Each compiles every kernel again. They go first, so that neither of the suite's processes is left alone with one."""
NOT_QUICK = "not in the quick suite, since it starts another Python"
started_python = threading.Event()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out slow tests, and those that start a process")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes more than a few seconds, so --quick leaves it out")
    if config.getoption("quick"):
        sys.addaudithook(_skip_on_starting_python)


def _skip_on_starting_python(event, arguments):
    """Catching a test in the act needs no list of the helpers that run a command or a service."""
    if event == "subprocess.Popen" and arguments[0] == sys.executable:
        started_python.set()
        pytest.skip(NOT_QUICK)


def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.path.name not in LONGEST_FILES)
    if config.getoption("quick"):
        slow = [item for item in items if item.get_closest_marker("slow") or SLOW_FIXTURES & set(item.fixturenames)]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


def _judged(report):
    """A skip fails in CI. Those of the quick suite are meant, and share one line of the summary."""
    if started_python.is_set():  # A task or thread may have swallowed the skip.
        started_python.clear()
        report.outcome, report.longrepr = "skipped", (__file__, 0, NOT_QUICK)
    elif report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        if NOT_QUICK in reason:
            report.longrepr = (__file__, 0, reason)
        elif os.environ.get("CI") == "true":
            report.outcome, report.longrepr = "failed", f"CI allows no skip. {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _judged((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _judged((yield))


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
        return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or pytest.skip(f"{name} is not installed")

    return found


@pytest.fixture
def broker(program, tmp_path):
    program("mosquitto")
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def jack(program):
    """A JACK server with no sound card, which gives real MIDI ports."""
    program("jackd")
    with jack_server():
        yield
