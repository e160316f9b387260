"""The lexicon as a picture: a layered graph (Sugiyama, Tagawa and Toda 1981) that reads downward.

A state is a box with its commonest morphemes. An arrow that skips rows keeps a lane of its own in
each, so it never runs under a box. An arrow that closes a loop is laid out turned round.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

LETTER, LINE, PADDING = 8.5, 19, 11
"""In pixels: a column of monospace text, a line of it, and the margin inside a box."""
ACROSS, DOWN, LANE, LOOP = 20, 46, 14, 26
"""In pixels: between boxes, between rows, between arrows, and the reach of a self-loop."""
COLUMNS, LINES = 24, 4
"""The most text in one box."""
MAX_STATES, MAX_ARROWS = 150, 60
"""More could not be read."""


class Vertex(NamedTuple):
    title: str
    items: Sequence[str]
    """Those to show first come first."""
    successors: Mapping[int, int]
    """With how often each is taken."""
    final: bool = False
    """A word may end here, though no arrow to `end` is drawn."""


@dataclass(eq=False)
class Box:
    """With no title, a waypoint of an arrow."""

    title: str = ""
    lines: list[str] = field(default_factory=list)
    hidden: int = 0
    loops: bool = False
    final: bool = False
    x: float = 0
    y: float = 0
    """The centre."""
    width: float = 0
    height: float = 0
    above: list[Box] = field(default_factory=list)
    below: list[Box] = field(default_factory=list)


class Arrow(NamedTuple):
    source: int
    target: int
    path: str
    closes_loop: bool
    uses: int


class Drawing(NamedTuple):
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]


def prune_arrows(vertices: Sequence[Vertex]) -> list[Vertex]:
    """With only the busiest arrows, among them each vertex's busiest way in and way out."""
    edges = [(a, b) for a, vertex in enumerate(vertices) for b in vertex.successors]
    edges.sort(key=lambda edge: vertices[edge[0]].successors[edge[1]])
    ways_out = {a: (a, b) for a, b in edges if a != b}
    ways_in = {b: (a, b) for a, b in edges if a != b}
    kept = {*ways_out.values(), *ways_in.values()}
    while edges and len(kept) < MAX_ARROWS:
        kept.add(edges.pop())
    return [
        vertex._replace(successors={b: n for b, n in vertex.successors.items() if (a, b) in kept})
        for a, vertex in enumerate(vertices)
    ]


def draw_graph(vertices: Sequence[Vertex]) -> Drawing:
    """No arrow may enter the first vertex."""
    boxes = [
        _build_box(vertex, index in vertex.successors) for index, vertex in enumerate(vertices)
    ]
    order = _order_vertices(vertices)
    edges = [(a, b) for a, vertex in enumerate(vertices) for b in vertex.successors if a != b]
    downward = [(a, b) if order[a] < order[b] else (b, a) for a, b in edges]
    depths = _compute_depths(len(vertices), downward)
    rows: list[list[Box]] = [[] for _ in range(max(depths) + 1)]
    for box, depth in zip(boxes, depths, strict=True):
        rows[depth].append(box)
    routes = []
    for upper, lower in downward:
        lanes = [Box() for _ in range(depths[lower] - depths[upper] - 1)]
        for depth, lane in enumerate(lanes, depths[upper] + 1):
            rows[depth].append(lane)
        routes.append([boxes[upper], *lanes, boxes[lower]])
        for higher, deeper in pairwise(routes[-1]):
            higher.below.append(deeper)
            deeper.above.append(higher)
    width, height = _position_boxes(rows)
    paths = [
        (a, b, _format_path(route, upward=order[a] > order[b]))
        for (a, b), route in zip(edges, routes, strict=True)
    ]
    paths += [
        (index, index, _format_self_loop(box)) for index, box in enumerate(boxes) if box.loops
    ]
    arrows = [
        Arrow(a, b, path, order[a] >= order[b], vertices[a].successors[b]) for a, b, path in paths
    ]
    return Drawing(width, height, boxes, arrows)


def _build_box(vertex: Vertex, loops: bool) -> Box:
    lines: list[str] = []
    shown = 0
    for item in vertex.items:
        item = item if cell_len(item) <= COLUMNS else set_cell_size(item, COLUMNS - 1) + "…"
        if lines and cell_len(f"{lines[-1]} {item}") <= COLUMNS:
            lines[-1] += f" {item}"
        elif len(lines) < LINES:
            lines.append(item)
        else:
            break
        shown += 1
    hidden = len(vertex.items) - shown
    columns = max(map(cell_len, [vertex.title, *lines, f"and {hidden:,} more" * bool(hidden)]))
    height = (1 + len(lines) + bool(hidden)) * LINE + PADDING
    width = columns * LETTER + 2 * PADDING
    return Box(vertex.title, lines, hidden, loops, vertex.final, width=width, height=height)


def _order_vertices(vertices: Sequence[Vertex]) -> dict[int, int]:
    """An order against which little traffic runs, found greedily (Eades, Lin and Smyth 1993)."""
    left = set(range(1, len(vertices)))
    front = [0]
    back: list[int] = []
    while left:
        inward, outward = Counter[int](), Counter[int]()
        for source in left:
            for target in (vertices[source].successors.keys() & left) - {source}:
                outward[source] += 1 + vertices[source].successors[target]
                inward[target] += 1 + vertices[source].successors[target]
        if sinks := sorted(left - outward.keys()):
            back += sinks
        else:
            front.append(max(sorted(left), key=lambda v: outward[v] / (outward[v] + inward[v])))
        left -= {*front, *back}
    return {vertex: position for position, vertex in enumerate([*front, *reversed(back)])}


def _compute_depths(count: int, downward: list[tuple[int, int]]) -> list[int]:
    above: dict[int, list[int]] = {vertex: [] for vertex in range(count)}
    for upper, lower in downward:
        above[lower].append(upper)
    depths = [0] * count
    for vertex in TopologicalSorter(above).static_order():
        depths[vertex] = max((depths[upper] + 1 for upper in above[vertex]), default=0)
    return depths


def _position_boxes(rows: list[list[Box]]) -> tuple[float, float]:
    """Sweep down and up, moving each box toward the mean of its neighbours in the row before."""
    for sweep in range(9):
        for row in reversed(rows) if sweep % 2 else rows:
            target_x = {
                box: fmean(other.x for other in (box.below if sweep % 2 else box.above) or [box])
                for box in row
            }
            row.sort(key=target_x.__getitem__)
            edge = float("-inf")
            for box in row:
                margin = box.width / 2 + (ACROSS if box.title else LANE) / 2
                box.x = max(target_x[box], edge + margin)
                edge = box.x + margin + LOOP * box.loops
            pushed = fmean(box.x - target_x[box] for box in row)
            for box in row:
                box.x -= pushed
    left = min(box.x - box.width / 2 for row in rows for box in row) - PADDING
    top: float = PADDING
    for row in rows:
        tallest = max(box.height for box in row)
        for box in row:
            box.x -= left
            box.y = top + tallest / 2
            box.height = box.height or tallest
        top += tallest + DOWN + 2 * sum(len(box.below) for box in row)
    right = max(box.x + box.width / 2 + LOOP * box.loops for row in rows for box in row)
    return right + PADDING, top - DOWN + PADDING


def _format_path(route: list[Box], upward: bool) -> str:
    def compute_port_x(box: Box, neighbours: list[Box], toward: Box) -> float:
        """Arrows meet a box side by side, in the order of where they lead."""
        position = sum(other.x < toward.x for other in neighbours) + 1 + upward / 2
        return box.x + box.width * (position / (len(neighbours) + 1) - 0.5)

    points = []
    for upper, lower in pairwise(route):
        points.append((compute_port_x(upper, upper.below, lower), upper.y + upper.height / 2))
        points.append((compute_port_x(lower, lower.above, upper), lower.y - lower.height / 2))
    if upward:
        points.reverse()
    curves = (
        f"C{x:.0f} {(y + v) / 2:.0f} {u:.0f} {(y + v) / 2:.0f} {u:.0f} {v:.0f}"
        for (x, y), (u, v) in pairwise(points)
    )
    return f"M{points[0][0]:.0f} {points[0][1]:.0f}{''.join(curves)}"


def _format_self_loop(box: Box) -> str:
    reach = LOOP * 1.2
    return f"M{box.x + box.width / 2:.0f} {box.y - 9:.0f}c{reach} -14 {reach} 32 0 18"
