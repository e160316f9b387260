"""Compiles the kernels of the rule search."""

from mdlc.model.form import segment_form
from mdlc.model.grammar import Metric
from mdlc.model.table import Table
from mdlc.search.guided.rules.search import search_rules
from mdlc.search.guided.rules.task import Morpheme, RuleTask


def compile_kernels() -> None:
    """Search a toy task: `ab` and `aba` with final devoicing."""
    table = Table(("syllabic", "voice"), ("a", "b", "p"), ("++", "-+", "--"))
    a, b, p = map(segment_form, range(3))
    morphemes = (Morpheme(a + b, (a + b, a + p), True), Morpheme(a, (a,), False))
    task = RuleTask(
        table,
        Metric(),
        morphemes,
        (a + p, a + b + a),
        ((0,), (0, 1)),
        exception_bits=1000,
        allomorph_bits=1000,
    )
    search_rules(task, 0, 5000)
