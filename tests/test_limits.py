"""Each stated limit, tested on the command under resource limits on memory and CPU time.

At a limit the command succeeds. Above it the command reports the limit and exits with status 2. A
process that reaches `MAX_MEMORY_BYTES` or `MAX_CPU_SECONDS` fails the test.
"""

import json
import os
import resource
import subprocess

import pytest

from mdlc.api.generating import MAX_GENERATED
from mdlc.corpus.counts import MAX_COUNT
from mdlc.corpus.listing import MAX_ENTRIES
from mdlc.corpus.segmenter import MAX_WORD_SEGMENTS
from mdlc.evaluate.derive import MAX_OUTPUTS
from mdlc.evaluate.message import MAX_TOKENS
from mdlc.features.tables import MAX_FEATURES, MAX_SEGMENTS
from mdlc.language.semantics.modules import MAX_IMPORT_DEPTH
from mdlc.language.syntax.parser import MAX_NESTING
from mdlc.model.bundle import VARIABLES
from mdlc.text.files import MAX_FILE_BYTES
from tests.benchmarks.processes import MDLC

MAX_MEMORY_BYTES = 2 * 2**30
MAX_CPU_SECONDS = 90
"""Includes the time to compile the kernels, which the first test to need them does."""

FEATURES = "features {\n syl voice\n a + +\n t - -\n d - +\n}\n"
ANY_STRING = "lexicon {\n start -> q\n q { a t d } -> q, end\n}\n"


def set_limits():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))


@pytest.fixture
def mdlc(tmp_path):
    def run_command(*arguments, grammar=FEATURES + ANY_STRING, corpus=None):
        (tmp_path / "g.mdl").write_text(grammar, encoding="utf-8")
        if corpus is not None:
            (tmp_path / "c.txt").write_text(corpus, encoding="utf-8")
        return subprocess.run(
            [MDLC, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=set_limits,
            capture_output=True,
            encoding="utf-8",
        )

    return run_command


def get_output(process):
    assert process.returncode == 0, process.stderr[-1000:]
    return process.stdout


def get_error(process):
    message = " ".join((process.stdout + process.stderr).split())
    assert process.returncode == 2, message[-1000:]
    assert "Traceback" not in message
    assert len(message) < 3000
    return message


def build_rule_grammar(*rules):
    return FEATURES + ANY_STRING + "rules {\n" + "\n".join(rules) + "\n}\n"


def test_the_longest_word_is_parsed_through_a_loop_and_deletions(mdlc):
    grammar, word = (
        build_rule_grammar("t -> 0 optional", "t -> d / a _"),
        "ad" * (MAX_WORD_SEGMENTS // 2),
    )
    (analysis,) = json.loads(
        get_output(mdlc("parse", "g.mdl", "c.txt", "--json", grammar=grammar, corpus=word))
    )
    assert "".join(analysis["pieces"]) == word


@pytest.mark.parametrize("length", [MAX_WORD_SEGMENTS + 1, 10_000_000])
def test_a_longer_word_is_refused(mdlc, length):
    assert f"{MAX_WORD_SEGMENTS:,}" in get_error(
        mdlc("score", "g.mdl", "c.txt", corpus="a" * length)
    )


def test_the_longest_corpus_is_scored_and_one_word_more_is_refused(mdlc):
    grammar = FEATURES + "lexicon {\n start -> q\n q { ta da } -> end\n}\n"
    corpus = "ta\nda\n" * (MAX_ENTRIES // 2)
    process = mdlc("score", "g.mdl", "c.txt", "--json", grammar=grammar, corpus=corpus)
    assert json.loads(get_output(process))["data"] == MAX_ENTRIES
    assert f"{MAX_ENTRIES:,}" in get_error(mdlc("score", "g.mdl", "c.txt", corpus=corpus + "ta\n"))


def test_the_largest_count_is_scored_but_not_encoded_token_by_token(mdlc):
    assert "total" in get_output(mdlc("score", "g.mdl", "c.txt", corpus=f"ta {MAX_COUNT}"))
    assert f"{MAX_TOKENS:,}" in get_error(mdlc("encode", "g.mdl", "c.txt", "-o", "message"))
    assert "c.txt" in get_error(mdlc("score", "g.mdl", "c.txt", corpus="ta " + "9" * 10_000))


def test_a_file_too_large_is_refused_unread(mdlc, tmp_path):
    with (tmp_path / "c.txt").open("wb") as sparse:
        sparse.truncate(32 * MAX_FILE_BYTES)
    assert "128 MiB" in get_error(mdlc("score", "g.mdl", "c.txt"))


@pytest.mark.parametrize(("extra_rows", "extra_columns"), [(0, 0), (1, 0), (0, 1)])
def test_the_largest_table_loads_and_no_larger(mdlc, tmp_path, extra_rows, extra_columns):
    width, signs = MAX_FEATURES + extra_columns, str.maketrans("01", "-+")
    lines = [",".join(["segment", *(f"f{n}" for n in range(width))])]
    for row in range(MAX_SEGMENTS + extra_rows):
        lines.append(",".join([chr(0x4E00 + row), *f"{row:0{width}b}".translate(signs)]))
    (tmp_path / "table.csv").write_text("\n".join(lines), encoding="utf-8")
    process = mdlc("check", "g.mdl", grammar='features from "table.csv"')
    if extra_rows or extra_columns:
        assert f"{MAX_SEGMENTS if extra_rows else MAX_FEATURES:,}" in get_error(process)
    else:
        get_output(process)


def test_imports_nest_to_their_stated_depth_and_no_further(mdlc, tmp_path):
    (tmp_path / "1.mdl").write_text(FEATURES)
    for depth in range(2, 2 * MAX_IMPORT_DEPTH):
        (tmp_path / f"{depth}.mdl").write_text(f'import "{depth - 1}.mdl"\n' * 2)
    get_output(mdlc("check", "g.mdl", grammar=f'import "{MAX_IMPORT_DEPTH - 1}.mdl"'))
    too_deep = mdlc("check", "g.mdl", grammar=f'import "{MAX_IMPORT_DEPTH + 1}.mdl"')
    assert str(MAX_IMPORT_DEPTH) in get_error(too_deep)


def test_parentheses_nest_to_their_stated_depth_and_no_further(mdlc):
    def derive_at_depth(depth):
        rule = f"t -> d / _ {'(a ' * depth}{')' * depth} #"
        return mdlc("derive", "g.mdl", "taa", "--json", grammar=build_rule_grammar(rule))

    assert json.loads(get_output(derive_at_depth(MAX_NESTING))) == {"taa": ["daa"]}
    assert str(MAX_NESTING) in get_error(derive_at_depth(MAX_NESTING + 1))
    assert str(MAX_NESTING) in get_error(derive_at_depth(100_000))


def test_a_rule_with_every_variable_runs(mdlc):
    context = " ".join(f"[{variable}voice]" for variable in VARIABLES)
    grammar = build_rule_grammar(f"[-syl] -> [αvoice] / {context} _")
    process = mdlc("derive", "g.mdl", "atttttttt", "--json", grammar=grammar)
    assert json.loads(get_output(process)) == {"atttttttt": ["atttttttd"]}


@pytest.mark.parametrize("context", [f"a {'[] ' * 40}_", f"_ {'[] ' * 40}a {'[] ' * 40}t"])
def test_a_rule_whose_automaton_would_be_too_large_is_named(mdlc, context):
    grammar = build_rule_grammar("a -> 0 / d _ #", f"far: t -> d / {context}")
    assert "far:" in get_error(mdlc("score", "g.mdl", "c.txt", grammar=grammar, corpus="ta"))


def test_a_constraint_whose_automaton_would_be_too_large_is_named(mdlc):
    grammar = FEATURES + "constraints {\n Faith\n >> *[+syl]" + "[]" * 40 + "[-voice]\n}\n"
    assert "*[+syl][][]" in get_error(mdlc("derive", "g.mdl", "ta", grammar=grammar))


def test_forty_optional_sites_are_scored_and_derive_shows_some_outputs_and_their_number(mdlc):
    lexicon = f"lexicon {{\n start -> q\n q {{ {'ta' * 40} }} -> end\n}}\n"
    grammar = FEATURES + lexicon + "rules { t -> d optional }"
    process = mdlc("score", "g.mdl", "c.txt", "--json", grammar=grammar, corpus="tada" * 20)
    assert json.loads(get_output(process))["data"] == 40
    output = get_output(mdlc("derive", "g.mdl", "ta" * 40, grammar=grammar))
    assert f"{2**40:,}" in output
    assert len(output) < 100_000


def test_outputs_too_complex_to_count_are_refused(mdlc):
    rules = ["0 -> a optional", "0 -> t optional", "[] -> 0 optional", "t -> d optional"] * 2
    process = mdlc("derive", "g.mdl", "tad" * 300, grammar=build_rule_grammar(*rules))
    assert "too many outputs" in get_error(process)


def test_an_infinite_language_is_listed_only_up_to_the_limit(mdlc):
    assert f"{MAX_GENERATED:,}" in get_error(mdlc("generate", "g.mdl", "--count", 10**12))


def test_a_ranking_with_a_trillion_winners_is_scored_and_derive_lists_some(mdlc):
    ranking = "constraints { *[-syl][-syl] >> Dep([]) >> Faith }\n"
    grammar = FEATURES + "wordlist by segments { " + "tda" * 40 + " }\n" + ranking
    process = mdlc("score", "g.mdl", "c.txt", "--json", grammar=grammar, corpus="tada" * 20)
    assert json.loads(get_output(process))["data"] == pytest.approx(40)
    process = mdlc("derive", "g.mdl", "tda" * 40, "--json", grammar=grammar)
    assert len(json.loads(get_output(process))["tda" * 40]) == MAX_OUTPUTS
    assert f"{2**40:,}" in process.stderr


def test_a_word_with_too_many_partial_derivations_is_refused(mdlc):
    rules = [f"[] -> 0 / {s} [] [] _ [] {s} optional" for s in "atd"] * 2
    process = mdlc(
        "score", "g.mdl", "c.txt", grammar=build_rule_grammar(*rules), corpus="tad" * 300
    )
    assert "too many" in get_error(process)
