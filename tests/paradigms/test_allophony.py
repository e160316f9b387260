"""Contrasts, and rules from the distribution of segments."""

from collections import Counter
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

import mdlc
from mdlc.api.inputs import read_both
from mdlc.api.segment_sets import read_segment_sets
from mdlc.render.grammar import format_textbook
from mdlc.search.allophone_rules import analyse_allophones
from mdlc.search.guided.allophony import propose_allophony
from tests.paradigms.grammars import TABLE

SPANISH = Path(__file__).parents[2] / "examples" / "spanish"
WORDS = ["pada", "tal", "sabo", "lat", "tosa", "puli", "tupsi", "isto", "lisp", "atpo", "ulti"]
WORDS += ["alpa", "tobi", "sudu"]


def find_rules(tmp_path, words, sets):
    (tmp_path / "words.txt").write_text("\n".join(words.split()), encoding="utf-8")
    start = mdlc.loads(mdlc.init(tmp_path / "words.txt").text)
    grammar, corpus = read_both(start, tmp_path / "words.txt", None, None)
    members = read_segment_sets(sets, grammar.table, corpus, "--allophones")
    return list(
        map(format_textbook, analyse_allophones(grammar.table, corpus.words, members).rules)
    )


def test_minimal_pairs_agree_with_a_comparison_of_every_two_words():
    rng = Random(0)
    words = sorted({"".join(rng.choices("aiptl", k=rng.randint(1, 4))) for _ in range(150)})
    differences = (
        [frozenset(pair) for pair in zip(a, b, strict=True) if pair[0] != pair[1]]
        for a, b in combinations(words, 2)
        if len(a) == len(b)
    )
    expected = Counter(difference[0] for difference in differences if len(difference) == 1)
    pairs = mdlc.contrasts(words, grammar=mdlc.loads(TABLE)).json()["minimal_pairs"]
    assert {frozenset(pair["segments"]): pair["count"] for pair in pairs} == expected


def test_a_requested_pair_has_its_environment_and_its_chart():
    contrasts = mdlc.contrasts(WORDS, grammar=mdlc.loads(TABLE), pairs="p b, t d")
    pairs = contrasts.json()["complementary"]
    assert {(pair["elsewhere"], pair["restricted"]) for pair in pairs} == {("p", "b"), ("t", "d")}
    assert all(pair["environments"] == ["[+syl] _ [+syl]"] for pair in pairs)
    assert {"left": "o", "right": "i", "count": 1} in contrasts.json()["charts"]["b"]
    assert "o _ i" in repr(contrasts)


def test_two_sets_share_one_rule_and_the_elsewhere_segments_are_underlying():
    learned = mdlc.learn(mdlc.loads(TABLE), WORDS, allophones="b p, d t", jobs=1, steps=1)
    assert format_textbook(learned.grammar.rules[-1]).endswith("[+voice] / [+syl] _ [+syl]")
    for parse in mdlc.parse(learned.grammar, WORDS):
        assert not {"b", "d"} & set("".join(parse.morphemes))
        assert mdlc.derive(learned.grammar, parse.underlying)[parse.underlying] == [parse.word]


def test_the_summary_compares_the_result_with_a_start_that_lacks_the_allophonic_rules():
    listing = mdlc.learn(mdlc.loads(TABLE), WORDS, jobs=1, steps=0)
    learned = mdlc.learn(mdlc.loads(TABLE), WORDS, allophones="b p, d t", jobs=1, steps=0)
    assert learned.start.total == listing.score.total != learned.score.total
    assert any(change.startswith("Added the rule") for change in learned.changes)
    assert "nothing shorter" not in repr(learned)


def test_a_set_of_three_gets_a_rule_for_each_restricted_member(tmp_path):
    words = "rasa rim arta pirsa tri aprak sar̥ timir̥ kur̥ aɾa miɾu suɾit"
    assert set(find_rules(tmp_path, words, "ɾ r̥ r")) == {
        "r → r̥ / _ #",
        "r → ɾ / [+syllabic] _ [+syllabic]",
    }


def test_spreading_over_any_distance_is_one_iterative_rule(tmp_path):
    words = "mãw̃ãr nĩõk mãnĩ bawa kaliw tio nãw̃ĩã pawia mõlo bomã limã"
    (rule,) = find_rules(tmp_path, words, "a ã, i ĩ, o õ, w w̃")
    assert rule.endswith("[+nasal] / [+nasal] _   left-to-right")


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ("p t", "`p` and `t` contrast in `pal` and `tal`"),
        ("p", "only one segment"),
        ("p x", "no segment `x`"),
        ("p b, b d", "listed twice"),
    ],
)
def test_impossible_sets_are_refused_with_the_reason(sets, message):
    with pytest.raises(mdlc.MdlError, match=message):
        mdlc.learn(mdlc.loads(TABLE), ["pal", *WORDS], allophones=sets)


def test_spanish_spirantization_is_the_first_proposal():
    grammar, corpus = read_both(SPANISH / "start.mdl", SPANISH / "corpus.txt", None, None)
    best = propose_allophony(grammar.table, corpus.words[::2], (), grammar.metric)[0]
    spell = grammar.table.spell
    assert {spell(a): spell(b) for a, b in best.substitution.items()} == {
        "β": "b",
        "ð": "d",
        "ɣ": "ɡ",
    }
