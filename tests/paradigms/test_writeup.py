"""Crucial orderings, and the write-up in each format."""

import shutil
import subprocess

import pytest

import mdlc
from tests.paradigms.grammars import ROWS, STEMS, build_grammar, write_rows

PALATALIZATION = "t -> s / _ i"
RAISING = "a -> i / _ #"
LOWERING = "i -> a / _ #"
MARKUP_LABEL = r"<b>\input{x}_&%"


def list_orderings(rules, stems, corpus):
    grammar = build_grammar(stems, "0", "rules {\n" + "\n".join(rules) + "\n}")
    return mdlc.report(grammar, corpus, to="text").json()["orderings"]


@pytest.mark.parametrize(
    ("rules", "stem", "word", "kind", "reversed_output"),
    [
        ([RAISING, PALATALIZATION], "lota", "losi", "feeding", "loti"),
        ([PALATALIZATION, RAISING], "lota", "loti", "counterfeeding", "losi"),
        ([LOWERING, PALATALIZATION], "loti", "lota", "bleeding", "losa"),
        ([PALATALIZATION, LOWERING], "loti", "losa", "counterbleeding", "lota"),
    ],
)
def test_each_kind_of_ordering_is_named_with_its_proof(rules, stem, word, kind, reversed_output):
    (ordering,) = list_orderings(rules, stem, [word])
    proof = {"kind": kind, "underlying": stem, "surface": word, "reversed": reversed_output}
    assert ordering.items() >= proof.items()


def test_rules_that_do_not_interact_in_the_corpus_are_not_ordered():
    assert list_orderings([RAISING, PALATALIZATION], "tila", ["sili"]) == []


def test_an_ordering_that_follows_from_two_others_is_not_listed():
    rules = [RAISING, PALATALIZATION, "o -> u / _ s"]
    pairs = [(o["earlier"][0], o["later"][0]) for o in list_orderings(rules, "lota", ["lusi"])]
    assert pairs == [("a", "t"), ("t", "o")]


def test_the_report_on_a_word_list_opens_with_its_affixes_and_their_allomorphs():
    rules = "rules { harmony: i -> u / u [-syl] _ }"
    grammar = build_grammar("lub tal sop pus<-harmony>", "0 i<-other>", rules)
    words = ["lub", "lubu", "tal", "tali", "sopi"]
    text = mdlc.report(grammar, words, to="text").text
    assert text.startswith("Affixes")
    (row,) = (line.split() for line in text.splitlines() if line.startswith("/-i/"))
    assert row == ["/-i/", "-i", "(2),", "-u", "(1)", "3", "60%", "tal-i,", "lub-u"]
    assert "changes 1 word (20%)" in text
    assert "Exceptions: /pus/" in text


@pytest.fixture
def irregular_case(tmp_path):
    """A grammar and a table with a crucial ordering, an exception and a label like markup."""
    rules = "rules {\nraising: o -> u / _ [-son +voice] #\ndevoicing: [-son] -> [-voice] / _ #\n}"
    tag = MARKUP_LABEL.replace("\\", "\\\\")
    grammar = build_grammar(f'{STEMS} dit<"{tag}">', phonology=rules)
    rows = [*ROWS[:3], ["ice", "lut", "lodi"], [MARKUP_LABEL, "dit", "pata"]]
    return grammar, write_rows(tmp_path, rows)


@pytest.mark.parametrize("to", ["text", "html", "latex"])
def test_a_write_up_has_stems_rules_orderings_derivations_and_exceptions_in_order(
    irregular_case, to
):
    text = mdlc.report(*irregular_case, to=to).text
    position = 0
    for expected in ("/lod/", "raising", "counterbleeding", "Derivations", "lud", "pata", "diti"):
        position = text.index(expected, position)
    assert (MARKUP_LABEL in text) == (to == "text")


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdfLaTeX is not installed")
def test_the_latex_write_up_compiles(irregular_case, tmp_path):
    mdlc.report(*irregular_case, output=tmp_path / "solution.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "solution.tex"]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert process.returncode == 0, process.stdout[-2000:]
