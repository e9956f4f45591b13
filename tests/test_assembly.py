"""The service called from Python, and the command line's hold on the settings."""

import subprocess
import sys
from typing import Annotated, Literal

import msgspec
import pytest

from clients import cli
from clients.arguments.settings import Options


def test_help_loads_no_numerical_library():
    program = (
        "import sys; from clients.cli import main; main([]); sys.exit(bool({'numpy', 'numba'} & set(sys.modules)))"
    )
    assert (
        "checkpoint"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    )


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([name, "--help"])
    assert f"usage: listener {name}" in capsys.readouterr().out


def test_options_follow_the_definition_of_a_setting(capsys):
    class Lamp(msgspec.Struct):
        colour: Literal["red", "blue"] = "blue"
        level: Annotated[int, msgspec.Meta(ge=1, le=9)] | None = None

    parser = cli.Parser()
    for name in Lamp.__struct_fields__:
        Options(parser, Lamp).add(name, f"its {name}")
    assert "{blue,red}" in parser.format_help() and "(default: blue)" in parser.format_help()
    assert vars(parser.parse_args(["--level", "9"])) == {"colour": None, "level": 9}
    with pytest.raises(SystemExit):
        parser.parse_args(["--level", "10"])
    assert "10 is not from 1 to 9" in capsys.readouterr().err
