"""Random mutations of a ranking: those of Rasin (2014), (15d-h), and `change_bundle`.

A mutation that does not apply returns None.
"""

from collections.abc import Callable

from mdlc.model.bundle import Bundle, Pattern
from mdlc.model.constraint import Constraint, Faith, Instance, Phonotactic, Ranking
from mdlc.search.baselines.sampler import MAX_ATTEMPTS, Sampler, replace_item


def add_constraint(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    """Add a constraint that GEN can violate, and that `ranking` lacks."""
    for _ in range(MAX_ATTEMPTS):
        new = _draw_constraint(sampler, ranking)
        if ranking.gen.can_violate(new) and new not in ranking.constraints:
            return replace_constraints(ranking, sampler.insert_item(ranking.constraints, new))
    return None


def remove_constraint(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    if len(ranking.constraints) < 2:
        return None
    return replace_constraints(ranking, sampler.remove_item(ranking.constraints))


def demote_constraint(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    if len(ranking.constraints) < 2:
        return None
    return replace_constraints(ranking, sampler.demote_item(ranking.constraints))


def add_bundle(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    return _edit_phonotactic(
        sampler, ranking, lambda pattern: sampler.insert_item(pattern, sampler.draw_bundle())
    )


def remove_bundle(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    return _edit_phonotactic(sampler, ranking, sampler.remove_item)


def change_bundle(sampler: Sampler, ranking: Ranking) -> Ranking | None:
    """Once the lexicon depends on a phonotactic, removing a bundle first would lose words."""

    def replace_bundle(pattern: Pattern) -> Pattern:
        return replace_item(pattern, sampler.draw_index(len(pattern)), sampler.draw_bundle())

    return _edit_phonotactic(sampler, ranking, replace_bundle)


def replace_constraints(ranking: Ranking, constraints: tuple[Constraint, ...]) -> Ranking:
    return Ranking(constraints, ranking.gen, ranking.schemata)


def _draw_constraint(sampler: Sampler, ranking: Ranking) -> Constraint:
    """Return a phonotactic of one bundle, Faith, or an instance of any schema in scope."""
    kind = sampler.draw_index(len(ranking.schemata) + 2)
    if kind > len(ranking.schemata):
        return Faith()
    if kind == len(ranking.schemata):
        return Phonotactic((sampler.draw_bundle(),))
    schema = ranking.schemata[kind]
    arguments = tuple(
        sampler.draw_bundle()
        if parameter.kind == "bundle"
        else sampler.choose(sampler.start.table.features)
        for parameter in schema.parameters
    )
    return Instance(schema, arguments)


def _edit_phonotactic(
    sampler: Sampler, ranking: Ranking, edit: Callable[[Pattern], Pattern]
) -> Ranking | None:
    phonotactics = [(i, c) for i, c in enumerate(ranking.constraints) if isinstance(c, Phonotactic)]
    if not phonotactics:
        return None
    index, old = sampler.choose(phonotactics)
    new = Phonotactic(edit(old.pattern))
    if not any(isinstance(item, Bundle) for item in new.pattern) or new in ranking.constraints:
        return None
    return replace_constraints(ranking, replace_item(ranking.constraints, index, new))


RANKING_MUTATIONS = (
    *(add_constraint, remove_constraint, demote_constraint),
    *(add_bundle, remove_bundle, change_bundle),
)
