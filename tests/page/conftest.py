"""One browser and one service for all of the page's tests."""

import pytest

from tests.harness import Served
from tests.page.visiting import TOKEN

LISTENERS = ("--model", "default", "--model", "lieder", "--model", "pop")


@pytest.fixture(scope="package")
def browser(program):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-quic"])


@pytest.fixture(scope="package")
def shared_service():
    options = ("--midi", "none", "--texture", "mono", "--new-piece-after", 600)
    with Served(*options, *LISTENERS, env={"LISTENER_TOKEN": TOKEN}) as service:
        yield service


@pytest.fixture
def service(shared_service):
    """Between pieces, with its controls as they were at the start."""
    with shared_service.subscribe() as client:
        for message in ("/reset", "/key auto", "/lead auto", "/title", "/learn on", "/record on", "/done"):
            shared_service.osc(*message.split())
        client.next("error")
    return shared_service
