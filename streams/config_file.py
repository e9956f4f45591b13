"""Reading settings. msgspec validates them; this module puts its findings in a person's words."""

import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from listener.errors import InputError, nearest
from streams.config import Config

MAX_BYTES = 1 << 20
SWITCHES = {"on": True, "yes": True, "off": False, "no": False}


def read(path: str) -> dict[str, Any]:
    """The file's settings, checked for spelling. Paths in it are taken from its own folder."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise InputError("it is larger than 1 MB")
        fields = _tidied(tomllib.loads(Path(path).read_text(encoding="utf-8-sig")), inspect.type_info(Config), "")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: it is not UTF-8 text; save it again as UTF-8") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    folder = Path(path).parent
    for table, key in ((fields, "state"), (fields.get("mqtt"), "ca_file")):
        if isinstance(table, dict) and isinstance(table.get(key), str):
            table[key] = str(folder / Path(table[key]).expanduser())
    if "models" in fields:
        fields["models"] = [
            str(folder / name) if isinstance(name, str) and (folder / name).is_file() else name
            for name in fields["models"]
        ]
    return fields


def validated(fields: dict[str, Any], source: str) -> Config:
    try:
        return msgspec.convert(fields, Config, strict=False)
    except msgspec.ValidationError as error:
        fault, _, place = str(error).partition(" - at `$.")
        place = re.sub(r"\[(\d+)\]", lambda index: f" {int(index[1]) + 1}", place.rstrip("`")).replace(".", ", ")
        raise InputError(
            ": ".join(filter(None, (source, place, fault.replace("Object missing required field", "it needs"))))
        ) from None


def _tidied(value: Any, kind: inspect.Type, place: str) -> Any:
    """Letter case, dashes, and one item in place of a list do not matter. An unknown name gets its nearest match."""
    if isinstance(kind, inspect.UnionType):
        return _tidied(value, kind.types[0], place)
    if isinstance(kind, inspect.VarTupleType):
        return [
            _tidied(item, kind.item_type, f"{place} {number}")
            for number, item in enumerate(value if isinstance(value, list) else [value], 1)
        ]
    if isinstance(kind, inspect.StructType) and isinstance(value, dict):
        known, tidy = {field.encode_name: field.type for field in kind.fields}, {}
        for key, item in value.items():
            name = key.lower().replace("-", "_")
            if name not in known or name in tidy:
                fault = f"{key!r} is given twice" if name in tidy else f"unknown setting {key!r}{nearest(name, known)}"
                if name not in known and name in Config.__struct_encode_fields__:
                    fault = f"{key!r} belongs at the top of the file, above the first [table]"
                raise InputError(f"{place}: {fault}" if place else fault)
            tidy[name] = _tidied(item, known[name], f"{place}, {name}" if place else name)
        return tidy
    if isinstance(kind, inspect.DictType) and isinstance(value, dict):
        return {_tidied(key, kind.key_type, place): item for key, item in value.items()}
    if isinstance(kind, inspect.LiteralType) and isinstance(value, str) and isinstance(kind.values[0], str):
        if value.lower() not in kind.values:
            raise InputError(f"{place}: unknown value {value!r}{nearest(value, map(str, kind.values))}")
        return value.lower()
    return (
        SWITCHES.get(value.lower(), value) if isinstance(kind, inspect.BoolType) and isinstance(value, str) else value
    )
