"""Runs exported AT&T machines in OpenFst. Like `pynini_peer.py`, it imports nothing from mdlc.

It reads `[symbol table, machines, forms]` as JSON, and the job `bits`, `winners` or `symbols`.
"""

import json
import sys
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import pywrapfst as fst


def compile_machine(text, symbols):
    compiler = fst.Compiler(isymbols=symbols, osymbols=symbols)
    compiler.write(text)
    return compiler.compile().arcsort()


def compile_form(form, symbols):
    """The table lists the boundary and the segments in the order of their code points."""
    names = [symbols.find(ord(symbol)) for symbol in form]
    arcs = "".join(f"{i} {i + 1} {name} {name}\n" for i, name in enumerate(names))
    return compile_machine(f"{arcs}{len(form)}\n", symbols)


def compute_min_weight(machine):
    if not machine.num_states():
        return inf
    return float(fst.shortestdistance(machine, reverse=True)[machine.start()])


def list_strings(acceptor, state):
    strings = [""] * (float(acceptor.final(state)) < inf)
    for arc in acceptor.arcs(state):
        strings += [chr(arc.ilabel) + rest for rest in list_strings(acceptor, arc.nextstate)]
    return strings


def compute_word_bits(machines, words):
    language, *phonology = machines
    for machine in phonology:
        language = fst.compose(language, machine)
    return [compute_min_weight(fst.compose(language, word)) for word in words]


def find_winners(machines, underlying):
    """Return the sorted winners, and their violations of each constraint."""
    _, gen, *constraints, surface = machines
    candidates, violations = fst.compose(underlying, gen), []
    for constraint in constraints:
        marked = fst.compose(candidates, constraint)
        violations.append(compute_min_weight(marked))
        candidates = fst.arcmap(fst.prune(marked, weight=0.5), map_type="rmweight")
    winners = fst.determinize(fst.compose(candidates, surface).project("output").rmepsilon())
    return sorted(list_strings(winners, winners.start())), violations


def run_job(job, symbol_text, machine_texts, forms):
    with TemporaryDirectory() as directory:
        path = Path(directory, "grammar.syms")
        path.write_text(symbol_text, encoding="utf-8")
        symbols = fst.SymbolTable.read_text(str(path))
    machines = [compile_machine(text, symbols) for text in machine_texts]
    acceptors = [compile_form(form, symbols) for form in forms]
    if job == "symbols":
        return [name for _, name in symbols]
    if job == "bits":
        return compute_word_bits(machines, acceptors)
    return find_winners(machines, *acceptors)


if __name__ == "__main__":
    print(json.dumps(run_job(sys.argv[1], *json.load(sys.stdin))))
