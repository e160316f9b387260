import pytest

import mdlc
from mdlc.evaluate.compare import compute_lexicon_entropy
from tests.cli.sample_grammars import LEXICON, LISTING, RANKING, RULES, TABLE, WORDS

SUPERSET_TABLE = """
features {
    high cont labial voice cons
  i +    +    -      +     -
  z -    +    -      +     +
  b -    -    +      +     +
  p -    -    +      -     +
  d -    -    -      +     +
  t -    -    -      -     +
  u +    +    +      +     -
  a -    +    -      +     -
}
"""


def run_comparison(*texts, words=WORDS):
    return mdlc.compare([mdlc.loads(text) for text in texts], words, names="ABCD"[: len(texts)])


def list_choices(comparison):
    return {name: [rival.name for rival in rivals] for name, rivals in comparison.criteria.items()}


def test_each_alternative_criterion_makes_the_error_that_the_thesis_finds_in_it():
    unrestricted = TABLE + "lexicon {\n start -> s\n s { a u t d p b } -> s, end\n}"
    stems = [a + v + b for a in "tdpb" for v in "au" for b in "tp"]
    words = [stem + suffix for stem in stems for suffix in ("", "a", "u", "at")][:-1]
    listing = TABLE + f"lexicon {{\n start -> s\n s {{ {' '.join(words)} }} -> end\n}}"
    analysed = TABLE + LEXICON.replace("bad tab pat dup", " ".join(stems)).replace(
        "0 a", "0 a u at"
    )
    padded = analysed.replace("0 a u at", "0 a u at zzazuztzdzpzbaauuttddppbbtdtptbdpdbpbua")
    assert list_choices(run_comparison(unrestricted, listing, analysed, padded, words=words)) == {
        "mdl": ["C"],
        "economy": ["A"],
        "fit": ["B"],
        "entropy": ["D"],
    }


@pytest.mark.parametrize(
    ("morphemes", "entropy"), [("aabba", 1), ("ab abab ba", 0), ("aa ab bb", 2 / 3)]
)
def test_lexicon_entropy_is_that_of_a_segment_given_the_one_before(morphemes, entropy):
    grammar = mdlc.loads(TABLE + f"wordlist by segments {{ {morphemes} }}")
    assert compute_lexicon_entropy(grammar.lexicon) == pytest.approx(entropy)


@pytest.mark.parametrize(
    "text",
    [
        RULES,
        RANKING,
        TABLE + LEXICON + "rules {\n d -> t / a _ #\n b -> p / _ #\n 0 -> a / z _\n}\n",
        TABLE + "wordlist by features { bat bada tap taba pat{-a} dup{-a -u} }\n",
    ],
)
def test_a_grammar_is_rescored_as_if_written_on_the_union_under_the_first_metric(text):
    metric = "metric { data = 7 }"
    first = SUPERSET_TABLE + LEXICON + metric
    rewritten = text.replace(TABLE, SUPERSET_TABLE).replace("metric { bits = whole }", "") + metric
    comparison = run_comparison(first, text)
    assert comparison.rivals[1].score.total == pytest.approx(
        mdlc.score(mdlc.loads(rewritten), WORDS).total
    )
    assert "rescored on their union: 8 segments, 5 features" in str(comparison)
    assert "under that of A: bits = fractional, data = 7" in str(comparison)


def test_a_table_in_another_order_is_the_same_table():
    rows = TABLE.strip().splitlines()
    reordered = "\n".join([*rows[:2], *reversed(rows[2:-1]), rows[-1]])
    comparison = run_comparison(RULES, RULES.replace(TABLE, reordered))
    assert comparison.json()["notes"] == []
    assert "A and B tie" in str(comparison)


def test_tables_that_contradict_each_other_are_an_error():
    with pytest.raises(mdlc.MdlError, match=r"`z` is \[\+voice\] in A and \[-voice\] in B"):
        run_comparison(RULES, LISTING.replace("z +    +", "z +    -"))


def test_a_rule_that_the_union_would_block_keeps_its_derivations_with_a_note():
    tense = "features {\n tense\n a -\n u -\n t +\n d -\n p +\n b -\n}\n"
    comparison = run_comparison(RULES, LISTING.replace(TABLE, tense))
    assert comparison.rivals[0].score.data == 24
    assert "derived on its own table" in str(comparison)


def test_a_grammar_that_misses_words_is_never_chosen_and_those_words_come_first():
    comparison = run_comparison(TABLE + LEXICON, RULES)
    assert set(map(tuple, list_choices(comparison).values())) == {("B",)}
    assert [contrast.word for contrast in comparison.words] == ["bat", "tap"]
    assert "A cannot derive 2 words: bat, tap" in str(comparison)


def test_there_is_no_winner_if_none_derives_the_corpus():
    assert run_comparison(RULES, RANKING, words=["zuz"]).json()["winner"] is None
