from dataclasses import replace

import pytest

from mdlc.evaluate.score import score
from mdlc.language.load import parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.search.baselines.hmm_mutations import absorb_bypass
from mdlc.search.baselines.merging_mutations import merge_allomorphs
from mdlc.search.baselines.mutator import Mutator, sort_lexicon
from mdlc.search.baselines.sampler import Sampler
from mdlc.search.initialization import complete_grammar
from mdlc.search.problem import Problem
from tests.search.small import DEVOICING, LEXICON, load_case

LIST = "wordlist by features { bad{-a, -u} dub{-a} }"
RANKING = "constraints { Faith >> *[+voice +cons] # >> Max([+cons]) }"
SCHEMA = "schema Agree(f) = *[+f][-f] | *[-f][+f]"
HARMONY = "rules { [-cons] -> [αlabial] / [-cons αlabial] [+cons]* _ optional }"


def generate_mutants(*blocks, **options):
    """Yield grammars from mutations, crossovers and random starts, without selection."""
    grammar, corpus = load_case(*blocks, **options)
    start = sort_lexicon(complete_grammar(grammar, corpus)[0])
    mutator = Mutator(Sampler(Problem(start, corpus)))
    yield start
    for _ in range(6):
        one = start.lexicon, start.phonology
        other = mutator.draw_random(5)
        for _ in range(5):
            for _ in range(6):
                one, other = mutator.draw_neighbour(*one), mutator.mutate(*other)
            for lexicon, phonology in (one, other, *mutator.cross(one, other)):
                yield replace(start, lexicon=lexicon, phonology=phonology)


@pytest.mark.parametrize("blocks", [(LEXICON, HARMONY), (LIST, RANKING, SCHEMA)])
def test_every_grammar_that_mutations_reach_can_be_written_and_read_back(blocks):
    grammars = list(generate_mutants(*blocks, merge_rate=0.3))
    assert len(set(grammars)) > 50
    for grammar in grammars:
        reloaded = parse_grammar(print_grammar(grammar))
        assert (reloaded.lexicon, reloaded.phonology) == (grammar.lexicon, grammar.phonology)


@pytest.mark.parametrize(
    ("blocks", "fixed", "get_part"),
    [
        ((LEXICON, DEVOICING), "lexicon", lambda g: g.lexicon),
        ((LIST, RANKING), "lexicon", lambda g: g.lexicon),
        ((LEXICON, DEVOICING), "rules", lambda g: g.phonology),
        ((LIST, RANKING), "ranking", lambda g: g.phonology),
        ((LIST, RANKING), "constraints", lambda g: frozenset(g.phonology.constraints)),
        ((LIST, RANKING), "suffixes", lambda g: g.lexicon.suffixes),
    ],
)
def test_mutations_preserve_the_fixed_part_and_change_the_rest(blocks, fixed, get_part):
    grammars = set(generate_mutants(*blocks, fixed=frozenset({fixed}), merge_rate=0.3))
    assert len(grammars) > 5
    assert len(set(map(get_part, grammars))) == 1


def test_mutations_keep_within_the_limit_on_states():
    assert {len(g.lexicon.states) for g in generate_mutants(LEXICON, DEVOICING, states=2)} == {1, 2}


def test_the_removal_weight_multiplies_the_fraction_of_shorter_neighbours():
    def count_shorter_neighbours(weight):
        fixed = frozenset({"ranking", "suffixes"})
        start, corpus = load_case(LIST, RANKING, fixed=fixed, removal_weight=weight)
        mutator = Mutator(Sampler(Problem(start, corpus)))
        lexicons = (mutator.draw_neighbour(start.lexicon, start.phonology)[0] for _ in range(1000))
        return sum(
            sum(len(entry.underlying) for entry in lexicon.entries) < 6 for lexicon in lexicons
        )

    assert count_shorter_neighbours(1) == pytest.approx(1000 / 3, rel=0.15)
    assert count_shorter_neighbours(8) == pytest.approx(800, rel=0.1)


@pytest.mark.parametrize("pair", [["bad", "bat"], ["bad", "ba"], ["bad", "buad"], ["a", "da"]])
def test_a_merged_allomorph_is_derived_from_the_other_by_the_new_rule(pair):
    start, corpus = load_case(
        f"lexicon {{ start -> q\n q {{ {' '.join(pair)} }} -> end }}", words=pair
    )
    sampler, derived_count = Sampler(Problem(start, corpus)), 0
    for hmm, (rule,) in filter(
        None, (merge_allomorphs(sampler, start.lexicon, ()) for _ in range(20))
    ):
        merged = replace(start, lexicon=hmm, phonology=(replace(rule, optional=True),))
        assert len(hmm.states[0].morphemes) == 1
        assert not score(merged, corpus).underivable
        derived_count += 1
    assert derived_count > 10


def test_an_empty_morpheme_replaces_the_transition_that_skips_its_state():
    bypassed = LEXICON.replace("-> end_\n", "-> end_, end\n").replace("{ 0 a", "{ a")
    start, corpus = load_case(bypassed)
    sampler = Sampler(Problem(start, corpus))
    mutants = {absorb_bypass(sampler, start.lexicon) for _ in range(50)}
    assert mutants == {None, load_case(LEXICON)[0].lexicon}
