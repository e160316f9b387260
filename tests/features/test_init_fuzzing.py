"""`init` on random IPA writes a grammar that reads the corpus back."""

import random

import pytest

import mdlc
from mdlc.corpus.loading import read_corpus
from mdlc.text.symbols import decompose

CONSONANTS = ["p", "t", "d", "k", "m", "n", "ŋ", "s", "l", "tʃ", "d͡ʒ", "t͡s", "ⁿd", "ŋ͡ɡ", "ʔ", "ʜ"]
CONSONANT_MARKS = ["", "", "", "", "ʰ", "ʲ", "ʷ", "ː", "ʼ", "\u0325", "\u031a", "\u0348", "\u031d"]
VOWEL_MARKS = ["", "", "", "ː", "ˑ", "\u0303", "\u031e", "\u0330", "\u0325", "\u0320"]
PROSODIES = [
    [("", "", ""), ("ˈ", "", ""), ("ˌ", "", "")],
    [("", accent, "") for accent in ("", "\u0301", "\u0300", "\u030c")],
    [(stress, "", tone) for stress in ("", "ˈ") for tone in ("˥", "˩", "˧˥", "˨˩˦")],
]


def draw_word(rng, prosody):
    def draw_syllable():
        stress, accent, tone = rng.choice(prosody)
        onset = rng.choice(CONSONANTS) + rng.choice(CONSONANT_MARKS)
        nucleus = rng.choice("aiuəɔ") + accent + rng.choice(VOWEL_MARKS)
        return stress + onset + nucleus + rng.choice(["", "", "m"]) + tone

    return "".join(draw_syllable() for _ in range(rng.randint(2, 3)))


@pytest.mark.parametrize("seed", range(12))
def test_random_ipa_gets_distinct_rows_and_keeps_its_spelling(tmp_path, seed):
    rng = random.Random(seed)
    words = [draw_word(rng, PROSODIES[seed % 3]) for _ in range(6)]
    path = tmp_path / "words.txt"
    path.write_text("\n".join(words), encoding="utf-8")
    table = mdlc.loads(mdlc.init(path).text).table
    assert len(set(table.rows)) == len(table.rows)
    spelled = map(table.spell, read_corpus(path, table).words)
    assert list(map(decompose, spelled)) == list(map(decompose, words))
