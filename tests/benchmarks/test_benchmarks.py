"""The benchmarks' generators, criteria and measurements."""

import json
import subprocess
import sys
from dataclasses import replace
from math import inf

import pytest

from mdlc.corpus.loading import read_corpus
from mdlc.evaluate.parse import parse
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from mdlc.language.printing.printer import print_grammar
from tests.benchmarks import ablation, expected, judge, languages, learning, syllables
from tests.benchmarks.processes import measure_process
from tests.benchmarks.segmentation import compute_boundary_f1, read_gold
from tests.benchmarks.speed import ROOT
from tests.benchmarks.workloads import write_workload
from tests.oracles.openfst import PYNINI_COMMAND, has_pynini


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    directory = tmp_path_factory.mktemp("case")
    languages.write_case(languages.generate_language(4), directory)
    return directory


def list_misses(case, grammar):
    corpus = read_corpus(case / "corpus.txt", grammar.table)
    reference = judge.compute_reference_total(case, grammar, case / "corpus.txt")
    checks = judge.check_criteria(
        case, grammar, parse(grammar, corpus), score(grammar, corpus).total, reference
    )
    return " ".join(finding for is_met, finding in checks if not is_met)


def test_an_ablation_counts_the_baseline_for_a_case_in_which_the_move_changed_nothing():
    baseline, failed = ablation.Run(True, 100, 2, set()), ablation.Run(False, inf, 1, set())
    runs_by_case = [{None: baseline}, {None: baseline, "add_slot": failed}]
    assert ablation.format_row(None, runs_by_case) == "| nothing | 2 | 2 | 200 | 4 |"
    assert ablation.format_row("add_slot", runs_by_case) == "| `add_slot` | 1 | 1 | inf | 3 |"


def test_a_seed_gives_the_same_language_in_another_process(case, tmp_path):
    run = measure_process(
        [sys.executable, "-m", "tests.benchmarks.languages", tmp_path, "--seeds", "4"], ROOT
    )
    assert run.status == 0, run.errors
    for path in case.iterdir():
        assert (tmp_path / "0004" / path.name).read_bytes() == path.read_bytes()


def test_the_reference_of_a_generated_language_has_its_expected_score_and_counts_as_learned(case):
    assert list(expected.list_differences(case)) == []
    assert list_misses(case, load_grammar(case / "reference.mdl")) == ""


@pytest.mark.parametrize("seed", range(len(languages.EXTENDED_KINDS)))
def test_an_extended_language_has_its_kind_and_its_expected_score(seed, tmp_path):
    languages.write_case(languages.generate_extended_language(seed), tmp_path)
    assert languages.EXTENDED_KINDS[seed] in judge.read_kinds(tmp_path)
    assert list(expected.list_differences(tmp_path)) == []


def test_a_paradigm_table_has_the_words_of_the_list_and_a_key_with_the_true_stems(tmp_path):
    language = languages.generate_language(4)
    languages.write_case(language, tmp_path, as_paradigms=True)
    table = language.grammar.table
    corpus = read_corpus(tmp_path / "paradigms.csv", table)
    assert sorted(map(table.spell, corpus.words)) == language.corpus
    key = json.loads((tmp_path / "key.json").read_text("utf-8"))["stems"]
    states = [state for state in language.grammar.lexicon.states if state.name.startswith("stem")]
    true_stems = [table.spell(stem) for state in states for stem in state.morphemes]
    assert sorted(key[lexeme][0] for lexeme in corpus.paradigms.lexemes) == sorted(true_stems)


def test_a_grammar_whose_rules_may_be_skipped_is_too_long_and_derives_the_foils(case):
    reference = load_grammar(case / "reference.mdl")
    rules = tuple(replace(rule, optional=True) for rule in reference.phonology)
    actual = list_misses(case, replace(reference, phonology=rules))
    assert "total" in actual and "foils" in actual and "unseen" not in actual


def test_a_grammar_with_no_rules_fails_on_unseen_words(case):
    assert "unseen" in list_misses(
        case, replace(load_grammar(case / "reference.mdl"), phonology=())
    )


def test_a_run_that_starts_from_the_reference_is_reported_as_learned(tmp_path, capsys):
    reference = load_grammar(ROOT / "examples/catalan/catalan.mdl")
    files = dict.fromkeys(["start.mdl", "reference.mdl"], print_grammar(reference))
    files["corpus.txt"] = (ROOT / "examples/catalan/corpus.txt").read_text(encoding="utf-8")
    languages.write_files(tmp_path / "kind/case", files)
    learning.main([str(tmp_path), "--steps", "1", "--jobs", "1", "--keep", str(tmp_path / "kept")])
    assert "| kind | 1 of 1 | 100% |" in capsys.readouterr().out
    assert learning.main([str(tmp_path / "kind"), "--jobs", "1", "--stop-early"])[0].learned
    assert load_grammar(tmp_path / "kept/kind-case-0.mdl").table == reference.table


def test_random_syllables_are_distinct_words_of_their_table(tmp_path):
    syllables.write_case(2, 200, tmp_path)
    table = load_grammar(tmp_path / "start.mdl").table
    assert read_corpus(tmp_path / "corpus.txt", table).counts == (1,) * 200


def test_f1_counts_boundaries_inside_words_in_both_kinds_of_gold_file(tmp_path):
    (tmp_path / "gold.tsv").write_text("evlerde\tev-ler-de\tx\nk a t s\tk a t\ts\nat\tat\tx\n")
    actual = {"evlerde": ["ev", "lerde"], "kats": ["kat", "s", ""], "at": ["a", "t"]}
    assert compute_boundary_f1(read_gold(tmp_path / "gold.tsv"), actual) == pytest.approx(2 / 3)


def test_peak_memory_is_that_of_the_measured_process():
    small, large = (
        measure_process([sys.executable, "-c", f"b'x' * {n}"]) for n in (1, 200 * 2**20)
    )
    assert small.mebibytes < 50 and 200 < large.mebibytes < 250


@pytest.mark.skipif(not has_pynini(), reason="needs `make pynini`")
@pytest.mark.parametrize(
    ("theory", "job"), [("rules", "parse"), ("rules", "stream"), ("ot", "score")]
)
def test_the_pynini_pipeline_counts_the_same_data_bits(theory, job, tmp_path):
    write_workload(tmp_path, theory, 300, seed=1)
    grammar = load_grammar(tmp_path / "grammar.mdl")
    corpus = read_corpus(tmp_path / "corpus.txt", grammar.table)
    output = subprocess.check_output([*PYNINI_COMMAND, job], cwd=tmp_path)
    assert len(corpus.words) == 300
    assert float(output.split()[-1]) == pytest.approx(score(grammar, corpus).data)
