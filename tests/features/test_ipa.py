"""The IPA table of the stdlib, and the composing of its diacritics."""

import pytest

import mdlc
from mdlc.language.load import load_inventory, parse_grammar
from mdlc.language.printing.printer import print_grammar
from mdlc.model.bundle import Bundle, Spec
from mdlc.model.diagnostic import MdlError

FULL_IPA = parse_grammar("import features.ipa")
PLACE = ("labial", "coronal", "dorsal")


def load_kept_table(segments):
    return parse_grammar(f"import features.ipa\nkeep segments {segments}").table


def apply_change(table, segment, change):
    bundle = Bundle(tuple(Spec(value[0], value[1:]) for value in change.split()))
    row = table.changed(table.row[segment], bundle)
    return "none" if row is None else table.segments[row]


def test_every_segment_is_distinct():
    assert len(set(FULL_IPA.table.rows)) == len(FULL_IPA.table.rows)


def test_the_letters_of_the_ipa_chart_are_all_there():
    chart = (
        "pbtdʈɖcɟkɡqɢʔmɱnɳɲŋɴʙrʀⱱɾɽɸβfvθðszʃʒʂʐçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟʘǀǃǂǁɓɗʄɠʛʍwɥɕʑɺɧ"
        "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒ"
    )
    assert set(chart) <= set(FULL_IPA.table.segments)


def test_the_common_marks_are_precomposed_alone_and_in_pairs():
    marked = "aː õ tʰ kʷ tʲ kʲ ʃʲ mʰ l̃ t͡ʃʰ ãː kʷʰ tʲː"
    assert set(marked.split()) <= set(FULL_IPA.table.segments)


@pytest.mark.parametrize(
    ("mark", "value"),
    [
        ("ː", "long"),
        ("ʰ", "spread_glottis"),
        ("\u0303", "nasal"),
        ("ʲ", "palatalized"),
        ("ʷ", "round"),
    ],
)
def test_a_common_mark_applies_to_any_base(mark, value):
    inventory = load_inventory()
    for base in inventory.table.segments:
        _, values = inventory.compose(base + mark)
        assert values[inventory.table.column[value]] == "+"


@pytest.mark.parametrize(
    ("symbol", "base", "expected"),
    [
        ("e̝", "e", "raised"),
        ("β̞", "β", "lowered"),
        ("u̟", "u", "advanced"),
        ("a̠", "a", "retracted"),
        ("e̽", "e", "mid_centralized"),
        ("ɔ̹", "ɔ", "more_rounded"),
        ("ɔ̜", "ɔ", "less_rounded"),
        ("aˑ", "a", "half_long"),
        ("k͈", "k", "fortis"),
        ("t̚", "t", "unreleased"),
        ("s̺", "s", "apical"),
        ("s̻", "s", "laminal"),
        ("t̼", "t", "linguolabial"),
        ("dⁿ", "d", "nasal_release"),
        ("dˡ", "d", "lateral_release"),
        ("ᵐb", "b", "prenasalized"),
        ("ŋ͡ɡ", "ɡ", "prenasalized"),
        ("ⁿd͡ʒ", "d͡ʒ", "prenasalized"),
        ("ʜ", "ħ", "epiglottal"),
        ("ᶢǃ", "ǃ", "voice"),
        ("ʰt", "t", "preaspirated"),
        ("t͡p", "t", "labial"),
        ("t͡ʂ", "ʈ͡ʂ", ""),
        ("ɡ͡ǃ", "ǃ", "voice"),
        ("aɪ", "a", "offglide offglide_high"),
        ("i̯e", "e", "onglide onglide_high onglide_tense"),
    ],
)
def test_a_mark_or_second_letter_adds_only_its_own_features(symbol, base, expected):
    plain, table = load_kept_table(base), load_kept_table(f"{base} {symbol}")
    values = zip(table.features, *table.rows, strict=True)
    changed_features = {feature for feature, one, other in values if one != other}
    assert changed_features == set(expected.split())
    assert plain.features == FULL_IPA.table.features
    assert set(table.features) == set(plain.features) | changed_features


@pytest.mark.parametrize(
    ("keep", "underlying", "expected"),
    [
        ("", "badʒ", "batʃ"),
        ("", "bad͡ʒ", "bat͡ʃ"),
        ("", "bad ʒ", "badʃ"),
        ("keep segments b a d ʒ ʃ d͡ʒ t͡ʃ", "badʒ", "bat͡ʃ"),
        ("keep segments b a d ʒ ʃ", "badʒ", "badʃ"),
    ],
)
def test_an_untied_affricate_is_one_segment(keep, underlying, expected):
    grammar = parse_grammar(f"import features.ipa\n{keep}\nrules {{ Obstruent -> [-voice] / _ # }}")
    for equivalent in (grammar, parse_grammar(print_grammar(grammar))) if keep else (grammar,):
        assert list(mdlc.derive(equivalent, underlying).json().values()) == [[expected]]


def test_marks_stack_on_request():
    table = load_kept_table("k kʷʰː t̪͡s̪ʼ n̥ ŋ̊ r̩ː bʱ")
    assert len(set(table.rows)) == 7
    assert apply_change(table, "k", "+round +spread_glottis +long") == "kʷʰː"


def test_a_kept_segment_is_spelled_as_it_was_typed():
    typed, strict = load_kept_table('g ʧ dʒ t͜s "a:"'), load_kept_table("ɡ t͡ʃ d͡ʒ t͡s aː")
    assert typed.segments == ("g", "t͜s", "ʧ", "dʒ", "a:")
    assert typed.rows == strict.rows


def test_a_mark_on_a_base_that_it_does_not_fit_is_an_error():
    with pytest.raises(MdlError, match="`k̪`"):
        load_kept_table("k̪")


@pytest.mark.parametrize(
    ("change", "pairs"),
    [
        ("+continuant", "b>β d>ð ɡ>ɣ p>ɸ t>θ k>x q>χ t͡ʃ>ʃ d͡z>z p͡f>f ɡʷ>ɣʷ"),
        ("-continuant", "β>b f>p s>t ð>d ɣ>ɡ ʃ>t͡ʃ"),
        ("+delayed_release", "t>t͡s p>p͡f k>k͡x"),
        ("+labial", "n>m ŋ>m ɲ>m t>p k>p"),
        ("+coronal", "m>n ŋ>n ɲ>n p>t k>t͡ʃ ɡ>d͡ʒ x>ʃ"),
        ("+dorsal", "n>ŋ m>ŋ t>k p>k"),
        ("+back", "i>ɯ y>u e>ɤ ø>o ɛ>ʌ œ>ɔ æ>ɑ ɪ>ɯ l>ɫ c>k ç>x"),
        ("-back", "u>y o>ø ɑ>æ a>æ ɨ>i ə>ɛ k>c x>ç"),
        ("+round", "i>y ɯ>u e>ø k>kʷ"),
        ("+high", "e>i o>u q>k"),
        ("-high", "i>e u>o k>q tʲ>t"),
        ("+nasal", "a>ã o>õ aː>ãː w>w̃ b>m d>n ɡ>ŋ p>m k>ŋ"),
        ("-nasal", "ã>a m>b n>d ŋ>ɡ"),
        ("-voice", "b>p d>t ɡ>k v>f z>s ʒ>ʃ d͡ʒ>t͡ʃ ɣ>x bʲ>pʲ n>none a>none"),
        ("+high -back", "t>tʲ p>pʲ s>sʲ n>nʲ l>lʲ k>c ʃ>ɕ"),
        ("+palatalized", "t>tʲ k>kʲ ʃ>ʃʲ m>mʲ"),
        ("-palatalized", "tʲ>t"),
        ("-anterior", "s>ʃ z>ʒ t>t͡ʃ d>d͡ʒ t͡s>t͡ʃ n>ɲ l>ʎ"),
        ("+anterior", "ʃ>s ʂ>s ʈ>t"),
        ("+retroflex", "t>ʈ s>ʂ n>ɳ l>ɭ"),
        ("-syllabic", "i>j u>w y>ɥ ɪ>j"),
        ("+lateral", "n>l r>l"),
        ("-lateral", "l>r"),
        ("+tap", "t>ɾ d>ɾ r>ɾ"),
        ("+spread_glottis", "p>pʰ t͡ʃ>t͡ʃʰ"),
    ],
)
def test_textbook_changes_give_textbook_results(change, pairs):
    expected = dict(pair.split(">") for pair in pairs.split())
    assert {s: apply_change(FULL_IPA.table, s, change) for s in expected} == expected


@pytest.mark.parametrize("features", [PLACE, ("anterior", "coronal"), (*PLACE, "anterior")])
@pytest.mark.parametrize(
    "table", [FULL_IPA.table, load_kept_table("m n ŋ p t k")], ids=["whole", "cut"]
)
def test_a_nasal_takes_the_place_of_a_stop_in_either_feature_system(table, features):
    for stop, expected in zip("ptk", "mnŋ", strict=True):
        place = " ".join(table.rows[table.row[stop]][table.column[f]] + f for f in features)
        assert [apply_change(table, nasal, place) for nasal in "mnŋ"] == [expected] * 3


@pytest.mark.parametrize(
    ("source", "change", "result"),
    [
        ("p", "+continuant", "f"),
        ("t", "+continuant", "s"),
        ("k", "-back", "kʲ"),
        ("æ", "+back", "a"),
        ("i", "+back", "none"),
    ],
)
def test_a_cut_table_gives_the_fricative_or_vowel_that_the_language_has(source, change, result):
    assert apply_change(load_kept_table("p t k kʲ f s æ a i u"), source, change) == result


def test_implications_are_kept_when_features_that_they_do_not_need_are_removed():
    table = parse_grammar(
        "import features.ipa\nkeep segments m n ŋ b d a\n"
        "keep features sonorant continuant nasal labial coronal dorsal"
    ).table
    assert [apply_change(table, "n", place) for place in ("+labial", "+dorsal")] == ["m", "ŋ"]
    assert apply_change(table, "b", "+nasal") == "m"


def test_the_named_classes_have_the_expected_members():
    table = load_kept_table("p t k t͡ʃ s f m n l r j w a ã")
    members = {
        bundle.name: " ".join(s for s, r in table.row.items() if table.matching(bundle) >> r & 1)
        for bundle in FULL_IPA.classes
    }
    expected = {"V": "a ã", "N": "m n", "L": "l r", "G": "j w", "Stop": "p t k", "Sibilant": "t͡ʃ s"}
    assert {name: members[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("rule", "underlying", "surface"),
    [
        ("[-sonorant +voice] -> [+continuant] / V _ V", "dabadaɡa", "daβaðaɣa"),
        (
            "N -> [αlabial βcoronal γdorsal] / _ [-sonorant αlabial βcoronal γdorsal]",
            "anpanka",
            "ampaŋka",
        ),
        ("V -> [αback] / [+syllabic αback] C* _ left-to-right", "kuliny", "kulɯnu"),
        ("V -> [+nasal] / _ N", "paːnto", "pãːnto"),
        ("Obstruent -> [-voice] / _ #", "bad͡ʒ", "bat͡ʃ"),
        ("Velar -> [+palatalized] / _ i", "kika", "kʲika"),
    ],
)
def test_textbook_rules_run_on_the_whole_table(rule, underlying, surface):
    grammar = parse_grammar(f"import features.ipa\nrules {{\n{rule}\n}}")
    assert mdlc.derive(grammar, underlying).json() == {underlying: [surface]}
