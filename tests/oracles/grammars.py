"""Hypothesis strategies for whole grammars: any that a `.mdl` file can state."""

from dataclasses import replace
from typing import get_args

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st

from mdlc.language.semantics.changes import check_rule
from mdlc.language.semantics.constraints import load_prelude
from mdlc.model.bundle import VARIABLES, Bundle, Mark, Maybe, OneOf, Spec, Star
from mdlc.model.constraint import (
    Edit,
    Faith,
    Gen,
    Instance,
    Parameter,
    Phonotactic,
    Ranking,
    Schema,
    build_placeholder,
)
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import segment_form
from mdlc.model.grammar import Bits, Grammar, Metric, Part, Search, StrategyName
from mdlc.model.lexicon import FINAL, Entry, Hmm, State, WordList
from mdlc.model.rule import Direction, Rule
from mdlc.model.table import Implication, Table

PLAIN_NAMES = ["a", "b", "ab", "t", "ʃ", "tʃ", "kʰ", "õ", "V", "cons", "voice", "q1"]
SPECIAL_NAMES = [
    *["<b>", "[red]", "=1", "\\x", "\\", "0", "∅", "+", "-", "k+", "#", "_", "a_b", "*", "!", "|"],
    *[
        '"',
        "“",
        "'",
        "/",
        "//",
        "{",
        "}",
        "(",
        ",",
        "->",
        "→",
        ">>",
        "a:",
        "-t",
        "−",
        "α",
        "\u0303",
    ],
    *["alpha", "start", "end", "optional", "left-to-right", "rules", "class", "Faith", "F", "1"],
]


def build_settings(max_examples):
    """Return deterministic Hypothesis settings with no deadline, health checks or shrinking."""
    return settings(
        max_examples=max_examples,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )


def name_strategy(size, special_names=True):
    """`size` distinct names, with ambiguous concatenations and, if `special_names`, syntax."""
    pool = st.sampled_from(PLAIN_NAMES + SPECIAL_NAMES if special_names else PLAIN_NAMES)
    return st.lists(pool, min_size=size, max_size=size, unique=True).map(tuple)


@st.composite
def table_strategy(draw, special_names=True):
    """No two rows are the same."""
    features = draw(name_strategy(draw(st.integers(2, 4)), special_names))
    values = st.text("+-0", min_size=len(features), max_size=len(features))
    rows = tuple(draw(st.lists(values, min_size=2, max_size=6, unique=True)))
    table = Table(features, draw(name_strategy(len(rows), special_names)), rows)
    sides = bundle_strategy(table, min_size=1)
    implies = draw(st.lists(st.builds(Implication, sides, sides), max_size=2, unique=True))
    return replace(table, implies=tuple(implies))


def bundle_strategy(table, signs=("+", "-", "0"), min_size=0):
    specs = st.builds(Spec, st.sampled_from(signs), st.sampled_from(table.features))
    chosen = st.lists(specs, min_size=min_size, max_size=2, unique_by=lambda spec: spec.feature)
    return chosen.map(lambda specs: Bundle(tuple(specs)))


def segment_bundle_strategy(table):
    """Each as the resolver gives it for a segment that is written by name."""
    return st.sampled_from(table.segments).map(
        lambda name: replace(table.smallest_bundle(1 << table.row[name]), name=name)
    )


def pattern_strategy(atoms, marks=(Mark.EDGE, Mark.BOUNDARY), depth=2):
    items = [atoms, atoms, st.builds(Star, atoms), st.sampled_from(marks)]
    if depth:
        inner = pattern_strategy(atoms, marks, depth - 1)
        alternatives = st.lists(inner, min_size=1, max_size=3).map(tuple)
        items += [st.builds(Maybe, inner), st.builds(OneOf, alternatives)]
    return st.lists(st.one_of(items), max_size=2).map(tuple)


def _is_valid_rule(table, rule):
    used = {spec.variable for spec in rule.change.specs} if rule.change else set()
    if used - {None, *replace(rule, change=None).bindings()[0]}:
        return False
    try:
        check_rule(table, rule)
    except MdlError:
        return False
    return True


@st.composite
def rule_list_strategy(draw, table):
    first, second = draw(st.permutations(VARIABLES))[:2]
    signs = ("+", "-", "0", "+", "-", first, "-" + first, second)
    labels = st.none() | st.sampled_from([*PLAIN_NAMES, *SPECIAL_NAMES, "final devoicing"])
    atoms = st.builds(
        replace, bundle_strategy(table, signs), name=labels
    ) | segment_bundle_strategy(table)
    sides, contexts = atoms | st.none(), pattern_strategy(atoms)
    rules = st.builds(
        Rule, sides, sides, contexts, contexts, st.booleans(), st.sampled_from(Direction), labels
    )
    return tuple(rule for rule in draw(st.lists(rules, max_size=5)) if _is_valid_rule(table, rule))


def form_strategy(table, min_size=0):
    segments = [segment_form(row) for row in range(len(table.segments))]
    return st.lists(st.sampled_from(segments), min_size=min_size, max_size=4).map("".join)


@st.composite
def hmm_strategy(draw, table, special_names=True):
    size = draw(st.integers(0, 4))
    targets = st.lists(st.integers(FINAL, size - 1), min_size=1, unique=True).map(tuple)
    lists = st.lists(form_strategy(table), min_size=1, max_size=5, unique=True)
    states = tuple(
        State(name, tuple(sorted(draw(lists), key=bool)), draw(targets))
        for name in draw(name_strategy(size, special_names))
    )
    return Hmm(draw(targets), states) if states else Hmm()


@st.composite
def wordlist_strategy(draw, table):
    suffixes = draw(st.lists(form_strategy(table, 1), max_size=3, unique=True))
    entries = tuple(
        Entry(underlying, tuple(sorted(suffix for suffix in suffixes if draw(st.booleans()))))
        for underlying in draw(st.lists(form_strategy(table, 1), max_size=5, unique=True))
    )
    return WordList(draw(st.sampled_from(["features", "segments"])), entries)


def _phonotactic_strategy(atoms):
    context = pattern_strategy(atoms, (Mark.EDGE,), depth=1)
    return st.builds(lambda a, b, c: Phonotactic((*a, b, *c)), context, atoms, context)


@st.composite
def schema_strategy(draw, table, name):
    kinds = draw(st.lists(st.sampled_from(["bundle", "feature"]), max_size=2))
    parameters = tuple(Parameter(f"P{index}", kind) for index, kind in enumerate(kinds))
    uses = tuple(
        build_placeholder(name) if kind == "bundle" else Bundle((Spec("+", name),))
        for name, kind in parameters
    )
    atoms = st.one_of(bundle_strategy(table), segment_bundle_strategy(table), *map(st.just, uses))
    context = pattern_strategy(atoms, depth=1)
    clauses = (
        _phonotactic_strategy(atoms)
        | st.builds(Edit, atoms, st.none(), st.just(False), context, context)
        | st.builds(Edit, atoms | st.none(), atoms, st.booleans(), context, context)
    )
    first = Phonotactic((*uses, draw(atoms)))
    return Schema(name, parameters, (first, *draw(st.lists(clauses, max_size=2))))


@st.composite
def ranking_strategy(draw, table):
    custom_names = draw(
        st.lists(st.sampled_from(["Agree", "No-Coda", "*X"]), max_size=2, unique=True)
    )
    in_scope = (*load_prelude(), *(draw(schema_strategy(table, name)) for name in custom_names))
    atoms = bundle_strategy(table) | segment_bundle_strategy(table)
    arguments = {"bundle": atoms, "feature": st.sampled_from(table.features)}
    instances = (
        st.builds(Instance, st.just(s), st.tuples(*(arguments[p.kind] for p in s.parameters)))
        for s in in_scope
    )
    constraints = st.lists(
        st.one_of(st.just(Faith()), _phonotactic_strategy(atoms), *instances), max_size=5
    )
    gen = st.builds(Gen, st.booleans(), st.booleans(), st.booleans())
    return Ranking(tuple(draw(constraints)), draw(gen), in_scope)


def metric_strategy():
    weights = st.sampled_from([1, 20, 0.5, 1e-7, 2.0])
    bits = st.sampled_from(get_args(Bits))
    return st.builds(Metric, weights, weights, weights, bits, st.integers(0, 4))


def search_strategy():
    return st.just(Search()) | st.builds(
        Search,
        strategy=st.sampled_from(get_args(StrategyName)),
        seed=st.integers(0, 2**64),
        time=st.none() | st.floats(0.001, 1e30),
        fixed=st.frozensets(st.sampled_from(get_args(Part))),
        states=st.none() | st.integers(1, 9),
        cooling=st.floats(0.1, 0.999999),
        cutoff=st.none() | st.integers(1, 10**6),
        removal_weight=st.integers(1, 100),
        merge_rate=st.floats(0, 1),
    )


@st.composite
def grammar_strategy(draw, special_names=True):
    """Either lexicon with either phonology. They need not derive anything."""
    table = draw(table_strategy(special_names))
    return Grammar(
        table,
        draw(hmm_strategy(table, special_names) | wordlist_strategy(table)),
        draw(rule_list_strategy(table) | ranking_strategy(table)),
        draw(metric_strategy()),
        draw(search_strategy()),
    )
