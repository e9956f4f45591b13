"""From command-line options to the settings of the counting models."""

import argparse

import msgspec

from listener.errors import InputError
from listener.ppm.system import System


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
