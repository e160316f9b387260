"""The rules that the search may return."""

from functools import lru_cache

from mdlc.language.semantics.changes import check_rule
from mdlc.model.bundle import Bundle, iterate_bundles
from mdlc.model.diagnostic import MdlError
from mdlc.model.rule import Rule
from mdlc.model.table import Table


@lru_cache(maxsize=1 << 12)
def is_valid_rule(table: Table, rule: Rule) -> bool:
    """Whether a grammar file could state `rule`, with no idle variable or repeated feature."""
    if not _has_bound_variables(rule) or _repeats_feature(table, rule):
        return False
    try:
        check_rule(table, rule)
    except MdlError:
        return False
    return True


def _has_bound_variables(rule: Rule) -> bool:
    matched = [item for item in rule.focus_items if isinstance(item, Bundle)]
    sources = {s.variable for b in (*matched, *iterate_bundles(rule.contexts)) for s in b.specs}
    variables = [s.variable for bundle in rule.bundles() for s in bundle.specs if s.variable]
    return all(variable in sources and variables.count(variable) > 1 for variable in variables)


def _repeats_feature(table: Table, rule: Rule) -> bool:
    nodes = dict(table.nodes)
    for bundle in rule.bundles():
        features = [f for spec in bundle.specs for f in nodes.get(spec.feature, (spec.feature,))]
        if len(set(features)) < len(features):
            return True
    return False
