"""Walks over a graph that is given as each node's successors."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter


def find_reachable[Node: Hashable](
    starts: Iterable[Node], links: Mapping[Node, Iterable[Node]]
) -> set[Node]:
    """The starts, and all that they lead to."""
    found: set[Node] = set()
    pending = list(starts)
    while pending:
        if (node := pending.pop()) not in found:
            found.add(node)
            pending += links.get(node, ())
    return found


def find_coreachable[Node: Hashable](goal: Node, links: Mapping[Node, Iterable[Node]]) -> set[Node]:
    """The goal, and all that lead to it."""
    backward: dict[Node, list[Node]] = {}
    for node, successors in links.items():
        for successor in successors:
            backward.setdefault(successor, []).append(node)
    return find_reachable([goal], backward)


def loop_in[Node: Hashable](links: Mapping[Node, Iterable[Node]]) -> list[Node]:
    """The nodes of one loop, each leading to the next and the last to the first; or none."""
    try:
        TopologicalSorter(links).prepare()
    except CycleError as error:
        loop: list[Node] = error.args[1]
        return loop[:0:-1]
    return []
