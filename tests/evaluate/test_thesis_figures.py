"""The description lengths printed in Rasin (2014), from grammars built as it specifies."""

from dataclasses import replace
from math import log2
from pathlib import Path

import pytest

from mdlc.corpus.loading import build_corpus, read_corpus
from mdlc.corpus.segmenter import get_segmenter
from mdlc.evaluate.compare import compute_lexicon_entropy
from mdlc.evaluate.score import score
from mdlc.language.load import load_grammar
from mdlc.model.lexicon import Entry, WordList

EXAMPLES = Path(__file__).parents[2] / "examples"


def measure_lengths(grammar, corpus):
    """Return |G| and |D:G|, weighted as in the thesis."""
    result = score(grammar, corpus)
    return result.lexicon + result.phonology, result.data * grammar.metric.data


@pytest.mark.parametrize(
    ("name", "spelling", "printed"),
    [
        pytest.param("abnese/listed.mdl", "features", (4622, 201_600), id="17"),
        pytest.param("abnese/abnese.mdl", "features", (4028, 201_600), id="18"),
        pytest.param("aspiration/listed.mdl", "segments", (4359, 160_000), id="21a"),
        pytest.param("aspiration/aspiration.mdl", "segments", (3402, 160_000), id="21b"),
        pytest.param("optionality/start.mdl", "features", (589, 600), id="25a"),
        pytest.param("optionality/optionality.mdl", "features", (415, 750), id="25b"),
        pytest.param("optionality/overgenerating.mdl", "features", (387, 800), id="27"),
        pytest.param("hebrew/start.mdl", "features", (864, 24), id="31a"),
        pytest.param("hebrew/published.mdl", "features", (520, 16), id="31b"),
        pytest.param("abnese/listed.mdl", "segments", (4628, 201_600), id="44a"),
        pytest.param("abnese/abnese.mdl", "segments", (4034, 201_600), id="44b"),
        pytest.param("hebrew/start.mdl", "segments", (492, 24), id="46a"),
        pytest.param("hebrew/published.mdl", "segments", (376, 16), id="46b"),
    ],
)
def test_a_grammar_of_the_thesis_has_its_printed_length(name, spelling, printed):
    grammar = load_grammar(EXAMPLES / name)
    corpus = read_corpus((EXAMPLES / name).with_name("corpus.txt"), grammar.table)
    respelled = replace(grammar, lexicon=replace(grammar.lexicon, spelling=spelling))
    assert measure_lengths(respelled, corpus) == printed


@pytest.mark.parametrize(
    ("name", "underlying", "printed"),
    [
        # The thesis prints 208 + 275 = 583; only 375 makes the sum.
        pytest.param("start.mdl", "tab tabil tap tapil paril", (208, 375), id="45a"),
        pytest.param("optionality.mdl", "tabl tapl paril", (178, 350), id="45b"),
    ],
)
def test_the_five_word_optionality_grammars_have_their_printed_lengths(name, underlying, printed):
    grammar = load_grammar(EXAMPLES / "optionality" / name)
    entries = (Entry(get_segmenter(grammar.table).split(form)) for form in underlying.split())
    corpus = build_corpus(
        dict.fromkeys(["tab", "tabil", "tap", "tapil", "paril"], 25), grammar.table
    )
    assert (
        measure_lengths(replace(grammar, lexicon=WordList("segments", tuple(entries))), corpus)
        == printed
    )


def test_the_lexicons_of_section_4_3_rise_in_entropy_as_the_thesis_argues():
    def compute_entropy(forms):
        return compute_lexicon_entropy(WordList("segments", tuple(map(Entry, forms.split()))))

    listed = compute_entropy("ab bab aaab aabab abaab babaaaa babababaa bababababababababab")
    correct = compute_entropy("ab bb aaab aabb abaab bbaaaa bbbbaa bbbbbb")
    padded = compute_entropy("cacbc bab caaaccb aabab abaab babaaaa babababaa bababababababab")
    # The correct lexicon has 8 aa, 5 ab, 3 ba and 11 bb.
    by_formula = 8 * log2(13 / 8) + 5 * log2(13 / 5) + 3 * log2(14 / 3) + 11 * log2(14 / 11)
    assert correct == pytest.approx(by_formula / 27)
    assert [round(entropy, 2) for entropy in (listed, correct, padded)] == [0.53, 0.85, 0.94]
    assert compute_entropy("aabba") == 1


def test_each_step_of_chapter_2_changes_the_total_as_the_phonologist_expects():
    directory = EXAMPLES / "abnese-step-by-step"
    grammars = [load_grammar(path) for path in sorted(directory.glob("[1-6]-*.mdl"))]
    unrestricted, a_and_b, lexicon, no_bb, epenthesis, accident = (
        score(grammar, read_corpus(directory / "corpus.txt", grammar.table)).total
        for grammar in grammars
    )
    assert unrestricted > a_and_b > no_bb > lexicon > epenthesis
    assert accident > epenthesis
