"""Recognizes the inputs that a ranking maps to themselves, without running EVAL.

The faithful candidate violates no faithfulness constraint, and every other candidate violates
Faith. So it is the only winner if it violates no markedness constraint above Faith.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from mdlc.model.bundle import Bundle
from mdlc.model.constraint import Constraint, Faith, Phonotactic, get_clauses
from mdlc.model.form import segment_form
from mdlc.model.table import Table, iterate_rows

_NO_FORM = "(?!)"


def compile_violation_pattern(table: Table, constraints: Sequence[Constraint]) -> re.Pattern[str]:
    """Return a pattern that occurs in every form which `constraints` might map unfaithfully."""
    alternatives = [_NO_FORM]
    for constraint in constraints:
        if isinstance(constraint, Faith):
            return re.compile("|".join(alternatives))
        alternatives += _translate_phonotactics(table, constraint)
    return re.compile("")


@lru_cache(maxsize=1 << 12)
def _translate_phonotactics(table: Table, constraint: Constraint) -> tuple[str, ...]:
    clauses = get_clauses(constraint)
    return tuple(_translate_phonotactic(table, c) for c in clauses if isinstance(c, Phonotactic))


def _translate_phonotactic(table: Table, phonotactic: Phonotactic) -> str:
    """Only a sequence of constant bundles is translated. Any other pattern matches every form."""
    classes = []
    for item in phonotactic.pattern:
        if not isinstance(item, Bundle) or not all(spec in table.having for spec in item.specs):
            return ""
        segments = "".join(map(segment_form, iterate_rows(table.matching(item))))
        classes.append(f"[{re.escape(segments)}]" if segments else _NO_FORM)
    return "".join(classes)
