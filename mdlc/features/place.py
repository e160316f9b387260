"""Adjustments to one language's IPA table that let nasal place assimilation reach a row."""

from dataclasses import replace

from mdlc.model.bundle import Bundle, Spec
from mdlc.model.table import Table, iterate_rows

ARTICULATORS = frozenset({"labial", "coronal", "dorsal"})


def _match_values(table: Table, values: str) -> int:
    """Return the segments that have `values`, such as "+nasal -high"; none if one is absent."""
    specs = tuple(Spec(value[0], value[1:]) for value in values.split())
    return table.matching(Bundle(specs)) if all(spec in table.having for spec in specs) else 0


def merge_palatal_sonorants(table: Table) -> Table:
    """Give `ɲ` and `ʎ` the place of `tʃ`, if more plosives have that place than the palatal one.

    In such a language they are the sonorants of that series: /n/ is `ɲ` before `dʒ`.
    """
    plosive, palatal = "-sonorant -continuant -click", "+dorsal +high -back -palatalized"
    affricates = _match_values(table, f"{plosive} +coronal -anterior +distributed")
    if affricates.bit_count() <= _match_values(table, f"{plosive} {palatal}").bit_count():
        return table
    model = table.rows[next(iterate_rows(affricates))]
    columns = {table.column[feature] for feature in dict(table.nodes)["place"]}
    rows = list(table.rows)
    for row in iterate_rows(_match_values(table, f"+sonorant +consonantal {palatal}")):
        rows[row] = "".join(model[c] if c in columns else v for c, v in enumerate(rows[row]))
    return replace(table, rows=tuple(rows)) if len(set(rows)) == len(set(table.rows)) else table


def narrow_place_node(table: Table) -> Table:
    """Drop from `place` each minor feature that no two nasals need to be distinct.

    A nasal can then take the place of `f` or `q` in a language that has no `ɱ` or `ɴ`.
    """
    nodes = dict(table.nodes)
    nasals = list(iterate_rows(_match_values(table, "+nasal -syllabic -continuant")))
    if "place" not in nodes or len(nasals) < 2:
        return table

    def count_distinct_nasals(dropped: set[str]) -> int:
        columns = [column for name, column in table.column.items() if name not in dropped]
        return len({tuple(table.rows[row][column] for column in columns) for row in nasals})

    dropped: set[str] = set()
    for feature in reversed(nodes["place"]):
        is_needed = count_distinct_nasals(dropped | {feature}) < count_distinct_nasals(set())
        if feature not in ARTICULATORS and not is_needed:
            dropped.add(feature)
    nodes["place"] = tuple(f for f in nodes["place"] if f not in dropped) or nodes["place"]
    return replace(table, nodes=tuple(nodes.items()))
