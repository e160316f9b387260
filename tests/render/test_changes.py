from mdlc.render.changes import describe_changes
from mdlc.search.initialization import complete_grammar
from tests.search.small import DEVOICING, LEXICON, load_case


def test_the_changes_name_the_lexicon_and_the_rules():
    start, (learned, _) = complete_grammar(*load_case())[0], load_case(LEXICON, DEVOICING)
    size, added, removed, rule = describe_changes(start, learned)
    assert size == "The lexicon went from 18 morphemes in 1 state to 9 morphemes in 2 states."
    assert "/bad/" in added and "/bat/" in removed
    assert rule == "Added the rule [+cons] -> [-voice] / _ #."
    assert describe_changes(learned, learned) == []


def test_a_reranking_is_a_change():
    before, after = (load_case(f"constraints {{ {c} }}")[0] for c in ("Faith >> *u", "*u >> Faith"))
    assert describe_changes(before, after) == ["Reranked: *u >> Faith."]
