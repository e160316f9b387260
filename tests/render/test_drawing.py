from itertools import combinations
from random import Random

import pytest

from mdlc.render.drawing import MAX_ARROWS, Vertex, draw_graph, prune_arrows


@pytest.mark.parametrize("seed", range(25))
def test_any_graph_is_drawn_inside_its_bounds_with_no_overlapping_boxes(seed):
    rng = Random(seed)
    state_count = rng.randint(1, 12)

    def draw_successors():
        chosen = rng.sample(range(1, state_count + 2), rng.randint(0, min(4, state_count)))
        return {successor: rng.randrange(100) for successor in chosen}

    morphemes = [["a" * rng.randint(1, 40)] * rng.randint(1, 30) for _ in range(state_count)]
    vertices = [
        Vertex("start", [], draw_successors()),
        *(Vertex(f"q{n}", listed, draw_successors()) for n, listed in enumerate(morphemes)),
        Vertex("end", [], {}),
    ]
    width, height, boxes, arrows = draw_graph(vertices)
    edges = [(a, b) for a, vertex in enumerate(vertices) for b in vertex.successors]
    assert sorted((arrow.source, arrow.target) for arrow in arrows) == sorted(edges)
    for box in boxes:
        assert box.width / 2 <= box.x <= width - box.width / 2
        assert box.height / 2 <= box.y <= height - box.height / 2
    for a, b in combinations(boxes, 2):
        assert (
            abs(a.x - b.x) > (a.width + b.width) / 2 or abs(a.y - b.y) > (a.height + b.height) / 2
        )
    assert all(a.closes_loop == (boxes[a.target].y <= boxes[a.source].y) for a in arrows)


def test_a_dense_graph_keeps_its_most_frequent_arrows_and_isolates_no_state():
    vertices = [Vertex(f"q{a}", ["a"], {b: a * b for b in range(1, 26)}) for a in range(26)]
    kept = {(a, b) for a, vertex in enumerate(prune_arrows(vertices)) for b in vertex.successors}
    assert len(kept) == MAX_ARROWS
    assert {(25, 25), (24, 24)} <= kept
    assert {a for a, b in kept if a != b} == set(range(26))
    assert {b for a, b in kept if a != b} == set(range(1, 26))


def test_a_sparse_graph_keeps_every_arrow():
    vertices = [Vertex("start", [], {1: 0}), Vertex("q", ["a"], {1: 0, 2: 3}), Vertex("r", [], {})]
    assert prune_arrows(vertices) == vertices
