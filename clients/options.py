"""From command-line options to settings and models."""

import argparse
import dataclasses

import msgspec

import trained
from listener.errors import InputError
from listener.model import Model
from streams.config import Config


def config_of(options: argparse.Namespace) -> Config:
    given = {
        name: value for name, value in vars(options).items() if name in Config.__struct_fields__ and value is not None
    }
    try:
        return msgspec.convert(given, Config)
    except msgspec.ValidationError as error:
        raise InputError(f"bad option: {error}") from error


def models_of(config: Config) -> list[Model]:
    """Two files of one name become `name` and `name-2`."""
    models: dict[str, Model] = {}
    for model in map(trained.load, dict.fromkeys(config.models)):
        name = model.name if model.name not in models else f"{model.name}-{len(models) + 1}"
        models[name] = dataclasses.replace(model, name=name)
    return list(models.values())
