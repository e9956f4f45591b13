"""The library as its users meet it: its names, their documentation, and every example."""

import doctest
import importlib
import inspect
import re

import pytest

import listener
from tests.harness import ROOT

PAGE = (ROOT / "docs" / "library.md").read_text(encoding="utf-8")
PACKAGES = ("listener", "streams", "trained", "clients")
WITH_EXAMPLES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
    if ">>> " in path.read_text(encoding="utf-8")
)


def test_dir_shows_the_api_and_nothing_else():
    assert dir(listener) == sorted(listener.__all__)
    assert {"Listener", "Model", "Note", "Settings", "Trigger"} <= set(dir(listener))
    with pytest.raises(AttributeError, match="'listener' has no attribute 'Listner'"):
        listener.Listner  # noqa: B018


@pytest.mark.parametrize("name", listener.__all__)
def test_a_public_name_is_documented(name):
    public = getattr(listener, name)
    methods = [member for own, member in vars(public).items() if inspect.isfunction(member) and own[0] != "_"]
    assert [found for found in (public, *methods) if not found.__doc__] == []
    assert re.search(rf"`{name}\b", PAGE)


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_in_docstrings_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed


def test_the_programs_of_the_reference_page_run(capsys):
    surprises, triggers, service = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(surprises, {})
    bits = dict(line.split() for line in capsys.readouterr().out.splitlines())
    assert float(bits["78"]) > float(bits["65"])
    exec(triggers, {})
    assert capsys.readouterr().out == "flash default 2.0\n"
    exec(service, {})
    assert capsys.readouterr().out.startswith("Scale ")
