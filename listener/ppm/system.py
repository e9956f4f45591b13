"""The settings of a multiple-viewpoint system. The defaults are IDyOM's."""

from collections.abc import Collection
from typing import Annotated, Literal

import msgspec
import numpy as np

from listener.errors import InputError, nearest
from listener.ppm.automaton import HORIZON
from listener.ppm.smoothing import ESCAPES, UNBOUNDED
from listener.ppm.viewpoints import VIEWPOINTS

Configuration = Literal["stm", "ltm", "ltm+", "both", "both+"]
Bias = Annotated[float, msgspec.Meta(ge=0, le=20)]


class Smoothing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    order_bound: Annotated[int, msgspec.Meta(ge=0, lt=HORIZON)] | None = None
    fixed_order: bool = False
    """Use only the context of exactly `order_bound` notes, with no blending of shorter ones."""
    escape: Literal["a", "b", "c", "d", "x"] = "c"
    update_exclusion: bool = False
    exclusion: bool = True
    mixtures: bool = True
    forgetting: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    """Each note multiplies all earlier counts by exp(-forgetting)."""

    def __post_init__(self) -> None:
        if self.fixed_order and self.order_bound is None:
            raise InputError("a fixed order needs an order bound")

    def rules(self) -> np.ndarray:
        order = UNBOUNDED if self.order_bound is None else self.order_bound
        flags = self.update_exclusion, self.exclusion, self.mixtures
        return np.array([order, self.fixed_order, ESCAPES.index(self.escape), *flags, self.forgetting], float)


class System(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    sources: tuple[str, ...] = ("cpitch",)
    """Viewpoint names. A colon links viewpoints: `cpint:dur`."""
    target: Literal["cpitch", "onset", "dur", "bioi", "sonority", "chord"] = "cpitch"
    configuration: Configuration = "both+"
    ltm: Smoothing = Smoothing()
    stm: Smoothing = Smoothing(escape="x", update_exclusion=True)
    viewpoint_bias: Bias = 2.0
    ltm_stm_bias: Bias = 7.0
    weights: tuple[Annotated[float, msgspec.Meta(ge=0, le=2)], ...] | None = None
    """In place of entropy weighting: a fixed exponent for each viewpoint's long-term model, then each short-term one."""

    def __post_init__(self) -> None:
        if not 0 < len(self.sources) <= 32:
            raise InputError("a system needs from 1 to 32 viewpoints")
        if self.weights is not None and len(self.weights) != 2 * len(self.sources):
            raise InputError("a system needs two weights for each viewpoint")
        for source in self.sources:
            for name in source.split(":"):
                if name not in VIEWPOINTS:
                    raise InputError(f"unknown viewpoint {name!r}{nearest(name, VIEWPOINTS)}")
            if all(VIEWPOINTS[name].made_from != self.target for name in source.split(":")):
                raise InputError(f"viewpoint {source!r} says nothing about the target, {self.target}")

    def check_live(self, target: str, attributes: Collection[str]) -> None:
        """A live listener knows only these attributes, and nothing that comes after a key goes down."""
        if self.target != target:
            raise InputError(f"this part of a listener predicts {target}, not {self.target}")
        usable = [name for name, view in VIEWPOINTS.items() if view.live and view.made_from in {*attributes, "onset"}]
        for name in ":".join(self.sources).split(":"):
            if name not in usable or (VIEWPOINTS[name].made_from == "onset" and "bioi" not in attributes):
                raise InputError(
                    f"viewpoint {name!r} is not known as a key goes down; a live listener can use {', '.join(usable)}"
                )
