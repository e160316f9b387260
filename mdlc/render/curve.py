"""The learning curve, as coordinates in a chart."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import NamedTuple

from mdlc.model.grammar import Metric
from mdlc.model.score import Score

WIDTH, HEIGHT = 720, 240
"""Of the plotted area, in pixels."""


class Chart(NamedTuple):
    lines: dict[str, str]
    """An SVG path for the total and for each weighted part."""
    seconds: list[tuple[float, str]]
    bits: list[tuple[float, str]]
    """The ticks of each axis: where, and the label."""


def draw_learning_curve(history: Sequence[tuple[float, Score]], metric: Metric) -> Chart:
    """Steps, since the best grammar stays the best until a shorter one is found."""
    seconds = _compute_ticks(max(time for time, _ in history))
    bits = _compute_ticks(max(score.total for _, score in history))

    def scale_x(time: float) -> float:
        return round(WIDTH * time / seconds[-1], 1)

    def scale_y(value: float) -> float:
        return round(HEIGHT * (1 - value / bits[-1]), 1)

    def draw_steps(part: str, weight: float) -> str:
        first, *later = [
            (scale_x(time), scale_y(weight * getattr(score, part))) for time, score in history
        ]
        return "M{} {}h0".format(*first) + "".join(f"H{across}V{up}" for across, up in later)

    weights = {"lexicon": metric.lexicon, "phonology": metric.phonology, "data": metric.data}
    return Chart(
        {part: draw_steps(part, weight) for part, weight in (weights | {"total": 1}).items()},
        [(scale_x(time), f"{time:,.10g}") for time in seconds],
        [(scale_y(value), f"{value:,.10g}") for value in bits],
    )


def _compute_ticks(maximum: float) -> list[float]:
    """Round numbers from zero to at least `maximum`."""
    maximum = maximum or 1
    unit = 10.0 ** floor(log10(maximum / 6))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * 6 >= maximum)
    return [step * index for index in range(ceil(maximum / step) + 1)]
