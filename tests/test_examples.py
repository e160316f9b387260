"""Every example works as its README says, and the two simulations reproduce the paper's results."""

import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import mdlc
from tests.snippets import run_page

EXAMPLES = Path(__file__).parents[1] / "examples"
DIRECTORIES = sorted(path for path in EXAMPLES.iterdir() if path.is_dir())
FRENCH, CATALAN = EXAMPLES / "french", EXAMPLES / "catalan"
each_directory = pytest.mark.parametrize(
    "directory", DIRECTORIES, ids=lambda directory: directory.name
)


def score_example(directory, name):
    return mdlc.score(directory / name, directory / "corpus.txt")


def learn_example(directory):
    return mdlc.learn(directory / "start.mdl", directory / "corpus.txt", jobs=1)


def compute_textbook_total(directory, name):
    """Return the total of the grammar `name` under the metric of `start.mdl`."""
    grammar = replace(mdlc.load(directory / name), metric=mdlc.load(directory / "start.mdl").metric)
    return mdlc.score(grammar, directory / "corpus.txt").total


@each_directory
def test_the_commands_of_its_readme_succeed(directory, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    run_page(directory / "README.md", tmp_path / directory.name)


@each_directory
def test_every_grammar_loads_and_one_with_the_whole_table_derives_the_corpus(directory):
    grammars = [mdlc.load(path) for path in directory.glob("*.mdl")]
    max_size = max(len(grammar.table.segments) for grammar in grammars)
    with_full_table = [grammar for grammar in grammars if len(grammar.table.segments) == max_size]
    (corpus,) = directory.glob("corpus.*")
    assert min(mdlc.score(grammar, corpus).total for grammar in with_full_table) < math.inf


def test_cats_costs_sixteen_bits_spelled_out_and_two_as_a_plural():
    grammars = (EXAMPLES / "english-plurals" / name for name in ("naive.mdl", "cats.mdl"))
    assert [mdlc.score(grammar, ["kæts"]).data for grammar in grammars] == [16, 2]


def test_french_has_104_words_with_36_pairs():
    words = (FRENCH / "corpus.txt").read_text(encoding="utf-8").split()
    assert len(set(words)) == len(words) == 104
    assert sum(word[-1] in "lr" and word[:-1] in words for word in words) == 36


def test_free_liquid_deletion_is_the_shorter_grammar_and_the_longer_description():
    restricted, free = (
        score_example(FRENCH, "french.mdl"),
        score_example(FRENCH, "overgenerating.mdl"),
    )
    assert free.lexicon == restricted.lexicon
    assert free.phonology < restricted.phonology
    assert free.total > restricted.total


def test_catalan_costs_seven_bits_a_word_and_only_in_counterfeeding_order():
    assert score_example(CATALAN, "catalan.mdl").data == 13 * 5 * (4 + 3)
    assert list(score_example(CATALAN, "misordered.mdl").underivable) == [
        "ban",
        "kalen",
        "lam",
        "pon",
    ]


def test_the_learner_finds_that_french_liquids_delete_only_after_obstruents():
    result = learn_example(FRENCH)
    assert result.json()["total"] == pytest.approx(compute_textbook_total(FRENCH, "french.mdl"))
    assert mdlc.derive(result.grammar, "sabl", "vitr", "marl", "salir").json() == {
        "sabl": ["sab", "sabl"],
        "vitr": ["vit", "vitr"],
        "marl": ["marl"],
        "salir": ["salir"],
    }


def test_the_learner_finds_both_catalan_deletions_and_their_order():
    result = learn_example(CATALAN)
    assert result.json()["total"] == pytest.approx(compute_textbook_total(CATALAN, "catalan.mdl"))
    assert mdlc.derive(result.grammar, "baron", "talent", "dit").json() == {
        "baron": ["baro"],
        "talent": ["talen"],
        "dit": ["dit"],
    }


def test_the_learner_finds_german_devoicing_as_the_tutorial_says():
    directory = EXAMPLES / "german"
    corpus = directory / "corpus.csv"
    result = mdlc.learn(mdlc.loads(mdlc.init(corpus).text), corpus, jobs=1)
    rule, listed = (mdlc.score(directory / f"{n}.mdl", corpus) for n in ("devoicing", "allomorphs"))
    assert result.grammar.table == mdlc.load(directory / "start.mdl").table
    assert result.score.total <= rule.total < listed.total < math.inf
    assert mdlc.derive(result.grammar, "taːɡ", "taːɡ+ə", "land").json() == {
        "taːɡ": ["taːk"],
        "taːɡ+ə": ["taːɡə"],
        "land": ["lant"],
    }
