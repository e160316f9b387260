"""Small random rule grammars, with a high frequency of edge cases."""

from itertools import product

from mdlc.model.bundle import Bundle, Mark, Maybe, OneOf, Spec, Star
from mdlc.model.form import BOUNDARY, segment_form
from mdlc.model.grammar import Grammar, Metric
from mdlc.model.lexicon import FINAL, Entry, Hmm, State, WordList
from mdlc.model.rule import Direction, Rule
from mdlc.model.table import Table
from tests.oracles import rules as oracle

# With no voiced fricative, some changes are blocked.
TABLE = Table(
    ("syl", "voice", "high"), ("a", "i", "t", "d", "s"), ("++-", "+++", "--0", "-+0", "--+")
)
SEGMENTS = [segment_form(row) for row in range(len(TABLE.segments))]

PAPER_NOTATION = frozenset({"star", "edge", "direction"})
OPENFST_NOTATION = PAPER_NOTATION | {"group", "zero"}
FULL_NOTATION = OPENFST_NOTATION | {"boundary", "variable"}


def list_short_forms(max_length):
    return ["".join(s) for n in range(1, max_length + 1) for s in product(SEGMENTS, repeat=n)]


def draw_form(rng, min_length, max_length):
    return "".join(rng.choices(SEGMENTS, k=rng.randint(min_length, max_length)))


def draw_input(rng):
    return BOUNDARY.join(draw_form(rng, 1, 3) for _ in range(rng.randint(1, 3)))


def draw_bundle(rng, notation):
    signs = ["+", "-"] * 4 + ["0"] * ("zero" in notation)
    signs += ["α", "α", "-α", "β"] * ("variable" in notation)
    size = rng.choice([1, 1, 1, 1, 2, 2] + [0] * ("zero" in notation))
    return Bundle(tuple(Spec(rng.choice(signs), f) for f in rng.sample(TABLE.features, size)))


def draw_items(rng, notation, count, depth=0):
    def draw_item():
        kind = rng.choice(["bundle"] * 4 + ["star", "boundary", "group"])
        if kind not in notation or (kind == "group" and depth == 2):
            return draw_bundle(rng, notation)
        if kind == "star":
            return Star(draw_bundle(rng, notation))
        if kind == "boundary":
            return Mark.BOUNDARY
        first, second = (draw_items(rng, notation, rng.randint(1, 2), depth + 1) for _ in "12")
        return Maybe(first) if rng.random() < 0.5 else OneOf((first, second))

    return tuple(draw_item() for _ in range(count))


def draw_context(rng, notation, step):
    """Draw items from the site outward, so that a word edge is the outermost item."""
    items = draw_items(rng, notation, rng.choice([0, 0, 1, 1, 1, 2, 2, 3]))
    if rng.random() < 0.2:
        has_alternative = "group" in notation and rng.random() < 0.3
        edge = (
            OneOf(((Mark.EDGE,), (draw_bundle(rng, notation),))) if has_alternative else Mark.EDGE
        )
        items += (edge,)
    return items[::step]


def draw_rule(rng, notation=FULL_NOTATION):
    while True:
        focus, change = draw_bundle(rng, notation), draw_bundle(rng, notation)
        inserted = TABLE.smallest_bundle(1 << rng.randrange(len(SEGMENTS)))
        if "variable" in notation and rng.random() < 0.3:
            inserted = Bundle((Spec("+", "syl"), Spec("α", "high")))
        if "zero" not in notation and any(spec.sign == "0" for spec in inserted.specs):
            continue
        rule = Rule(
            *rng.choice([(focus, change), (focus, change), (focus, None), (None, inserted)]),
            draw_context(rng, notation, -1),
            draw_context(rng, notation, 1),
            rng.random() < 0.3,
            rng.choice(list(Direction)),
        )
        if any(changed for changed, _, _ in oracle.list_instances(TABLE, rule)):
            return rule


def draw_morphemes(rng, min_length):
    return tuple(sorted({draw_form(rng, min_length, 3) for _ in range(rng.randint(1, 3))}))


def draw_hmm(rng, loops):
    """Draw an HMM in which each state precedes the next or the end, so each loop has an exit."""
    size, states = rng.randint(1, 3), []
    for index in range(size):
        others = [*range(0 if loops else index + 1, size), FINAL]
        next_state = index + 1 if index + 1 < size else FINAL
        successors = {next_state, *rng.choices(others, k=rng.randint(0, 2))}
        states.append(State(f"q{index}", draw_morphemes(rng, 0), tuple(sorted(successors))))
    return Hmm(tuple(sorted({0, rng.randrange(size)})), tuple(states))


def draw_word_list(rng):
    suffixes = draw_morphemes(rng, 1)
    entries = (
        Entry(form, tuple(suffix for suffix in suffixes if rng.random() < 0.4))
        for form in sorted({*draw_morphemes(rng, 1), *draw_morphemes(rng, 1)})
    )
    return WordList(rng.choice(["features", "segments"]), tuple(entries))


def draw_grammar(rng, lexicon, notation=FULL_NOTATION):
    rules = tuple(draw_rule(rng, notation) for _ in range(rng.randint(0, 3)))
    weights = (rng.randint(1, 20) for _ in range(3))
    metric = Metric(*weights, rng.choice(["whole", "fractional"]), rng.choice([0, 4]))
    return Grammar(TABLE, lexicon, rules, metric)
