from pathlib import Path

import pytest

from mdlc.corpus.loading import read_corpus
from mdlc.language.load import parse_grammar
from mdlc.language.printing.formatter import format_source
from mdlc.language.starter import build_starting_grammar
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.constraint import Ranking
from mdlc.model.diagnostic import MdlError

TURKISH = "ev evler kɯz kɯzlɑr gøz gyl kol kuʃ diʃ ʧɑj ʤɑm bɑʃ ip ɑt sɑʧ nɑr fil hɑn"


@pytest.fixture
def init_grammar(tmp_path):
    def init_grammar(words, name="words.txt", features=None, theory="rules", keep=()):
        path = tmp_path / name
        path.write_bytes(words.encode())
        if features:
            (tmp_path / "mine.csv").write_bytes(features.encode())
        text = build_starting_grammar(path, features and tmp_path / "mine.csv", theory, keep)
        assert format_source(text, "start.mdl") == text
        grammar = parse_grammar(text, directory=Path("elsewhere"))
        read_corpus(path, grammar.table)
        assert features or len(set(grammar.table.rows)) == len(grammar.table.rows)
        return grammar

    return init_grammar


def list_differences(table, pair):
    one, other = (table.rows[table.row[segment]] for segment in pair)
    return [name for name, a, b in zip(table.features, one, other, strict=True) if a != b]


def test_the_table_holds_the_segments_of_the_corpus_as_it_spells_them(init_grammar):
    grammar = init_grammar(TURKISH)
    assert set(grammar.table.segments) == set(TURKISH) - {" "}
    assert (grammar.metric.bits, grammar.phonology) == ("adaptive", ())


@pytest.mark.parametrize("vowels", ["eøɑ", "eøa", "ɛœa"])
def test_harmony_and_voicing_change_one_feature_each(init_grammar, vowels):
    spelling = str.maketrans("eøɑ" + "o" * (vowels[0] == "ɛ"), vowels + "ɔ" * (vowels[0] == "ɛ"))
    table = init_grammar(TURKISH.translate(spelling)).table
    pairs = {"back": "eɑ iɯ yu øo", "round": "iy ɯu eø ɑo", "voice": "pb td kg ʧʤ sz fv"}
    for feature, listed in pairs.items():
        for pair in listed.translate(spelling).split():
            assert list_differences(table, pair) == [feature]


def test_redundant_features_are_dropped_and_major_classes_stay(init_grammar):
    features = set(init_grammar("pata kime nosu lifa").table.features)
    assert {"syllabic", "sonorant", "nasal", "high", "low", "labial"} <= features
    assert not {"click", "long", "consonantal", "tense", "labiodental"} & features


def test_place_assimilation_still_works_on_the_cut_table(init_grammar):
    table = init_grammar("pam tan kaŋ bis dul").table
    place = ("labial", "coronal", "dorsal")
    for stop, nasal in zip("ptk", "mnŋ", strict=True):
        values = Bundle(tuple(Spec(table.rows[table.row[stop]][table.column[f]], f) for f in place))
        assert {table.changed(table.row[other], values) for other in "mnŋ"} == {table.row[nasal]}


@pytest.mark.parametrize(
    ("words", "keep", "segments"),
    [
        ("tʰãː kʷʰa tʲa:", (), "tʰ ãː kʷʰ a tʲ a: ã t k kʷ kʰ"),
        ("tʃa tʃʰa tsa", (), "tʃ tʃʰ t s a"),
        ("t͡ʃa tʃa", (), "t͡ʃ a"),
        ("tsa tsʰa", ["ts"], "ts tsʰ a"),
        ("ts a\nt ʃ a\n", (), "ts t ʃ a"),
        ("ta", ["d, ə", "kʰ"], "t a d ə kʰ k"),
        ("ˈta ta.ˈti", ["ˈ", "."], "t a i ˈ ."),
        ("má mà mé ma", ["á", "à", "é"], "m a á à é e"),
        ("ai̯ ja ña na", ["ñ"], "a i̯ j ñ n"),
        ("ta? ta", ["?"], "t a ?"),
        ("aaa", (), "a"),
    ],
)
def test_segments_are_found_as_a_phonologist_would_read_them(init_grammar, words, keep, segments):
    assert set(init_grammar(words, keep=keep).table.segments) == set(segments.split())


def test_an_accented_vowel_that_is_kept_is_still_that_vowel(init_grammar):
    table = init_grammar("má ma mé me", keep=["á", "é"]).table
    assert list_differences(table, "aá") == list_differences(table, "eé") == ["stress"]


def test_only_the_word_column_of_a_spreadsheet_counts(init_grammar):
    sheet = "Field notes;;\nWord;IPA;Gloss\ncat;/kʰæt/;Felis\ndog;[dɔɡ];?\n"
    assert set(init_grammar(sheet, "w.csv").table.segments) == {"kʰ", "k", "æ", "t", "d", "ɔ", "ɡ"}


def test_an_ot_grammar_starts_from_faith(init_grammar):
    ranking = init_grammar(TURKISH, theory="ot").phonology
    assert isinstance(ranking, Ranking)
    assert (len(ranking.constraints), ranking.gen.substitute) == (1, True)


USER_TABLE = (
    ",cons,vocalic,voice,odd one,same\na,-,+,+,-,+\nt,+,-,-,-,+\nɡ,+,-,+,-,+\nk+,+,-,-,+,+\n"
)


def test_a_users_table_is_cut_and_copied_in(init_grammar):
    assert init_grammar("taɡ", features=USER_TABLE).table.features == ("cons", "voice")
    assert init_grammar("ta", features=USER_TABLE, keep=["k+"]).table.segments == ("a", "t", "k+")


def test_a_users_table_is_not_respelled(init_grammar):
    with pytest.raises(MdlError, match=r"(?s)U\+0067.*`ɡ` \(U\+0261\)"):
        init_grammar("tag", features=USER_TABLE)


def test_a_spelling_that_is_kept_takes_the_values_of_its_confusable_segment(init_grammar):
    table = init_grammar("tag", features=USER_TABLE, keep=["g"]).table
    assert (table.segments, table.rows) == (("a", "t", "g"), ("-+", "+-", "++"))


def test_each_unknown_symbol_gets_its_own_hint(init_grammar):
    with pytest.raises(MdlError) as raised:
        init_grammar("ka-ta\nKa\nka?\nʷ\nжa\n")
    remedies = ["boundaries", "`k`", "`ʔ`", "no base", "--features"]
    lines = raised.value.diagnostic.hint.split("\n")
    assert all(remedy in line for remedy, line in zip(remedies, lines, strict=True))
    assert "`--keep -`" in lines[0]


def test_two_spellings_of_one_segment_are_an_error(init_grammar):
    with pytest.raises(MdlError, match=r":3:1: one segment is written in two ways: `g`"):
        init_grammar("ɡa\nɡi\ngo\n")


def test_a_segment_to_keep_must_be_known_or_occur(init_grammar):
    with pytest.raises(MdlError, match="--keep: `K`"):
        init_grammar("ta", keep=["K"])


def apply_change(table, segment, specs):
    row = table.changed(table.row[segment], Bundle(tuple(specs)))
    return None if row is None else table.segments[row]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("pam tan kaŋ tʃaɲ dʒif qus", "p>m f>m t>n s>n tʃ>ɲ k>ŋ q>ŋ"),
        ("pam tan kaŋ tʃaʃ fis", "p>m f>m t>n tʃ>n ʃ>n k>ŋ"),
        ("pam tan kaŋ caɲ ɟi", "p>m t>n c>ɲ k>ŋ"),
    ],
)
def test_the_place_node_takes_every_nasal_to_a_row(init_grammar, words, expected):
    table = init_grammar(words).table
    for trigger, nasal in (pair.split(">") for pair in expected.split()):
        values = table.rows[table.row[trigger]]
        place = [Spec(values[table.column[f]], f) for f in dict(table.nodes)["place"]]
        assert {apply_change(table, other, place) for other in "mnŋ"} == {nasal}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("-nasal", "m>b n>d"),
        ("+lateral", "t>l n>l r>l"),
        ("+round", "i>u a>o"),
        ("+low", "o>a e>a"),
        ("-back", "a>e"),
        ("-syllabic", "e>j o>w"),
        ("+back", "i>None"),
        ("+high", "a>None e>i"),
    ],
)
def test_one_feature_makes_a_textbook_change_among_five_vowels(init_grammar, change, expected):
    table = init_grammar("pabe timo dunal kir jas woɡ").table
    for source, result in (pair.split(">") for pair in expected.split()):
        assert str(apply_change(table, source, [Spec(change[0], change[1:])])) == result


def test_contrastive_length_gives_every_vowel_a_long_counterpart(init_grammar):
    assert {"iː", "uː", "o"} <= set(init_grammar("taːt tat tit tut toːt").table.segments)
    assert "iː" not in init_grammar("taːt tit").table.segments


def test_a_mark_that_gives_the_values_of_another_segment_gets_a_named_feature(init_grammar):
    assert list_differences(init_grammar("pa b̥a ba").table, ["p", "b̥"]) == ["devoiced"]
    assert list_differences(init_grammar("ma⁵ ma⁵⁵ ma³³ ma³").table, ["a³", "a³³"]) == ["long_tone"]
    assert list_differences(init_grammar("maː maːː").table, ["aː", "aːː"]) == ["overlong"]


def test_an_accent_on_a_letter_of_spelling_imports_no_tone(init_grammar):
    assert "stress" in init_grammar("čáka taká", keep=["č"]).table.features
    assert "ń" in init_grammar("ńlá àlá").table.segments


def test_a_prenasal_mark_belongs_to_the_next_obstruent(init_grammar):
    assert set(init_grammar("aⁿda adⁿa ⁿtʃa").table.segments) == {"a", "ⁿd", "dⁿ", "ⁿtʃ"}


@pytest.mark.parametrize("letter", "äöüñåčšž")
def test_a_letter_of_ordinary_spelling_is_refused_with_a_profile(init_grammar, letter):
    with pytest.raises(MdlError, match=f"(?s)`{letter}`.*--profile"):
        init_grammar(f"ta t{letter}a")
    assert letter in init_grammar(f"ta t{letter}a", keep=[letter]).table.segments
