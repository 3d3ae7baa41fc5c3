"""Draws a cactus plot for each family: `cactus.py IMAGE... < DATA`.

A program of its own, since matplotlib is installed beside the peers. The data is JSON: `limit` in seconds,
`solvers` in order, and `families`, each with its `name`, its `size` and each solver's solved `times`.
"""

import json
import math
import sys

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

COLUMNS = 3
PANEL_INCHES = (5.0, 3.8)
MARKERS = "os^Dv<>"
MARKERS_PER_CURVE = 25


def main() -> None:
    data = json.load(sys.stdin)
    families, limit = data["families"], data["limit"]
    columns = min(len(families), COLUMNS)
    rows = math.ceil(len(families) / columns)
    figure = Figure(figsize=(PANEL_INCHES[0] * columns, PANEL_INCHES[1] * rows + 0.5), layout="constrained")
    curves: dict[str, Line2D] = {}
    for place, family in enumerate(families, 1):
        axes = figure.add_subplot(rows, columns, place)
        for solver, times in family["times"].items():
            index = data["solvers"].index(solver)
            [curves[solver]] = axes.plot(
                range(1, len(times) + 1),
                sorted(times),
                color=f"C{index}",
                marker=MARKERS[index % len(MARKERS)],
                markersize=4,
                markevery=slice(None, None, -math.ceil(family["size"] / MARKERS_PER_CURVE)),
            )
        fastest = min((time for times in family["times"].values() for time in times if time), default=limit)
        axes.axhline(limit, color="grey", linestyle="--", linewidth=1)
        axes.set(title=family["name"], xlabel=f"problems solved, of {family['size']}", ylabel="CPU seconds")
        axes.set(
            xlim=(0, family["size"] * 1.03), yscale="log", ylim=(min(fastest / 2, limit / 20), limit * 2)
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.grid(alpha=0.3)
    figure.legend(
        list(curves.values()), list(curves), loc="outside lower center", ncols=2 * columns, frameon=False
    )
    for image in sys.argv[1:]:
        figure.savefig(image, dpi=120)


if __name__ == "__main__":
    main()
