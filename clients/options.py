"""From command-line options to settings and models."""

import argparse
import dataclasses

import msgspec

import trained
from listener.errors import InputError
from listener.model import Model
from listener.ppm.system import System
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


def system_of(options: argparse.Namespace, default: System) -> System:
    fields = msgspec.to_builtins(default)
    fields |= {
        name: value
        for name in fields
        if name not in ("ltm", "stm") and (value := getattr(options, name, None)) is not None
    }
    if options.viewpoints:
        fields["sources"] = list(dict.fromkeys(",".join(options.viewpoints).lower().replace(",", " ").split()))
    elif fields["target"] != default.target:
        fields["sources"] = ["ioi" if fields["target"] == "onset" else fields["target"]]
    for memory in ("ltm", "stm"):
        both = {"order_bound": options.order, "forgetting": options.forgetting}
        fields[memory] |= {name: value for name, value in both.items() if value is not None}
        for setting in (getattr(options, memory) or "").lower().replace(",", " ").split():
            name, _, value = setting.partition("=")
            fields[memory][name.replace("-", "_")] = value
    try:
        return msgspec.convert(fields, System, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error
