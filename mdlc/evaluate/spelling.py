"""Spelling many forms at once."""

import numpy as np

from mdlc.automata.transducer import (
    Ints,
    Packed,
    compute_offsets,
    select_sequences,
    symbols_of,
    unpack_forms,
)
from mdlc.model.form import END
from mdlc.model.table import Table


def spell_all(table: Table, symbols: Ints, boundary: str = "+") -> list[str]:
    """As `Table.spell`, for each of the forms that the end symbols close."""
    if table.mark_speller:
        return table.mark_speller.spell(END.join([*unpack_forms(symbols), ""]), boundary).split(
            END
        )[:-1]
    texts = [END, boundary, *table.segments]
    letters = Packed(compute_offsets(np.array(list(map(len, texts)))), symbols_of(["".join(texts)]))
    return unpack_forms(select_sequences(letters, symbols).items)
