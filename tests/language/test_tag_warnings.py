"""A misspelled tag changes derivations without an error, so `check` reports it."""

import pytest

import mdlc


@pytest.mark.parametrize(
    ("morphemes", "expected"),
    [
        ('ka<-raising> ta<minor, "to go">', []),
        ("ka<-raising> ta<miner>", ["no morpheme has the tag `minor`"]),
        ("ka<-rising> ta<minor>", ["no rule has the name in `-rising`, so the tag has no effect"]),
    ],
)
def test_unmatched_tags_are_reported(morphemes, expected):
    grammar = mdlc.loads(
        f"import features.ipa\nlexicon {{\nstart -> stem\nstem {{ {morphemes} }} -> end\n}}\n"
        "rules { raising: a -> e in <minor> }"
    )
    assert [warning.message for warning in mdlc.check(grammar).warnings] == expected
