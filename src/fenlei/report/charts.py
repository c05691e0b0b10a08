"""A chart as inline SVG. Legends are left to the page, which can wrap and measure any script."""

import io
import re
import warnings
from math import ceil

from matplotlib import rc_context
from matplotlib.figure import Figure

from fenlei.report.blocks import Chart

INK, GUIDE = "#1d2733", "#8b96a3"
COLOURS = ("#1f6fc0", "#e07b1a", "#1e9a6c", "#cf4050", "#8560c0", "#8c6239", "#d46db0", "#17a5b8", "#a0a020", "#5a6b7d")
MAX_TICKS = 12
STYLE = {
    "svg.fonttype": "none",  # text stays text, so the browser's fonts show Chinese
    "text.parse_math": False,
    "font.size": 9.5,
    "axes.edgecolor": "#c5ccd4",
    "axes.labelcolor": "#4a5665",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#eceff3",
    "xtick.color": "#66727f",
    "ytick.color": "#66727f",
    "xtick.major.pad": 7,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def _percent(share: float, _: float) -> str:
    return f"{100 * share:.4g}%"


def colours(chart: Chart) -> list[str]:
    one_point = sum(line.style == "point" for line in chart.lines) == 1
    fixed = {"guide": GUIDE, "point": INK} if one_point else {"guide": GUIDE}
    return [fixed.get(line.style, COLOURS[at % len(COLOURS)]) for at, line in enumerate(chart.lines)]


def svg(chart: Chart, number: int) -> str:
    """`number` keeps the ids of one page's charts apart."""
    drawing = io.StringIO()
    with rc_context(STYLE | {"svg.hashsalt": str(number)}), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # Matplotlib only measures the text
        figure = Figure(figsize=(5, 3.6))
        axes = figure.add_axes((0.14, 0.14, 0.82, 0.83), xlabel=chart.x_title, ylabel=chart.y_title)
        for line, colour in zip(chart.lines, colours(chart), strict=True):
            dashes = {"guide": "--", "point": "none"}.get(line.style, "-")
            size = {"dots": 4, "point": 7}.get(line.style, 0)
            width = 1 if line.style == "guide" else 1.7
            axes.plot(
                line.x, line.y, color=colour, ls=dashes, lw=width, marker="o" if size else "", ms=size, clip_on=False
            )
            if line.band:
                lows, highs = zip(*line.band, strict=True)
                axes.fill_between(line.x, lows, highs, color=colour, alpha=0.12, lw=0)
        if chart.ticks:
            step = ceil(len(chart.ticks) / MAX_TICKS)
            axes.set_xticks(range(0, len(chart.ticks), step), chart.ticks[::step])
        else:
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(_percent)
        low, high = (0, 1) if chart.whole else axes.get_ylim()
        axes.set_ylim(max(low, 0), min(high, 1))
        axes.yaxis.set_major_formatter(_percent)
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = drawing.getvalue()
    return re.sub(r'<g id="[^"<>]*"', "<g", text[text.index("<svg") :])
