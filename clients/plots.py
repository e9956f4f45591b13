"""What all figures share. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from listener.errors import InputError

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
FORMATS = (".png", ".svg", ".pdf")

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": f"cycler(color={COLOURS})",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.size": 9,
        "legend.frameon": False,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # A file name with dollar signs is text.
    }
)


def figure(width: float, height: float) -> Figure:
    return Figure((width, height), dpi=130, layout="constrained")


def check_format(path: str) -> None:
    if Path(path).suffix.lower() not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in {', '.join(FORMATS)}")
    if not Path(path).parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")
