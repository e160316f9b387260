"""Grammars compiled by OpenFst, through pynini: a test oracle, and a peer in speed benchmarks.

This script runs in pynini's own interpreter and imports nothing from the project. It reads
grammars as the JSON that `openfst.serialize_grammar` returns.

    pynini_peer.py bits                 # [[grammar, words], ...] on stdin; bits of each word
    pynini_peer.py time                 # [grammar, words] on stdin; [data bits, milliseconds]
    pynini_peer.py score|stream|parse   # grammar.json and corpus.txt; the last line is data bits
"""

import json
import math
import sys
import timeit
from collections import Counter
from pathlib import Path

import pynini

BOUNDARY = "\x01"
ROOT_LABEL = 1 << 20


def compile_string(form, weight=None):
    return pynini.accep(pynini.escape(form), weight)


def compile_strings(items):
    """Compile the union of `items`, which are forms or pairs of forms."""
    rows = ((item,) if isinstance(item, str) else item for item in items)
    return pynini.string_map([tuple(map(pynini.escape, row)) for row in rows])


def compile_pattern(pattern, edge=""):
    machine = pynini.accep("")
    for item in pattern:
        match item:
            case ["edge"]:
                machine += pynini.accep(edge)
            case ["segments", segments]:
                machine += compile_strings(segments)
            case ["star", items]:
                machine += compile_pattern(items, edge).closure()
            case ["optional", items]:
                machine += compile_pattern(items, edge).closure(0, 1)
            case ["union", alternatives]:
                machine += pynini.union(*(compile_pattern(items, edge) for items in alternatives))
    return machine.optimize()


def compile_rule(rule, sigma_star):
    rewrite = compile_strings(rule["pairs"])
    if rule["optional"]:
        identity = compile_strings(focus for focus, _ in rule["pairs"])
        rewrite = (rewrite | identity) + compile_string("", 1)
    left, right = compile_pattern(rule["left"], "[BOS]"), compile_pattern(rule["right"], "[EOS]")
    return pynini.cdrewrite(rewrite, left, right, sigma_star, rule["direction"])


def compile_lexicon(grammar, boundary):
    """Map morphemes, each followed by `boundary`, to their concatenation, weighted in bits."""
    # A right-linear grammar: one nonterminal for each state's morphemes, and the root.
    root, tries = pynini.Fst(), []
    root.add_states(2 * len(grammar["states"]) + 1)
    root.set_start(0)

    def add_transitions(node, transitions):
        for state, bits in transitions:
            if state is None:
                root.set_final(node, bits)
            else:
                root.add_arc(node, pynini.Arc(0, 0, bits, 2 * state + 1))

    add_transitions(0, grammar["initial"])
    for index, state in enumerate(grammar["states"]):
        label = ROOT_LABEL + 1 + index
        root.add_arc(2 * index + 1, pynini.Arc(label, label, state["bits"], 2 * index + 2))
        add_transitions(2 * index + 2, state["transitions"])
        trie = compile_strings(state["morphemes"]).optimize()
        tries.append((label, trie + pynini.cross(boundary, "") if boundary else trie))
    return pynini.replace([(ROOT_LABEL, root), *tries], "neither", "neither").rmepsilon()


def compile_sigma_star(grammar):
    return compile_strings(grammar["alphabet"]).closure().optimize()


def compile_cascade(grammar, boundary=""):
    machine, sigma_star = compile_lexicon(grammar, boundary), compile_sigma_star(grammar)
    for rule in grammar["rules"]:
        machine = pynini.compose(machine, compile_rule(rule, sigma_star).arcsort("ilabel"))
    return machine


def compile_ranking(grammar):
    """Compile GEN, with the ranking folded into its weights."""
    machine, sigma_star = pynini.Fst(), compile_sigma_star(grammar)
    machine.set_start(machine.add_state()).set_final(0)
    for source, result, weight in grammar["edits"]:
        machine.add_arc(0, pynini.Arc(source, result, weight, 0))
    for (*prefix, last), weight in grammar["phonotactics"]:
        mark = compile_pattern([last]) + compile_string("", weight)
        marks = pynini.cdrewrite(mark, compile_pattern(prefix), "", sigma_star)
        machine @= pynini.determinize(marks.project("input").rmepsilon()).minimize()
    return machine.arcsort("ilabel")


def enumerate_paths(states, transitions, morphemes=(), bits=0):
    """Yield the morphemes and bits of each path of an acyclic lexicon."""
    for index, transition_bits in transitions:
        if index is None:
            yield morphemes, bits + transition_bits
            continue
        state = states[index]
        total = bits + transition_bits + state["bits"]
        for morpheme in state["morphemes"]:
            yield from enumerate_paths(states, state["transitions"], (*morphemes, morpheme), total)


def parse_with_ranking(grammar):
    """Map each word to its bits and input. An optimum belongs to one input, so each runs alone."""
    machine, parses = compile_ranking(grammar), {}
    threshold = pynini.Weight.one("tropical")
    for morphemes, bits in enumerate_paths(grammar["states"], grammar["initial"]):
        lattice = pynini.compose("".join(morphemes), machine, "trivial", connect=False)
        winners = set(lattice.prune(weight=threshold).paths().ostrings())
        parse = (bits + math.log2(len(winners)), BOUNDARY.join(filter(None, morphemes)))
        for winner in winners:
            parses[winner] = min(parse, parses.get(winner, parse))
    return parses


def parse_batch(grammar, words, boundary=""):
    """Map each word to its bits and input. One composition is faster than one a word."""
    if "edits" in grammar:
        return parse_with_ranking(grammar)
    machine = compile_cascade(grammar, boundary).arcsort("olabel")
    paths, parses = pynini.compose(machine, pynini.string_map(words)).paths(), {}
    while not paths.done():
        word, parse = paths.ostring(), (float(paths.weight()), boundary and paths.istring())
        parses[word] = min(parse, parses.get(word, parse))
        paths.next()
    return parses


def parse_stream(grammar, words):
    """The usual pipeline, which needs less memory: one minimal acceptor, and a call a word."""
    surface = compile_cascade(grammar).project("output").rmepsilon()
    surface = pynini.determinize(surface, delta=1e-6).minimize(delta=1e-6).arcsort("ilabel")
    return {word: (float(pynini.compose(word, surface).paths().weight()), "") for word in words}


def compute_word_bits(grammar, words):
    """Yield the bits of each word's cheapest derivation. The lexicon may have cycles."""
    surface = compile_cascade(grammar).project("output").rmepsilon().arcsort("olabel")
    for word in words:
        lattice = pynini.compose(surface, pynini.escape(word))
        distances = pynini.shortestdistance(lattice, reverse=True)
        yield float(distances[lattice.start()]) if lattice.start() >= 0 else math.inf


def time_scoring(grammar, words):
    def score_words():
        return sum(bits for bits, _ in parse_batch(grammar, words).values())

    return score_words(), 1000 * min(timeit.repeat(score_words, number=1, repeat=200))


def run_workload(job):
    grammar = json.loads(Path("grammar.json").read_bytes())
    spellings = str.maketrans(grammar["alphabet"])
    codes = {ord(spelling): code for code, spelling in spellings.items()}
    text = Path("corpus.txt").read_text(encoding="utf-8")
    counts = Counter(word.translate(codes) for word in text.split())
    if job == "stream":
        parses = parse_stream(grammar, counts)
    else:
        parses = parse_batch(grammar, list(counts), BOUNDARY if job == "parse" else "")
    if job == "parse":
        spellings[ord(BOUNDARY)] = "+"
        rows = ((word, *parses[word]) for word in counts)
        lines = (f"{w.translate(spellings)}\t{b}\t{u.translate(spellings)}" for w, b, u in rows)
        print("\n".join(lines))
    print(sum(count * parses[word][0] for word, count in counts.items()))


if __name__ == "__main__":
    match sys.argv[1]:
        case "bits":
            print(json.dumps([list(compute_word_bits(*case)) for case in json.load(sys.stdin)]))
        case "time":
            print(json.dumps(time_scoring(*json.load(sys.stdin))))
        case job:
            run_workload(job)
