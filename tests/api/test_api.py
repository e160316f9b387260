import json
from dataclasses import replace

import pytest

import mdlc
from tests.cli.sample_grammars import LISTING, RANKING, RULES, WORDS


@pytest.fixture(scope="module")
def grammar():
    return mdlc.loads(RULES)


def test_every_public_name_can_be_imported():
    assert set(mdlc.__all__) <= set(dir(mdlc))
    assert all(getattr(mdlc, name).__name__ == name for name in mdlc.__all__)
    assert not hasattr(mdlc, "nonsense")


def test_a_corpus_is_a_path_a_list_or_words_with_counts(grammar, tmp_path):
    (tmp_path / "words.txt").write_text("bat bat tap")
    grammar.save(tmp_path / "g.mdl")
    from_files = mdlc.score(str(tmp_path / "g.mdl"), tmp_path / "words.txt")
    assert from_files.data == 9
    assert from_files == mdlc.score(grammar, iter(["bat", "bat", "t a p"]))
    assert from_files == mdlc.score(grammar, {"bat": 2, "tap": 1})


def test_a_grammar_is_a_value_that_can_be_varied_and_read_back(grammar):
    assert mdlc.loads(grammar.source()) == grammar
    assert mdlc.score(replace(grammar, phonology=()), WORDS).underivable == ("bat", "tap")


def test_results_read_as_python_values(grammar):
    assert [entry.morphemes for entry in mdlc.parse(grammar, WORDS)[:2]] == [("bad",), ("bad", "a")]
    assert mdlc.derive(grammar, "bad", "t a b")["t a b"] == ["tap"]
    assert {entry.word for entry in mdlc.generate(grammar)} == set(WORDS)
    assert mdlc.score(grammar, ["bad"]).nearest == {"bad": "bat"}
    assert mdlc.decode(mdlc.encode(grammar, WORDS).message).words == WORDS


def test_every_result_prints_shows_in_a_notebook_and_becomes_json(grammar):
    message = mdlc.encode(grammar, WORDS)
    results = [
        (grammar, "devoicing"),
        (mdlc.show(grammar, bits=True), "#rc"),
        (mdlc.check(grammar, ["pat"]), "never applies"),
        (mdlc.score(grammar, ["zuz"]), "zuz"),
        (mdlc.parse(grammar, WORDS), "bad+a"),
        (mdlc.derive(grammar, "bad"), "[bat]"),
        (mdlc.derive(mdlc.loads(RANKING), "bad"), "☞ bat"),
        (mdlc.compare([grammar, mdlc.loads(LISTING)], WORDS), "grammar 2 beats grammar 1"),
        (mdlc.generate(grammar), "dupa"),
        (mdlc.learn(grammar, WORDS, steps=0), "learned"),
        (message, "169"),
        (mdlc.decode(message.message), "8 tokens"),
        (mdlc.export(grammar, to="dot"), "digraph"),
    ]
    for result, expected in results:
        assert expected in str(result)
        assert expected in repr(result)
        assert expected in result._repr_html_()
        assert json.loads(json.dumps(result.json(), allow_nan=False)) == result.json()


def test_wrong_argument_types_and_keywords_are_explained(grammar):
    with pytest.raises(mdlc.MdlError, match="loads"):
        mdlc.score(RULES, WORDS)
    with pytest.raises(mdlc.MdlError, match="wrong order"):
        mdlc.score(WORDS, grammar)
    with pytest.raises(mdlc.MdlError, match="list of grammars"):
        mdlc.compare(grammar, WORDS)
    with pytest.raises(TypeError, match="sead"):
        mdlc.learn(grammar, WORDS, sead=1)


def test_encoding_an_underivable_corpus_raises_with_the_score(grammar):
    with pytest.raises(mdlc.UnderivableError) as raised:
        mdlc.encode(grammar, ["bat", "zuz"])
    assert raised.value.score.underivable == ("zuz",)
