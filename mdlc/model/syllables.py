"""The default for the `syllables` statement, and where a phonology depends on syllables."""

from mdlc.model.bundle import Bundle, Mark, Spec, Syllables, iterate_atoms
from mdlc.model.constraint import Phonotactic, Ranking, get_clauses
from mdlc.model.diagnostic import Span
from mdlc.model.grammar import Phonology
from mdlc.model.table import Table

_SYLLABIC_FEATURES = ("syllabic", "syll", "syl")


def get_syllables(table: Table) -> Syllables | None:
    """Return `table.syllables`, else the default, else None if no feature marks nuclei."""
    return table.syllables or build_default_syllables(table)


def build_default_syllables(table: Table) -> Syllables | None:
    """Return `nucleus = [+syllabic], onset = [-syllabic]`, if the table has such a feature."""
    for feature in _SYLLABIC_FEATURES:
        if feature in table.column:
            return Syllables(Bundle((Spec("+", feature),)), (Bundle((Spec("-", feature),)),))
    return None


def list_syllable_spans(phonology: Phonology) -> list[Span | None]:
    """Return the span of each rule or constraint that names a syllable edge."""
    if not isinstance(phonology, Ranking):
        return [rule.span for rule in phonology if rule.uses_syllables]
    return [
        constraint.span
        for constraint in phonology.constraints
        for clause in get_clauses(constraint)
        if Mark.SYLLABLE
        in iterate_atoms(
            clause.pattern if isinstance(clause, Phonotactic) else clause.left + clause.right
        )
    ]
