"""Berger and Gang's figures 5-10 and their claims: python -m clients.berger_gang FOLDER [--search]"""

import argparse
from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from clients.plots import COLOURS, figure
from streams import tables
from trained.studies import berger_gang
from trained.studies.berger_gang import QUADRUPLE, TRIPLE, Hearing, listen


def _squares(axes: Axes, activations: np.ndarray, label: str, first: int, colour: str) -> None:
    """A square's area is its unit's activation."""
    for (beat, unit), activation in np.ndenumerate(activations):
        side = 0.9 * np.sqrt(activation)
        axes.add_patch(Rectangle((beat + 1 - side / 2, unit + first - side / 2), side, side, color=colour, linewidth=0))
    beats, units = activations.shape
    axes.set(
        xlim=(0.4, beats + 0.6),
        ylim=(first - 0.6, first + units - 0.4),
        ylabel=label,
        xticks=range(1, beats + 1),
        yticks=range(first, first + units),
    )
    axes.set_aspect("equal")
    axes.tick_params(labelsize=6, length=0)


def display(hearings: dict[str, Hearing], beats: int = 16) -> Figure:
    shown = min(beats, *(len(hearing.heard) for hearing in hearings.values()))
    drawing = figure(len(hearings) * (0.9 + 0.19 * shown), 6.6)
    columns = drawing.subplots(4, len(hearings), sharex=True, squeeze=False, height_ratios=[12, 12, 3, 4]).T
    for panels, (title, hearing) in zip(columns, hearings.items(), strict=True):
        pools = hearing.heard, hearing.expected, hearing.meter[:, TRIPLE], hearing.meter[:, QUADRUPLE]
        for axes, pool, label, first, colour in zip(
            panels, pools, ("Heard", "Expected", "In 3", "In 4"), (0, 0, 1, 1), ["black", *COLOURS[:3]], strict=True
        ):
            _squares(axes, pool[:shown], label, first, colour)
        panels[0].set_title(title, fontsize=9)
        panels[-1].set_xlabel("Beat")
    return drawing


def curves(hearings: dict[str, Hearing]) -> Figure:
    drawing = figure(7, 2.6)
    for axes, (title, hearing) in zip(drawing.subplots(1, len(hearings), sharey=True), hearings.items(), strict=True):
        axes.plot(range(1, len(hearing.dre) + 1), hearing.dre, "o-")
        axes.set(title=title, xlabel="Beat", ylabel="DRE", xticks=range(1, 13))
    return drawing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--search", action="store_true", help="also run the search of section 6.3, which takes some minutes"
    )
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    nets, triple, quadruple = (berger_gang.audience(meter) for meter in (None, 3, 4))
    verdicts = list(map(berger_gang.claims, nets, triple, quadruple))
    for claim in verdicts[0]:
        print(f"{sum(verdict[claim] for verdict in verdicts):2} of {len(verdicts)}  {claim}")
    figures = {
        5: display({"Op. 3 no. 5, bars 1-4": listen(nets[0], "quartet")}),
        6: display({"Hob. XVI:50/iii, bars 1-4": listen(nets[0], "sonata")}),
        7: display({"Hob. XVI:50/iii, bars 8-11": listen(nets[0], "shock")}),
        8: display({"Bars 8-11, another listener": listen(nets[1], "shock")}),
        9: display(
            {
                title: listen(group[0], "sonata")
                for title, group in (("No bias", nets), ("Bias to 3", triple), ("Bias to 4", quadruple))
            },
            beats=6,
        ),
        10: curves({"Bars 1-4, made normative": listen(nets[0], "normative"), "Bars 8-11": listen(nets[0], "shock")}),
    }
    for number, drawing in figures.items():
        drawing.savefig(options.folder / f"figure-{number}.png")
    if options.search:
        rows = sorted(berger_gang.search(), key=lambda row: row[3])
        with (options.folder / "search.csv").open("w", encoding="utf-8", newline="") as out:
            tables.write_rows(
                out,
                ["harmony_decay", "meter_decay", "hidden", "mean_error", "deviation"],
                [np.round(row, 5).tolist() for row in rows],
            )
        for row in (*rows[:3], rows[-1]):
            print("harmony decay {}, meter decay {}, {} hidden units: error {:.4f} +/- {:.4f}".format(*row))


if __name__ == "__main__":
    main()
