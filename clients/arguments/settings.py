"""Options that stand for settings. Their types, choices and defaults are read from the settings' own definitions."""

import argparse
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import inspect


def ranged(kind: type, low: float, high: float) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not low <= kind(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not from {low:g} to {high:g}")
        return kind(text)

    return number


def on_off(text: str) -> bool:
    if text.lower() not in ("on", "off"):
        raise argparse.ArgumentTypeError(f"choose on or off, not {text!r}")
    return text.lower() == "on"


def parsing(kind: inspect.Type) -> dict[str, Any]:
    """The arguments with which argparse reads a value of this type."""
    match kind:
        case inspect.UnionType(types=(value, *_)):
            return parsing(value)
        case inspect.VarTupleType():
            return parsing(kind.item_type) | {"action": "append"}
        case inspect.LiteralType():
            return {"choices": kind.values, "type": str.lower if isinstance(kind.values[0], str) else int}
        case inspect.BoolType():
            return {"type": on_off, "metavar": "on|off"}
        case inspect.IntType(ge=int(low), le=int(high)):
            return {"type": ranged(int, low, high)}
        case inspect.IntType():
            return {"type": int}
        case inspect.FloatType():
            return {"type": float}
    return {}


def shown(value: Any) -> str:
    """A setting's value, as it would be typed."""
    if isinstance(value, tuple):
        return " ".join(map(shown, value))
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def field_of(table: type[msgspec.Struct], name: str) -> inspect.Field:
    described = inspect.type_info(table)
    assert isinstance(described, inspect.StructType)
    return next(field for field in described.fields if field.name == name)


class Options:
    """Adds options for the settings in one table. One that is not given is None, so that a file's value can stand."""

    def __init__(self, group: argparse._ActionsContainer, table: type[msgspec.Struct]) -> None:
        self._group, self._table = group, table

    def add(self, name: str, about: str, flag: str | None = None, **details: Any) -> None:
        field = field_of(self._table, name)
        if field.default not in (None, (), msgspec.NODEFAULT):
            about = f"{about} (default: {shown(field.default)})"
        flag = flag or f"--{name.replace('_', '-')}"
        details = {"dest": name, **parsing(field.type), **details}
        self._group.add_argument(flag, help=about, **details)

    def switch(self, name: str, about: str, flag: str | None = None) -> None:
        """An option with no value, which turns the setting from its default."""
        turned = not field_of(self._table, name).default
        flag = flag or f"--{name.replace('_', '-')}"
        self._group.add_argument(flag, dest=name, action="store_const", const=turned, help=about)
