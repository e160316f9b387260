"""AT&T's text format for weighted transducers, as OpenFst, HFST and foma read it."""

from collections.abc import Iterator
from itertools import count

from mdlc.automata.composition import compose_layers
from mdlc.automata.transducer import BOUNDARY_SYMBOL, END_SYMBOL, NOTHING
from mdlc.evaluate.analyse import build_grammar_choices, compute_initial_prices
from mdlc.lowering.layers import lower_layers
from mdlc.lowering.lexicon import lower_lexicon
from mdlc.model.alphabet import Alphabet, Bracket, build_alphabet
from mdlc.model.constraint import Ranking
from mdlc.model.form import FIRST
from mdlc.model.grammar import Grammar
from mdlc.model.rule import Rule
from mdlc.model.table import Table
from mdlc.render.export.edits import (
    Arc,
    Machine,
    Pair,
    build_constraint_machine,
    build_gen_machine,
    list_gen_edits,
)

EPSILON = "@0@"
"""The only name that foma and HFST both take for the empty string."""

_BRACKET_NAMES = {
    Bracket.OPEN: "<{}>",
    Bracket.CLOSE: "</{}>",
    Bracket.OPEN_EMPTY: "<0:{}>",
    Bracket.CLOSE_EMPTY: "</0:{}>",
}

Names = dict[int | Pair, str]


def build_att_files(grammar: Grammar) -> tuple[str, dict[str, str]]:
    """The lexicon; then the symbol table, and the machines to compose it with, in order."""
    table, phonology = grammar.table, grammar.phonology
    alphabet = build_alphabet(table, build_grammar_choices(grammar).active_tags)
    machines: dict[str, Machine] = {}
    edits: list[Pair] = []
    surface: dict[int | Pair, int]
    if isinstance(phonology, Ranking):
        edits = list_gen_edits(table, phonology.gen)
        machines["gen"] = build_gen_machine(edits)
        for number, constraint in enumerate(phonology.constraints, 1):
            machines[f"constraint{number}"] = build_constraint_machine(table, constraint, edits)
        surface = {edit: edit[1] for edit in edits}
    else:
        for number, rule in enumerate(phonology, 1):
            machines[f"rule{number}"] = _build_rule_machine(table, rule, alphabet)
        surface = {symbol: symbol for symbol in range(BOUNDARY_SYMBOL, FIRST + len(table.segments))}
        surface |= dict.fromkeys(alphabet.tag_symbols, NOTHING)
    arcs = [Arc(0, 0, a, NOTHING if b == BOUNDARY_SYMBOL else b) for a, b in surface.items()]
    machines["surface"] = Machine(arcs, {0: 0})

    names = _name_symbols(table, alphabet, edits)
    files = {".syms": "".join(f"{name}\t{code}\n" for code, name in enumerate(names.values()))}
    files |= {
        f".{title}.att": _format_machine(machine, names) for title, machine in machines.items()
    }
    return _format_machine(_build_lexicon_machine(grammar), names), files


def _name_symbols(table: Table, alphabet: Alphabet, edits: list[Pair]) -> Names:
    """Segments keep their spelling. Any other name takes primes until it is free."""
    taken = set(table.segments)

    def make_unique(name: str) -> str:
        while name in taken:
            name += "'"
        taken.add(name)
        return name

    names: Names = {NOTHING: make_unique(EPSILON), BOUNDARY_SYMBOL: make_unique("+")}
    names.update(enumerate(table.segments, FIRST))
    for symbol in alphabet.tag_symbols:
        tag, bracket = alphabet.decode_bracket(symbol)
        names[symbol] = make_unique(_BRACKET_NAMES[bracket].format("_".join(tag.split())))
    sides = names | {NOTHING: "0"}
    return names | {edit: make_unique(f"{sides[edit[0]]}:{sides[edit[1]]}") for edit in edits}


def _format_machine(machine: Machine, names: Names) -> str:
    def generate_lines() -> Iterator[str]:
        for source, target, read, written, weight in machine.arcs:
            yield f"{source}\t{target}\t{names[read]}\t{names[written]}\t{weight:.9g}\n"
        for state, weight in machine.finals.items():
            yield f"{state}\t{weight:.9g}\n"

    return "".join(generate_lines())


def _build_lexicon_machine(grammar: Grammar) -> Machine:
    """The engine's lexicon, less the boundary that it writes before the first morpheme."""
    choices = build_grammar_choices(grammar)
    prices = compute_initial_prices(grammar, choices).tolist()
    lexicon = lower_lexicon(grammar.table, choices)
    first, arcs = lexicon.first.tolist(), lexicon.arcs.tolist()
    states = [(0, False)]
    numbers = {states[0]: 0}
    machine = Machine([], {})
    for source, (state, begun) in enumerate(states):
        for _, symbol, _, _, option, following in arcs[first[state] : first[state + 1]]:
            if symbol == END_SYMBOL:
                machine.finals[source] = 0
                continue
            target = following, begun or symbol == BOUNDARY_SYMBOL
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            label = symbol if begun or symbol != BOUNDARY_SYMBOL else NOTHING
            weight = 0 if option == NOTHING else prices[option]
            machine.arcs.append(Arc(source, numbers[target], label, label, weight))
    return machine


def _build_rule_machine(table: Table, rule: Rule, alphabet: Alphabet) -> Machine:
    """The engine's arcs read the end as a symbol, and may write several; here neither can be."""
    arcs = compose_layers(lower_layers(table, rule, alphabet), alphabet.size)
    final = len(arcs)
    fresh = count(final + 1)
    machine = Machine([], {final: 0})
    for source, row in enumerate(arcs):
        for (read, written, label), target in row:
            weight = int(rule.optional and label != NOTHING)
            *earlier, last = [symbol for symbol in written if symbol != END_SYMBOL] or [NOTHING]
            state = source
            for symbol in earlier:
                machine.arcs.append(Arc(state, following := next(fresh), NOTHING, symbol, weight))
                state, weight = following, 0
            if read == END_SYMBOL:
                machine.arcs.append(Arc(state, final, NOTHING, last, weight))
            else:
                machine.arcs.append(Arc(state, target, read, last, weight))
    return machine
