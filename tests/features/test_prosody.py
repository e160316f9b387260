"""Stress and tone, from their marks to features."""

import pytest

import mdlc
from mdlc.corpus.segmenter import get_segmenter
from mdlc.features.prosody import strip_marks
from mdlc.language.load import load_inventory, parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.model.diagnostic import MdlError
from mdlc.model.grammar import Grammar

STRESS, TONE = "features.stress", "features.tone"


def derive_single_output(text, underlying):
    (output,) = mdlc.derive(parse_grammar(text), underlying).json()[underlying]
    return output


def init_table(directory, words, **options):
    (directory / "words.txt").write_text(words, encoding="utf-8")
    return parse_grammar(str(mdlc.init(directory / "words.txt", **options))).table


def list_added_features(modules, symbol, base="a"):
    inventory = load_inventory(modules)
    values = zip(inventory.compose(symbol)[1], inventory.compose(base)[1], strict=True)
    return {f for f, (a, b) in zip(inventory.table.features, values, strict=True) if a != b}


@pytest.mark.parametrize(
    ("modules", "symbol", "expected"),
    [
        ((STRESS,), "á", "stress"),
        ((STRESS,), "ˈa", "stress"),
        ((STRESS,), "ˌa", "secondary_stress"),
        ((TONE, STRESS), "á", "high_tone"),
        ((STRESS, TONE), "ˈà", "stress low_tone"),
        ((TONE,), "ā", "mid_tone"),
        ((TONE,), "ǎ", "rising_tone"),
        ((TONE,), "â", "falling_tone"),
        ((TONE,), "a˥", "high_tone"),
        ((TONE,), "a¹¹", "low_tone"),
        ((TONE,), "a³⁵", "rising_tone ends_high"),
        ((TONE,), "a˥˩", "falling_tone starts_high ends_low"),
    ],
)
def test_a_mark_sets_only_its_own_features(modules, symbol, expected):
    assert list_added_features(modules, symbol) == set(expected.split())


def test_all_level_tones_and_two_level_contours_are_distinct():
    contours = {(a + b)[: 1 + (a != b)] for a in "¹²³⁴⁵" for b in "¹²³⁴⁵"}
    assert len({load_inventory((TONE,)).compose("a" + tone)[1] for tone in contours}) == 25


@pytest.mark.parametrize(
    ("segments", "word", "expected"),
    [
        ("s t a á", "ˈstata", "s t á t a"),
        ("s t a ˈa", "tastá", "t a s t ˈa"),
        ("s t a ˈa ˌa", "ˌ t a ˈs t a", "t ˌa s t ˈa"),
        ("t r̩ ˈr̩ a ˈa", "ˈtr̩ta", "t ˈr̩ t a"),
        ("t i̯ a áː", "ˈti̯aːta", "t i̯ áː t a"),
    ],
)
def test_a_stress_mark_belongs_to_the_next_nucleus(segments, word, expected):
    table = parse_grammar(f"import features.ipa\nimport {STRESS}\nkeep segments {segments}").table
    segmenter = get_segmenter(table)
    assert table.symbols(segmenter.split(word)) == expected.split()
    assert set(segmenter.split_all([word] * 5000)) == {segmenter.split(word)}


def test_a_tables_own_stress_mark_stays_a_segment():
    table = parse_grammar("features {\n syl stress\n t - -\n a + -\n á + +\n ˈ 0 0\n}").table
    assert table.symbols(get_segmenter(table).split("ˈtaˈa")) == ["ˈ", "t", "a", "ˈ", "a"]


@pytest.mark.parametrize("words", ["man˧˥ ma˥ti˩ m˩\n", "m a n ˧˥\nm a ˥ t i ˩\nm ˩\n"])
def test_init_gives_a_tone_letter_to_the_previous_nucleus(tmp_path, words):
    table = init_table(tmp_path, words)
    assert set(table.segments) == {*"mntai", "a˧˥", "a˥", "i˩", "m˩"}
    assert len(set(table.rows)) == len(table.rows)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("káta katí", "stress"),
        ("ˈkata ˌkaˈti", "stress secondary_stress"),
        ("káta kàti", "high_tone low_tone"),
        ("ˈkatá kaˈti", "stress high_tone"),
    ],
)
def test_init_imports_what_the_corpus_needs(tmp_path, words, expected):
    features = init_table(tmp_path, words).features
    assert [f for f in features if f.endswith(("stress", "tone"))] == expected.split()


@pytest.mark.parametrize(
    "words",
    [
        "ˈkasa aˈbrir kasˈtiʎo ˌstraˈkan kaˈir ˈar",
        "man˧˥ ma˥ni˩ man˥ti˩ pla˥pla˩ m˩",
        "ˈman³⁵ta maˈtan⁵¹",
        "kˈasa abrˈir",
        "kása abrír",
    ],
)
@pytest.mark.parametrize("bits", ["whole", "adaptive"])
def test_words_are_printed_as_the_corpus_spells_them(tmp_path, words, bits):
    table = init_table(tmp_path, words)
    lexicon = f"lexicon {{\n start -> stem\n stem {{ {words} }} -> end\n}}"
    grammar = parse_grammar(f"{print_grammar(Grammar(table))}{lexicon}\nmetric {{ bits = {bits} }}")
    corpus = tmp_path / "words.txt"
    assert [entry["word"] for entry in mdlc.parse(grammar, corpus).json()] == words.split()
    assert sorted(mdlc.decode(mdlc.encode(grammar, corpus).message).words) == sorted(words.split())
    assert parse_grammar(print_grammar(grammar)) == grammar


@pytest.mark.parametrize(
    ("module", "word", "rule", "expected"),
    [
        (STRESS, "aˈbrakat", "a -> i", "iˈbrakit"),
        (STRESS, "abrákat", "a -> i", "ibrákit"),
        (TONE, "man˥ti˧˥", "V -> [+long] / m _", "maːn˥ti˧˥"),
        (TONE, "mánti", "V -> [+high_tone]", "mántí"),
    ],
)
def test_an_uncut_table_spells_marks_as_its_lexicon_does(module, word, rule, expected):
    text = f"import features.ipa\nimport {module}\nwordlist by segments {{ {word} }}\n"
    assert derive_single_output(f"{text}rules {{ {rule} }}", word) == expected


def test_a_level_tone_is_read_in_any_of_its_spellings():
    text = f"import features.ipa\nimport {TONE}\nkeep segments m n á àː"
    assert derive_single_output(text, "man˥maː¹") == "mánmàː"


def test_the_pieces_of_a_word_keep_its_stress_mark_in_place(tmp_path):
    table = init_table(tmp_path, "ˈkant kanˈta")
    lexicon = "lexicon {\n start -> stem\n stem { kant } -> suffix\n suffix { ˈa } -> end\n}"
    grammar = parse_grammar(print_grammar(Grammar(table)) + lexicon)
    assert mdlc.parse(grammar, ["kanˈta"]).json()[0]["pieces"] == ["kanˈt", "a"]


def test_init_adds_stress_to_a_users_table(tmp_path):
    (tmp_path / "mine.csv").write_text(",syl,high\na,+,-\ni,+,+\nt,-,-\n")
    table = init_table(tmp_path, "ˈtati taˈti", features=tmp_path / "mine.csv")
    assert set(table.segments) == {"t", "a", "i", "ˈa", "ˈi"}


def test_an_unmarked_vowel_in_a_rule_does_not_match_a_stressed_one():
    rules = "rules {\n V -> [+stress] / # C* _\n o -> a\n}"
    assert (
        derive_single_output(f"import features.ipa\nimport {STRESS}\n{rules}", "koːlokol")
        == "kóːlakal"
    )


def test_a_new_tone_replaces_the_old_one_and_leaves_the_vowel_quality():
    rules = "rules { V -> [+high_tone] / [+high_tone] C _ }"
    assert derive_single_output(f"import features.ipa\nimport {TONE}\n{rules}", "bábɑ̀") == "bábɑ́"


def test_constraints_move_a_tone():
    text = f"""import features.ipa\nimport {TONE}\nkeep segments a á b
    constraints {{ Max >> Dep >> *[+high_tone] C [+high_tone] >> *# C a >> Ident }}"""
    assert derive_single_output(text, "bábá") == "bába"


def test_any_grammar_adds_a_feature_to_an_imported_table():
    text = "import features.ipa\nfeature rhotic = { r ɾ }\nkeep segments a r rː ɾ l\n"
    grammar = parse_grammar(text + "rules { [+rhotic] -> 0 }")
    assert mdlc.derive(grammar, "rarːaɾal").json() == {"rarːaɾal": ["aaal"]}
    assert parse_grammar(print_grammar(grammar)) == grammar
    with pytest.raises(MdlError, match="not a row"):
        parse_grammar("import features.ipa\nfeature rhotic = { R }")


def test_an_acute_is_stripped_as_stress_only_where_it_is_stress():
    assert strip_marks("ˈka ka˥", ["stress"]) == "ka ka˥"
    assert strip_marks("ká", ["stress"]) == "ka"
    assert strip_marks("ká kà", ["stress"]) == "ká kà"
