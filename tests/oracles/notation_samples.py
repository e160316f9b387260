"""Small random grammars in the whole rule notation, dense in overlapping and vacuous matches."""

from dataclasses import replace

from mdlc.language.semantics.changes import check_rule
from mdlc.model.bundle import (
    Bundle,
    Mark,
    Maybe,
    OneOf,
    Spec,
    Star,
    Syllables,
    Tag,
    iterate_bundles,
)
from mdlc.model.diagnostic import MdlError
from mdlc.model.form import BOUNDARY
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import Morpheme
from mdlc.model.rule import Direction, Environment, Position, Rule, build_sides
from tests.oracles import samples

TABLE = replace(samples.TABLE, nodes=(("quality", ("voice", "high")),))
TAGS = ("x", "y", "-r0", "-r1", "gloss")
ADDITIONS = ("sequence", "unless", "node", "tag", "syllable")
CONSONANT = Bundle((Spec("-", "syl"),))


def build_segment_bundle(row):
    return replace(TABLE.smallest_bundle(1 << row), name=TABLE.segments[row])


def draw_bundle(rng, additions, signs=("γ", "γ", "γ", "-γ")):
    if "node" in additions and rng.random() < 0.35:
        return Bundle((Spec(rng.choice(signs), "quality"),))
    notation = samples.FULL_NOTATION if rng.random() < 0.3 else samples.OPENFST_NOTATION
    return samples.draw_bundle(rng, notation)


def draw_pattern(rng, additions, length, depth=0):
    def draw_item():
        kinds = ["bundle"] * 4 + ["star", "boundary"] + ["group"] * (depth < 1)
        match rng.choice(kinds + [kind for kind in ("tag", "syllable") if kind in additions] * 3):
            case "star":
                return Star(draw_bundle(rng, additions))
            case "boundary":
                return Mark.BOUNDARY
            case "tag":
                return Tag(rng.choice(TAGS[:2]))
            case "syllable":
                return Mark.SYLLABLE
            case "group":
                first, second = (draw_pattern(rng, additions, rng.randint(1, 2), 1) for _ in "12")
                return Maybe(first) if rng.random() < 0.5 else OneOf((first, second))
        return draw_bundle(rng, additions)

    return tuple(draw_item() for _ in range(length))


def draw_environment(rng, additions):
    left, right = (
        draw_pattern(rng, additions, rng.choice([0, 0, 0, 1, 1, 2]))
        + (Mark.EDGE,) * (rng.random() < 0.12)
        for _ in "12"
    )
    return Environment(left[::-1], right)


def draw_sides(rng, additions):
    is_sequence = "sequence" in additions
    length = rng.choice([0, 1, 2, 2, 2, 3] if is_sequence else [0, 1, 1])
    focus, change = [], []
    for index in range(length):
        focus += [Mark.BOUNDARY] * (index > 0 and rng.random() < 0.15)
        is_repeat = index > 0 and rng.random() < 0.2
        focus.append(Position(rng.randint(1, index)) if is_repeat else draw_bundle(rng, additions))
    for _ in range(rng.choice([0, 1, length, length, length + 1, 5] if is_sequence else [0, 1, 1])):
        if not length or (is_sequence and rng.random() < 0.2):
            change.append(build_segment_bundle(rng.randrange(len(TABLE.segments))))
        elif is_sequence and rng.random() < 0.7:
            change.append(Position(rng.randint(1, length)))
        else:
            change.append(Position(rng.randint(1, length), draw_bundle(rng, additions, ["γ"])))
    if "node" in additions and not length and rng.random() < 0.5:
        change = [Bundle((Spec("-", "syl"), Spec("γ", "quality")))]
    return build_sides(focus, change)


def draw_rule(rng, additions, name):
    while True:
        unless_count = rng.choice([1, 1, 2]) * ("unless" in additions)
        rule = Rule(
            *draw_sides(rng, additions),
            *draw_environment(rng, additions),
            rng.random() < 0.3,
            rng.choice(list(Direction)),
            name,
            unless=tuple(
                filter(any, (draw_environment(rng, additions) for _ in range(unless_count)))
            ),
            required_tag=rng.choice(["x", None, None]) if "tag" in additions else None,
        )
        binders = [
            *replace(rule, change=None).iterate_sides(),
            *iterate_bundles(rule.left + rule.right),
        ]
        bound = {spec.variable for bundle in binders for spec in bundle.specs} | {None}
        try:
            check_rule(TABLE, rule)
        except MdlError:
            continue
        if all(spec.variable in bound for bundle in rule.iterate_sides() for spec in bundle.specs):
            return rule


def draw_table(rng, additions):
    if "syllable" not in additions or rng.random() < 0.4:
        return TABLE
    cluster = draw_pattern(rng, (), rng.randint(1, 2))
    onset = rng.choice([cluster, (OneOf(((CONSONANT,), (*cluster, CONSONANT))),), ()])
    nucleus = rng.choice([Bundle((Spec("+", "syl"),))] * 3 + [Bundle((Spec("+", "high"),))])
    return replace(TABLE, syllables=Syllables(nucleus, onset))


def draw_tags(rng, additions):
    return tuple(rng.sample(TAGS, rng.choice([0, 1, 1, 2]) * ("tag" in additions)))


def draw_morpheme(rng, additions):
    form = samples.draw_form(rng, 0, 3)
    if form and rng.random() < 0.15:
        form += BOUNDARY + samples.draw_form(rng, 1, 2)
    return Morpheme(form, draw_tags(rng, additions))


def draw_input(rng, additions):
    return tuple(draw_morpheme(rng, additions) for _ in range(rng.randint(1, 3)))


def draw_rules(rng, additions):
    """Each rule has at most three additions; with more, a few would exceed the state limit."""
    return tuple(
        draw_rule(rng, rng.sample(additions, min(len(additions), 3)), f"r{index}")
        for index in range(rng.randint(1, 2))
    )


def draw_grammar(rng, additions, loops=False):
    hmm = samples.draw_hmm(rng, loops)
    states = []
    for state in hmm.states:
        drawn = (draw_morpheme(rng, additions) for _ in range(rng.randint(1, 3)))
        distinct = {(form, frozenset(tags)): Morpheme(form, tags) for form, tags in drawn}
        states.append(state.replace_morphemes(distinct.values()))
    metric = Metric(bits=rng.choice(["whole", "fractional"]))
    lexicon = replace(hmm, states=tuple(states))
    return Grammar(draw_table(rng, additions), lexicon, draw_rules(rng, additions), metric)
