"""From command-line options to settings and models."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from streams import config_file
from streams.config import Config
from streams.state import state_folder

if TYPE_CHECKING:
    from listener.model import Model


def config_of(options: argparse.Namespace) -> Config:
    """The command line overrides the environment, which overrides the file."""
    fields = config_file.read(options.config) if options.config else {}
    given = {name: value for name, value in vars(options).items() if value is not None}
    fields |= {"token": os.environ["LISTENER_TOKEN"]} if os.environ.get("LISTENER_TOKEN") else {}
    fields |= {name: value for name, value in given.items() if name in Config.__struct_fields__}
    broker = {name: given[f"mqtt_{name}"] for name in ("url", "prefix", "input") if f"mqtt_{name}" in given}
    if (broker or "mqtt" in fields) and isinstance(fields.setdefault("mqtt", {}), dict):
        fields["mqtt"] |= broker | (
            {"password": secret} if (secret := os.environ.get("LISTENER_MQTT_PASSWORD")) else {}
        )
    return config_file.validated(fields, options.config or "")


def service_url(options: argparse.Namespace) -> str:
    host = f"[{options.host}]" if ":" in options.host else options.host
    return options.url or f"ws://{host}:{options.port}/ws"


def located(name: str, config: Config) -> str:
    """A listener's name as it is; a checkpoint or a file by its whole path."""
    from trained.store import catalogue, checkpoints

    folder = state_folder(config.state)
    if name.lower() in catalogue.names():
        return name
    if name in checkpoints.names(folder) and not Path(name).is_file():
        return str(checkpoints.path_of(folder, name).resolve())
    return str(Path(name).absolute()) if Path(name).exists() else name


def models_of(config: Config) -> list["Model"]:
    from trained.store import catalogue

    return catalogue.load_several(located(given, config) for given in dict.fromkeys(config.models))
